import json

import pytest


@pytest.fixture
def add_skill(brain):
    def add(name, description="", header="", body=""):
        text = f"---\nname: {name}\ndescription: {json.dumps(description)}\n{header}---\n{body}"
        brain.write(f".claude/skills/{name}/SKILL.md", text)

    return add


@pytest.fixture
def log(brain):
    def read(name):
        lines = brain.read(f"brain/state/log/{name}.ndjson").split("\n")
        return [json.loads(line) for line in lines if line]

    return read
