"""Stress the write path and `sync`, in throwaway repositories on this machine.

    python -m benchmarks.stress [fleet] [race] [kill] [term] [--scale 0.25] [--seed 1]

fleet  8 clones make 25 writes each to shared pages, and sync after each through one bare repository
race   16 writers make 10 writes each while a user runs `git commit -a` in a loop
kill   1,000 writes, installs and syncs get SIGKILL at random moments
term   the same with SIGTERM, after each of which plain git must work at once

Every process is one that this program started, and each has a time limit. It exits 1 if any
promise is broken. The seed fixes what is done, though not how the system schedules it.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

LIMIT_SECONDS = 600
PAGES = [f"shared-{number}" for number in range(4)]
GIT_CONFIG = "[user]\nname = Stress\nemail = stress@example.invalid\n[init]\ndefaultBranch = main\n"
SKILL_FILES = 30


class BrokenPromise(Exception):
    pass


def require(condition, problem):
    if not condition:
        raise BrokenPromise(problem)


def git(where, *args, check=True):
    done = subprocess.run(
        ["git", *map(str, args)],
        cwd=where,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=LIMIT_SECONDS,
    )
    require(not (check and done.returncode), f"git {args} failed:\n{done.stdout}{done.stderr}")
    return done


def brain(where, *args, **how):
    return git(where, "brain", *args, **how)


def append(page, summary):
    return "append-timeline", "--id", page, "--kind", "note", "--summary", summary


def create(page):
    return "create-page", "--id", page, "--category", "concept", "--title", page, "--truth", "So."


def new_brain(folder):
    folder.mkdir(parents=True)
    git(folder, "init", "-q")
    (folder / "app.txt").write_text("0\n")
    git(folder, "add", "app.txt")
    git(folder, "commit", "-qm", "Start")
    brain(folder, "init")
    for page in PAGES:
        brain(folder, *create(page))
    return folder


def require_entries(where, summaries):
    """Each acknowledged write is in the commit, exactly once."""
    found = git(where, "grep", "-h", "^  summary: ", "HEAD", "--", "brain/pages").stdout
    times = Counter(line.removeprefix("  summary: ").strip('"') for line in found.splitlines())
    wrong = {summary: times[summary] for summary in summaries if times[summary] != 1}
    require(not wrong, f"entries lost or doubled: {wrong}")


def require_sound(where):
    """The whole history passes, git's objects are whole, and nothing is left half written."""
    first = git(where, "rev-list", "--max-parents=0", "HEAD").stdout.strip()
    brain(where, "verify", f"{first}..HEAD")
    brain(where, "reindex", "--check")
    git(where, "fsck", "--full", "--strict")
    status = git(where, "status", "--porcelain").stdout
    require(not status, f"not clean:\n{status}")


def in_parallel(work, count):
    with ThreadPoolExecutor(count) as pool:
        return [item for items in pool.map(work, range(count)) for item in items]


def fleet(top, seed, scale):
    clones, writes, rounds = 8, max(1, round(25 * scale)), []
    git(new_brain(top / "first"), "clone", "-q", "--bare", ".", top / "shared.git")

    def work(number):
        rng, clone = random.Random(f"{seed} {number}"), top / f"clone-{number}"
        git(top, "clone", "-q", "shared.git", clone)
        for write in range(writes):
            summary = f"clone {number} write {write}"
            brain(clone, *append(rng.choice(PAGES), summary))
            rounds.append(json.loads(brain(clone, "sync", "--json").stdout)["rounds"])
            yield summary

    summaries = in_parallel(lambda number: list(work(number)), clones)
    folders = [top / f"clone-{number}" for number in range(clones)]
    for clone in folders:
        brain(clone, "sync")
    trees = {git(clone, "rev-parse", "HEAD^{tree}").stdout for clone in folders}
    require(len(trees) == 1, "the clones differ")
    require_entries(top / "shared.git", summaries)
    require_sound(folders[0])
    return (
        f"{len(summaries)} of {clones * writes} entries arrived from {clones} clones; "
        f"a sync took {sum(rounds) / len(rounds):.1f} rounds on average, {max(rounds)} at most"
    )


