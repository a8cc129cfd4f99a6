"""The risks that the team has accepted or mitigated, each with its reason.

Each is a file of its own, so that two branches seldom conflict. It holds for later runs too, for as
long as the component keeps its version and the risk its title and severity.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from brain_git.formats import records
from brain_git.formats.text import decode, digest, fold, slug
from brain_git.git.snapshot import Snapshot
from brain_git.research import report
from brain_git.research.report import Severity

FOLDER = f"{report.FOLDER}/settled"
_NAME_LENGTH = 60
_DIGEST_LENGTH = 8

State = Literal["accepted", "mitigated"]


class RiskKey(NamedTuple):
    """What makes a risk the same one from run to run."""

    component: str
    version: str
    severity: str
    title: str

    @classmethod
    def of(cls, component: str, version: str, severity: str, title: str) -> "RiskKey":
        """The key of a risk, whatever the letter case and spacing of its names."""
        return cls(fold(component), version, severity, " ".join(fold(title).split()))


@dataclass(frozen=True)
class Settlement:
    """The decision that one risk lets the work go ahead."""

    component: str
    version: str
    severity: Severity
    title: str
    state: State
    reason: str
    date: str

    @property
    def path(self) -> str:
        name = slug(f"{self.component} {self.title}")[:_NAME_LENGTH]
        unique = digest("\n".join(self.key).encode())[:_DIGEST_LENGTH]
        return f"{FOLDER}/{name}-{unique}.json"

    @property
    def key(self) -> RiskKey:
        return RiskKey.of(self.component, self.version, self.severity, self.title)


def read_all(snapshot: Snapshot) -> list[Settlement]:
    """Every settlement. One that is damaged, or has no reason, raises."""
    found = []
    for path in snapshot.paths(FOLDER):
        if path.endswith(".json"):
            data = records.parse(decode(snapshot.read(path) or b"", path), path)
            found.append(records.load(Settlement, data, "the settled risk", path=path))
    return found
