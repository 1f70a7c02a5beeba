"""`read`: a model makes rules of the numbers and formats in a request that the grammar left unread."""

from redraft import strategies
from redraft.actions.asking import Ask, Question
from redraft.actions.schema import TEXT, YES_NO, fields, list_of, one_of
from redraft.core.calls import Reply
from redraft.core.frozen import Frozen
from redraft.core.protocols import Step
from redraft.core.quoting import bulleted, join, tagged
from redraft.core.record import Run, amend, progressed
from redraft.core.task import Reading
from redraft.replies import read_json
from redraft.request import intent_of, readings
from redraft.request.requirements import Requirements

MOST_RULES = 6
_SCHEMA = fields(
    rules=list_of(
        fields(
            quote=TEXT,
            unit=one_of(*readings.UNITS),
            scope=one_of(*readings.SCOPES),
            bound=one_of(*readings.BOUNDS),
            numbers=list_of({"type": "integer"}, 2),
            sure=YES_NO,
        ),
        MOST_RULES,
    )
)
_DESCRIBED = (
    '"quote": the words that state the limit, copied exactly and not translated',
    f'"unit": one of {", ".join(readings.UNITS)}',
    f'"scope": what the limit holds for, the whole "text" or each {", ".join(readings.SCOPES[1:])}',
    f'"bound": one of {", ".join(readings.BOUNDS)} (a number or a format with no qualifier)',
    '"numbers": the number in the quote, or the two of a range; [] for a format',
    '"sure": false if the limit may be about anything else, such as the subject, the input, some other part '
    "or one of several texts",
)


class _Rule(Frozen):
    quote: str
    unit: str
    scope: str = "text"
    bound: str = "plain"
    numbers: tuple[int, ...] = ()
    sure: bool = False


class _Answer(Frozen):
    rules: list[_Rule]


class Read(Ask):
    doing, done = "Reading the request", "Rules in the request"
    stage, reads_source = "draft", False
    unscripted = '{"rules": []}'

    def due(self, run: Run) -> Step | None:
        progress, profile = run.progress, run.progress.profile
        # Rules that came later would not have held for the versions before them.
        is_first = len(run.versions) < 2 and all(call.step == "read" for call in run.calls)
        if progress.readings is not None or not is_first or "critic" not in run.settings.models:
            return None
        # A small model gets these rules wrong and is never sure of them, so its call would buy nothing.
        wanted = run.task.infer and strategies.of(run).informed and not (profile.fixed_calls or profile.small)
        return Step("read") if wanted and _unread(run) else None

    def question(self, run: Run, step: Step) -> Question:
        text = join(
            "Do not write the text that the brief below asks for. List the limits that the instructions "
            "taken from it set on the length or the format of that text. Leave out any that fits no unit.",
            bulleted('Reply with one JSON object, {"rules": [...]}. Each rule has:', _DESCRIBED),
            tagged("brief", intent_of(run.task).brief),
            tagged("instructions", "\n".join(_unread(run))),
        )
        return Question(
            "critic",
            text,
            _read,
            _SCHEMA,
            expected_tokens=300,
            without=lambda run: progressed(run, readings=()),
        )

    def said(self, run: Run, step: Step) -> list[str]:
        return [reading.quote for reading in run.progress.readings or ()]


def _unread(run: Run) -> list[str]:
    return [each.words for each in intent_of(run.task).instructions if each.countable]


def _read(run: Run, reply: Reply) -> Run:
    said = read_json(reply.text, _Answer).rules[: 4 * MOST_RULES]
    sure = (Reading(**rule.model_dump(exclude={"sure"})) for rule in said if rule.sure)
    run = with_readings(run, readings.verified(sure, intent_of(run.task).instructions))
    return amend(run, 0, checked=False) if run.versions and run.progress.readings else run


def with_readings(run: Run, found: tuple[Reading, ...] | None) -> Run:
    """The run with the rules on its record, and in its brief."""
    run = progressed(run, readings=found)
    return run._with(brief=Requirements(run.task, found).onto(run.brief)) if found else run
