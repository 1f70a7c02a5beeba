"""docs/commands.md, made of what `--help` says. `scripts/reference` writes it."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from redraft.frontends.cli import app

HEAD = """\
# Commands

<!-- Generated from --help by scripts/reference. Edit the help strings, not this page. -->

An option is explained where it first appears, and one marked `...` can be repeated. Exit statuses and the
syntax of rules are in the [reference](reference.md)."""

Row = tuple[str, str]


def commands(group: Any = None, path: str = "redraft") -> Iterator[tuple[str, Any]]:
    for name, command in (group or app).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def page() -> str:
    """An option that several commands have is explained where it first appears."""
    found = dict(commands())
    writers = {name: command for name, command in found.items() if command.section == "Write"}
    usages = [(_usage(name, command), command.help) for name, command in writers.items()]
    options = _options(found["redraft run"])
    parts = [HEAD, "## Writing", _table("Command", usages), *_arguments(found["redraft run"], set())]
    parts.append("They take all the options below, but only `run` takes `--recipe`.")
    panels = {}
    for panel, members in groupby(sorted(options, key=_by_panel(options)), lambda o: o.section):
        panels[panel] = {_row(option): option.opts[0] for option in members}
        parts += [f"### {panel}", _table("Option", panels[panel])]
    explained = {row for rows in panels.values() for row in rows}
    for name, command in found.items():
        if name not in writers:
            parts += _section(name, command, panels, explained)
    return "\n\n".join(parts) + "\n"


def _section(name: str, command: Any, panels: dict[str, dict[Row, str]], explained: set[Row]) -> list[str]:
    rows = {_row(option): option.opts[0] for option in _options(command)}
    whole = [panel for panel, members in panels.items() if members.keys() <= rows.keys()]
    rest = [row for row in rows if not any(row in panels[panel] for panel in whole)]
    shared = [f"[{panel}](#{panel.lower()})" for panel in whole]
    shared += [f"`{rows[row]}`" for row in rest if row in explained]
    own = [row for row in rest if row not in explained]
    explained.update(own)
    parts = [f"## {_usage(name, command)}", " ".join([command.help, *_arguments(command, explained)])]
    parts += [_table("Option", own)] if own else []
    return parts + ([f"As above: {', '.join(shared)}."] if shared else [])


def _by_panel(options: list[Any]) -> Any:
    order = [option.section for option in options]
    return lambda option: order.index(option.section)


def _options(command: Any) -> list[Any]:
    return [param for param in command.params if param.param_type_name == "option"]


def _positional(command: Any) -> list[Any]:
    return [param for param in command.params if param.param_type_name == "argument"]


def _usage(name: str, command: Any) -> str:
    shown = (p.metavar if p.required or "[" in p.metavar else f"[{p.metavar}]" for p in _positional(command))
    return f"`{' '.join([name, *shown])}`"


def _arguments(command: Any, explained: set[Row]) -> Iterator[str]:
    for row in ((param.metavar.strip("[]"), param.help) for param in _positional(command) if param.help):
        if row not in explained:
            explained.add(row)
            yield "`{}`: {}".format(*row)


def _row(option: Any) -> Row:
    value = "" if option.is_flag else f" {option.metavar}{'...' * option.multiple}"
    return f"`{', '.join(option.opts)}{value}`", option.help


def _table(title: str, rows: Iterable[Row]) -> str:
    lines = ("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows)
    return "\n".join([f"| {title} | Meaning |", "|---|---|", *lines])


if __name__ == "__main__":
    print(page(), end="")
