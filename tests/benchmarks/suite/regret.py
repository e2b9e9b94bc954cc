"""What choosing by prediction loses, between the live CPU and the recorded H100."""

from dataclasses import dataclass
from math import prod
from statistics import fmean

from . import recorded
from .cpu import CPU
from .harness import Case, Harness
from .report import Report, RunError, Target

# Recorded on the same card: pinned transfers, and a launch with its wait.
TO_DEVICE, TO_HOST, WAIT_SECONDS = 55.00e9, 55.33e9, 8.79e-6
CLOSE_FACTOR = 3
# Larger products would take a small CPU many seconds each to time.
MOST_OPERATIONS = 5e10


@dataclass(frozen=True)
class Job:
    case: Case
    cpu_seconds: float
    gpu_seconds: float

    @property
    def is_close(self) -> bool:
        return 1 / CLOSE_FACTOR <= self.cpu_seconds / self.gpu_seconds <= CLOSE_FACTOR

    def loss(self, on_cpu: bool) -> float:
        chosen = self.cpu_seconds if on_cpu else self.gpu_seconds
        return chosen / min(self.cpu_seconds, self.gpu_seconds) - 1


def with_transfers(case: Case, kernel_seconds: float) -> float:
    """The host waits three times: for the inputs, the kernel and the output."""
    m, n, k = case.shape
    return 4 * (m + n) * k / TO_DEVICE + kernel_seconds + 4 * m * n / TO_HOST + 3 * WAIT_SECONDS


def draw_jobs(harness: Harness, timings: recorded.Timings, each: int) -> list[Job]:
    """Times random cases until it has that many near the crossover, and that many far from it."""
    cases = [c for c in recorded.random_cases(timings) if 2 * prod(c.shape) <= MOST_OPERATIONS]
    harness.random("regret").shuffle(cases)
    close: list[Job] = []
    far: list[Job] = []
    for case in cases:
        job = Job(case, harness.seconds(CPU, case), with_transfers(case, timings[case]))
        (close if job.is_close else far).append(job)
        if min(len(close), len(far)) >= each:
            break
    return close[:each] + far[:each]


def prefers_cpu(harness: Harness, case: Case, card: str) -> bool:
    """Whatever else this machine has takes no part."""
    answer = harness.sonde("select", *case.flags(), "--transfer", "--no-measure")
    order = [ranked["id"] for ranked in answer["ranking"]]
    if CPU not in order or card not in order:
        raise RunError(f"for {case}, select ranked only {order}")
    return order.index(CPU) < order.index(card)


def run(calibrated: Harness, report: Report) -> None:
    timings = recorded.matmul_timings("f32")
    each = calibrated.scaled(100, 8)
    jobs = draw_jobs(calibrated.fresh(), timings, each)
    close = sum(job.is_close for job in jobs)
    report.add("regret, jobs near the crossover", close, "", Target(least=each))
    report.add("regret, jobs far from it", len(jobs) - close, "", Target(least=each))

    fitted = recorded.without(timings, [job.case for job in jobs])
    (card,) = recorded.add_cards(calibrated, fitted)
    policies = {
        "select": [prefers_cpu(calibrated, job.case, card) for job in jobs],
        "always the CPU": [True] * len(jobs),
        "always the GPU": [False] * len(jobs),
    }
    for name, on_cpu in policies.items():
        losses = [job.loss(choice) for job, choice in zip(jobs, on_cpu, strict=True)]
        target = Target(least=0.95) if name == "select" else None
        report.add(f"{name}, within 10% of the best", fmean(x <= 0.1 for x in losses), "%", target)
        report.add(f"{name}, mean loss", fmean(losses), "%")
