"""How many threads are worth running: more than there are cores makes llama.cpp far slower."""

import os
from pathlib import Path


def usable_cores(system: Path = Path("/sys")) -> int:
    """Counts the physical cores that this process may use, within its container's quota."""
    if not hasattr(os, "sched_getaffinity"):
        # Elsewhere, half of a larger machine's processors are second threads or efficiency cores.
        count = os.cpu_count() or 1
        return count if count <= 4 else count // 2
    cores = {
        _read(system / f"devices/system/cpu/cpu{cpu}/topology/thread_siblings_list") or cpu
        for cpu in os.sched_getaffinity(0)
    }
    # On a small machine a core's second thread is still a gain.
    count = max(len(cores), min(len(os.sched_getaffinity(0)), 4))
    return min(count, _quota(system / "fs/cgroup") or count)


def _quota(cgroup: Path) -> int | None:
    """Returns how many cores the cgroup's CPU quota allows, or None if there is no quota."""
    version_1 = (_read(cgroup / "cpu/cpu.cfs_quota_us"), _read(cgroup / "cpu/cpu.cfs_period_us"))
    allowed, period = _read(cgroup / "cpu.max").split() or version_1
    return max(1, round(int(allowed) / int(period))) if allowed.isdigit() else None


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="ascii").strip()
    except OSError:
        return ""
