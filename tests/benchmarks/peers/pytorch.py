"""pytorch.py OP DTYPE SHAPE prints the median seconds of one call on the first CUDA device."""

import sys
from collections.abc import Callable
from functools import partial
from statistics import median

import torch

CALLS = 20
TYPES = {"f32": torch.float32, "bf16": torch.bfloat16}


def call_for(op: str, dtype: str, shape: list[int]) -> Callable[[], torch.Tensor]:
    def uniform(*size: int) -> torch.Tensor:
        return torch.empty(size, device="cuda", dtype=TYPES[dtype]).uniform_(-1, 1)

    if op == "matmul":
        m, n, k = shape
        return partial(torch.matmul, uniform(m, k), uniform(n, k).T)
    rows, columns = shape
    if op == "softmax":
        return partial(torch.softmax, uniform(rows, columns), -1)
    if op == "layer_norm":
        arguments = (uniform(rows, columns), (columns,), uniform(columns), uniform(columns))
        return partial(torch.nn.functional.layer_norm, *arguments)
    raise SystemExit(f"no peer for {op}")


def replay_seconds(graph: torch.cuda.CUDAGraph) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    graph.replay()
    end.record()
    end.synchronize()
    return start.elapsed_time(end) / 1000


def main() -> None:
    op, dtype, shape = sys.argv[1:]
    torch.set_float32_matmul_precision("highest")
    call = call_for(op, dtype, [int(size) for size in shape.split("x")])
    call()  # Libraries cannot start up inside a capture.
    torch.cuda.synchronize()
    # A graph leaves the interpreter's time out.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(CALLS):
            call()
    replay_seconds(graph)
    print(median(replay_seconds(graph) for _ in range(7)) / CALLS)


main()
