"""The real settings, with gates to stop work at, and sweeps that need not be waited for."""

from gwap.settings import *  # noqa: F403
from gwap.settings import INSTALLED_APPS

INSTALLED_APPS += ["tests.faults"]
SWEEP_SECONDS = 0.2
