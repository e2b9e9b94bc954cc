from sonde import _core

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sonde._values import Ranked


class NoDeviceError(LookupError):
    """No device qualifies. The message says why."""


class UnknownNameError(NoDeviceError, _core.InputError):
    """No device qualifies because a name is unknown here, as after a typing mistake."""


class SelectionWarning(RuntimeWarning):
    """A backend failed, a faster chip was passed over, or there is a doubt about the choice."""


class Choice:
    """What `select` chose: `devices`, best first, and the best one as `device` and `id`.

    Its string is that id. `warnings` has the text of each SelectionWarning.
    """

    def __init__(self, registry: _core.Registry, selection: _core.Selection) -> None:
        self._registry, self._selection = registry, selection
        self.devices = registry.devices(selection.selected)
        self.device = self.devices[0]
        self.id = self.device.id
        self.warnings = selection.warnings
        # These are worked out when asked for. A pickle has them in place of the registry.
        self._ranking: list[Ranked] | None = None
        self._explanation: str | None = None
        self._shell_lines: str | None = None

    @property
    def torch(self) -> str:
        """For torch.device(): what PyTorch calls the chip that was chosen."""
        name = self.device._chip_torch
        if name is None:
            raise NoDeviceError(
                f"PyTorch has no name for {self.id}; select with torch=True to choose among those"
                " that it has"
            )
        return name

    @property
    def ranking(self) -> "list[Ranked]":
        """Each chip that qualifies, best first, with its predicted time."""
        if self._ranking is None:
            from sonde._values import ranking_of

            self._ranking = ranking_of(self._selection.ranking)
        return self._ranking

    def explain(self) -> str:
        """The ranking, and the reason for each rejection."""
        return self._explanation or self._registry.labelled(self._selection.report(), True)

    def for_shell(self) -> str:
        """Shell lines that hide every other device from the programs that follow."""
        return self._shell_lines or self._registry.visibility_exports(self._selection)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name[0] != "_"} | {
            "_ranking": self.ranking,
            "_explanation": self.explain(),
            "_shell_lines": self.for_shell(),
        }

    def __eq__(self, other: object) -> bool:
        """Two are equal if they chose the same devices, in the same order."""
        return self.devices == other.devices if isinstance(other, Choice) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(self.devices))

    def __str__(self) -> str:
        return self.id

    def __repr__(self) -> str:
        return f"<sonde.Choice {', '.join(device.id for device in self.devices)}>"
