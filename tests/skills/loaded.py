"""Setting up what the agents find on a machine, and asking what they load."""

import json

from tests.support.doctor import findings_of


def put(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(content if isinstance(content, str) else json.dumps(content))


def listed(repo, *words):
    return repo.run("list", "--json", *words).json


def warnings(repo, check="skill-loading"):
    return [finding.message for finding in findings_of(repo, check)]
