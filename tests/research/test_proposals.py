import pytest

from brain_git.research.dependencies import Dependency
from brain_git.research.proposals import propose
from tests.support.research import finish, notes, step

PACKAGES = ["click", "requests", "next", "stripe", "sum", "react", "react-router", "date-fns"]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("A one-click checkout. One\u2011Click, click-through, on_click.", []),
        ("Users click Pay. Next, we retry.\n- Requests are limited.", []),
        ("## Feature Requests\n\n- React for the pages", ["react"]),
        ("A pin-stripe shirt, a résumé, and the date. Fns follow.", []),
        ("A CLI in Click, calling out with `requests`.", ["click", "requests"]),
        ("Use click, requests>=2 and Next.js.", ["click", "next", "requests"]),
        ("- React\n- Stripe-hosted pages", ["react", "stripe"]),
        ("Routes by react-router; we call stripe.", ["react-router", "stripe"]),
    ],
)
def test_a_word_names_a_package_only_where_it_is_a_name(text, named):
    packages = [Dependency("npm", name, "package.json") for name in PACKAGES]
    assert [each.name for each in propose(text, packages)] == named


def test_each_version_in_a_lock_is_proposed_and_one_left_out_is_named(brain):
    locked = '[[package]]\nname = "numpy"\nversion = "{}"\n'
    brain.commit(
        {
            "prd.md": "Sums with NumPy.",
            "pyproject.toml": '[project]\ndependencies = ["numpy"]',
            "uv.lock": locked.format("2.2.6") + locked.format("2.10.0"),
        }
    )
    proposals = brain.library.research.start().proposals
    assert [(each.name, each.package.version) for each in proposals] == [
        ("numpy", "2.10.0"),
        ("numpy (2.2.6)", "2.2.6"),
    ]
    assert "uv.lock also has numpy at 2.2.6" in step(brain, "add", "numpy").err
    step(brain, "record", "numpy", given=notes())
    finish(brain)
    assert "numpy is also locked at 2.2.6" in step(brain, "gate").out
    step(brain, "start")
    assert step(brain, "add", "--proposed").err == ""


def test_a_lock_that_is_not_read_leaves_a_note(repo):
    repo.commit({"prd.md": "Zod.", "package.json": '{"dependencies": {"zod": "^3"}}'})
    repo.write("bun.lockb", b"\xff\0")
    assert "no version of zod was found in bun.lock, " in step(repo, "start").err
