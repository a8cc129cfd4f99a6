"""Comparing the costs of repeated runs."""

import statistics
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu: float
    mebibytes: float

    def __str__(self):
        text = f"{self.seconds:.3f} s, {self.cpu:.3f} s of CPU"
        if self.mebibytes:
            text += f", {self.mebibytes:.0f} MiB"
        return text


def median(runs):
    """The median of each measure of some runs."""
    return Cost(
        statistics.median(run.seconds for run in runs),
        statistics.median(run.cpu for run in runs),
        statistics.median(run.mebibytes for run in runs),
    )


def repeated(rounds, job):
    """The median cost of a function that returns a `Run`."""
    return median([job() for _ in range(rounds)])


def in_turn(rounds, *jobs):
    """The median cost of each job. They take turns, so that drift hits all alike."""
    runs = [[] for _ in jobs]
    for _ in range(rounds):
        for job, own_runs in zip(jobs, runs, strict=True):
            own_runs.append(job())
    return [median(own_runs) for own_runs in runs]


def print_row(*cells):
    """Print a row of a Markdown table."""
    print("|", " | ".join(cells), "|")
