"""The table of results, printed a row at a time."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf

PREFIXES = {"T": 1e12, "G": 1e9, "M": 1e6, "k": 1e3, "": 1, "m": 1e-3, "u": 1e-6, "n": 1e-9}


class UnavailableError(Exception):
    """This machine lacks a peer, a device or recorded data."""


class RunError(Exception):
    """A program ran and gave no usable answer."""


def quantity(value: float, unit: str) -> str:
    if unit == "%":
        return f"{100 * value:.1f}%"
    if not unit:
        return f"{value:.3g}"
    prefix = next((name for name, scale in PREFIXES.items() if abs(value) >= scale), "")
    return f"{value / PREFIXES[prefix]:.4g} {prefix}{unit}"


@dataclass(frozen=True)
class Target:
    """Bounds on the ratio to the peer, or on the figure itself where a row has no peer."""

    least: float = -inf
    most: float = inf

    def text(self, unit: str) -> str:
        bounds = ((">=", self.least), ("<=", self.most))
        return ", ".join(f"{sign} {quantity(at, unit)}" for sign, at in bounds if abs(at) != inf)


@dataclass(frozen=True)
class Peer:
    name: str
    value: float


class Report:
    def __init__(self) -> None:
        self.verdicts: Counter[str] = Counter()

    def heading(self, section: str) -> None:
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
        verdict = ""
        if target:
            verdict = "met" if target.least <= judged <= target.most else "missed"
            self.verdicts[verdict] += 1
        self._line(
            name,
            quantity(value, unit),
            f"{quantity(peer.value, unit)} {peer.name}" if peer else "",
            f"{judged:.3f}" if peer else "",
            target.text("" if peer else unit) if target else "",
            verdict,
        )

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
        """Prints the totals and returns the exit status."""
        names = ("met", "missed", "failed", "skipped")
        print("\n" + ", ".join(f"{self.verdicts[name]} {name}" for name in names))
        return 1 if self.verdicts["missed"] or self.verdicts["failed"] else 0

    @staticmethod
    def _line(*cells: str) -> None:
        print("{:<50} {:>12}  {:<40} {:>7}  {:<14} {}".format(*cells).rstrip(), flush=True)
