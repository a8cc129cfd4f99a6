"""Time search on a generated brain: the first one, later ones as processes, and over MCP.

    python -m benchmarks.search [PAGES] [--embeddings MODEL]

Queries have one to six words, drawn as often as they occur in the pages, so most have a word that
nearly every page holds. It needs the `mcp` extra. With `--embeddings`, the first search makes the
vectors, and downloads a MODEL that is no folder.
"""

import argparse
import asyncio
import json
import os
import random
import shutil
import statistics
import time

from mcp import Client, StdioServerParameters

from benchmarks import generate, meaning, scratch, timing
from benchmarks.processes import brain, git

QUERIES = 200
PROCESSES = 20
EDITS = 20


def new_queries(folder, pages):
    """Make queries of words that are each drawn from a random page."""
    rng = random.Random(0)
    vocabulary = set(generate.WORDS)

    def draw_word():
        text = (folder / generate.page_path(rng.randrange(pages))).read_text()
        truth = text.partition("compiled_truth")[2].partition("## Timeline")[0]
        return rng.choice([word for word in truth.split() if word in vocabulary])

    queries = []
    for _ in range(QUERIES):
        words = [draw_word() for _ in range(rng.randint(1, 6))]
        queries.append(" ".join(words))
    return queries


def search(folder, query):
    run = brain(folder, "search", "--json", query)
    assert json.loads(run.output), f"nothing found for {query!r}"
    meaning.require_meaning(run.errors.splitlines())
    return run


async def round_trip(client, query):
    """The seconds that a client waits for a search."""
    started = time.perf_counter()
    answer = await client.call_tool("search", {"query": query})
    seconds = time.perf_counter() - started
    assert json.loads(answer.content[0].text), f"nothing found for {query!r}"
    return seconds


async def time_over_mcp(folder, queries):
    server = StdioServerParameters(command="git-brain", args=["mcp"], cwd=folder, env=os.environ)
    async with Client(server) as client:
        await round_trip(client, queries[0])
        report("over MCP", [await round_trip(client, query) for query in queries])
        times = []
        for number in range(EDITS):
            file = folder / generate.page_path(number)
            file.write_text(file.read_text().replace("\n\nSee ", f"\n\nedit{number} See "))
            times.append(await round_trip(client, f"edit{number}"))
        report("over MCP, just after an edit", times)


def report(label, times):
    slow = sorted(times)[int(0.95 * len(times))]
    print(f"{label}: median {statistics.median(times):.3f} s, 95th percentile {slow:.3f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=int, nargs="?", default=10_000)
    parser.add_argument("--embeddings", metavar="MODEL", default="", help="also search by meaning")
    args = parser.parse_args()
    with scratch.folder() as top:
        folder = generate.generate(top / "repo", args.pages)
        queries = new_queries(folder, args.pages)
        brain(folder, "reindex")
        git(folder, "config", "brain.embeddings", args.embeddings)
        scratch.age(folder)
        shutil.rmtree(folder / ".git/brain")
        print(f"{args.pages:,} pages")
        print("the first search:", timing.median([search(folder, queries[0])]))
        report("a later search", [search(folder, query).seconds for query in queries[:PROCESSES]])
        asyncio.run(time_over_mcp(folder, queries))


if __name__ == "__main__":
    main()
