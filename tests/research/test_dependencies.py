import json

import pytest

from brain_git.git.repository import Repository
from brain_git.git.snapshot import WorkTree
from brain_git.research.dependencies import Dependencies

WORKSPACE = {
    "package.json": '{"//": "a", "//": "b",\n"dependencies": {"@a/b": "^2.0.0", "ms": "^2.0.0"},\n'
    '"devDependencies": {"old": "npm:dot@^1.0.0"}}',
    "web/package.json": '{"dependencies": {"ms": "~0.7.0", "ui": "workspace:*"}}',
}
IN_WORKSPACE = ["@a/b 2.4.0", "dot 1.1.0", "ms 0.7.3", "ms 2.1.3"]
INSTALLED = {
    "": {},
    "node_modules/@a/b": {"version": "2.4.0"},
    "node_modules/@a/b/node_modules/ms": {"version": "9.0.0"},
    "node_modules/ms": {"version": "2.1.3"},
    "node_modules/old": {"name": "dot", "version": "1.1.0"},
    "web/node_modules/ms": {"version": "0.7.3"},
}
YARN = """\
# yarn lockfile v1

"@a/b@^2.0.0", "@a/b@^2.1.0":
  version "2.4.0"
  dependencies:
    version "^9"

ms@^2.0.0:
  version "2.1.3"

ms@~0.7.0:
  version "0.7.3"

"old@npm:dot@^1.0.0":
  version "1.1.0"
"""
BERRY = """\
__metadata:
  version: 8

"@a/b@npm:^2.0.0, @a/b@npm:^2.1.0":
  version: 2.4.0

"ms@npm:^2.0.0":
  version: 2.1.3

"ms@npm:~0.7.0":
  version: 0.7.3

"old@npm:dot@^1.0.0":
  version: 1.1.0
"""
PNPM = """\
---
importers: {}
---
lockfileVersion: '9.0'
importers:
  .:
    dependencies:
      '@a/b': {specifier: ^2.0.0, version: 2.4.0(ms@2.1.3)}
      ms: {specifier: ^2.0.0, version: 2.1.3}
    devDependencies:
      old: {specifier: 'npm:dot@^1.0.0', version: dot@1.1.0}
  web:
    dependencies:
      ms: {specifier: ~0.7.0, version: 0.7.3}
"""
BUN = """\
{
  "workspaces": {"": {"name": "app"}, "web": {"name": "@my/web",},},
  "packages": {
    "@a/b": ["@a/b@2.4.0", "", {}],
    "@a/b/ms": ["ms@9.0.0", "", {}],
    "@my/web": ["@my/web@workspace:web"],
    "@my/web/ms": ["ms@0.7.3", "", {}],
    "ms": ["ms@2.1.3", "", {}],
    "old": ["dot@1.1.0", "", {}],
  }
}
"""
PYPROJECT = """\
[project]
name = "app"
dependencies = ["PyYAML>=6", "zope.interface[test] (>=5) ; os_name == 'nt'"]
optional-dependencies = {all = ["app[cli]"]}
[dependency-groups]
dev = ["pytest==8.0.0", {include-group = "x"}]
"""
POETRY = """\
[tool.poetry.dependencies]
python = "^3.11"
PyYAML = "^6"
mine = {path = "../mine"}
[tool.poetry.group.dev.dependencies]
zope_interface = {version = "*"}
"""
PYTHON_LOCK = """\
[[package]]
name = "pyyaml"
version = "6.0.2"
[[package]]
name = "zope-interface"
version = "7.1"
"""
CARGO_LOCK = """\
package = [
  {name = "app", version = "0.1.0", dependencies = ["bitflags 1.3.2", "serde_json", "core"]},
  {name = "core", version = "0.1.0"},
  {name = "bitflags", version = "1.3.2", source = "registry"},
  {name = "bitflags", version = "2.6.0", source = "registry"},
  {name = "serde_json", version = "1.0.9", source = "registry"},
]
"""
GO_MOD = """\
module example.invalid/app
require example.invalid/one v1.0.0
require (
\texample.invalid/two/v2 v2.0.0 // a comment
\texample.invalid/deep v0.1.0 // indirect
\texample.invalid/mine v0.0.0
)
exclude example.invalid/one v0.9.0
replace (
\texample.invalid/two/v2 => example.invalid/fork/v2 v2.0.1
\texample.invalid/one v0.5.0 => ../old
\texample.invalid/mine => ./mine
)
"""
GEM_LOCK = """\
PATH
  specs:
    mine (0.1.0)

GEM
  specs:
    nokogiri (1.16.0-x86_64-linux)
      racc (~> 1.4)
    racc (1.8.1)
    rails (7.1.3.2)
"""
COMPOSER_LOCK = {
    "packages": [{"name": "a/b", "version": "v3.1.0"}],
    "packages-dev": [{"name": "c/d", "version": "dev-main", "source": {"reference": "ab" * 20}}],
}

