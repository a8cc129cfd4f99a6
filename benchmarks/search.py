"""Time search on a generated brain: the first one, later ones as processes, and over MCP.

    python -m benchmarks.search [PAGES] [--embeddings MODEL [--vectors FILE]]

Queries have one to six words, drawn as often as they occur in the pages, so most have a word that
nearly every page holds. It needs the `mcp` extra.

Making the vectors takes many minutes. `--vectors` keeps them in a file, for the next run to use.
"""

import argparse
import asyncio
import json
import random
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from mcp import Client, StdioServerParameters

from benchmarks import generate, program
from brain_git.search import vectors


def search(folder, query):
    output, seconds, _ = program.run(folder, "search", "--json", query)
    assert json.loads(output), f"nothing found for {query!r}"
    return seconds


async def over_mcp(folder, queries):
    """Round trips as the client sees them: with nothing changed, and each after an edit."""
    command, *args = program.COMMAND
    server = StdioServerParameters(
        command=command, args=[*args, "mcp"], cwd=folder, env=program.ENV
    )
    async with Client(server) as client:

        async def ask(query):
            start = time.perf_counter()
            answer = await client.call_tool("search", {"query": query})
            seconds = time.perf_counter() - start
            assert json.loads(answer.content[0].text), f"nothing found for {query!r}"
            return seconds

        await ask(queries[0])
        quiet, edited = [await ask(query) for query in queries], []
        for number in range(10):
            file = folder / f"brain/pages/{generate.page_id(number)}.md"
            file.write_text(file.read_text().replace("\n\nSee ", f"\n\nedit{number} See "))
            edited.append(await ask(f"edit{number}"))
    return quiet, edited


def report(label, times):
    median, slow = statistics.median(times), sorted(times)[int(0.95 * len(times))]
    print(f"{label:40} median {median * 1000:7.1f} ms   95th percentile {slow * 1000:7.1f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pages", type=int, nargs="?", default=10_000)
    parser.add_argument("--embeddings", metavar="MODEL", help="also search by meaning")
    parser.add_argument("--vectors", type=Path, metavar="FILE")
    args = parser.parse_args()
    pages = args.pages
    rng = random.Random(0)
    queries = [generate.words(rng, rng.randint(1, 6)) for _ in range(200)]
    with tempfile.TemporaryDirectory() as parent:
        folder = Path(parent) / "repo"
        generate.generate(folder, pages)
        program.run(folder, "reindex")
        generate.git(folder, "config", "brain.embeddings", args.embeddings or "")
        # Git reads every file that is as young as its index, which is not what users live with.
        time.sleep(1)
        generate.git(folder, "update-index", "--really-refresh")
        shutil.rmtree(folder / ".git/brain")
        cache = folder / ".git/brain" / vectors.FILE_NAME
        if args.vectors and args.vectors.exists():
            cache.parent.mkdir()
            shutil.copy(args.vectors, cache)
        print(f"{pages:,} pages")
        print(f"{'first search, with no catalog':40} {search(folder, queries[0]):.2f} s")
        if args.vectors:
            shutil.copy(cache, args.vectors)
        report("later search, whole process", [search(folder, query) for query in queries[:20]])
        quiet, edited = asyncio.run(over_mcp(folder, queries))
        report("over MCP", quiet)
        report("over MCP, just after an edit", edited)


if __name__ == "__main__":
    main()
