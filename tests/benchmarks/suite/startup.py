"""What listing devices costs, warm and cold."""

import json
import re
import shlex
from functools import partial

from .harness import Harness, Word, installed
from .report import Peer, Report, Target

VULKANINFO = ("vulkaninfo", "--summary")
COLD_PEERS = (VULKANINFO, ("clinfo",), ("lstopo-no-graphics",))


def hyperfine(harness: Harness, command: tuple[Word, ...], runs: int, prepare: str = "") -> float:
    """The median seconds of a process, started without a shell."""
    results = harness.folder / "hyperfine.json"
    words = [installed(str(command[0])), *map(str, command[1:])]
    options = ["-N", "--warmup=2", f"--runs={runs}", f"--export-json={results}"]
    if prepare:
        options.append(f"--prepare={prepare}")
    harness.run("hyperfine", *options, shlex.join(words))
    return json.loads(results.read_text())["results"][0]["median"]


def warm_time(harness: Harness, report: Report) -> None:
    ours, theirs = harness.in_turn(
        partial(hyperfine, harness, (harness.program("sonde"), "list"), 200),
        partial(hyperfine, harness, VULKANINFO, 15),
    )
    peer = Peer(shlex.join(VULKANINFO), theirs)
    report.add("warm sonde list", ours, "s", Target(most=1 / 20), peer)


def warm_memory(harness: Harness, report: Report) -> None:
    # A child of this process would begin with the interpreter's peak.
    output = harness.folder / "peak"
    harness.run("time", "--format=%M", f"--output={output}", harness.program("sonde"), "list")
    peak = 1024 * int(output.read_text())
    report.add("warm sonde list, peak resident", peak, "B", Target(most=10e6))


def warm_calls(harness: Harness, report: Report) -> None:
    plugins = {str(path) for path in harness.build.glob("lib/sonde/plugins/*")}
    output = harness.folder / "trace"
    traced = "trace=%process,openat"
    harness.run("strace", "-f", "-e", traced, "-o", output, harness.program("sonde"), "list")
    calls = output.read_text().splitlines()
    started = sum(
        bool(re.search(r"\b(clone3?|v?fork)\(", call)) and "CLONE_THREAD" not in call
        for call in calls
    )
    opened = sum(any(plugin in call for plugin in plugins) for call in calls)
    report.add("warm sonde list, processes started", started, "", Target(most=0))
    report.add("warm sonde list, plugins opened", opened, "", Target(most=0))


def cold_time(harness: Harness, report: Report) -> None:
    empty_cache = shlex.join(["rm", "-rf", str(harness.cache)])
    ours, theirs = harness.in_turn(
        partial(hyperfine, harness, (harness.program("sonde"), "list"), 10, empty_cache),
        lambda: sum(hyperfine(harness, peer, 10) for peer in COLD_PEERS),
    )
    peer = Peer("vulkaninfo, clinfo, lstopo", theirs)
    report.add("cold sonde list", ours, "s", Target(most=1), peer)


def run(harness: Harness, report: Report) -> None:
    report.note("Devices: " + ", ".join(device["id"] for device in harness.devices()))
    for check in (warm_time, warm_memory, warm_calls, cold_time):
        with report.attempt(check.__name__.replace("_", " ")):
            check(harness, report)