def race(top, seed, scale):
    writers, writes = 16, max(1, round(10 * scale))
    repo, over, outcomes = new_brain(top / "repo"), threading.Event(), Counter()

    def user():
        while not over.is_set():
            (repo / "app.txt").write_text(f"{outcomes.total() + 1}\n")
            outcomes[git(repo, "commit", "-qam", "Work", check=False).returncode == 0] += 1
            time.sleep(0.01)

    def work(number):
        rng = random.Random(f"{seed} {number}")
        for write in range(writes):
            name = f"writer-{number}-{write}"
            if rng.random() < 0.3:
                brain(repo, *create(name))
                yield f"Created this page: {name}"
            else:
                brain(repo, *append(rng.choice(PAGES), name))
                yield name

    thread = threading.Thread(target=user)
    thread.start()
    try:
        summaries = in_parallel(lambda number: list(work(number)), writers)
    finally:
        over.set()
        thread.join()
    git(repo, "commit", "--allow-empty", "-qam", "Work")
    require_entries(repo, summaries)
    touched = git(repo, "log", "--oneline", "--grep=^Work$", "--", "brain").stdout
    require(not touched, f"the user's commits changed the brain:\n{touched}")
    require_sound(repo)
    return (
        f"{len(summaries)} of {writers * writes} writes kept from {writers} writers; "
        f"the user made {outcomes[True]} commits, none touching the brain, "
        f"and git refused {outcomes[False]}"
    )


def new_skill(registry, name):
    folder = registry / name
    folder.mkdir(parents=True)
    (folder / "SKILL.md").write_text(f"---\nname: {name}\ndescription: A skill\n---\n\nDo it.\n")
    for number in range(SKILL_FILES - 1):
        (folder / f"part-{number}.md").write_text(f"Part {number} of {name}\n")
    return "install", name, "--from", str(folder)


def run_and_signal(repo, args, number, rng, usual):
    """Whether the command finished first. Half the signals wait until the journal is there."""
    quiet = subprocess.DEVNULL
    child = subprocess.Popen(
        ["git-brain", *args], cwd=repo, stdin=quiet, stdout=quiet, stderr=subprocess.PIPE,
        start_new_session=True,
    )  # fmt: skip
    deadline, aimed = time.monotonic() + LIMIT_SECONDS, rng.random() < 0.5
    while aimed and child.poll() is None and time.monotonic() < deadline:
        if (repo / ".git/brain/pending").exists():
            break
        time.sleep(0.001)
    time.sleep(rng.uniform(0, usual * (0.2 if aimed else 1)))
    if child.poll() is None:
        # The whole group, as a closed terminal would; or the process alone, as the OOM killer.
        with suppress(ProcessLookupError):
            (os.killpg if rng.random() < 0.5 else os.kill)(child.pid, number)
    errors = child.communicate(timeout=LIMIT_SECONDS)[1].decode()
    require(child.returncode in (0, -number), f"{args} failed:\n{errors}")
    return child.returncode == 0


def require_whole_or_absent(repo, name):
    files = len(list((repo / ".claude/skills" / name).glob("*")))
    locked = f"  {name}:" in (repo / "brain/wiki/skills/index.yaml").read_text()
    require(files == (SKILL_FILES if locked else 0), f"{name}: {files} files, locked: {locked}")


def new_incoming(repo, mate, name):
    """A teammate pushes code and an entry on top of what this clone has."""
    git(repo, "push", "-q", "origin", "main")
    git(mate, "pull", "-q", "--ff-only")
    for number in range(10):
        (mate / f"code-{number}.txt").write_text(f"{name}\n")
    with (mate / f"brain/pages/{PAGES[0]}.md").open("a") as page:
        page.write(f"\n- time: 2026-01-01T12:00:00\n  kind: note\n  summary: {name}\n")
    git(mate, "add", "-A")
    git(mate, "commit", "-qm", name)
    git(mate, "push", "-q")
    return ("sync",)


def remove_fetch_locks(repo):
    """`kill -9` of `git fetch` leaves its own lock, which git asks the user to delete."""
    for lock in (repo / ".git/refs/remotes").rglob("*.lock"):
        lock.unlink()


