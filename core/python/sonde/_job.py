"""The work that a question is about: cases, steps and jobs."""

import sonde
from sonde import _core
from sonde._inputs import dtype_name, shape_of, size_in_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any, SupportsIndex, TypeAlias

    from sonde._tracing import Call
    from sonde._values import Step

    PlainStep: TypeAlias = "tuple[Case, float, bool]"
    AnyStep: TypeAlias = "Case | Step | tuple[Case, float] | str"


class Case(_core.Case):
    """One operation in one shape and type, such as Case("matmul", (512, 512, 512), "bf16").

    `sonde ops` lists the operations, and a program may name its own. The shape is sizes, a
    torch.Size or text such as "512x512x512". The dtype is a name or a dtype of PyTorch or NumPy,
    and by default the operation's usual one. Attributes, such as stride=2, are keywords or a dict.
    """

    __slots__ = ()

    def __init__(
        self,
        op: str,
        shape: "Iterable[SupportsIndex] | SupportsIndex | str" = (),
        dtype: object = "",
        implementation: str = "",
        attributes: "Mapping[str, int] | None" = None,
        **further: int,
    ) -> None:
        if not isinstance(op, str) or not isinstance(implementation, str):
            raise TypeError("an operation and an implementation are named by text")
        settings = ""
        for name, value in (*(attributes or {}).items(), *further.items()):
            settings += "" if value is None else f",{name}={value}"
        super().__init__(op, shape_of(shape, op), dtype_name(dtype), implementation, settings)

    def _fields(self) -> "tuple[Any, ...]":
        return self.op, self.shape, self.dtype, self.implementation, *self.attributes.items()

    def __eq__(self, other: object) -> bool:
        return self._fields() == other._fields() if isinstance(other, Case) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._fields())

    def __reduce__(self) -> "tuple[Any, ...]":
        # A plugin's own operation has a usual type that only a registry knows.
        dtype = self.dtype if self._has_dtype else ""
        return Case, (self.op, self.shape, dtype, self.implementation, self.attributes)

    def __repr__(self) -> str:
        dtype = self.dtype if self._has_dtype else ""
        given = {"dtype": dtype, "implementation": self.implementation}
        given = {name: value for name, value in given.items() if value}
        rest = "".join(f", {name}={value!r}" for name, value in (given | self.attributes).items())
        return f"Case({self.op!r}, {self.shape}{rest})"


def case_of(given: Case | str) -> Case:
    if not isinstance(given, Case | str):
        raise TypeError(f"expected a sonde.Case or an operation's name, not {given!r:.60}")
    return Case(given) if isinstance(given, str) else given


def _plain(step: "AnyStep") -> "PlainStep":
    if isinstance(step, Case | str):
        return case_of(step), 1.0, False
    if isinstance(step, tuple) and len(step) == 2:
        return case_of(step[0]), float(step[1]), False
    if not isinstance(step, sonde.Step):
        raise TypeError(f"a step is a Case, (case, count), a Step or a name, not {step!r:.60}")
    return step.case, step.count, step.reuse


class Job:
    """Steps that run one after another, with the memory and transfers that they need.

    A step is a case, a case and how often it runs, a Step, or the name of an operation. A size is
    bytes, or text such as "8GiB".
    """

    def __init__(
        self,
        *steps: "AnyStep",
        memory: int | str = 0,
        to_device: int | str = 0,
        to_host: int | str = 0,
    ) -> None:
        self._steps = [*map(_plain, steps)]
        self.memory = size_in_bytes(memory)
        self.to_device = size_in_bytes(to_device)
        self.to_host = size_in_bytes(to_host)
        self._calls: list[Call] = []
        self._lacking: list[str] = []

    @property
    def steps(self) -> "tuple[Step, ...]":
        """Each as a Step."""
        return tuple(sonde.Step(*step) for step in self._steps)

    @staticmethod
    def from_torch(module: "Any", /, *inputs: "Any", **keywords: "Any") -> "Job":
        """One call of a PyTorch module, traced without running it or reading a tensor.

        The module and its inputs may be on any device, the meta one too. In `steps`, a layer that
        Sonde lacks is a copy of its output. A pickled job keeps its steps, but can no longer be
        timed in PyTorch.
        """
        from sonde._tracing import trace

        calls, memory = trace(module, inputs, keywords)
        job = Job(*merged((case, call.count) for call in calls for case in call.cases))
        job.memory, job._calls = memory, calls
        job._lacking = sorted({call.name for call in calls if call.is_lacking})
        return job

    def _stand_ins(self) -> list[str]:
        """The warning for an answer that rests on `steps` alone."""
        names = ", ".join(self._lacking)
        return [f"Sonde lacks these layers, and counts each as a copy: {names}"] if names else []

    def _with_steps(self, steps: "Iterable[Step]") -> _core.Job:
        return _core.Job([*map(_plain, steps)], self.memory, self.to_device, self.to_host)

    def __getstate__(self) -> "dict[str, Any]":
        return vars(self) | {"_calls": []}  # They hold functions that cannot be pickled.

    def __copy__(self) -> "Job":
        job = Job()
        vars(job).update(vars(self))
        return job

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Job):
            return NotImplemented
        return self.__getstate__() == other.__getstate__()

    def __repr__(self) -> str:
        count = len(self._steps)
        return f"<sonde.Job of {count} step{'s' * (count != 1)}, memory={self.memory}>"

    def __str__(self) -> str:
        lines = (
            f"  {count:g} x {case}{' on the same data' * reuse}"
            for case, count, reuse in self._steps
        )
        return "\n".join([repr(self), *lines])


def one_job(parts: "Iterable[Job | AnyStep]") -> Job:
    """A Job, or one made of steps. A stated memory covers one job, so jobs cannot be joined."""
    steps: list[AnyStep] = []
    jobs: list[Job] = []
    for part in parts:
        if isinstance(part, Job):
            jobs.append(part)
        else:
            steps.append(part)
    if len(jobs) + bool(steps) > 1:
        raise _core.InputError("give one Job or several steps; Job(*a.steps, *b.steps) joins two")
    return jobs[0] if jobs else Job(*steps)


def merged(counted: "Iterable[tuple[Case, float]]") -> "list[Step]":
    """One step for each distinct case."""
    totals: dict[Case, float] = {}
    for case, count in counted:
        totals[case] = totals.get(case, 0) + count
    return [sonde.Step(*total) for total in totals.items()]
