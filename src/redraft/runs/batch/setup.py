"""One set of options, applied to many tasks."""

import os
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from redraft.core.errors import UsageError
from redraft.core.task import Document, Role, Task
from redraft.files.reading.document import read_document
from redraft.models.local.known import DEFAULT, FORMER
from redraft.runs.batch.executors import BatchExecutor
from redraft.runs.batch.mistakes import joined_rules
from redraft.runs.batch.task_list import TaskRow, digest
from redraft.runs.checks.registry import Checks
from redraft.runs.options import settings_from
from redraft.runs.session import Models, Session
from redraft.runs.tasks import check_functions, several, task_from

_ADDED_TO = ("source", "tests", "require")
# The address may move, and the limit may be raised, while the work stays the same.
_NOT_THE_WORK = {"base_url", "budget_usd", "models"}


class Setup:
    """Applies one set of options to many tasks. Raises UsageError for options that no task could use."""

    def __init__(self, options: Mapping[str, Any], executor: BatchExecutor, name: str = "") -> None:
        self.name = name
        self.own_recipe: object = None
        """This is an arm's recipe, which overrides those of the tasks."""
        self.options = with_files_read(options)
        self.settings = settings_from(options)._with(budget_usd=None)
        self.functions = check_functions(options)
        self.executor = executor
        self.rival: Setup | None = None
        """This is the setup whose spending this one matches, and so depends on."""
        self._sample = task_from("Write.", self.options)
        Checks(self._sample)

    @cached_property
    def models(self) -> Models:
        return self.executor.models(self.options)

    @cached_property
    def fingerprint(self) -> str:
        return self._fingerprint({role: model.name for role, model in self.models.items()})

    def keep_earlier_model(self, fingerprints: Collection[str]) -> None:
        """Goes back to the former embedded model, if earlier results were begun when `local` meant it."""
        roles = [
            role
            for role, model in self.models.items()
            if model.name == DEFAULT.name
            and (self.options.get(f"{role}_model") or self.options.get("model")) != DEFAULT.name
        ]
        for stored in ("local", FORMER.name) if roles and fingerprints else ():
            names = {role: stored if role in roles else model.name for role, model in self.models.items()}
            if (fingerprint := self._fingerprint(names)) in fingerprints:
                former = {f"{role}_model": FORMER.name for role in roles}
                self.models, self.fingerprint = self.executor.models(self.options | former), fingerprint

    def _fingerprint(self, names: Mapping[Role, str]) -> str:
        """Returns a digest of the options and the models' names, which tells whether results
        are comparable.
        """
        file_facts = {"name", "path", "encoding"}
        text_only = {"__all__": file_facts}
        exclude: Any = {"sources": text_only, "tests": text_only, "guide": file_facts}
        return digest(
            [
                self._sample.model_dump(mode="json", exclude=exclude, exclude_defaults=True),
                self.settings.model_dump(mode="json", exclude=_NOT_THE_WORK, exclude_defaults=True),
                names,
                self.rival and self.rival.fingerprint,
            ]
        )

    def task(self, row: TaskRow) -> Task:
        """Makes a row's task, adding its sources, tests and rules to those that all tasks share."""
        fields, options = row.fields, dict(self.options)
        options |= {name: [*several(options.get(name)), *fields.get(name, ())] for name in _ADDED_TO}
        options["draft"] = fields.get("draft")
        options["recipe"] = self.recipe(row)
        return task_from(fields.get("request"), options)

    def recipe(self, row: TaskRow) -> object:
        given = self.own_recipe or row.fields.get("recipe") or self.options.get("recipe")
        return given or ("code" if "hidden_tests" in row.fields else None)

    def vet(self, row: TaskRow) -> None:
        """Raises UsageError if a row does not make a usable task."""
        try:
            task = self.task(row)
            if "require" in row.fields or "tests" in row.fields:
                Checks(task)
        except UsageError as error:
            raise UsageError(" ".join(filter(None, (str(error), joined_rules(row))))) from None

    def session(self, row: TaskRow) -> Session:
        """Sets up a row's run, which has the row's id."""
        task = self.task(row)
        checker = self.executor.checker(task, self.functions)
        session = Session.of(task, self.settings, self.models, checker=checker)
        return Session(session.run._with(id=row.id), session.models, checker)


def model_names(setups: Iterable[Setup]) -> str:
    return ", ".join(dict.fromkeys(model.name for setup in setups for model in setup.models.values()))


def with_files_read(options: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the options with their files read, so that each is read once and not once a task."""

    def read(name: str, value: object) -> Document | object:
        if not isinstance(value, os.PathLike):
            return value
        return read_document(Path(value), encoding=options.get("encoding"), convert=name != "tests")

    lists = {name: [read(name, item) for item in several(options.get(name))] for name in ("source", "tests")}
    return {**options, **lists, "guide": read("guide", options.get("guide"))}
