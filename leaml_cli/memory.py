"""How much memory this process may use."""

from contextlib import suppress
from pathlib import Path

import psutil

_GROUPS, _MOUNT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# The controller's name in _GROUPS, and its limit's file, under versions 2 and 1 of cgroups.
_LIMITS = {"": "memory.max", "memory": "memory.limit_in_bytes"}


def available_memory() -> int:
    """The bytes that are free, within a container's or a batch job's limit."""
    limits = [psutil.virtual_memory().available]
    for line in _GROUPS.read_text().splitlines() if _GROUPS.exists() else ():
        _, controllers, group = line.split(":", 2)
        for name in _LIMITS.keys() & controllers.split(","):
            for level in (Path(group), *Path(group).parents):
                with suppress(OSError, ValueError):
                    path = _MOUNT / controllers / level.relative_to("/") / _LIMITS[name]
                    limits.append(int(path.read_text()))
    return min(limits)


def too_large(needed: float, available: float) -> str:
    return f"needs about {needed / 1e9:.3g} GB of memory, and {available / 1e9:.3g} GB is available"
