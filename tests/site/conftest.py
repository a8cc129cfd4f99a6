import pytest


@pytest.fixture
def built():
    """Build a sandbox's site. The result reads one of its files."""

    def build(sandbox, *flags):
        sandbox.run("view", *flags)
        return lambda name: (sandbox / ".git/brain/site" / name).read_text(encoding="utf-8")

    return build
