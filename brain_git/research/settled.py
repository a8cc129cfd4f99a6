"""The risks that the team has accepted or mitigated, each with its reason.

Each is a file of its own, so that two branches seldom conflict. It holds for later runs too, for as
long as the component keeps its version and the risk its title and severity.
"""

from dataclasses import dataclass
from typing import Literal

from brain_git.formats import records
from brain_git.formats.text import decode, digest, fold, slug
from brain_git.git.snapshot import Snapshot
from brain_git.research import report
from brain_git.research.report import Severity

FOLDER = f"{report.FOLDER}/settled"
State = Literal["accepted", "mitigated"]


@dataclass(frozen=True)
class Settlement:
    component: str
    version: str
    severity: Severity
    title: str
    state: State
    reason: str
    date: str

    @property
    def path(self) -> str:
        identity = digest("\n".join(self.identity).encode())
        return f"{FOLDER}/{slug(f'{self.component} {self.title}')[:60]}-{identity[:8]}.json"

    @property
    def identity(self) -> tuple[str, ...]:
        return identity(self.component, self.version, self.severity, self.title)


def identity(component: str, version: str, severity: str, title: str) -> tuple[str, ...]:
    """What makes a risk the same one from run to run."""
    return fold(component), version, severity, " ".join(fold(title).split())


def read_all(snapshot: Snapshot) -> list[Settlement]:
    """Every settlement. One that is damaged, or has no reason, raises."""
    found = []
    for path in snapshot.paths(FOLDER):
        if path.endswith(".json"):
            data = records.parse(decode(snapshot.read(path) or b"", path), path)
            found.append(records.load(Settlement, data, "the settled risk", path=path))
    return found
