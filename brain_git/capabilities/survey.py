"""What a brain can do now: each skill with its family and its recent record."""

import json
import re
from typing import NamedTuple

from brain_git.capabilities import usable, usage
from brain_git.capabilities.families import Classifier
from brain_git.capabilities.logs import Evals
from brain_git.findings import Finding
from brain_git.formats import frontmatter, links, listing, skill
from brain_git.formats.text import clean, one_line
from brain_git.rules import secrets
from brain_git.skills.inventory import Inventory
from brain_git.store.view import View

SAMPLE_LENGTH = 500

_OUTPUT_HEADING = re.compile(r"^#+ +(?:\w+ )?(?:outputs?|returns?|results?)\b.*\n", re.I | re.M)
_PARAGRAPH_END = re.compile(r"\n(?:[ \t]*\n|#|```|~~~)")


class Capability(NamedTuple):
    """One skill. Up to `last_run_ts`, it is a row of the log."""

    skill: str
    description: str
    graduation: str
    verb_family: str
    sample_input: str
    sample_output_hint: str
    runs_7d: int
    mean_score_7d: float | None
    last_run_ts: str | None
    keyword: str
    """What decided the family."""
    path: str


class Survey(NamedTuple):
    capabilities: list[Capability]
    findings: list[Finding]
    """The damaged lines of the eval log, and headers that could be read only in part."""
    damaged_lines: int


def survey(view: View, inventory: Inventory) -> Survey:
    """Describe and classify each usable skill, with its record from the eval log."""
    classifier = Classifier(view)
    evals = Evals(view, usage.runs(view))
    scanner = secrets.Scanner(view)
    found = []
    findings = list(evals.damaged)
    for name, path in sorted(usable.skill_files(view, inventory)):
        data = _without_secrets(scanner, view.snapshot.read(path) or b"")
        header = skill.parse(data)
        if header.error:
            findings.append(header.error.at(path).finding("skills", "warn"))
        text = clean(data.decode(errors="replace"))
        body = text[frontmatter.parse(text).body_start :]
        description = header.description or listing.summary(body)
        family, keyword = classifier.classify(name, description)
        sample_input = _field(header, "re_test_input") or _first_code_block(body)
        sample_output = _field(header, "sample_output_hint") or _output_section(body)
        figures = evals.figures(*_names(name, header))
        capability = Capability(
            skill=name,
            description=description,
            graduation=_field(header, "graduation"),
            verb_family=family,
            sample_input=sample_input[:SAMPLE_LENGTH],
            sample_output_hint=sample_output[:SAMPLE_LENGTH],
            runs_7d=figures.runs,
            mean_score_7d=figures.mean,
            last_run_ts=figures.last_run,
            keyword=keyword,
            path=path,
        )
        found.append(capability)
    return Survey(found, findings, len(evals.damaged))


def idle(inventory: Inventory) -> dict[str, str]:
    """The locked skills that no agent can use, each with the reason."""
    return {
        one.name: "disabled" if one.disabled else "missing from disk"
        for one in inventory.all()
        if one.disabled or not one.header
    }


def _names(name: str, header: skill.SkillHeader) -> list[str]:
    """The names under which a skill's runs are logged. A plugin's skill has only its full one."""
    if ":" in name or not header.name:
        return [name]
    return [name, header.name]


def _without_secrets(scanner: secrets.Scanner, data: bytes) -> bytes:
    """A skill's file with its secrets masked, so that none is copied into the log."""
    text = data.decode(errors="surrogateescape")
    found = (secret.text for secret in scanner.in_text(text))
    return secrets.hide(text, found).encode(errors="surrogateescape")


def _field(header: skill.SkillHeader, name: str) -> str:
    """A header field as text, from the top level or from under `metadata`."""
    metadata = header.fields.get("metadata")
    value = header.fields.get(name) or (isinstance(metadata, dict) and metadata.get(name)) or ""
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _first_code_block(body: str) -> str:
    """The content of the first fenced block of code. Empty if there is none."""
    if "```" not in body and "~~~" not in body:
        return ""
    blocks = links.parser(inline=False).parse(body)
    fences = (token for token in blocks if token.type == "fence")
    return next((token.content.strip() for token in fences), "")


def _output_section(body: str) -> str:
    """The first paragraph under a heading such as "Output", on one line."""
    heading = _OUTPUT_HEADING.search(body)
    if not heading:
        return ""
    paragraph = _PARAGRAPH_END.split("\n" + body[heading.end() :].lstrip(), maxsplit=1)[0]
    return one_line(paragraph, 200)
