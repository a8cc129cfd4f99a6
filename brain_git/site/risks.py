"""The latest research, with the reasons for its verdict and the source of each risk."""

import re
from typing import Any, NamedTuple

from brain_git.git.snapshot import Snapshot
from brain_git.research.report import ReportContent, latest

_REASONS = {
    "topRisk": "Top risk",
    "mustDecideFirst": "Decide first",
    "watchOutFor": "Watch out for",
}


class ShownResearch(NamedTuple):
    report: ReportContent
    reasons: dict[str, str]
    """What the report says of its verdict, by a label."""
    sources: list[str]
    """The address of each component's main source. Any address here may be empty."""
    risk_sources: list[list[str]]
    """For each component, the address of each risk's source."""


def latest_research(snapshot: Snapshot) -> ShownResearch | None:
    """Read the newest report. The gate does not check these fields, so an odd one is skipped."""
    published = latest(snapshot)
    if not published:
        return None
    summary = published.data["summary"]
    reasons = {}
    for key, label in _REASONS.items():
        if summary.get(key) and isinstance(summary[key], str):
            reasons[label] = summary[key]
    sources = []
    risk_sources = []
    for component in published.data["components"]:
        sources.append(_web_address(component.get("sourceUrl")))
        risk_sources.append([_source(risk) for risk in component.get("risks") or []])
    return ShownResearch(published.report, reasons, sources, risk_sources)


def _source(risk: dict[str, Any]) -> str:
    """The address of a risk's evidence, or else of its advisory."""
    evidence = risk.get("evidence")
    address = evidence.get("url") if isinstance(evidence, dict) else None
    return _web_address(address) or _web_address(risk.get("advisoryUrl"))


def _web_address(value: object) -> str:
    """The value if it is an address on the web. No other is safe as a link."""
    if isinstance(value, str) and re.match(r"https?://", value, re.I):
        return value
    return ""
