"""Judge what `doctor semantic` finds in Obsidian vaults.

    python -m benchmarks.clutter CLONE...

Each clone is named for the vault's owner, and is not changed. A finding is right if the owner
would do well to act on it.
"""

import argparse
from pathlib import Path

from benchmarks import scratch, verdicts
from benchmarks.processes import brain, brain_json


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    found = {}
    for source in parser.parse_args().clones:
        with scratch.folder() as top:
            vault = scratch.clone(source, top / "vault")
            brain(vault, "init", "--vault")
            for finding in brain_json(vault, "doctor", "semantic")["findings"]:
                found[f"{source.name} {finding['check']} {finding['path']}"] = finding["message"]
    verdicts.report("clutter", found)


if __name__ == "__main__":
    main()
