"""From a request and keywords to a `Task`: files are read here, once, and never again."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from redraft.brief.request.code.language import language_of
from redraft.core.errors import UsageError
from redraft.core.task import Document, Recipe, Task
from redraft.files.reading.document import from_text, read_document, shown
from redraft.files.reading.encoding import checked
from redraft.loop import recipes
from redraft.runs.checks.custom import CheckFunction, name_of
from redraft.runs.checks.schema import json_schema_of
from redraft.text.suffixes import is_document, is_program

_SCHEMA_FILE = re.compile(
    r"\s*((?:json[-_ ]?)?schema)\s*=\s*@?(?![\s{\[]|true\s*$|false\s*$)(.+)", re.I | re.S
)


def task_from(request: object, options: Mapping[str, Any], *, files: bool = True) -> Task:
    """Makes a task of a request and the keywords of `redraft.run`, reading their files.

    Without `files`, as for a server's client, no recipe or rule may name one.
    """
    recipe = _recipe(options, files)
    code = recipe.kind == "code"
    if not isinstance(request, str | None):
        raise UsageError(f"The request must be text, not {type(request).__name__}.")
    asked = from_text(request or "", "The request").text.strip()
    encoding = None if options.get("encoding") is None else checked(options["encoding"])
    draft, drafts = _drafts(options.get("draft"), encoding, code=code)
    sources = tuple(_document(source, "source", encoding) for source in several(options.get("source")))
    if not asked and draft is None and not sources:
        raise UsageError("The request is empty. Say what to write, or give a --draft or a --source.")
    tests = tuple(
        _document(item, "tests", encoding, convert=False) for item in _test_files(options.get("tests"))
    )
    require = tuple(_with_schema_file_read(rule, files) for rule in _strings(options, "require"))
    reply_schema = json_schema_of(options.get("schema"))
    if reply_schema and "json" not in require:
        require = ("json", *require)
    task = Task(
        request=asked,
        recipe=recipe,
        language=language_of(asked, draft.name if draft else "", tested=bool(tests)) if code else None,
        draft=draft,
        drafts=drafts,
        function=next(iter(_strings(options, "function")), None),
        guide=_optional_document(options.get("guide"), "guide", encoding),
        sources=sources,
        tests=tests,
        require=require,
        reply_schema=reply_schema,
        reply_class=options.get("schema"),
        check_commands=_strings(options, "check_command"),
        test_commands=_strings(options, "test_command"),
        test_timeout=_test_timeout(options.get("test_timeout")),
        check_functions=tuple(map(name_of, check_functions(options))),
        bench=_strings(options, "bench"),
        python=_interpreter(options.get("python")),
        unconfined=options.get("unconfined") is True,
        infer=options.get("infer") is not False,
    )
    if drafts or (task.test_commands and draft and draft.path):
        from redraft.files.editing.drafts import situated

        task = situated(task)
    if drafts:
        from redraft.files.editing.drafts import folders_among

        task = task._with(folders=folders_among(several(options.get("draft")), drafts))
    _refuse_misfits(task)
    return task


def check_functions(options: Mapping[str, Any]) -> list[CheckFunction]:
    functions = several(options.get("checks"))
    for function in functions:
        if not callable(function):
            raise UsageError(f"checks takes functions of the text, not {function!r}. Rules go in require=.")
    return functions


def several(value: object) -> list[Any]:
    """Returns a value as a list, since a single item is taken wherever a list is."""
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple | set | frozenset) else [value]


def _recipe(options: Mapping[str, Any], files: bool) -> Recipe:
    """Loads the recipe that the options name, or else `code` or `text`, by the draft and the evidence."""
    name = options.get("recipe")
    if name is None:
        given = several(options.get("draft"))
        file = os.fspath(given[0]) if given and isinstance(given[0], os.PathLike) else ""
        is_code = (
            _is_several(given) or is_program(file) or (options.get("test_command") and not is_document(file))
        )
        name = (
            "code" if is_code or any(options.get(key) for key in ("tests", "bench", "function")) else "text"
        )
    recipe = name if isinstance(name, Recipe) else recipes.load(name, files=files)
    return recipe if options.get("prompts") is None else recipes.with_prompts(recipe, options["prompts"])


def _is_several(given: list[Any]) -> bool:
    """Says whether the drafts are several files or a folder."""
    return len(given) > 1 or any(isinstance(each, os.PathLike) and os.path.isdir(each) for each in given)


def _drafts(
    value: object, encoding: str | None, *, code: bool
) -> tuple[Document | None, tuple[Document, ...]]:
    """Reads the `draft` option. Returns it as one document, and its files apart if there are several."""
    given = several(value)
    # A folder's one file stays in a list when its run is followed up.
    if not (_is_several(given) or (isinstance(value, list) and given and isinstance(given[0], Document))):
        return _optional_document(next(iter(given), None), "draft", encoding, convert=not code), ()
    if not code:
        raise UsageError(
            "Several drafts, or a folder, are edited together only as code. Use the code recipe, name one "
            "file, or use redraft batch to edit each on its own."
        )
    from redraft.files.editing.drafts import as_one, read_drafts

    drafts = read_drafts(given, encoding)
    return as_one(drafts), drafts


def _optional_document(
    value: object, what: str, encoding: str | None, *, convert: bool = True
) -> Document | None:
    return None if value is None else _document(value, what, encoding, convert=convert)


def _document(value: object, what: str, encoding: str | None, *, convert: bool = True) -> Document:
    """Returns an option's text or file as a document. `what` names the option, for errors."""
    if isinstance(value, Document):
        return value
    if isinstance(value, os.PathLike):
        return read_document(Path(value), encoding=encoding, convert=convert, as_saved=what == "draft")
    if not isinstance(value, str):
        raise UsageError(f"{what} must be text (str) or a file (Path), not {type(value).__name__}.")
    if what != "draft" and not value.strip():
        raise UsageError(f"{what} is empty. Give some text, or leave it out.")
    return from_text(value, what)


