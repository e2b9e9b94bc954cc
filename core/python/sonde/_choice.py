from sonde import _core


class NoDeviceError(LookupError):
    """No device qualifies. The message says why."""


class Choice:
    """The devices for a job, best first. Its string is the best one's id."""

    def __init__(
        self, registry: _core.Registry, job: _core.Job, constraints: _core.Constraints
    ) -> None:
        self._question = registry, job, constraints
        self._selection = registry.select(job, constraints)
        if not self._selection.selected:
            raise NoDeviceError(self._selection.reason)
        self.devices = registry.devices(self._selection.selected)
        self.device = self.devices[0]
        self.id = self.device.id

    @property
    def torch(self) -> str:
        """For torch.device(): the best device for the same job among those that PyTorch has."""
        if self.device.torch is not None:
            return self.device.torch
        registry, job, constraints = self._question
        narrowed = _core.Constraints(constraints)
        narrowed.properties = [*constraints.properties, "framework.torch"]
        return Choice(registry, job, narrowed).torch

    @property
    def ranking(self) -> list[_core.Ranked]:
        """One route to each physical device that qualifies, with its predicted time."""
        return self._selection.ranking

    def explain(self) -> str:
        """The ranking, and the reason for each rejection."""
        return self._question[0].labelled(self._selection.report(), True)

    def __str__(self) -> str:
        return self.id

    def __repr__(self) -> str:
        return f"<sonde.Choice {', '.join(self._selection.selected)}>"