def interrupt(top, seed, scale, number):
    rng, wanted = random.Random(seed), max(1, round(1000 * scale))
    repo, mate, summaries, tally = new_brain(top / "repo"), top / "mate", [], Counter()
    brain(repo, *new_skill(top / "registry", "first"))
    git(top, "clone", "-q", "--bare", repo, "shared.git")
    git(top, "clone", "-q", "shared.git", mate)
    git(repo, "remote", "add", "origin", top / "shared.git")
    git(repo, "push", "-qu", "origin", "main")
    (repo / "notes.txt").write_text("staged\n")
    git(repo, "add", "notes.txt")
    (repo / "app.txt").write_text("unstaged\n")
    users_work, usual = git(repo, "status", "--porcelain").stdout, 0.3
    for turn in range(wanted * 3):
        name, [kind] = f"victim-{turn}", rng.choices(["write", "install", "sync"], [3, 1, 1])
        if kind == "install":
            args = new_skill(top / "registry", name)
        else:
            args = (
                new_incoming(repo, mate, name)
                if kind == "sync"
                else append(rng.choice(PAGES), name)
            )
        finished = run_and_signal(repo, args, number, rng, usual * (1 if kind == "write" else 1.5))
        summaries += [name] if kind == "sync" or (finished and kind == "write") else []
        tally.update({"signals": not finished, kind: not finished})
        if number == signal.SIGTERM:
            git(repo, "add", "notes.txt")
            status = git(repo, "status", "--porcelain").stdout
            require(status == users_work, f"right after {args} was stopped:\n{status}")
        elif kind == "sync":
            remove_fetch_locks(repo)
        started = time.monotonic()
        if kind == "sync":
            after = brain(repo, "sync")
        else:
            after = brain(repo, *append(rng.choice(PAGES), f"after {turn}"))
            summaries.append(f"after {turn}")
        if "finished an interrupted write" in after.stderr:
            tally["rolled"] += 1
        elif kind != "sync":
            usual = time.monotonic() - started
        status = git(repo, "status", "--porcelain").stdout
        require(status == users_work, f"after {args} was stopped:\n{status}")
        if kind == "install":
            require_whole_or_absent(repo, name)
        if tally["signals"] == wanted:
            break
    require(tally["signals"] == wanted, "too few commands were still running when the signal came")
    git(repo, "commit", "-qam", "Work")
    require_entries(repo, summaries)
    require_sound(repo)
    return (
        f"{tally['signals']} signals, in {tally['write']} writes, {tally['install']} installs and "
        f"{tally['sync']} syncs; the next command worked every time, finishing {tally['rolled']} "
        f"interrupted writes; {len(summaries)} acknowledged writes kept"
    )


def kill(top, seed, scale):
    return interrupt(top, seed, scale, signal.SIGKILL)


def term(top, seed, scale):
    return interrupt(top, seed, scale, signal.SIGTERM)


def seal(top):
    """Keep the user's own git settings and caches out of it."""
    (top / ".gitconfig").write_text(GIT_CONFIG)
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_"))]:
        del os.environ[name]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    os.environ.update(HOME=str(top), GIT_CONFIG_NOSYSTEM="1", PATH=path)


def main():
    scenarios = {"fleet": fleet, "race": race, "kill": kill, "term": term}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help="by default, all four")
    parser.add_argument("--scale", type=float, default=1, help="a share of the full size, up to 5")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", action="store_true", help="leave the repositories behind")
    arguments = parser.parse_args()
    if not (0 < arguments.scale <= 5 and set(arguments.scenarios) <= scenarios.keys()):
        parser.error("the scenarios are fleet, race, kill and term; the scale is above 0, up to 5")
    with tempfile.TemporaryDirectory(prefix="brain-stress-", ignore_cleanup_errors=True) as name:
        top = Path(tempfile.mkdtemp(prefix="brain-stress-") if arguments.keep else name)
        seal(top)
        for scenario in arguments.scenarios or scenarios:
            started = time.monotonic()
            try:
                outcome = scenarios[scenario](top / scenario, arguments.seed, arguments.scale)
            except BrokenPromise as broken:
                sys.exit(f"{scenario}: FAILED in {top / scenario}: {broken}")
            print(f"{scenario}: {outcome} ({time.monotonic() - started:.0f} s)", flush=True)


if __name__ == "__main__":
    main()
