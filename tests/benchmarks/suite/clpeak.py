"""Reads clpeak's output."""

import re

from .report import RunError

SCALES = {"GFLOPS": 1e9, "GIOPS": 1e9, "GOPS": 1e9, "GBPS": 1e9, "NS": 1e-9}


def best_under(output: str, heading: str, label: str = "") -> float:
    """Of the widths and instruction sets that it tries under that heading and label."""
    figures: list[float] = []
    scale = 0.0
    for line in map(str.strip, output.splitlines()):
        if title := re.fullmatch(r"[^:]* \((\w+)\)", line):
            scale = SCALES.get(title[1], 0) if line.startswith(heading) else 0
        elif (
            (row := re.fullmatch(r"(.*?) *: *([\d.]+)", line)) and scale and row[1].endswith(label)
        ):
            figures.append(scale * float(row[2]))
    if not figures:
        raise RunError(f"clpeak printed no figures under {heading}")
    return min(figures) if figures[0] < 1 else max(figures)  # Times, or rates.
