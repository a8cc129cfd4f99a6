"""Every command with --json: done, with nothing to do, as a dry run, and refused."""

import json
import re
import shlex
from pathlib import Path
from typing import Any, NamedTuple

from tests.support import research
from tests.support.clutter import PLANTED
from tests.support.sandbox import Sandbox
from tests.support.servers import Server
from tests.support.skills import Registry, skill
from tests.support.teams import believe, diverge

NEEDY = "requires:\n  env: [A_KEY]\nparameters:\n  - name: tone\n    default: plain\n"


class Answer(NamedTuple):
    words: list[str]
    status: int
    data: Any


class Tour:
    """Runs each command at the top of an ordinary repository. Subclasses go elsewhere."""

    to_top = ""
    """The way from where the commands run to the top, for the paths that they are given."""

    def __init__(self):
        self.box = None
        self.answers = []

    def enter(self, path):
        """Go on in a new repository."""
        self.box = Sandbox.create(path)

    def run(self, words, stdin, status):
        return self.box.run(*words, stdin=stdin, status=status)

    def ask(self, *lines, stdin="", status=0):
        for words in map(shlex.split, lines):
            run = self.run([*words, "--json"], stdin, status)
            self.answers.append(Answer(words, run.status, run.json))

    def write(self, *lines, stdin="", again=0):
        """As a dry run, in earnest, and once more, which exits with `again`."""
        for line in lines:
            self.ask(f"{line} --dry-run", line, stdin=stdin)
            self.ask(line, stdin=stdin, status=again)


def answers(folder, tour=None):
    registry = Registry.create(folder / "registry")
    registry.publish("alpha", f"{NEEDY.rstrip()}\nallowed-tools: Read")
    registry.publish("beta")
    tour = tour or Tour()
    tour.enter(folder / "shop")
    settings = f"registries:\n  - name: team\n    type: local\n    path: {registry.path}\n"
    tour.box.commit({"src/app.py": "one\n", **research.PROJECT})
    tour.ask("status", "brain-dir")
    tour.ask("list-pages", status=1)
    tour.box.commit({"brain/boot/skills.yaml": settings})
    tour.write("init")
    start = tour.box.head
    for part in (_set_up, _pages, _recall, _research):
        part(tour)
    _skills(tour, registry)
    _history(tour, folder)
    _checks(tour, start)
    tour.enter(folder / "me")
    _personal(tour)
    _prompt(tour, folder / "web")
    tour.write("uninit --yes")
    return tour.answers


def answers_of_this_machine(folder):
    """The answers that depend on where the repository is: an agent's notes, a skill's source."""
    tour = Tour()
    tour.enter(folder / "desk")
    tour.box.commit({"src/app.py": "one\n"})
    name = re.sub(r"[^A-Za-z0-9]", "-", str(tour.box.path))
    note = Path.home() / ".claude/projects" / name / "memory/vpn.md"
    note.parent.mkdir(parents=True)
    note.write_text("---\nname: Deploys need the VPN\ntype: project\n---\nThe host is private.\n")
    registry = Registry.create(folder / "scripts")
    registry.publish("fetcher", **{"get.sh": "curl https://files.acme.dev/list\n"})
    tour.ask("why --leads", f"install fetcher --from {shlex.quote(str(registry.path))}")
    return tour.answers


def _set_up(tour):
    tour.write("wire --mcp", "install-hooks", "uninstall-hooks")
    tour.ask("completion bash", "do --dry-run install alpha")
    tour.ask("do install alpha", status=1)
    tour.ask("registry", "research", "diary", "wiki", "reed-page", "list-pages --nope", status=2)


def _pages(tour):
    create = "create-page --category project --title"
    tour.write(f"{create} Queue --tags jobs --truth Redis. --covers 'src/**'", again=1)
    tour.ask(f"{create} Old --truth 'See [[queue]] and src/app.py, code word swordfish.'")
    tour.ask(f"{create} Bad --truth [[nowhere]]", "read-page nowhere", status=1)
    tour.write("update-truth --id queue --summary Simpler", "update-root stack", stdin="Postgres.")
    tour.write("append-timeline --id queue --kind note --summary Fast", "set-tags old --tags a")
    tour.write("rename-page old older", again=1)
    tour.write("redact", stdin="swordfish", again=1)
    tour.write("batch", stdin='{"op": "set-tags", "id": "queue", "tags": ["b"]}')
    tour.box.replace("brain/pages/queue.md", "Postgres.", "Postgres, as [[older]] says.")
    tour.write("commit -m Linked")
    tour.ask("list-pages", "read-page queue", "read-page queue --truth", "read-root stack")


