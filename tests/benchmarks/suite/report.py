"""The table of results, printed a row at a time."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf

PREFIXES = {name.strip(): 10.0 ** (12 - 3 * i) for i, name in enumerate("TGMk munp")}
MOST_GAPS = 15


class UnavailableError(Exception):
    """This machine lacks a peer, a device or recorded data."""


class RunError(Exception):
    """A program ran and gave no usable answer."""


def quantity(value: float, unit: str, digits: int = 4) -> str:
    if unit == "%":
        return f"{100 * value:.1f}%"
    if not unit:
        return f"{value:.3g}"
    value = float(f"{value:.{digits}g}")  # It may round up to the next prefix.
    prefix = next((name for name, scale in PREFIXES.items() if abs(value) >= scale), "")
    return f"{value / PREFIXES[prefix]:.{digits}g} {prefix}{unit}"


@dataclass(frozen=True)
class Target:
    """Bounds on the ratio to the peer, or on the figure itself where a row has no peer."""

    least: float = -inf
    most: float = inf

    def shortfall(self, figure: float) -> float:
        below = quotient(self.least, figure) if self.least > -inf else 0
        return max(below, quotient(figure, self.most))

    def text(self, unit: str) -> str:
        bounds = ((">=", self.least), ("<=", self.most))
        return ", ".join(f"{sign} {quantity(at, unit)}" for sign, at in bounds if abs(at) != inf)


@dataclass(frozen=True)
class Peer:
    name: str
    value: float


class Limit(Peer):
    """What the hardware allows."""


class Own(Peer):
    """Another of Sonde's figures, which only a target makes a gap of."""


@dataclass(frozen=True, order=True)
class Gap:
    factor: float  # How many times better Sonde would have to be. Below 1, it is ahead.
    name: str
    against: str


def quotient(one: float, other: float) -> float:
    return one / other if other > 0 else inf


class Report:
    def __init__(self) -> None:
        self.verdicts: Counter[str] = Counter()
        self.gaps: dict[str, list[Gap]] = {"targets": [], "peers": [], "the hardware": []}
        self._section = ""

    def heading(self, section: str) -> None:
        self._section = section
        print()
        self._line(section.upper(), "FIGURE", "PEER", "RATIO", "TARGET", "")

    def add(
        self,
        name: str,
        value: float,
        unit: str,
        target: Target | None = None,
        peer: Peer | None = None,
    ) -> None:
        """With no target, the row only informs."""
        judged = value / peer.value if peer else value
        figure, placed = quantity(value, unit), f"{self._section}: {name}"
        theirs = ratio = bounds = verdict = ""
        if peer:
            theirs, ratio = f"{quantity(peer.value, unit)} {peer.name}", f"{judged:.3f}"
        if peer and not isinstance(peer, Own):
            gap = Gap(judged if unit == "s" else quotient(1, judged), placed, f"{figure}; {theirs}")
            self.gaps["the hardware" if isinstance(peer, Limit) else "peers"].append(gap)
        if target:
            bounds = target.text("" if peer else unit)
            verdict = "met" if target.least <= judged <= target.most else "missed"
            self.verdicts[verdict] += 1
        if target and verdict == "missed":
            gap = Gap(target.shortfall(judged), placed, f"{ratio or figure}; {bounds}")
            self.gaps["targets"].append(gap)
        self._line(name, figure, theirs, ratio, bounds, verdict)

    def note(self, text: str) -> None:
        print(f"  {text}", flush=True)

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        """Confines a missing peer or a failed run to its own rows."""
        try:
            yield
        except (UnavailableError, RunError) as error:
            verdict = "failed" if isinstance(error, RunError) else "skipped"
            self.verdicts[verdict] += 1
            print(f"{name:<50} {verdict}: {error}", flush=True)

    def finish(self) -> int:
        """Prints the gaps and the totals, and returns the exit status."""
        for kind, gaps in self.gaps.items():
            behind = sorted((gap for gap in gaps if gap.factor > 1), reverse=True)
            print(f"\nGAPS TO {kind.upper()}, WORST FIRST: {len(behind) or 'none'}")
            for gap in behind[: None if kind == "targets" else MOST_GAPS]:
                print(f"{gap.factor:8.2f}x  {gap.name:<62} {gap.against}")
        names = ("met", "missed", "failed", "skipped")
        print("\n" + ", ".join(f"{self.verdicts[name]} {name}" for name in names))
        return 1 if self.verdicts["missed"] or self.verdicts["failed"] else 0

    @staticmethod
    def _line(*cells: str) -> None:
        print("{:<50} {:>12}  {:<40} {:>7}  {:<14} {}".format(*cells).rstrip(), flush=True)
