"""Operations that memory bounds, as a share of the same device's measured bandwidth."""

from functools import partial
from math import ceil, prod

from .harness import Case, Harness, Json, Shape, cache_bytes, random_shape
from .report import Limit, Report, Target

F32_BYTES = 4
# The ceiling with the same mix of reads and writes, and the large arrays moved.
TRAFFIC = {
    "add": ("memory.triad", 3),
    "sub": ("memory.triad", 3),
    "mul": ("memory.triad", 3),
    "div": ("memory.triad", 3),
    "relu": ("memory.copy", 2),
    "batch_norm": ("memory.copy", 2),
    "reduce_sum": ("memory.read", 1),
    "reduce_mean": ("memory.read", 1),
    "matvec": ("memory.read", 1),
}


def shapes_for(harness: Harness, op: str, elements: int) -> list[Shape]:
    """A round shape and a random one, each with at least that many elements."""
    chance = harness.random(op)
    if op == "batch_norm":
        tails = [(64, 56, 56), random_shape(chance, (16, 512), (7, 112), (7, 112))]
    else:
        tails = [(4096,), random_shape(chance, (256, 16384))]
    return [(ceil(elements / prod(tail)), *tail) for tail in tails[harness.scaled(0, 1) :]]


def run(harness: Harness, report: Report, device: Json) -> None:
    elements = 4 * cache_bytes(device) // F32_BYTES
    for op, (ceiling, arrays) in TRAFFIC.items():
        for shape in shapes_for(harness, op, elements):
            case = Case(op, shape)
            with report.attempt(str(case)):
                seconds, bandwidth = harness.in_turn(
                    partial(harness.seconds, device["id"], case),
                    partial(harness.ceiling, device["id"], ceiling),
                )
                rate = arrays * prod(shape) * F32_BYTES / seconds
                report.add(str(case), rate, "B/s", Target(least=0.85), Limit(ceiling, bandwidth))
