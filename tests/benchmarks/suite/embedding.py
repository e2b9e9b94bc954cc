"""What a host pays at start-up, from a warm cache, in C++, C and Python."""

import json
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from statistics import median

from .harness import Harness
from .report import Report, RunError, Target, UnavailableError
from .startup import hyperfine

HOST_TARGETS = {"open": Target(most=0.5e-3), "read": Target(most=100e-9)}


def microbenchmarks(
    harness: Harness, report: Report, program: Path, targets: dict[str, Target]
) -> None:
    """Reports a Google Benchmark program. A target goes by the first word of a name."""
    output = harness.run(
        program,
        "--benchmark_format=json",
        f"--benchmark_repetitions={harness.scaled(5, 1)}",
        f"--benchmark_min_time={harness.scaled(0.3, 0.05)}",
    )
    runs = [run for run in json.loads(output)["benchmarks"] if run["run_type"] == "iteration"]
    for name, group in groupby(runs, lambda run: run["run_name"]):
        repeats = list(group)
        with report.attempt(name):
            for repeat in repeats:
                if repeat.get("error_occurred"):
                    raise RunError(repeat["error_message"])
            seconds = 1e-9 * median(repeat["real_time"] for repeat in repeats)
            report.add(name, seconds, "s", targets.get(name.split()[0]))


def native(harness: Harness, report: Report) -> None:
    microbenchmarks(harness, report, harness.program("sonde_hosts"), HOST_TARGETS)


def python(harness: Harness, report: Report) -> None:
    tools = harness.build.parent / "python"
    if not (tools / "module/package").exists():
        raise UnavailableError("the Python package is not built: run tests/python/make-package")
    variables = harness.variables | {"PYTHONPATH": str(tools / "module/package")}
    start = partial(hyperfine, replace(harness, variables=variables), runs=harness.scaled(50, 3))
    ours, bare = harness.in_turn(
        partial(start, (tools / "bin/python", "-c", "import sonde; sonde.select()")),
        partial(start, (tools / "bin/python", "-c", "pass")),
    )
    report.add("import sonde and select, added to Python", ours - bare, "s", Target(most=10e-3))


def run(harness: Harness, report: Report) -> None:
    harness.sonde("select")
    for check in (native, python):
        with report.attempt(f"{check.__name__} hosts"):
            check(harness, report)