def _recall(tour):
    tour.box.commit({"src/app.py": "two\n"})
    tour.ask("search postgres", "timeline", "links queue", "stale", "context")
    tour.ask(f"why {tour.to_top}src/app.py")
    tour.box.commit({"lib/b.py": "b\n"}, "Add b\n\n" + "It is needed, because a is slow. " * 3)
    tour.box.git("revert", "--no-edit", tour.box.commit({"lib/b.py": "c\n"}))
    tour.ask("search --commits hand", f"why --commits {tour.to_top}src/app.py", "why --leads")
    tour.ask("view", "context --hook")
    tour.ask("stale --check", status=1)
    tour.write("confirm queue", "archive-page older")
    tour.box.git("rm", "-rq", "src")
    tour.ask("stale")
    tour.box.git("checkout", "HEAD", "--", "src")


def _research(tour):
    tour.ask("research gate", status=2)
    tour.ask("research start --dry-run", "research start", "research status", "research schema")
    tour.write("research add stripe")
    tour.ask("research remove express", "research status")
    tour.write("research record stripe", stdin=json.dumps(research.notes("high")))
    tour.write("research finish", stdin=json.dumps(research.conclusions()))
    tour.ask("research gate")
    tour.ask("research gate --fail-on high", status=1)
    tour.write("research accept trap --reason Rare")
    tour.ask("research gate --fail-on high")


def _skills(tour, registry):
    tour.ask("list --available", "info alpha")
    tour.ask("install nothing", "info nothing", status=1)
    tour.write("install alpha", "config alpha tone dry", "disable alpha", "enable alpha")
    tour.write("pin alpha", "unpin alpha", "score alpha 0.5", "feedback alpha Gap --logged")
    tour.ask("install", "list", "info alpha", "config alpha", "config alpha tone", "capabilities")
    tour.ask("config alpha tone --unset")
    registry.change("alpha", "step 1\n", "theirs\n")
    tour.ask("whats-new", "diff", "diff alpha")
    tour.ask("update --check", status=1)
    tour.write("update")
    tour.ask("update --check", "install --frozen")
    registry.change("alpha", "theirs\n", "theirs again\n")
    tour.box.replace(".claude/skills/alpha/SKILL.md", "theirs\n", "ours\n")
    tour.box.commit()
    tour.ask("update", "update --markers", status=1)
    tour.ask("update --abort", "update --theirs")
    tour.write(f"registry add other {shlex.quote(str(registry.path))}")
    tour.ask("registry list", "registry remove other")
    tour.box.commit({"market/own/SKILL.md": skill("own")})
    tour.write(f"registry build {tour.to_top}market")
    hidden = registry.path.rename(registry.path.with_name("elsewhere"))
    tour.ask("whats-new", "list --available", "diff", "update", status=1)
    hidden.rename(registry.path)
    tour.write("uninstall alpha", again=1)


def _history(tour, folder):
    box = tour.box
    tour.ask("undo --dry-run", "undo", "log", "resolve")
    tour.ask("sync", status=1)
    diverge(box, lambda: believe(box, "Kafka."), lambda: believe(box, "SQLite."))
    box.git("merge", "side", status=1)
    tour.ask("resolve", status=1)
    tour.ask("resolve --ours --dry-run", "resolve --ours")
    box.git("remote", "add", "origin", box.clone(folder / "hub.git", "--bare").path)
    box.git("push", "-qu", "origin", "main")
    believe(box, "Postgres after all.")
    tour.write("sync")


def _checks(tour, start):
    tour.ask("lint-links", "reindex --check", "verify", "doctor --offline", "status")
    tour.ask(f"ci --range {start}..HEAD", f"review {start}", f"check {start}")
    tour.box.commit({"brain/pages/loose.md": "---\ntitle: Loose\n---\nSee [[nowhere]].\n"})
    tour.ask("lint-links", "reindex --check", "doctor --offline --fix --dry-run", status=1)
    tour.write("reindex")
    tour.ask("doctor --offline --fix", status=1)


def _personal(tour):
    tour.write("setup --name Editor --plugs storage=s3", "wiki add-kind firms --description Firms")
    for title in ("Kitchen", "Tiles", "Pipes"):
        tour.ask(f"create-page --category projects --title {title} --truth 'The [[kitchen]].'")
    tour.write("wiki move tiles firms", "wiki promote tiles", "wiki set tiles city=Bari")
    tour.write("wiki merge pipes kitchen", again=1)
    for title in ("Order", "Call", "Pay"):
        tour.write(f"diary add {title} --project kitchen --due today")
    tour.write(*(f"diary postpone order +{days}d" for days in (1, 2, 3)))
    tour.ask("wiki kinds", "diary list", "agenda", "project", "project kitchen", "status")
    tour.write("diary done call", "diary drop pay")
    tour.box.commit(PLANTED["naming"] | PLANTED["stub"])
    tour.ask("doctor semantic")
    tour.write("doctor semantic --fix naming")
    tour.ask("doctor semantic --fix stub", status=1)
    tour.ask("doctor semantic --fix stub --action skip")


def _prompt(tour, folder):
    folder.mkdir()
    (folder / "prompt.md").write_text("Ask my name.")
    with Server(folder, git=False) as server:
        tour.ask(f"setup --from {server.url}/prompt.md")
