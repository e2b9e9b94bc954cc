"""What an operator of many machines waits for."""

import shutil
import sys
from pathlib import Path

from .cpu import CPU
from .harness import Harness
from .report import Report, Target

MAKE_FLEET = Path(__file__).parents[2] / "snapshots/make-fleet"
NODES = 10_000
# Snapshots as large as real ones would fill a disk, so fewer are read and the cost is scaled up.
REAL_SIZE_NODES = 500


def survey(harness: Harness, report: Report, name: str, nodes: int, *options: str) -> None:
    folder = harness.fresh().folder
    harness.run(
        sys.executable, MAKE_FLEET, folder, "--nodes", nodes, "--seed", harness.seed, *options
    )
    seconds, peak = harness.usage("fleet", folder)
    shutil.rmtree(folder)
    if nodes == NODES:
        report.add(name, seconds, "s", Target(most=10))
        report.add(f"{name}, peak resident", peak, "B", Target(most=500e6))
    else:
        report.add(f"{name}, scaled from {nodes}", seconds * NODES / nodes, "s", Target(most=10))


def run(harness: Harness, report: Report) -> None:
    name = f"fleet of {NODES:,}"
    with report.attempt(name):
        survey(harness, report, name, harness.scaled(NODES, 500))
        survey(
            harness,
            report,
            f"{name}, real size",
            harness.scaled(REAL_SIZE_NODES, 50),
            "--real-size",
        )
    with report.attempt("sonde check"):
        report.add(f"sonde check {CPU}", harness.wall_seconds("check", CPU), "s")
