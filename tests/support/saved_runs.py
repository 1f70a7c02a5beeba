"""Real runs on the scripted model, for the journal's tests, its benchmark and its fixtures.

After adding a migration, keep a journal of the new format beside the earlier ones:

    python -m tests.support.saved_runs
"""

import asyncio
import json
import shutil
import tempfile
from pathlib import Path

from redraft.core.errors import ModelError
from redraft.core.protocols import Event
from redraft.runs.journal import Journal
from redraft.runs.journal.database import MIGRATIONS
from redraft.runs.session import Session
from redraft.testing import ScriptedModel
from tests.support.script import FAULTY

FIXTURES = Path(__file__).parents[1] / "runs" / "journal" / "fixtures"

REQUEST = "Describe how bees navigate."
DRAFT = "Bees find their way by the sun, and on dull days by polarised light."
REVISION = "Bees use the sun as a compass, and on dull days they read polarised light."
PROBLEM = {"issue": "It never says how.", "suggestion": "Name the compass.", "severity": "major"}


def events(*, options=None, **script) -> list[Event]:
    """Everything that one run tells its listeners."""
    critiques = [{"summary": "Vague.", "problems": [PROBLEM]}, {"summary": "Clear.", "problems": []}]
    model = ScriptedModel(**{"draft": DRAFT, "critique": critiques, "revise": REVISION} | script)
    defaults = {"recipe": "text", "model": model, "require": ["include=compass"]}
    heard: list[Event] = []
    asyncio.run(Session.new(REQUEST, defaults | (options or {})).finish([heard.append]))
    return heard


def _reworded(prompt):
    return prompt.partition("<passage>\n")[2].partition("\n</passage>")[0].replace("dull", "grey", 1)


def write_fixture() -> None:
    code = {"recipe": "code", "require": [], "tests": "assert double(2) == 4"}
    runs = [
        events(options={"source": "Bees steer by the sun, as by a compass, and by polarised light."})[-1].run,
        events(options={"draft": DRAFT})[-1].run,
        events(options={"require": ["include=compass", "case=upper"]})[-1].run,
        events(revise=ModelError("The credit is spent.", "credit"))[-1].run,
        events(
            options=code, draft="def double(n):\n    return n\n", revise="def double(n):\n    return 2 * n\n"
        )[-1].run,
        events(
            options={"draft": f"{DRAFT}\n\n" * 260, "require": [], "rounds": 1, "judge": False},
            critique=FAULTY,
            revise=_reworded,
        )[-1].run,
        [event.run for event in events() if event.kind == "call"][-1],
    ]
    FIXTURES.mkdir(exist_ok=True)
    target = FIXTURES / f"format-{len(MIGRATIONS)}.sqlite3"
    with tempfile.TemporaryDirectory() as folder:
        with Journal(Path(folder)) as journal:
            for run in runs:
                journal.save(run)
        shutil.copyfile(journal.path, target)
    facts = {
        run.id: run.model_dump(mode="json", include={"text", "verdict", "stop_reason", "usage"})
        for run in runs
    }
    target.with_suffix(".json").write_text(json.dumps(facts, indent=2) + "\n")


if __name__ == "__main__":
    write_fixture()
