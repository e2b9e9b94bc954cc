import os

import sonde
from sonde import _core
from sonde._choice import Choice, NoDeviceError, SelectionWarning, UnknownNameError
from sonde._core import Device
from sonde._inputs import (
    callback,
    device_name,
    dtype_name,
    flag,
    names_of,
    number,
    paths,
    seconds,
    several,
    size_in_bytes,
    text,
    whole_number,
)
from sonde._job import Case, Job, case_of, merged, one_job
from sonde._models import model_use

# Importing typing, or json, would take longer than a selection does.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Any, Protocol

    from sonde._inputs import Path
    from sonde._job import AnyStep
    from sonde._values import Backend, Fit, Prediction, Ranked

    class TorchDevice(Protocol):
        @property
        def type(self) -> str: ...

    Named = Device | Choice | TorchDevice | str


def _warn_of(texts: list[str]) -> None:
    for warning in texts:
        import warnings

        warnings.warn(warning, SelectionWarning, stacklevel=3)


class Registry:
    """Finds devices when first asked. Any thread may call it.

    A device is a Device, an id, a key, a torch.device, or "auto" for the best.

    plugin_folders: searched first. backends: the only ones to use.
    timeout: the seconds that a plugin may take to answer.
    cache_folder, data_folder: in place of the usual ones.
    log(level, message), progress(device, what): told what is going on.
    cancelled(): if it is true, the call that is waiting raises Cancelled.
    snapshot: a file from `export`, to answer from in place of this machine.
    beside: more such files, whose devices are named like cuda:0@laptop.
    """

    def __init__(
        self,
        *,
        plugin_folders: "Path | Iterable[Path]" = (),
        backends: "Iterable[str]" = (),
        timeout: float | None = None,
        cache_folder: "Path" = "",
        data_folder: "Path" = "",
        log: "Callable[[int, str], object] | None" = None,
        progress: "Callable[[str, str], object] | None" = None,
        cancelled: "Callable[[], bool] | None" = None,
        snapshot: "Path | None" = None,
        beside: "Path | Iterable[Path]" = (),
    ) -> None:
        if snapshot is not None and not os.fspath(snapshot):
            raise _core.InputError("the snapshot needs a file")
        self._options = (
            paths(plugin_folders),
            names_of(backends),
            None if timeout is None else seconds("timeout", timeout),
            os.fspath(cache_folder),
            os.fspath(data_folder),
            callback("log", log),
            callback("progress", progress),
            callback("cancelled", cancelled),
            os.fspath(snapshot or ""),
            paths(beside),
        )
        self._opened: _core.Registry | None = None

    # On first use, so that variables set after the import still count.
    @property
    def _own(self) -> _core.Registry:
        if self._opened is None:
            self._opened = _core.Registry(*self._options)
        return self._opened

    def _name(self, device: "Named") -> str:
        return device_name(self._own, device)

    def _names(self, devices: "Named | Iterable[Named]") -> list[str]:
        return [self._name(device) for device in several(devices)]

    @property
    def is_recorded(self) -> bool:
        """Whether it answers from a snapshot, and not from this machine."""
        return self._own.is_recorded()

    def export(self, format: str = "json", *, anonymous: bool = False) -> str:
        """The text of `sonde export`. `Registry(snapshot=FILE)` opens its JSON anywhere."""
        whole = self._own.export(text("format", format), flag("anonymous", anonymous))
        return whole.rstrip("\n") if format == "json" else whole

    def devices(self) -> list[Device]:
        """Every device of this machine, as in `sonde list`."""
        return self._own.devices([])

    def device(self, name: "Named") -> Device:
        """One device, by its id, its key or a torch.device. Raises InputError if there is none."""
        return self._own.devices([self._name(name)])[0]

    def reference_chips(self, text: str = "") -> list[Device]:
        """`sonde list --reference`: chips that you need not have, to predict on and compare."""
        return self._own.reference_chips(str(text))

    def backends(self) -> "list[Backend]":
        """The APIs that Sonde looked for devices in."""
        return [sonde.Backend(*fields) for fields in self._own.backends()]

    def operations(self, backend: str) -> list[str]:
        """The operations that some device of this backend runs."""
        return self._own.offering(text("backend", backend))[0]

    def categories(self, backend: str) -> list[str]:
        """The categories of those operations, such as ml and crypto."""
        return self._own.offering(text("backend", backend))[1]

    def select(
        self,
        *steps: "Job | AnyStep",
        memory: int | str = 0,
        to_device: int | str = 0,
        to_host: int | str = 0,
        transfer: bool = False,
        gpu: bool = False,
        dtypes: object = (),
        backends: "Iterable[str]" = (),
        properties: "Iterable[str]" = (),
        host_operations: "Mapping[str, Sequence[str]] | None" = None,
        headroom: float = 0,
        prefer: "Named | Iterable[Named]" = (),
        count: int = 1,
        rank: int | str | None = None,
        split: bool = False,
        best_effort: bool = False,
        free_memory: "Mapping[Any, int | str] | None" = None,
        live: bool = False,
        offline: bool = False,
        torch: bool = False,
        budget: float | None = None,
    ) -> Choice:
        """The best device for a job, or in general. Raises NoDeviceError if none qualifies.

        It takes a Job, or the steps of one. Each of the answer's warnings is also a
        SelectionWarning.

        memory, to_device, to_host: bytes that the job holds and moves, or text such as "8GiB".
            They replace a Job's own.
        transfer: count moving each step's data in and back.
        gpu, torch: only real GPUs; only devices that PyTorch has a name for.
        dtypes, backends, properties: what a device must compute in, belong to, and have.
        host_operations: what your own kernels run, by backend, in place of what Sonde's do.
        headroom: the share of free memory to leave unused.
        prefer: devices, backends or kinds to take first, whatever their times.
        count, rank: how many distinct chips; this process's number, to get a chip of its own.
        split: spread the memory over several devices.
        best_effort: take the device that supports most of the steps.
        free_memory: by device, in place of asking its driver.
        live, offline: ask the drivers even if they were just asked; never ask them.
        budget: the most seconds for measuring what is unknown, or 0 for none. By default it
            measures only missing ceilings that could change the choice, once.
        """
        given = one_job(steps)
        job = _core.Job(
            given._steps,
            size_in_bytes(memory) or given.memory,
            size_in_bytes(to_device) or given.to_device,
            size_in_bytes(to_host) or given.to_host,
        )
        if flag("transfer", transfer):
            job.add_transfers()
        wanted = _core.Constraints()
        for dtype in several(dtypes):
            wanted.add_type(dtype_name(dtype))
        wanted.gpu_only = flag("gpu", gpu)
        wanted.backends = names_of(backends)
        wanted.properties = names_of(properties) + (
            ["framework.torch"] if flag("torch", torch) else []
        )
        wanted.host_operations = {
            key: names_of(ops) for key, ops in (host_operations or {}).items()
        }
        wanted.headroom = number("headroom", headroom)
        wanted.prefer = self._names(prefer)
        wanted.count = whole_number("count", count)
        wanted.rank = None if rank is None else whole_number("rank", rank)
        wanted.split = flag("split", split)
        wanted.best_effort = flag("best_effort", best_effort)
        wanted.free_memory = {
            self._name(key): size_in_bytes(size) for key, size in (free_memory or {}).items()
        }
        wanted.live = flag("live", live)
        if budget is not None:
            wanted.budget_seconds = seconds("budget", budget)
        wanted.offline = flag("offline", offline)
        selection = self._own.select(job, wanted)
        if not selection.selected:
            try:
                for backend in wanted.backends:
                    self._own.offering(backend)
                if not host_operations:
                    self._own.require_known([case for case, *_ in given._steps], False)
            except _core.InputError as typo:
                raise UnknownNameError(f"{typo}\n{selection.reason}") from None
            raise NoDeviceError("; ".join([selection.reason, *selection.warnings]))
        choice = Choice(self._own, selection)
        _warn_of([*choice.warnings, *given._stand_ins()])
        return choice

    def predict(self, device: "Named", case: Case, *, budget: float = 0) -> "Prediction | None":
        """How long a case takes on a device, after measuring for at most `budget` seconds.

        None if the device cannot run it, or nothing has been measured to predict it from:
        `predict_all` says which. An unknown operation or type raises InputError, unless the case
        names an implementation, whose timings may be yet to come.
        """
        name, case = self._name(device), case_of(case)
        if budget:
            self._own.calibrate(name, [case], seconds("budget", budget))
        fields = self._own.predict(name, case)
        if fields is None and not case.implementation:
            self._own.require_known([case], False)
        return None if fields is None else sonde.Prediction(*fields)

    def predict_all(self, device: "Named", *cases: Case, budget: float = 0) -> "sonde.Predictions":
        """`sonde predict`: it calibrates within the budget, and says why a case has no time."""
        return sonde.Predictions(
            self._own.predict_all(
                self._name(device), [*map(case_of, cases)], seconds("budget", budget)
            ),
            self._own,
        )

    def predict_job(
        self, job: "Job | AnyStep", *devices: "Named", runtime: str = "", budget: float = 3
    ) -> "sonde.JobAnswer":
        """How long a job or a case takes on those devices or, with none, on each chip.

        It first measures what it lacks, for at most `budget` seconds.

        With runtime="torch", a job from Job.from_torch is timed call by call in this process's
        PyTorch, for as long as that takes unless the budget is 0. The times are remembered.
        """
        if isinstance(job, Case | sonde.Step | tuple):
            job = Job(job)
        if not isinstance(job, Job):
            raise _core.InputError("the job comes first, and is a sonde.Job or a sonde.Case")
        budget = seconds("budget", budget)
        if text("runtime", runtime).lower() not in ("", "torch", "pytorch"):
            raise _core.InputError(f"no runtime for a job is named '{runtime}'; choose from torch")
        names = self._names(devices)
        if not runtime and not any(call.is_lacking for call in job._calls):
            _warn_of(job._stand_ins())
            return sonde.JobAnswer(
                self._own.predict_job(job._with_steps(job.steps), names, budget), self._own
            )
        if not job._calls:
            raise _core.InputError("only a job from Job.from_torch can be timed in PyTorch")
        from sonde import _eager

        may_time = budget > 0 and not self.is_recorded
        usable = [one for one in self.devices() if one.torch and _eager.can_use(one)]
        chosen = self._own.devices(names) if names else usable
        calls = [call for call in job._calls if runtime or call.is_lacking]
        if runtime or (may_time and all(one.key in self._names(usable) for one in chosen)):
            if not chosen:
                raise NoDeviceError("PyTorch has a name for no device here")
            # The steps are the same on each device, which has its own records of them.
            for device in chosen:
                steps = _eager.timed_steps(self._own, device, calls, may_time)
            known = (call for call in job._calls if not (runtime or call.is_lacking))
            steps += merged((case, call.count) for call in known for case in call.cases)
            names = self._names(chosen)
        else:
            steps = [*job.steps]
            _warn_of(job._stand_ins())
        return sonde.JobAnswer(
            self._own.predict_job(job._with_steps(steps), names, budget), self._own
        )

    def predict_model(self, path: "Path", *devices: "Named", **use: "Any") -> "sonde.ModelAnswer":
        """Whether a language model fits on each chip, and how fast it will run.

        `path` is a GGUF file, a config.json or a model's folder. The keywords are the options of
        `sonde predict --model`: prompt, generate and context in tokens, batch, threads, weights
        such as "q4_k_m", runtime, gpu, headroom, and budget in seconds.
        """
        return sonde.ModelAnswer(
            self._own.predict_model(os.fspath(path), model_use(self._names(devices), **use)),
            self._own,
        )

    def select_model(self, path: "Path", *devices: "Named", **use: "Any") -> "sonde.ModelAnswer":
        """`sonde select --model`, with the keywords of predict_model.

        Raises NoDeviceError if no device can run it. Each warning is also a SelectionWarning.
        """
        answer = sonde.ModelAnswer(
            self._own.select_model(os.fspath(path), model_use(self._names(devices), **use)),
            self._own,
        )
        if not answer["selected"]:
            raise NoDeviceError(answer["reason"])
        _warn_of(answer["warnings"])
        return answer

    def calibrate(self, device: "Named", *cases: Case, budget: float = 3) -> None:
        """Measures what predict lacks for these cases."""
        self._own.calibrate(self._name(device), [*map(case_of, cases)], seconds("budget", budget))

    def fit(self, device: "Named", memory: int | str, headroom: float = 0) -> "Fit":
        """Whether that much memory is free now, leaving the share `headroom` unused."""
        return sonde.Fit(
            *self._own.fit(self._name(device), size_in_bytes(memory), number("headroom", headroom))
        )

    def report(self) -> str:
        """The text of `sonde list`."""
        return self._own.listing()

    def show(self) -> "sonde.Machine":
        """All that is known of the devices, as in `sonde show`."""
        return sonde.Machine(self._own.show(), self._own)

    def status(self, *devices: "Named") -> "sonde.Status":
        """Asks the drivers for free memory, load and clocks, as in `sonde status`."""
        return sonde.Status(self._own.status(self._names(devices)), self._own)

    def bench(
        self,
        *devices: "Named",
        only: "Iterable[str]" = (),
        full: bool = False,
        budget: float = 0,
        reuse: bool = False,
        sustained: float = 0,
    ) -> "sonde.Machine":
        """Measures ceilings, such as memory.read, and stores them, as in `sonde bench`.

        `only` has patterns of their names, and `full` adds more. `budget` is the most seconds for
        each device, or 0 for no limit. `reuse` skips what is in the cache. `sustained` then holds
        the load for that many seconds.
        """
        return sonde.Machine(
            self._own.bench(
                self._names(devices),
                names_of(only),
                flag("full", full),
                seconds("budget", budget),
                flag("reuse", reuse),
                seconds("sustained", sustained),
            ),
            self._own,
        )

    def time(self, case: Case, *devices: "Named", reuse: bool = False) -> "sonde.Timings":
        """Times and verifies a case on those devices or on all, as in `sonde compare --op`."""
        return sonde.Timings(
            self._own.time(case_of(case), self._names(devices), flag("reuse", reuse)), self._own
        )

    def support(
        self, *cases: Case | str, devices: "Named | Iterable[Named]" = ()
    ) -> "sonde.Support":
        """Which device runs these cases or, with none, each operation, as in `sonde ops`."""
        return sonde.Support(
            self._own.support([*map(case_of, cases)], self._names(devices)), self._own
        )

    def compare(self, *devices: "Named") -> "sonde.Comparison":
        """The devices' measured figures side by side, as in `sonde compare`."""
        return sonde.Comparison(self._own.compare(self._names(devices)), self._own)

    def advise(self, device: "Named", dtype: object = "f32") -> "sonde.Advice":
        """How to get more from a device, and tuning hints, as in `sonde advise --no-measure`."""
        return sonde.Advice(self._own.advise(self._name(device), dtype_name(dtype)), self._own)

    def diagnose(self) -> "sonde.Diagnosis":
        """Says why a device is missing or slow, as in `sonde doctor`."""
        return sonde.Diagnosis(self._own.diagnose(), self._own)

    def check(
        self,
        *devices: "Named",
        baseline: "Path" = "",
        gpus: int = 0,
        minimums: "Mapping[str, float | str] | None" = None,
        tolerance: float | None = None,
        budget: float = 0,
        memory: bool = False,
    ) -> "sonde.Health":
        """Measures, and says what falls short, as in `sonde check`.

        `baseline` is a snapshot of a healthy machine, which a figure may miss by the share
        `tolerance`. `minimums` is such as {"memory.read": "2.5TB/s"}. `memory` also tests each
        card's free memory.
        """
        least = [f"{name}={value}" for name, value in (minimums or {}).items()]
        shares = [] if tolerance is None else [number("tolerance", tolerance)]
        return sonde.Health(
            self._own.check(
                self._names(devices),
                os.fspath(baseline),
                whole_number("gpus", gpus),
                least,
                shares,
                seconds("budget", budget),
                flag("memory", memory),
            ),
            self._own,
        )

    def record_file(self, device: "Named", path: "Path", implementation: str) -> "sonde.Recording":
        """Stores your own timings from a JSON or CSV file, as in `sonde record`."""
        return sonde.Recording(
            self._own.record_file(
                self._name(device), os.fspath(path), text("implementation", implementation)
            ),
            self._own,
        )

    def record(self, device: "Named", timings: "Iterable[tuple[Case, float]]") -> None:
        """Stores a host's own times, in seconds. Each case names its implementation."""
        self._own.record(self._name(device), list(timings))

    def records(self, device: "Named") -> "list[sonde.Fields]":
        """The timings that were recorded for a device."""
        return list(sonde.Answer(self._own.records(self._name(device))).records)

    def rank(self, case: Case) -> "list[Ranked]":
        """The devices that have timings for the case, fastest first."""
        from sonde._values import ranking_of

        return ranking_of(self._own.rank(case_of(case)))

    def autotune(self, device: "Named", case: Case, run: "Callable[[int], object]") -> float:
        """Times run(iterations) and records the seconds of one, unless they are known already."""
        return self._own.autotune(self._name(device), case, run)

    def set_flag(self, device: "Named", name: str, value: bool | int | float | str) -> None:
        """Stores a note on a device. It reads back as the property flag.NAME."""
        self._own.set_flag(self._name(device), text("name", name), value)

    def add_profile(self, device: "Mapping[str, Any]", *, present: bool = True) -> str:
        """Adds a device that no plugin knows, in the form that show gives. Returns its id.

        One that is not `present` can be compared and predicted for, and is never selected.
        """
        import json

        marked = device if present else {**device, "present": False}
        return self._own.add_profile(json.dumps(marked))

    def refresh(self) -> None:
        """Looks for devices again, whatever the cache holds."""
        self._own.refresh()

    def cache_info(self) -> "sonde.CacheInfo":
        """Where the cache is and how large, as in `sonde cache info`."""
        return sonde.CacheInfo(self._own.cache_info(), self._own)

    def clear_cache(self) -> None:
        """Drops what Sonde can find or measure again."""
        self._own.clear_cache()

    def clear_recorded(self) -> None:
        """Drops the timings, flags and profiles that you stored."""
        self._own.clear_recorded()
