"""Where things go: the result to stdout or a file, all else to stderr."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from redraft.core.errors import UsageError

if TYPE_CHECKING:
    from pydantic import BaseModel
    from rich.console import Console

    from redraft.core.record import Run

CHECK_FAILED, BAD_USAGE, MODEL_FAILED, INTERRUPTED = 1, 2, 3, 130


def console(*, stderr: bool = True) -> Console:
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def tell(message: str) -> None:
    """Prints one line to stderr, with keys masked."""
    from redraft.files.secrets.masking import redact
    from redraft.report.safe import one_line

    print(one_line(redact(message)), file=sys.stderr, flush=True)


def complain(message: str) -> None:
    tell(f"redraft: {message}")


def refuse(reason: str) -> NoReturn:
    raise UsageError(reason)


def put(text: str) -> None:
    """Write to stdout as UTF-8, whatever the locale."""
    sys.stdout.flush()
    sys.stdout.buffer.write(_with_line_end(text).encode("utf-8", "replace"))
    sys.stdout.flush()


def as_json(record: BaseModel) -> str:
    """Returns a record as JSON in ASCII only, so that no control character can reach a terminal."""
    from redraft.models.sanitize import scrub

    try:
        text = record.model_dump_json(indent=2, ensure_ascii=True)
    except ValueError:
        # A lone surrogate, as in a file name that is not UTF-8, which strict readers of JSON refuse too.
        text = json.dumps(scrub(record.model_dump(), depth=200), indent=2, default=list)
    return text.replace("\x7f", "\\u007f")


def check_destinations(flags: Mapping[str, Any], inputs: Iterable[Path] = ()) -> None:
    """Refuse now what could not be written once the run has been paid for."""
    from redraft.files.writing.outputs import check_writable, is_stream
    from redraft.files.writing.result_file import is_text

    taken = {_identity(path): "an input" for path in inputs}
    for name in ("output", "html", "markdown"):
        if (path := flags.get(name)) and str(path) != "-":
            check_writable(path)
            if name != "output" and not is_text(path):
                raise UsageError(
                    f"--{name} cannot write a {path.suffix} file. Name a text file, and export that."
                )
            if _identity(path) in taken and not is_stream(path):
                in_place = "--in-place" if "in_place" in flags else "redraft runs resume ID --in-place"
                raise UsageError(
                    f"--{name} would overwrite {path}, which is also {taken[_identity(path)]}. "
                    f"Name another file, or use {in_place} to replace a draft."
                )
            taken[_identity(path)] = f"--{name}"


def inputs_of(run: Run) -> list[Path]:
    """Lists the files that a run was given, and those of the runs that it follows up."""
    documents = [
        document
        for task in (run.task, *run.task.earlier)
        for document in (task.draft, *task.drafts, *task.sources, *task.tests, task.guide)
    ]
    return [Path(document.path) for document in documents if document and document.path]


def _identity(path: Path) -> object:
    """Returns what identifies a file, which may have several names through links or letter case."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return os.path.realpath(path)
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def check_result(run: Run, flags: Mapping[str, Any]) -> None:
    """Refuse now a kind of file that this run's result could not be written as."""
    from redraft.files.writing.result_file import check_result_file, is_text

    if flags.get("diff") and not run.task.draft:
        raise UsageError("--diff gives a patch to your draft, and there is none. Name it with --draft.")
    if flags.get("output") and _is_patch(run, flags) and not is_text(flags["output"]):
        raise UsageError("The result is a patch. Give -o a text file, such as change.diff.")
    if flags.get("output"):
        check_result_file(flags["output"], run.task.first)


def deliver(run: Run, flags: Mapping[str, Any]) -> bool:
    """Hand over the result and any reports. False if a file could not be written; stdout then has it."""
    target = None if str(flags.get("output")) == "-" else flags.get("output")
    as_record = bool(flags.get("json"))
    record_to_file = bool(as_record and target and target.suffix.lower() == ".json")
    saved, patch = True, None
    if _is_patch(run, flags):
        from redraft.files.editing.drafts import as_patch

        patch = as_patch(run.task, run.versions[run.best or 0].text)
    if target and run.versions:
        saved = (
            write_file(target, lambda: as_json(run)) if record_to_file else _write_result(target, run, patch)
        )
    reported = write_reports(run, flags)
    if as_record and not (record_to_file and saved and run.versions):
        put(as_json(run))
    elif not as_record and run.versions and not (target and saved):
        print_text(run.text, run.task.language) if patch is None else _print_patch(patch)
    return saved and reported


def _is_patch(run: Run, flags: Mapping[str, Any]) -> bool:
    return bool(run.task.drafts or (run.task.draft and flags.get("diff")))


def _print_patch(patch: bytes) -> None:
    """Prints a patch. Into a pipe it goes byte for byte, or it would not apply."""
    if sys.stdout.isatty():
        print_text(patch.decode(errors="replace"), "diff")
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(patch)
        sys.stdout.flush()


def _write_result(path: Path, run: Run, patch: bytes | None) -> bool:
    """Writes the patch or the result to a file of its kind, and says whether that worked."""
    from redraft.files.writing.result_file import result_file

    if patch is not None:
        return _write(path, patch)
    try:
        content, remark = result_file(path, _with_line_end(run.text), run.task.first)
    except UsageError as error:
        complain(str(error))
        return False
    written = _write(path, content)
    if written and remark:
        tell(remark)
    return written


def write_reports(run: Run, flags: Mapping[str, Any]) -> bool:
    """Writes the run's receipt to the `--html` and `--markdown` files, and says whether that worked."""
    written = []
    if path := flags.get("html"):
        from redraft.report.html import page
        from redraft.report.layout.run import run_receipt

        written.append(write_file(path, lambda: page(run_receipt(run))))
    if path := flags.get("markdown"):
        from redraft.report.layout.run import run_receipt
        from redraft.report.markdown import markdown

        written.append(write_file(path, lambda: markdown(run_receipt(run))))
    return all(written)


def print_text(text: str, language: str | None) -> None:
    """Prints a result: highlighted on a terminal, and otherwise plain, with no control characters."""
    if sys.stdout.isatty():
        from redraft.report import terminal

        terminal.print_text(console(stderr=False), text, language)
    else:
        from redraft.report.safe import for_pipe

        # A pipe often ends at a terminal too. `-o` and `--json` keep the text exactly.
        put(for_pipe(text))


def exit_status(run: Run) -> int:
    if run.stop_reason == "interrupted":
        return INTERRUPTED
    if run.error:
        return MODEL_FAILED
    return 0 if run.passed else CHECK_FAILED


def write_file(path: Path, text: Callable[[], str]) -> bool:
    """Writes the text to a file, or to stdout for `-`. Returns False, having said why, if it cannot."""
    if str(path) == "-":
        put(text())
        return True
    return _write(path, _with_line_end(text()))


def _write(path: Path, content: str | bytes) -> bool:
    """Writes an output file. Returns False, having said why, if it cannot."""
    from redraft.files.writing.outputs import write_output

    try:
        if remark := write_output(path, content):
            tell(remark)
    except UsageError as error:
        complain(str(error))
        return False
    return True


def _with_line_end(text: str) -> str:
    return text if text.endswith("\n") else text + "\n"
