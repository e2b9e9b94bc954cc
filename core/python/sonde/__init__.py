"""What each compute device can really do, and which should run a job.

Importing this loads no driver, and no other module from a file.
"""

from sonde._choice import Choice, NoDeviceError
from sonde._core import Backend, Cancelled, Case, Device, Fit, InputError, Prediction, Ranked
from sonde._registry import Registry

__all__ = [
    "Backend",
    "Cancelled",
    "Case",
    "Choice",
    "Device",
    "Fit",
    "InputError",
    "NoDeviceError",
    "Prediction",
    "Ranked",
    "Registry",
    "devices",
    "select",
]

_usual = Registry()
devices = _usual.devices
select = _usual.select