CASES = {
    "npm": (WORKSPACE | {"package-lock.json": json.dumps({"packages": INSTALLED})}, IN_WORKSPACE),
    "yarn 1": (WORKSPACE | {"yarn.lock": YARN}, IN_WORKSPACE),
    "yarn 4": (WORKSPACE | {"yarn.lock": BERRY}, IN_WORKSPACE),
    "pnpm 9": (WORKSPACE | {"pnpm-lock.yaml": PNPM}, IN_WORKSPACE),
    "bun": (WORKSPACE | {"bun.lock": BUN, "package-lock.json": "{}"}, IN_WORKSPACE),
    "pnpm 7, with no manifest": (
        {"pnpm-lock.yaml": "dependencies:\n  a: 1.2.0_b@2.0.0\n  c: /@d/e/3.0.0\n  f: link:f\n"},
        ["a 1.2.0", "c 3.0.0"],
    ),
    "npm 6": (
        {
            "package.json": '{"dependencies": {"a": "^1"}}',
            "package-lock.json": '{"dependencies": {"a": {"version": "1.5.0"}}}',
        },
        ["a 1.5.0"],
    ),
    "npm with no lock": (
        {"package.json": '{"dependencies": {"a": "1.2.3", "b": "^1.2.3", "c": "1.2"}}'},
        ["a 1.2.3", "b None", "c None"],
    ),
    "pip": (
        {"requirements/prod.txt": "a[x]==1.0 \\\n  --hash=sha256:0\nb>=2  # why\nc==3.*\n"},
        ["a 1.0", "b None", "c None"],
    ),
    "pip-compile": (
        {"requirements.in": "Flask\n", "requirements.txt": "flask==3.0.0\n    # via -r x\n"},
        ["Flask 3.0.0", "flask 3.0.0"],
    ),
    "pip-compile, with a version for each Python": (
        {"requirements.in": "a\n", "requirements.txt": "a==1 ; python_version<'3.9'\na==2\n"},
        ["a 1", "a 1", "a 2", "a 2"],
    ),
    "prose": ({"requirements.txt": "Payments\nWe sell things.\n"}, []),
    "uv": (
        {"pyproject.toml": PYPROJECT, "uv.lock": PYTHON_LOCK},
        ["PyYAML 6.0.2", "pytest 8.0.0", "zope.interface 7.1"],
    ),
    "poetry": (
        {"pyproject.toml": POETRY, "poetry.lock": PYTHON_LOCK},
        ["PyYAML 6.0.2", "zope_interface 7.1"],
    ),
    "pipenv": (
        {
            "Pipfile": '[requires]\npython_version = "3"\n[dev-packages]\nPyYAML = "*"\n',
            "Pipfile.lock": '{"_meta": {"hash": {}}, "develop": {"pyyaml": {"version": "==6.0"}}}',
        },
        ["PyYAML 6.0"],
    ),
    "cargo": (
        {
            "Cargo.toml": '[workspace.dependencies]\nbitflags = "1"\n',
            "app/Cargo.toml": '[package]\nname = "app"\n[dependencies]\nbitflags.workspace = true\n'
            'core = {path = "../core"}\n[target.x.dependencies]\nj = {package = "serde_json"}\n',
            "Cargo.lock": CARGO_LOCK,
            ".gitignore": "Cargo.lock\n",
        },
        ["bitflags 1.3.2", "serde_json 1.0.9"],
    ),
    "cargo with no lock": (
        {"Cargo.toml": '[dependencies]\na = "1.2.3"\nb = "=1.2.3"\n'},
        ["a None", "b 1.2.3"],
    ),
    "go": ({"go.mod": GO_MOD}, ["example.invalid/one v1.0.0", "example.invalid/two/v2 v2.0.1"]),
    "ruby": (
        {
            "Gemfile": "gem 'rails', '~> 7'\n# gem 'old'\ngem \"mine\"\n",
            "app.gemspec": '  s.add_dependency("nokogiri")\n',
            "Gemfile.lock": GEM_LOCK,
        },
        ["nokogiri 1.16.0", "rails 7.1.3.2"],
    ),
    "composer": (
        {
            "composer.json": '{"require": {"php": "^8", "a/b": "^3"}, "require-dev": {"c/d": "*"}}',
            "composer.lock": json.dumps(COMPOSER_LOCK),
        },
        ["a/b 3.1.0", "c/d dev-main#abababababab"],
    ),
    "other people's code": ({"vendor/x/go.mod": GO_MOD, "t/fixtures/go.mod": GO_MOD}, []),
    "odd shapes": (
        {"package.json": '{"dependencies": [1]}', "uv.lock": "package = [1]", "Pipfile": "a = 1"},
        [],
    ),
}


def read(repo, files):
    for path, text in files.items():
        repo.write(path, text)
    return Dependencies(WorkTree(Repository(repo.path)))


def versions(dependencies):
    return sorted(f"{each.name} {each.version}" for each in dependencies)


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_each_dependency_has_the_version_that_is_locked_for_it(repo, files, expected):
    from_windows = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()}
    untidy = {path: text.replace("\n", " \r") for path, text in files.items()}
    for saved in (files, from_windows, untidy):
        found = read(repo, saved)
        assert (versions(found.direct), found.unreadable) == (expected, [])


def test_an_indirect_dependency_can_be_asked_for_by_name(repo):
    found = read(repo, CASES["ruby"][0] | {"go.mod": GO_MOD})
    assert versions(found.named("RACC")) == ["RACC 1.8.1"]
    assert versions(found.named("go:example.invalid/deep")) == ["example.invalid/deep v0.1.0"]
    assert found.named("npm:racc") == []


def test_a_linked_lock_is_followed(repo):
    (repo / "yarn.lock").symlink_to("locks/yarn")
    assert versions(read(repo, WORKSPACE | {"locks/yarn": YARN}).direct) == IN_WORKSPACE


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("package-lock.json", "{", "not valid JSON"),
        ("bun.lock", "{", "not valid JSON"),
        ("pnpm-lock.yaml", "a: [", "not valid YAML"),
        ("Cargo.toml", "a =", "not valid TOML"),
        ("yarn.lock", "<<<<<<< HEAD\n" + YARN, "conflict markers"),
        ("requirements.txt", "a==1".encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_file_is_named_and_the_others_still_count(repo, path, content, cause):
    found = read(repo, {path: content, "go.mod": GO_MOD})
    assert [(each.path, cause in each.message) for each in found.unreadable] == [(path, True)]
    assert len(found.direct) == 2