def _test_files(tests: object) -> Iterator[object]:
    """Yields each of the tests, with a folder replaced by the files in it that pytest would collect."""
    for item in several(tests):
        if not (isinstance(item, os.PathLike) and os.path.isdir(item)):
            yield item
            continue
        found = sorted({*Path(item).glob("test_*.py"), *Path(item).glob("*_test.py")})
        if not found:
            raise UsageError(f"{shown(Path(item))} holds no test_*.py or *_test.py. Name the test files.")
        yield from found


def _strings(options: Mapping[str, Any], name: str) -> tuple[str, ...]:
    """Returns an option's values as texts. Raises UsageError if one is empty or is not text."""
    values = several(options.get(name))
    if not all(isinstance(value, str) and value.strip() for value in values):
        raise UsageError(f"--{name.replace('_', '-')} takes text that is not empty.")
    return tuple(from_text(value, name).text for value in values)


def _test_timeout(value: object) -> float | None:
    if value is not None and not (type(value) in (int, float) and 0 < value < 1e9):  # type: ignore[operator]
        raise UsageError(f"--test-timeout is {value!r}. Give a number of seconds above 0.")
    return value  # type: ignore[return-value]


def _with_schema_file_read(rule: str, files: bool) -> str:
    """Returns a rule as typed, except that a JSON Schema's file is replaced by its contents."""
    named = _SCHEMA_FILE.fullmatch(rule)
    if not named:
        return rule
    if not files:
        raise UsageError(
            'A rule cannot name a file here. Give the schema itself: json-schema={"type": "object"}'
        )
    return f"json-schema={read_document(Path(named[2].strip()).expanduser(), convert=False).text}"


def _interpreter(python: object) -> str | None:
    """Returns the absolute path of the program that `--python` names."""
    if python is None:
        return None
    import shutil

    found = shutil.which(os.path.expanduser(python)) if isinstance(python, str | os.PathLike) else None
    if found is None:
        raise UsageError(
            f"--python {python} is not a program. Give an interpreter, such as .venv/bin/python."
        )
    # Not resolved: a virtual environment is found by the path of its link.
    return os.path.abspath(found)


def _refuse_misfits(task: Task) -> None:
    """Raises UsageError if the task has options that do not go together."""
    given = {"--tests": task.tests, "--bench": task.bench, "--function": task.function}
    for flag in (flag for flag, value in given.items() if value and task.language != "python"):
        remedy = "For other languages use --test-command." if task.language else "Use the code recipe."
        raise UsageError(f"{flag} applies to Python code only. {remedy}")
    if task.reply_schema and task.language:
        raise UsageError("schema= asks for JSON, which a code recipe does not write. Use a recipe for prose.")
    if task.function and task.drafts:
        raise UsageError("--function takes one draft. With several, name the function in the request.")
    if task.test_commands and not task.workspace:
        raise UsageError(
            "--test-command puts each version in the place of a file of your project. Name that file with "
            "--draft (a stub will do), or use --check-command."
        )
    if task.function and task.draft is None:
        raise UsageError("--function names a function in the draft. Give the file with --draft.")
