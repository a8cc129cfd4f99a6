"""The site's panels beside the pages. Each asks the part that owns its subject."""

from collections.abc import Callable
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

from brain_git.audit.examination import Examination
from brain_git.capabilities import survey
from brain_git.capabilities.scan import by_family
from brain_git.capabilities.survey import Capability
from brain_git.errors import BrainError
from brain_git.findings import Finding
from brain_git.history.log import LoggedCommit, history
from brain_git.pages.diary.agenda import Agenda, agenda
from brain_git.recall.asking import code_tip
from brain_git.site import review
from brain_git.site.censor import Censor
from brain_git.site.risks import ShownResearch, latest_research
from brain_git.site.sharing import Sharing
from brain_git.skills.inventory import Inventory
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

T = TypeVar("T")

RECENT_COMMITS = 100


class Panel(NamedTuple, Generic[T]):
    """What a panel shows, or why it cannot. One broken file does not stop the build."""

    data: T | None
    error: BrainError | None = None


class SkillCard(NamedTuple):
    capability: Capability
    version: str
    source: str
    """Empty for a skill that was written here."""
    drift: list[str] | None
    """The files edited since the install; None if it was edited and this clone cannot say where."""


class ShownSkills(NamedTuple):
    families: dict[str, list[SkillCard]]
    idle: dict[str, str]
    """The skills that no agent can use, each with the reason."""
    findings: list[Finding]

    @property
    def cards(self) -> list[SkillCard]:
        return list(chain.from_iterable(self.families.values()))


class Panels(NamedTuple):
    agenda: Panel[Agenda]
    skills: Panel[ShownSkills]
    health: Panel[Examination]
    stale: Panel[dict[str, review.Drifted]]
    """The pages whose code has moved on, by path."""
    rules: Panel[list[review.ShownRule]]
    risks: Panel[ShownResearch | None]
    history: Panel[list[LoggedCommit]]

    @property
    def likely_wrong(self) -> list[str]:
        """The paths of the pages that are likely wrong."""
        pages = self.stale.data or {}
        return [path for path in pages if pages[path].doubts]

    @property
    def merely_stale(self) -> list[str]:
        """The paths of the other pages whose code has changed."""
        pages = self.stale.data or {}
        return [path for path in pages if not pages[path].doubts]


def gather(workspace: Workspace, brain: Sharing, home: Sharing) -> Panels:
    """Read what each panel shows.

    `home` has the code and its research, which a redirect leaves in another repository.
    """

    def attempt(name: str, read: Callable[[], T]) -> Panel[T]:
        """The panel with its data masked, or with the error that stopped it."""
        try:
            return Panel(brain.mask.data(read()))
        except BrainError as error:
            workspace.notes.append(f"the site shows no {name}: {error.message}")
            return Panel(None, BrainError(*brain.mask.data([error.message, error.hint])))

    view = brain.shown
    censor = Censor(brain)
    code_censor = Censor(home)
    return Panels(
        attempt("agenda", lambda: agenda(view, notes=workspace.notes)),
        attempt("skills", lambda: _skills(view)),
        attempt("health", censor.health),
        attempt("stale pages", lambda: review.drifted(censor, code_censor, code_tip(workspace))),
        attempt("rules", lambda: review.rules(brain, code_censor)),
        attempt("risks", lambda: latest_research(home.shown.snapshot)),
        attempt("history", lambda: censor.history(history(workspace, None, RECENT_COMMITS))),
    )


def _skills(view: View) -> ShownSkills:
    """A card for each skill that agents can use, by family, and the reasons for the rest."""
    inventory = Inventory(view)
    found = survey.survey(view, inventory)

    def card(one: Capability) -> SkillCard:
        locked = inventory.lock.installed.get(one.skill)
        if locked and one.path.startswith(f"{inventory.folder}/"):
            return SkillCard(one, locked.version, locked.source, inventory.drift(one.skill))
        return SkillCard(one, "", "", [])

    families = by_family(found.capabilities)
    cards = {family: list(map(card, members)) for family, members in families.items()}
    return ShownSkills(cards, survey.idle(inventory), found.findings)
