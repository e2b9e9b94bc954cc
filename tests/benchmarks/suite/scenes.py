"""The machines on which every call is timed."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from .cpu import CPU
from .harness import Case, Harness, Shape, random_shape
from .report import UnavailableError

DEVICES_IN_A_PLUGIN = 50
# In the language of tests/support/fake_plugin.hpp. What comes before any device holds for all.
FAKE_OFFERS = """ceiling compute.f32 1e10
ceiling memory.read 1e10
ceiling launch.latency 5e-6
matmul f32 1e10
"""
FAKE_DEVICE = """device {key}
text device.name Example card
text device.kind discrete
text type.f32 native
int memory.total_bytes 85899345920
"""


def shapes_of(harness: Harness) -> dict[str, Shape]:
    """Of matmul. The huge one's buffers stay under 3 GiB, so that any device may be chosen."""
    chance = harness.random("calls")
    return {
        "odd": tuple(size | 1 for size in random_shape(chance, *((17, 200),) * 3)),
        "tiny": random_shape(chance, *((1, 4),) * 3),
        "huge": random_shape(chance, *((8192, 16000),) * 3),
    }


@dataclass(frozen=True)
class Scene:
    harness: Harness
    devices: list[str]  # The calls are about the first, and compare it with the last.
    is_fake: bool
    files: dict[str, Path]  # By the names that commands have for them.
    snapshot: str = ""

    @staticmethod
    def of(harness: Harness, first: str, is_fake: bool) -> "Scene":
        rows, *sides = shapes_of(harness)["odd"]
        cases = [Case("matmul", (rows + i, *sides)).to_json() for i in range(1000)]
        timings = [case | {"seconds": 1e-6 * case["shape"][0]} for case in cases]
        files = {
            "timings": harness.write_lines("timings.jsonl", timings),
            "job": harness.folder / "job.json",
            "export": harness.folder / "export.json",
        }
        files["job"].write_text(json.dumps({"operations": cases}))
        tuned = harness.write_lines("tuned.jsonl", timings[:1])
        harness.sonde("record", first, tuned, "--implementation", "host")
        harness.sonde("export", "--output", files["export"])
        others = [device["id"] for device in harness.devices() if device["id"] != first]
        return Scene(harness, [first, *others], is_fake, files)

    def recorded(self) -> "Scene":
        return replace(self, snapshot=str(self.files["export"]))

    def copy(self) -> "Scene":
        return replace(self, harness=self.harness.copy())

    def forget_probes(self) -> None:
        """Measurements stay, or there would be little to ask about."""
        shutil.rmtree(self.harness.cache / "views", ignore_errors=True)


def this_machine(harness: Harness) -> Scene:
    harness = harness.fresh()
    harness.sonde("predict", CPU, "--op", "matmul", "--budget", harness.scaled(3, 1))
    return Scene.of(harness, CPU, is_fake=False)


def fake_cards(harness: Harness, count: int) -> Scene:
    plugin = harness.build / "tests/fakes/plugins/fake_plugin.so"
    if not plugin.exists():
        raise UnavailableError("the fake plugin is not built")
    folder = harness.fresh().folder
    names = []
    for first in range(0, count, DEVICES_IN_A_PLUGIN):
        names.append(f"fake{len(names)}")
        path = shutil.copy(plugin, folder / f"{names[-1]}.so")
        keys = range(first, min(first + DEVICES_IN_A_PLUGIN, count))
        devices = "".join(FAKE_DEVICE.format(key=f"card{key}") for key in keys)
        Path(f"{path}.script").write_text(FAKE_OFFERS + devices)
    harness = harness.fresh(SONDE_PLUGIN_PATH=str(folder), SONDE_BACKENDS=",".join(names))
    bench = partial(harness.sonde, "bench", "--only", "compute.f32,memory.read", "--backends")
    with ThreadPoolExecutor() as pool:
        list(pool.map(bench, names))
    return Scene.of(harness, "fake0:0", is_fake=True)
