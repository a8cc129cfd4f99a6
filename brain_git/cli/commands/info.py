from collections.abc import Sequence

import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.cli.render import skills as render
from brain_git.formats.yaml_write import shown


@options.reader("info", "Skills")
@click.argument("name")
@render.source
@render.offline
def command(brain: Brain, name: str, source: str | None, offline: bool) -> None:
    """Show a skill's source, needs and parameters.

    One that is not installed is looked up in the registries.
    """
    info = brain.skills.info(name, source=source, offline=offline)
    if output.mode.json:
        output.json(render.row(info))
        return
    output.line(Styled(info.name, "bold"), f" {render.version(info.version)}".rstrip())
    output.line(info.description or "(no description)", "\n")
    needs, unmet = info.requires, info.unmet
    when = info.installed_at or "by hand" if info.installed else "no"
    facts = {
        "Installed": ", ".join([when, *info.state]),
        "Source": info.source,
        "URL": info.url if info.url != info.source else "",
        "Commit": info.commit,
        "Pinned to": info.ref,
        "Folder": info.folder,
        "Config": info.config,
        "Capabilities": _marked(needs.capabilities + needs.services, unmet.capabilities),
        "Env keys": _marked(needs.env, unmet.env),
        "Depends on": _marked(needs.skills, unmet.skills),
        "Packages": ", ".join(needs.packages),
        "Executables": ", ".join(info.executables),
    }
    output.table([Styled(label, "dim"), value] for label, value in facts.items() if value)
    about = {parameter.name: parameter.description for parameter in info.parameters}
    values = {parameter.name: parameter.default for parameter in info.parameters} | info.values
    if values:
        output.line(Styled("\nParameters", "bold"))
        unset = dict.fromkeys(unmet.parameters, "(required, not set)")
        output.table(
            ["", key, unset.get(key) or shown(value or "-"), Styled(about.get(key, ""), "dim")]
            for key, value in values.items()
        )


def _marked(names: Sequence[str], missing: Sequence[str]) -> str:
    return ", ".join(f"{name} (missing)" if name in missing else name for name in names)
