"""A small project to research, and what an agent would hand in about it."""

import json

RUN = ".agent-research/runs/20260622-120000"
SECOND_RUN = ".agent-research/runs/20260622-120001"
DOCS = "https://docs.example.invalid"


def npm_files(**versions):
    packages = {f"node_modules/{name}": {"version": version} for name, version in versions.items()}
    return {
        "package.json": json.dumps({"dependencies": dict.fromkeys(versions, "*")}),
        "package-lock.json": json.dumps({"lockfileVersion": 3, "packages": packages}),
    }


PROJECT = {
    "requirements.md": "# Shop\n\nTake payments with Stripe.\nServe them with Express.\n",
    **npm_files(stripe="14.1.0", express="4.18.2", lodash="4.17.21"),
}


def notes(*severities, **fields):
    """Notes with no gaps."""
    return {
        "facts": [{"text": "Keys are bearer tokens.", "url": f"{DOCS}/auth", "topic": "auth"}],
        "risks": [
            {"severity": severity, "title": f"A {severity} trap", "detail": "It fails silently."}
            for severity in severities
        ],
        "none": ["install", "limits", "changes", "risks"],
    } | fields


def conclusions(**fields):
    return {"building": "A shop.", "verdict": "caution", "why": "Webhooks need care."} | fields


def step(sandbox, *args, given=None, **how):
    stdin = "" if given is None else json.dumps(given)
    return sandbox.run("research", *args, stdin=stdin, **how)


def researched(sandbox, given=None):
    """A run that is ready to finish, with the one component `stripe`."""
    step(sandbox, "start")
    step(sandbox, "add", "stripe")
    step(sandbox, "record", "stripe", given=given or notes("high"))


def finish(sandbox, *flags, status=0, **fields):
    return step(sandbox, "finish", *flags, given=conclusions(**fields), status=status)
