"""Says what a confined command may read, and gives it compilers and packages but no keys."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from glob import glob
from pathlib import Path

_SYSTEM = (
    "/usr /bin /sbin /lib /lib32 /lib64 /opt /snap /nix/store /home/linuxbrew /proc /sys/devices/system "
    "/sys/fs/cgroup /sys/kernel/mm /dev/random /dev/urandom /dev/zero /System /Library/Developer "
    "/Library/Frameworks /Library/Java /Applications/Xcode.app /private/var/db/timezone /private/var/select"
)
_SETTINGS = (
    "ld.so.* alternatives localtime timezone passwd group nsswitch.conf hosts os-release mime.types "
    "locale.alias ssl/certs ssl/openssl.cnf crypto-policies fonts java* maven/m2.conf maven/logging "
    "python3* perl php R mono"
)
# Never a whole folder such as ~/.cargo or ~/.m2, which holds a registry's token too.
_IN_HOME = (
    ".cargo/bin .cargo/registry .cargo/git .rustup go/bin go/pkg/mod .m2/repository .nuget/packages "
    ".pyenv .rbenv .nvm/versions .volta .bun/bin .asdf .sdkman/candidates .ghcup .local/lib "
    ".local/share/uv/python .local/share/uv/tools .local/share/mise/installs .local/share/pipx/venvs "
    ".cache/node/corepack"
)
_MOVED_BY = {".cargo": "CARGO_HOME", ".rustup": "RUSTUP_HOME", "go": "GOPATH", ".pyenv": "PYENV_ROOT"}
_BESIDE_BIN = ("lib", "lib64", "libexec", "include", "pyvenv.cfg", "conf/security", "release", "jmods")
_WHOLE_IF = ("go.env", "conda-meta")
_PASSED_ON = re.compile(
    r"LANG|LC_\w+|TZ|CC|CXX|(C|CXX|CPP|LD|RUST|GO)FLAGS|JAVA_HOME|GOROOT|DOTNET_ROOT|RUSTUP_TOOLCHAIN|"
    r"PYENV_(ROOT|VERSION)|VIRTUAL_ENV|CONDA_PREFIX|NODE_PATH|LD_LIBRARY_PATH|SYSTEMROOT|COMSPEC|PATHEXT"
)
# Nobody is at the keyboard, and nothing can be fetched.
UNATTENDED = {"CI": "1", "NO_COLOR": "1", "TERM": "dumb"}
_NO_UPDATES = {"UV_NO_SYNC": "1", "npm_config_update_notifier": "false"}
_OFFLINE = {"CARGO_NET_OFFLINE": "true", "GOPROXY": "off", "UV_OFFLINE": "1", "npm_config_offline": "true"}


def search_path() -> list[str]:
    return os.environ.get("PATH", os.defpath).split(os.pathsep)


def environment(home: Path, temp: Path, *, confined: bool) -> dict[str, str]:
    """Gives a command's variables, and furnishes its `home` with links to the user's toolchains."""
    for name, target in _in_home():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        with suppress(OSError):
            (home / name).symlink_to(target)
    kept = {name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)}
    own = {"HOME": str(home), "TMPDIR": str(temp), "USER": "sandbox", "PATH": os.pathsep.join(search_path())}
    # Git gives up if it cannot read the system's settings, and these may name a helper that holds tokens.
    own["GIT_CONFIG_NOSYSTEM"] = own["GIT_ATTR_NOSYSTEM"] = "1"
    (home / ".gitconfig").write_text("[user]\nname = sandbox\nemail = sandbox@localhost\n")
    # Java asks neither variable.
    own["JAVA_TOOL_OPTIONS"] = f'-XX:-UsePerfData "-Djava.io.tmpdir={temp}" "-Duser.home={home}"'
    return {**kept, **own, **UNATTENDED, **_NO_UPDATES, **(_OFFLINE if confined else {})}


def readable(command: str, path: Iterable[str], private: Iterable[Path]) -> list[str]:
    """Lists what a command may read, given the folders of programs on its `path`.

    Nothing in or above the `private` folders is given whole.
    """
    hidden = [Path(os.path.realpath(each)) for each in (*private, Path(os.path.expanduser("~")))]
    wanted = list(_system_files())
    for folder in _folders_of_programs(command, path):
        if not _holds_any(Path(os.path.realpath(folder)), hidden):
            wanted += _installation(folder, hidden)
    real = {Path(os.path.realpath(each)) for each in wanted if os.path.exists(each)}
    return sorted({str(part) for each in real for part in _without(each, hidden)})


def _system_files() -> Iterator[Path]:
    """Yields the libraries, settings and toolchains that any program may need."""
    yield from map(Path, _SYSTEM.split())
    yield from (target for _, target in _in_home())
    for pattern in _SETTINGS.split():
        yield from map(Path, glob(f"/etc/{pattern}"))
    yield from _settings_of_git()
    for name in ("JAVA_HOME", "GOROOT", "DOTNET_ROOT"):
        if os.environ.get(name):
            yield Path(os.environ[name])


def _folders_of_programs(command: str, path: Iterable[str]) -> list[Path]:
    """Lists the folders on the path, and those of the programs that the command may start."""
    folders = [Path(each) for each in path if os.path.isabs(each)]
    named = (shutil.which(word) for word in re.findall(r"[\w./+-]+", command)[:50])
    programs = [Path(os.path.abspath(found)) for found in named if found]
    programs += [folder / name for folder in folders for name in ("python", "node")]
    for program in filter(os.path.isfile, programs):
        # A program is often a link into its installation, as a virtual environment's interpreter always is.
        folders += [program.parent, Path(os.path.realpath(program)).parent]
    return list(dict.fromkeys(folders))


def _holds_any(folder: Path, others: list[Path]) -> bool:
    return any(other.parts[: len(folder.parts)] == folder.parts for other in others)


def _settings_of_git() -> Iterator[Path]:
    """Yields the system's settings for git.

    Code may clear the variable that keeps git from these. They are given unless they may hold a token.
    """
    for file in map(Path, ("/etc/gitconfig", "/etc/gitattributes")):
        with suppress(OSError):
            if not re.search(rb"(?i)header|password|token|://[^/\s]*@", file.read_bytes()):
                yield file


def _in_home() -> Iterator[tuple[str, Path]]:
    for name in _IN_HOME.split():
        top, _, rest = name.partition("/")
        target = Path(os.environ.get(_MOVED_BY.get(top, "")) or os.path.expanduser(f"~/{top}"), rest)
        if os.path.isdir(target):
            yield name, target.absolute()


def _installation(folder: Path, hidden: list[Path]) -> list[Path]:
    """Lists the parts of the installation that a folder of programs belongs to.

    Never all of a prefix unless it plainly is one: a project's own `bin` may be on the path.
    """
    prefix = folder.parent
    if packages := next((each for each in reversed(folder.parents) if each.name == "node_modules"), None):
        return [packages]
    if folder.name != "bin" or prefix in hidden:
        return [folder]
    if any(os.path.exists(prefix / name) for name in _WHOLE_IF):
        return [prefix]
    return [folder, *(prefix / name for name in _BESIDE_BIN)]


def _without(folder: Path, hidden: list[Path]) -> Iterator[Path]:
    """Yields a folder or, if a hidden one lies within it, all its other parts."""
    if folder in hidden:
        return
    if not _holds_any(folder, hidden):
        yield folder
        return
    with suppress(OSError):
        for child in folder.iterdir():
            if not child.is_symlink():
                yield from _without(child, hidden)
