"""The `read` step has a model make rules of the numbers and formats in a request that the grammar left
unread.
"""

from redraft.brief.request import intent_of, model_rules
from redraft.brief.request.requirements import Requirements
from redraft.core.frozen import Frozen
from redraft.core.protocols import Step
from redraft.core.quoting import bulleted, join, tagged
from redraft.core.record import Run, amend, progressed
from redraft.core.task import Reading
from redraft.loop import strategies
from redraft.loop.actions.ask import Ask, Question
from redraft.loop.actions.schema import TEXT, YES_NO, fields, list_of, one_of
from redraft.loop.replies import read_json

MOST_RULES = 6
RULES = list_of(
    fields(
        quote=TEXT,
        unit=one_of(*model_rules.UNITS),
        scope=one_of(*model_rules.SCOPES),
        bound=one_of(*model_rules.BOUNDS),
        numbers=list_of({"type": "integer"}, 2),
        sure=YES_NO,
    ),
    MOST_RULES,
)
_DESCRIBED = (
    '"quote": the words that state the limit, copied exactly and not translated',
    f'"unit": one of {", ".join(model_rules.UNITS)}',
    f'"scope": what the limit holds for, the whole "text" or each {", ".join(model_rules.SCOPES[1:])}',
    f'"bound": one of {", ".join(model_rules.BOUNDS)} (a number or a format with no qualifier)',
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


class ReadAction(Ask):
    doing, done = "Reading the request", "Rules in the request"
    stage, reads_source = "draft", False
    unscripted = '{"rules": []}'

    def due(self, run: Run) -> Step | None:
        """Returns the step only where no critique comes first, since a critic reads the rules in the same
        call.
        """
        # Rules that came later would not have held for the versions before them.
        is_first = all(call.step in ("read", "digest", "draft") for call in run.calls)
        if not (is_first and is_wanted(run)):
            return None
        return None if _critique_comes_first(run) else Step("read")

    def question(self, run: Run, step: Step) -> Question:
        """Asks the critic which limits of length or format the request's unread instructions set."""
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
            lambda run, reply: with_rules(run, reply.text),
            fields(rules=RULES),
            expected_tokens=300,
            without=lambda run: progressed(run, readings=()),
        )

    def said(self, run: Run, step: Step) -> list[str]:
        return [reading.quote for reading in run.progress.readings or ()]


def _unread(run: Run) -> list[str]:
    """Returns the request's instructions that may set a limit, and of which the grammar made no rule."""
    return [each.words for each in intent_of(run.task).instructions if each.countable]


def is_wanted(run: Run) -> bool:
    """Tells whether the request has instructions of which a model might make rules, and none
    was asked yet.
    """
    if run.progress.readings is not None or len(run.versions) > 1 or "critic" not in run.settings.models:
        return False
    # A small model gets these rules wrong and is never sure of them, so its answer would buy nothing.
    may_ask = run.task.infer and strategies.of(run).informed and not run.progress.profile.small
    return may_ask and bool(_unread(run))


def _critique_comes_first(run: Run) -> bool:
    """Tells whether the first version is critiqued before anything is decided on the rules."""
    settings = run.settings
    if run.task.as_is:
        return True
    if run.task.draft is None and run.task.recipe.require:
        # The writer would be told to keep to a default that the request replaces.
        return False
    goes_on = settings.rounds > 0 and not settings.stop_on_pass and not run.progress.fix
    return goes_on and strategies.of(run).revises


def asked_of_the_critic(run: Run) -> str:
    """Returns the paragraph that has a critic list the rules as well."""
    return join(
        "These instructions may limit the length or the format:\n"
        + tagged("instructions", "\n".join(_unread(run))),
        bulleted('List under "rules" each such limit that fits a unit, met or not:', _DESCRIBED),
    )


def with_rules(run: Run, reply: str) -> Run:
    """Returns the run with the rules of a reply that the request bears out. Raises Unreadable."""
    said = read_json(reply, _Answer).rules[: 4 * MOST_RULES]
    sure = (Reading(**rule.model_dump(exclude={"sure"})) for rule in said if rule.sure)
    run = with_readings(run, model_rules.verified(sure, intent_of(run.task).instructions))
    return amend(run, 0, checked=False) if run.versions and run.progress.readings else run


def with_readings(run: Run, found: tuple[Reading, ...] | None) -> Run:
    """Returns the run with these rules on its record, and in its brief."""
    run = progressed(run, readings=found)
    return run._with(brief=Requirements(run.task, found).onto(run.brief)) if found else run
