"""The portable kernels on software drivers."""

import re
from functools import partial
from statistics import median

from .harness import Harness, Json, installed, number_in, timed
from .report import Peer, Report, RunError, Target, UnavailableError

POCL = "Portable Computing Language"
# Each ceiling's heading in clpeak's output, its unit, and the least ratio.
CLPEAK_FIGURES = {
    "compute.f32": ("Single-precision compute", "op/s", 2),
    "memory.read": ("Global memory bandwidth", "B/s", 1),
}


def best_under(output: str, heading: str) -> float:
    """Of the vector widths that clpeak tries."""
    block = output.partition(heading)[2].partition("\n\n")[0]
    figures = re.findall(r"float\d*\s*:\s*([\d.]+)", block)
    if not figures:
        raise RunError(f"clpeak printed no figures under {heading}")
    return 1e9 * max(map(float, figures))


def against_clpeak(harness: Harness, report: Report, devices: list[Json]) -> None:
    names = [
        d["id"] for d in devices if d["properties"].get("driver.name", {}).get("value") == POCL
    ]
    if not names:
        raise UnavailableError("PoCL is not installed")
    if harness.quick:
        raise UnavailableError("clpeak takes too long for --quick")
    platform = int(number_in(harness.run("clinfo", "--list"), rf"Platform #(\d+): {POCL}"))
    clpeak = partial(harness.run, installed("clpeak"), "--platform", platform, "--device", 0)
    bench = partial(harness.ceilings, names[0])
    # One run of clpeak lasts as long as dozens of Sonde's, which go before and after it.
    runs = [timed(bench) for _ in range(3)]
    clpeak_seconds, output = timed(clpeak)
    runs += [timed(bench) for _ in range(3)]
    for name, (heading, unit, least) in CLPEAK_FIGURES.items():
        ours = median(ceilings[name] for _, ceilings in runs)
        peer = Peer("clpeak", best_under(output, heading))
        report.add(f"PoCL {name}", ours, unit, Target(least=least), peer)
    seconds = median(seconds for seconds, _ in runs)
    report.add(
        "PoCL sonde bench", seconds, "s", Target(most=1 / 20), Peer("clpeak", clpeak_seconds)
    )


def compiled_bench_seconds(harness: Harness, device: str) -> float:
    harness.ceilings(device)
    return harness.in_turn(partial(harness.wall_seconds, "bench", device))[0]


def run(harness: Harness, report: Report) -> None:
    devices = [device for device in harness.devices() if device["software"]]
    if not devices:
        raise UnavailableError("no software driver is installed")
    for device in devices:
        name = f"sonde bench {device['id']}, compiled"
        with report.attempt(name):
            report.add(name, compiled_bench_seconds(harness, device["id"]), "s", Target(most=4))
    with report.attempt("PoCL against clpeak"):
        against_clpeak(harness, report, devices)
