"""Confines a process on Linux, with no capabilities, Landlock for files and seccomp for the rest."""

from __future__ import annotations

import ctypes
import errno
import os
import re
import signal
import struct
import sys
from typing import Any

from . import seccomp, syscalls, wire
from .wire import Refusal

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 1, 22, 36, 38
_SET_FILTER, _NEW_LISTENER = 1, 8
_CAPABILITY_VERSION = 0x20080522

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_MAKE_CHAR, _MAKE_SOCKET, _MAKE_BLOCK, _DEVICE_IOCTL = 1 << 6, 1 << 9, 1 << 11, 1 << 15
_NEVER = _EXECUTE | _MAKE_CHAR | _MAKE_SOCKET | _MAKE_BLOCK | _DEVICE_IOCTL
# How many file rights each Landlock level knows; later levels know these 16 at least.
_FILE_RIGHTS = {1: 13, 2: 14, 3: 15, 4: 15}

_libc = ctypes.CDLL(None, use_errno=True)
_libc.syscall.restype = ctypes.c_long


class Linux:
    """Prepares the rules and the filter once, and applies them in each child."""

    def __init__(self, readable: list[str], highest_level: int | None, programs: bool = False) -> None:
        self._machine = os.uname().machine
        if self._machine not in syscalls.MACHINES or sys.maxsize < 1 << 32:
            raise Refusal(f"the sandbox needs a 64-bit Python on x86-64 or arm64, not {self._machine}")
        level = landlock_level()
        self._level = level if highest_level is None else min(level, highest_level)
        if self._level < 1:
            raise Refusal(why_no_landlock(errno.ENOSYS if level else ctypes.get_errno(), os.uname().release))
        read = _READ_FILE | _EXECUTE * programs
        self._never = _NEVER & ~read
        self._rules = [(path, read | (_READ_DIR if os.path.isdir(path) else 0)) for path in readable]
        self._rules.append((os.devnull, _READ_FILE | _WRITE_FILE))
        self._filter = seccomp.program(self._machine, self._level < 3, programs)

    def confine(self, request: dict[str, Any], records: int) -> None:
        self._restrict(request)
        self._install(self._filter)

    def confine_programs(self, request: dict[str, Any]) -> list[int]:
        """Returns the descriptor on which their calls of `chmod` arrive, if there can be one."""
        self._restrict(request)
        try:
            return [self._install(seccomp.program(self._machine, self._level < 3, True, seccomp.ASK), True)]
        except OSError:
            # A process can have only one listener, and WSL2 or a container may have taken it.
            self._install(self._filter)
            return []

    def _restrict(self, request: dict[str, Any]) -> None:
        no_capabilities = (struct.pack("Ii", _CAPABILITY_VERSION, 0), bytes(24))
        _call("capset", syscalls.number("capset", self._machine), *no_capabilities)
        die_with_parent()
        _prctl("no_new_privs", _PR_SET_NO_NEW_PRIVS, 1)
        self._restrict_files(os.path.join(request["folder"], wire.WRITABLE))

    def _install(self, program: bytes, listen: bool = False) -> int:
        code = seccomp.for_process(program, os.getpid())
        buffer = ctypes.create_string_buffer(code)
        described = struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))
        if listen:
            return _call(
                "seccomp", syscalls.number("seccomp", self._machine), _SET_FILTER, _NEW_LISTENER, described
            )
        _prctl("seccomp", _PR_SET_SECCOMP, 2, described)
        return 0

    def _restrict_files(self, writable: str) -> None:
        files = (1 << _FILE_RIGHTS.get(self._level, 16)) - 1
        tcp = 3 if self._level >= 4 else 0
        signals_and_sockets = 3 if self._level >= 6 else 0
        handled = struct.pack("QQQ", files, tcp, signals_and_sockets)
        ruleset = _call("Landlock", _CREATE_RULESET, handled, len(handled), 0)
        for path, rights in (*self._rules, (writable, files & ~self._never)):
            fd = os.open(path, os.O_PATH)
            _call("Landlock", _ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, fd), 0)
            os.close(fd)
        _call("Landlock", _RESTRICT_SELF, ruleset, 0)
        os.close(ruleset)


def landlock_level() -> int:
    try:
        return _call("Landlock", _CREATE_RULESET, 0, 0, 1)
    except OSError:
        return 0


def why_no_landlock(error: int, release: str) -> str:
    """Says why Landlock is missing, from the kernel's answer, since its version alone does not tell."""
    if error == errno.EOPNOTSUPP:
        return f"Linux {release} has Landlock switched off (the boot option lsm= must list it)"
    if tuple(map(int, re.findall(r"\d+", release)[:2])) < (5, 13):
        return f"this system reports Linux {release}, and Landlock came with 5.13"
    if error == errno.ENOSYS:
        return f"Linux {release} was built without Landlock, or a container such as gVisor hides it"
    return (
        f"the use of Landlock is refused ({os.strerror(error)}), most likely by a container's seccomp profile"
    )


def adopt_orphans() -> None:
    _prctl("prctl", _PR_SET_CHILD_SUBREAPER, 1)


def die_with_parent() -> None:
    _prctl("prctl", _PR_SET_PDEATHSIG, signal.SIGKILL)


def _prctl(purpose: str, option: int, value: int, extra: int | bytes = 0) -> None:
    _checked(purpose, _libc.prctl(*_words(option, value, extra, 0, 0)))


def _call(purpose: str, *arguments: int | bytes) -> int:
    return _checked(purpose, _libc.syscall(*_words(*arguments)))


def _words(*arguments: int | bytes) -> list[object]:
    return [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]


def _checked(purpose: str, result: int) -> int:
    if result < 0:
        raise OSError(f"{purpose} was refused ({os.strerror(ctypes.get_errno())})")
    return result
