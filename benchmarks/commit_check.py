"""How long a commit of five C files waits for the hook in a clone, under 100 rules.

python -m benchmarks.commit_check CLONE [--rounds 9]

The clone is not changed. Each rule holds everywhere, and forbids a call. The history is left
without an index, so every commit pays for reading the log.
"""

import argparse
import itertools
import resource
import statistics
import tempfile
from pathlib import Path

from benchmarks import generate
from benchmarks.timing import measure

PAGE = """---
id: rule-{n}
title: No banned_{n}
category: decision
status: active
forbid: ["banned_{n}($$$)"]
---

<!-- compiled_truth -->

It is unsafe.

## Timeline

- time: 2026-06-01T09:00:00
  kind: decision
  summary: Banned it
"""
_edits = itertools.count()


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def commit(folder, files, flags, call="allowed"):
    number = next(_edits)
    for file in files:
        with file.open("a") as stream:
            stream.write(f"static int added_{number}(void)\n{{\n  return {call}({number});\n}}\n")
    generate.git(folder, "add", "-u")
    before = children_cpu()
    sample = measure(f"git commit -q -m Edit {flags}", folder)
    return sample.seconds, children_cpu() - before, sample.mebibytes


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clone", type=Path)
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "clone"
        measure(f"git clone -q --shared '{arguments.clone.resolve()}' clone", scratch)
        generate.git(folder, "config", "user.name", "Benchmark")
        generate.git(folder, "config", "user.email", "benchmark@example.invalid")
        generate.git(folder, "config", "brain.checkSeconds", "600")  # Time all of the check.
        generate.git(folder, "config", "gc.auto", "0")
        measure("git brain init", folder)
        (folder / "brain/pages").mkdir(exist_ok=True)
        for n in range(100):
            (folder / f"brain/pages/rule-{n}.md").write_text(PAGE.format(n=n))
        measure("git brain commit -m Rules", folder)
        sources = sorted(folder.rglob("*.c"), key=lambda file: file.stat().st_size, reverse=True)
        files = sources[10:60:10]
        print("files:", *(f"{file.name} ({file.stat().st_size // 1000} kB)" for file in files))
        for cache in (folder / ".git/brain").glob("*.sqlite"):
            cache.unlink()
        samples = {"no caches": [commit(folder, files, "")], "no hook": [], "hook": []}
        for _ in range(arguments.rounds):
            samples["no hook"].append(commit(folder, files, "--no-verify"))
            samples["hook"].append(commit(folder, files, ""))
        # This fails unless the hook stops the commit.
        samples["stopped"] = [commit(folder, files, "&& exit 1 || true", call="banned_7")]
        for name, rows in samples.items():
            seconds, cpu, memory = map(statistics.median, zip(*rows, strict=True))
            print(f"{name:10} {seconds:.3f} s, {cpu:.3f} s of CPU, {memory:.0f} MiB")


if __name__ == "__main__":
    main()
