"""Builds the system-call filter. It is an allow-list, so calls that later kernels add are refused too."""

from __future__ import annotations

import errno
import struct

from . import syscalls

_LOAD, _AND, _IF_EQUAL, _RETURN = 0x20, 0x54, 0x15, 0x06
ALLOW, KILL, FAIL, ASK = 0x7FFF0000, 0x80000000, 0x00050000, 0x7FC00000
DENY, MISSING = FAIL | errno.EPERM, FAIL | errno.ENOSYS

_OWN_PID = 0x7EADBEEF
_CLONE_THREAD, _CLONE_FILES, _CLONE_NAMESPACES = 0x10000, 0x400, 0x7E020000
_O_TRUNC, _O_ACCESS = 0o1000, 0o3
# TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX, TCGETS2
_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451, 0x802C542A)
# Flags, duplicates and locks; not F_SETOWN or leases, which can signal or stall another process.
_FCNTLS = (0, 1, 2, 3, 4, 5, 6, 7, 36, 37, 38, 1030)
_PIPE_SIZES_AND_SEALS = (1031, 1032, 1033, 1034)
_THREAD_NAMES = (15, 16)


def program(machine: str, guard_truncation: bool, programs: bool = False, modes: int = FAIL | 0) -> bytes:
    """Builds the filter. With `programs` processes may start, and `modes` is what becomes of a `chmod`."""
    actions = {
        **dict.fromkeys(syscalls.ALLOWED, _return(ALLOW)),
        **dict.fromkeys(syscalls.DENIED, _return(DENY)),
        # Landlock cannot keep these to the scratch folder, and refusing them would break `shutil.copy`.
        **dict.fromkeys(syscalls.IGNORED, _return(FAIL | 0)),
        **dict.fromkeys(syscalls.UNSUPPORTED, _return(FAIL | errno.EOPNOTSUPP)),
        **_conditions(guard_truncation),
        **(_for_programs(modes) if programs else {}),
    }
    code = _step(_LOAD, 4) + _step(_IF_EQUAL, syscalls.MACHINES[machine][1], yes=1) + _return(KILL)
    code += _step(_LOAD, 0)
    by_action: dict[bytes, list[int]] = {}
    for name, action in actions.items():
        if syscalls.number(name, machine) >= 0:
            by_action.setdefault(action, []).append(syscalls.number(name, machine))
    for action, numbers in by_action.items():
        code += _when(numbers, action)
    return code + _return(MISSING)


def for_process(code: bytes, pid: int) -> bytes:
    return code.replace(struct.pack("I", _OWN_PID), struct.pack("I", pid))


def _conditions(guard_truncation: bool) -> dict[str, bytes]:
    own_process = _only(0, [_OWN_PID])
    this_process = _only(0, [0, _OWN_PID])
    thread = _CLONE_THREAD | _CLONE_FILES
    conditions = {
        "clone": _only(0, [thread], mask=thread | _CLONE_NAMESPACES),
        "kill": own_process,
        "tgkill": own_process,
        "tkill": own_process,
        "prlimit64": this_process,
        "sched_setaffinity": this_process,
        "ioctl": _only(1, list(_IOCTLS), otherwise=FAIL | errno.ENOTTY),
        "fcntl": _only(1, list(_FCNTLS)),
        "utimensat": _unless_touching(DENY),
        "prctl": _only(0, list(_THREAD_NAMES)),
        # asyncio needs a Unix stream pair. A datagram socket could be aimed at any other on the machine.
        "socketpair": _argument(0) + _step(_IF_EQUAL, 1, yes=1) + _return(DENY) + _only(1, [1], mask=0xF),
    }
    if guard_truncation:
        # Early Landlock lets a file be emptied by anyone who can name it, unless it is opened for writing.
        harmless = [0, 1, 2, 3, _O_TRUNC | 1, _O_TRUNC | 2]
        conditions["open"] = _only(1, harmless, mask=_O_TRUNC | _O_ACCESS)
        conditions["openat"] = _only(2, harmless, mask=_O_TRUNC | _O_ACCESS)
        conditions["truncate"] = _return(DENY)
    return conditions


def _for_programs(modes: int) -> dict[str, bytes]:
    everyone, stream, packets = 0xFFFFFFFF, 1, 5
    unix = _argument(0) + _step(_IF_EQUAL, 1, yes=1) + _return(DENY)
    return {
        **dict.fromkeys((*syscalls.PROGRAMS, *syscalls.CONFINING), _return(ALLOW)),
        **dict.fromkeys(syscalls.MODES, _return(modes)),
        **dict.fromkeys(("chown", "fchown", "lchown", "fchownat"), _return(FAIL | 0)),
        "utimensat": _unless_touching(ASK if modes == ASK else DENY),
        "clone": _only(0, [0], mask=_CLONE_NAMESPACES),
        "kill": _argument(0) + _when([everyone], _return(DENY)) + _return(ALLOW),
        "fcntl": _only(1, [*_FCNTLS, *_PIPE_SIZES_AND_SEALS]),
        "socketpair": unix + _only(1, [stream, packets], mask=0xF),
    }


def _unless_touching(action: int) -> bytes:
    """Ignores a change of a file's times, but takes `action` if it names a path and gives no time.

    That is how `Path.touch` asks whether a file exists, and on success it would not create one.
    """
    ignore = _return(FAIL | 0)
    return _argument(1) + _when([0], ignore) + _argument(2) + _when([0], _return(action)) + ignore


def _only(argument: int, values: list[int], mask: int = 0xFFFFFFFF, otherwise: int = DENY) -> bytes:
    return _argument(argument) + _step(_AND, mask) + _when(values, _return(ALLOW)) + _return(otherwise)


def _when(values: list[int], action: bytes) -> bytes:
    """Runs `action` if the loaded word is one of `values`, and otherwise steps over it."""
    last = len(values) - 1
    tests = [_step(_IF_EQUAL, value, yes=last - index) for index, value in enumerate(values[:last])]
    return b"".join(tests) + _step(_IF_EQUAL, values[last], no=len(action) // 8) + action


def _argument(index: int) -> bytes:
    return _step(_LOAD, 16 + 8 * index)


def _return(action: int) -> bytes:
    return _step(_RETURN, action)


def _step(operation: int, value: int, yes: int = 0, no: int = 0) -> bytes:
    return struct.pack("HBBI", operation, yes, no, value)
