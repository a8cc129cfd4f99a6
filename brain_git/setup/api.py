"""`Brain.setup`."""

from collections.abc import Mapping, Sequence

from brain_git.formats.text import clean, decode
from brain_git.setup import hooks, init, status, uninit, user_hooks, wire
from brain_git.setup.manual import manual_is_outdated
from brain_git.setup.status import Status
from brain_git.store.change import Result
from brain_git.write.workspace import Part

_MAX_PROMPT_BYTES = 1_000_000


class Setup(Part):
    """Making a brain, wiring agents to it, and installing its hooks."""

    def init(
        self,
        *,
        personal: bool = False,
        wire: bool = True,
        agents: Sequence[str] = (),
        replace_manual: bool = False,
        github: bool = False,
        pre_commit: bool = False,
        source: str | None = None,
        answers: Mapping[str, str] | None = None,
        vault: bool | None = None,
        updates: bool = False,
    ) -> Result:
        """Make a brain or adopt the one that is there, in one commit. Safe to repeat.

        Args:
            replace_manual: Write `BRAIN.md` even if there is one.
            github: Add a workflow that runs the checks on push.
            pre_commit: Add the hooks to `.pre-commit-config.yaml`.
            source: The git URL of this program, as `URL[@REF]`, for those two.
            answers: A personal brain's onboarding answers, by the names of `setup`'s flags.
            vault: Take every note for a page where it is. By default, if there is `.obsidian/`.
            updates: Like `github`, and add a weekly workflow that proposes updates to skills.
        """
        options = init.InitOptions(
            personal=personal,
            wire=wire,
            agents=agents,
            replace_manual=replace_manual,
            github=github or updates,
            pre_commit=pre_commit,
            source=source,
            answers=answers or {},
            vault=vault,
            updates=updates,
        )
        return init.init(self._workspace, options)

    def fetch_prompt(self, url: str) -> str:
        """The text of a set-up prompt on the web."""
        # Imported late, since HTTP and TLS are slow to load.
        from brain_git.skills.registries import http

        return clean(decode(http.get(url, _MAX_PROMPT_BYTES, self._workspace.repo)))

    def manual_is_outdated(self) -> bool:
        """Whether `BRAIN.md` sends agents to brain.md's Node program."""
        return manual_is_outdated(self._workspace.at_home().view())

    def wire(self, agents: Sequence[str] = (), *, mcp: bool = False) -> Result:
        """Give agents the brain's block and its skills, and with `mcp` its server.

        With no names, it is the agents that are in use.
        """
        return wire.wire(self._workspace, agents, mcp=mcp)

    def ready_clone(self) -> list[str]:
        """Install this clone's git hook and merge driver. Returns what was done."""
        return init.ready_clone(self._workspace)

    def install_hooks(
        self,
        *,
        git: bool = True,
        agent: bool = True,
        agents: Sequence[str] = (),
        allow: bool = False,
    ) -> Result:
        """Install the git hook and merge driver, and the hooks of these agents or those in use.

        With `allow`, the agents may run the commands that read or write pages without asking.
        """
        chosen = agents if agent else None
        return hooks.install(self._workspace, git=git, agents=chosen, allow=allow)

    def install_global_hooks(self, agents: Sequence[str] = (), *, allow: bool = False) -> Result:
        """Put the agents' hooks into the user's own settings, where they serve every repository."""
        return user_hooks.install(self._workspace, agents, allow=allow)

    def uninstall_global_hooks(self, agents: Sequence[str] = ()) -> Result:
        """Take them out again, with any permissions."""
        return user_hooks.uninstall(self._workspace, agents)

    def uninstall_hooks(
        self, *, git: bool = True, agent: bool = True, agents: Sequence[str] = ()
    ) -> Result:
        """Take them out again, and leave the user's own hooks as they were."""
        return hooks.uninstall(self._workspace, git=git, agents=agents if agent else None)

    def uninit(self) -> Result:
        """Take out all that `init`, `wire` and `install_hooks` put in, but for the pages."""
        return uninit.uninit(self._workspace)

    def status(self) -> Status:
        """The brain at a glance."""
        return status.gather(self._workspace)
