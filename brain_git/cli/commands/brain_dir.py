from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.store.layout import PREFERENCES


@options.reader("brain-dir", "Set-up")
def command(brain: Brain) -> None:
    """Print where the brain is."""
    place = brain.location()
    if output.mode.json:
        output.json(place)
        return
    origin = "default ./brain" if place.kind == "project" else "a personal brain"
    output.line(str(place.path))
    output.line(
        f"(from brainRoot in ./{PREFERENCES})" if place.source == "brainRoot" else f"({origin})"
    )
    output.line(f"source: {place.source}")
    output.line(f"exists: {str(place.exists).lower()}")
    output.line(f"populated: {str(place.populated).lower()}")
