"""Click's options and commands, each with the heading that it is listed under in `--help`."""

from collections.abc import Iterable
from typing import Any

import click


class Flag(click.Option):
    def __init__(self, *spellings: str, section: str, **settings: Any) -> None:
        super().__init__(spellings, **settings)
        self.section = section


class Command(click.Command):
    section = "Commands"

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        flags = [param for param in self.params if isinstance(param, Flag)]
        _write_sections(formatter, ((flag.section, flag.get_help_record(ctx)) for flag in flags))


class CommandGroup(click.Group):
    section = "Commands"

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        commands = [each for each in self.commands.values() if isinstance(each, Command | CommandGroup)]
        _write_sections(formatter, ((each.section, (each.name or "", each.help or "")) for each in commands))


def _write_sections(
    formatter: click.HelpFormatter, rows: Iterable[tuple[str, tuple[str, str] | None]]
) -> None:
    """Writes each row of help under its heading. Headings come in the order of their first rows."""
    sections: dict[str, list[tuple[str, str]]] = {}
    for heading, row in rows:
        if row:
            sections.setdefault(heading, []).append(row)
    for heading, members in sections.items():
        with formatter.section(heading):
            formatter.write_dl(members)
