"""Whether predictions and choices are right, and what they cost."""

import shutil
from functools import partial

from . import prediction, recorded, regret
from .cpu import CPU
from .embedding import microbenchmarks
from .harness import Case, Harness, random_shape
from .report import Peer, Report, Target
from .startup import hyperfine

RECORDED_TIMINGS = 100_000
# The most seconds, by the first word of a benchmark's name.
QUERY_TARGETS = {"predict,": Target(most=2e-6), "select": Target(most=10e-6)}


def copy_of(harness: Harness) -> Harness:
    """With the same measurements, and no recorded data."""
    copy = harness.fresh()
    shutil.copytree(harness.cache, copy.cache)
    return copy


def recording(harness: Harness, report: Report) -> None:
    chance = harness.random("recording")
    timings: recorded.Timings = {}
    while len(timings) < RECORDED_TIMINGS:
        shape = random_shape(chance, *((1, 8192),) * 3)
        timings[Case("matmul", shape)] = chance.uniform(1e-6, 1e-2)
    path = recorded.timings_file(harness, timings)
    arguments = ("record", CPU, path, "--implementation", "host")
    (seconds,) = harness.in_turn(lambda: harness.fresh().wall_seconds(*arguments))
    report.add(f"record {RECORDED_TIMINGS:,} timings", seconds, "s", Target(most=2))

    full, empty = harness.fresh(), harness.fresh()
    full.sonde(*arguments)
    command = (harness.program("sonde"), "list")
    after, before = harness.in_turn(*(partial(hyperfine, h, command, 200) for h in (full, empty)))
    # A tenth is allowed for the noise in a process this short.
    report.add("sonde list after that", after, "s", Target(most=1.1), Peer("with none", before))


def queries(calibrated: Harness, report: Report) -> None:
    program = calibrated.program("sonde_queries")
    timings = recorded.matmul_timings("f32")
    recorded.add_cards(calibrated, timings, 7)
    microbenchmarks(calibrated, report, program, QUERY_TARGETS)


def run(harness: Harness, report: Report) -> None:
    calibrated = harness.fresh()
    report.add("calibration, whole process", prediction.calibrate(calibrated), "s")
    checks = {
        "prediction on the live CPU": partial(prediction.on_live_cpu, calibrated),
        "prediction on the recorded H100": partial(prediction.on_recorded_h100, calibrated),
        "regret": partial(regret.run, copy_of(calibrated)),
        "recording": partial(recording, harness),
        "queries": partial(queries, copy_of(calibrated)),
    }
    for name, check in checks.items():
        with report.attempt(name):
            check(report)
