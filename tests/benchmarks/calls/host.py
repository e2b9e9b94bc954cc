"""Usage: host.py EXPRESSION SECONDS SNAPSHOT DEVICE OTHER SHAPE HALF

Times a Python expression from table.cpp, and prints what main.cpp does for C++ and C.
"""

import sys
from collections.abc import Callable
from functools import cache
from time import perf_counter

import sonde

BRIEF_SECONDS = 0.02
SLOW_SECONDS = 0.25


def seconds_of_each(count: int, work: Callable[[], object]) -> float:
    start = perf_counter()
    for _ in range(count):
        work()
    return (perf_counter() - start) / count


def median_seconds(budget: float, work: Callable[[], object]) -> float:
    samples, batch = [], 1
    while not samples or budget > 0 or (len(samples) < 3 and samples[0] < BRIEF_SECONDS):
        samples.append(seconds_of_each(batch, work))
        spent = batch * samples[-1]
        budget -= spent
        if spent < 1e-4:
            batch *= 2
    return sorted(samples)[(len(samples) - 1) // 2]


def main() -> None:
    expression, seconds, snapshot, device, other, shape, half = sys.argv[1:]
    rows, *sides = map(int, shape.split("x"))
    question = {
        "device": device,
        "backend": device.partition(":")[0],
        "other": other,
        "what": sonde.Case("matmul", [rows, *sides]),
        "by_host": sonde.Case("matmul", [rows, *sides], implementation="host"),
        "long_job": [sonde.Case("matmul", [rows + i, *sides]) for i in range(1000)],
        "half": int(half),
    }
    bind = eval(f"lambda r, held: lambda: {expression}", question)

    def opened() -> Callable[[], object]:
        registry = sonde.Registry(snapshot=snapshot or None)
        return bind(registry, cache(lambda: registry.device(device)))

    kept = opened()  # The registry opens when it is first asked.
    print(first := seconds_of_each(1, kept))
    if first <= 4 * SLOW_SECONDS:
        print(warm := median_seconds(float(seconds), lambda: opened()()))
        if warm <= SLOW_SECONDS:
            print(median_seconds(float(seconds), kept))


if __name__ == "__main__":
    main()
