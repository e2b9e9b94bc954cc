"""Every command and API call of calls/table.cpp, in each language, state and scene."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from . import scenes
from .harness import Case, Harness, Shape
from .report import Own, Report, Target, quantity
from .scenes import Scene

PYTHON_HOST = Path(__file__).parents[1] / "calls/host.py"
MANY = 1000
SLOW_SECONDS = 1
STATES = ("cold", "warm", "open")
LANGUAGES = {"command": STATES[:2], "C++": STATES, "C": STATES, "Python": STATES}
LEGEND = (
    "cold: no probe's answer or fitted model is cached; on a snapshot, the process's first call.",
    "warm: a new process or registry. open: one more call on a registry.",
    "A call that takes over a second is made once. The command's select asks every driver.",
)

Times = dict[str, float]  # By state.
Results = dict[str, dict[str, Times]]  # By row and language.


@dataclass(frozen=True)
class Call:
    name: str
    command: str
    python: str
    cxx: bool
    c: bool
    live: bool
    shaped: bool
    measures: bool
    changes: bool

    def languages(self) -> list[str]:
        forms = (self.command, self.cxx, self.c, self.python)
        return [language for language, form in zip(LANGUAGES, forms, strict=True) if form]

    def suits(self, scene: Scene) -> bool:
        return not (
            (self.live and scene.snapshot)
            or (self.measures and not scene.is_fake)
            or ("{other}" in self.command and len(scene.devices) == 1)
        )


def read_table(harness: Harness) -> list[Call]:
    lines = harness.run(harness.program("sonde_calls")).splitlines()
    return [Call(**json.loads(line)) for line in lines]


def time_command(harness: Harness, words: list[str], budget: float) -> Times:
    command = (harness.program("sonde"), *words)
    first = harness.process_seconds(command, 1)
    if first > SLOW_SECONDS:
        return {"cold": first}
    runs = max(3 if first < 0.1 else 1, round(budget / first))
    return {"cold": first, "warm": harness.process_seconds(command, runs)}


def time_call(scene: Scene, call: Call, language: str, shape: Shape, budget: float) -> Times:
    """The first figure is of the cache as it is found."""
    harness = scene.harness
    about = {
        "device": scene.devices[0],
        "other": scene.devices[-1],
        "shape": Case("matmul", shape).shape_text,
        "half": max(1, len(scene.devices) // 2) if scene.is_fake else 1,
    }
    if language == "command":
        words = [word.format_map(about | scene.files) for word in call.command.split()]
        source = ["--snapshot", scene.snapshot] if scene.snapshot else []
        return time_command(harness, words + source, budget)
    if language == "Python":
        harness, interpreter = harness.with_package()
        host = (interpreter, PYTHON_HOST, call.python)
    else:
        host = (harness.program("sonde_calls"), language, call.name)
    output = harness.run(*host, budget, scene.snapshot, *about.values())
    return dict(zip(STATES, map(float, output.split()), strict=False))


def rows_of(scene: Scene) -> Iterator[tuple[str, Call, Shape]]:
    shapes = scenes.shapes_of(scene.harness)
    for call in read_table(scene.harness):
        if call.suits(scene):
            # Only this machine has fitted models, through which shapes take different ways.
            if call.shaped and not scene.is_fake:
                yield from ((f"{call.name}, {kind}", call, shapes[kind]) for kind in shapes)
            else:
                yield call.name, call, shapes["odd"]


def print_row(report: Report, name: str, cells: list[str]) -> None:
    report.note(f"{name:<26}" + "".join(f"{cell:>10}" for cell in cells))


def time_scene(report: Report, title: str, scene: Scene) -> Results:
    columns = [(language, state) for language, states in LANGUAGES.items() for state in states]
    report.note("")
    print_row(report, title.upper(), [language for language, _ in columns])
    print_row(report, "", [state for _, state in columns])
    results: Results = {}
    for name, call, shape in rows_of(scene):
        row = results[name] = {}
        for language in call.languages():
            own = scene.copy() if call.changes else scene
            own.forget_probes()
            with report.attempt(f"{name}, {language}"):
                row[language] = time_call(
                    own, call, language, shape, scene.harness.scaled(0.01, 0.002)
                )
        figures = [row.get(language, {}).get(state) for language, state in columns]
        print_row(report, name, [quantity(figure, "s", 3) if figure else "" for figure in figures])
    return results


def judge_growth(report: Report, title: str, one: Results, many: Results, count: int) -> None:
    """Reports the steepest calls, and every one that misses."""
    # Sorting, and data that has left the caches, may cost each device twice as much.
    target = Target(most=2)
    growths = [
        (seconds / alone, f"{title}{name}, {language} {state}", seconds, alone)
        for name, row in many.items()
        for language, times in row.items()
        for state, seconds in times.items()
        if (alone := one.get(name, {}).get(language, {}).get(state))
    ]
    for place, (growth, name, seconds, alone) in enumerate(sorted(growths, reverse=True)):
        if place < 3 or growth > count * target.most:
            report.add(name, seconds, "s", target, Own(f"{count:,} x one device", count * alone))


def run(harness: Harness, report: Report) -> None:
    for line in LEGEND:
        report.note(line)
    with report.attempt("this machine"):
        time_scene(report, "this machine", scenes.this_machine(harness))
    count = harness.scaled(MANY, 100)
    one, many = (scenes.fake_cards(harness, size) for size in (1, count))
    for prefix, alone, together in (
        ("", one, many),
        ("snapshot: ", one.recorded(), many.recorded()),
    ):
        few = time_scene(report, f"{prefix}1 device", alone)
        results = time_scene(report, f"{prefix}{count:,} devices", together)
        report.heading("calls")
        judge_growth(report, prefix, few, results, count)
