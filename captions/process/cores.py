"""How many processor cores this process can use.

`joblib.cpu_count` also reads a container's quota, but importing it would load numpy in every process.
"""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def _quotas() -> Iterator[float]:
    """The CPU quota, in cores, of each control group that holds this process. An unlimited group gives none."""
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else ():
        _, controllers, name = line.split(":", 2)
        # Version 2 names no controller. Version 1 has a folder for each, and keeps the two numbers in two files.
        files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
        group = Path(name.lstrip("/"))
        for folder in (group, *group.parents):
            with suppress(OSError, ValueError):  # No such file, or the quota is "max".
                numbers = " ".join((CGROUPS / controllers / folder / file).read_text() for file in files)
                quota, period = map(int, numbers.split())
                if quota > 0:
                    yield quota / period


def usable_cores() -> int:
    """The cores that this process may run on, or its container's CPU quota if that is smaller."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return math.ceil(min([cores, *_quotas()]))
