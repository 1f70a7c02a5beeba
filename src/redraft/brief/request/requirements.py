"""The rules of a task: `--require`, over the request, over the recipe's defaults."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations

from redraft.brief.request.checklist import Instruction, read_checklist
from redraft.brief.request.intent import Intent, intent_of
from redraft.brief.request.model_rules import left_by, rule_of
from redraft.brief.request.rule_readers import trusted
from redraft.brief.rules.base import Rule, excerpt
from redraft.brief.rules.conflicts import contradict, laid_over, merged, replaces, too_tight
from redraft.brief.rules.counts import AgainstDraft, Count
from redraft.brief.rules.formats import Json, JsonSchema
from redraft.brief.rules.parsing import parse_rule
from redraft.core.errors import UsageError
from redraft.core.evidence import Finding, Fix
from redraft.core.task import Brief, Reading, Task


class Requirements:
    """This gathers the rules that a task's text must keep, and the brief that tells a model of them.

    Raises UsageError for a rule that is unknown, has a bad value or contradicts another.
    """

    def __init__(self, task: Task, readings: Sequence[Reading] = ()) -> None:
        """Lays the typed rules over the request's, those over earlier requests', and all over defaults."""
        self._task = task
        explicit = _parse_all(task.require)
        intent = intent_of(task)
        read = _beside(intent.rules, readings)
        inferred = [
            rule
            for rule in merged([*intent.rules, *read])
            if not any(replaces(top, rule) for top in explicit)
        ]
        self.asked = explicit + (inferred if task.infer else [])
        """This is what the user gave, as rules or in this request."""
        earlier = (old._with(infer=old.infer and task.infer) for old in task.earlier)
        carried = [list(map(_as_a_count, Requirements(old, old.readings).asked)) for old in earlier]
        stated = reduce(laid_over, [*carried, self.asked])
        self._rules = stated + _defaults(task, [*inferred, *stated])
        names = {rule.name for rule in explicit}
        left = left_by([*read, *(rule for rule in intent.rules if rule.name in names)], intent.instructions)
        self.brief = _brief(self._rules, left, task.guide.text if task.guide else None)

    def with_readings(self, readings: Sequence[Reading]) -> "Requirements":
        return Requirements(self._task, readings) if readings else self

    def onto(self, brief: Brief) -> Brief:
        """Returns the brief of all the checks, with these requirements in place of what the request alone
        gave.
        """
        unread = Requirements(self._task).brief.requirements
        others = (line for line in brief.requirements if line not in unread)
        brief = brief._with(**{name: getattr(self.brief, name) for name in self.brief.model_fields_set})
        return brief._with(requirements=tuple(dict.fromkeys((*self.brief.requirements, *others))))

    @property
    def room(self) -> float | None:
        """Returns about how many words the limits leave room for, or None if nothing limits the length."""
        limits = [rule.usual_words for rule in self._rules if isinstance(rule, Count) and rule.high]
        return min(limits, default=None)

    def check(self, text: str) -> list[Finding]:
        return [rule.check(text) for rule in self._rules]

    def fix(self, text: str) -> Fix | None:
        from redraft.brief.rules.fixes import fix_for

        return fix_for(text, self._rules)


def _defaults(task: Task, asked: Sequence[Rule]) -> list[Rule]:
    """Returns the recipe's rules that hold: for a model's draft and its follow-ups, unless overruled."""
    if task.first.draft:
        return []
    intents = [intent_of(each) for each in (*task.earlier, task)]
    rules = _parse_all(task.recipe.require)
    return [rule for rule in rules if not any(_yields(rule, asked, intent) for intent in intents)]


def _brief(rules: Sequence[Rule], left: Sequence[Instruction], guide: str | None) -> Brief:
    """Words the rules for the writer, and the `left` instructions as the critic's questions."""
    words = next((rule for rule in rules if isinstance(rule, Count) and rule.unit == "words"), None)
    return Brief(
        requirements=tuple(rule.instruction for rule in rules),
        checklist=read_checklist(left, guide),
        unchecked=tuple(dict.fromkeys(each.words for each in left if each.words)),
        wanted=tuple(text for rule in rules for text in rule.wanted),
        banned=tuple(text for rule in rules for text in rule.banned),
        max_words=words.high if words else None,
        word_limit=words.instruction if words else "",
        min_words=(words.low or None) if words else None,
    )


def _as_a_count(rule: Rule) -> Rule:
    """Returns an earlier request's limit in words, since the draft that it speaks of is no longer at hand."""
    return Count("words", 0, rule.words, origin=rule.origin) if isinstance(rule, AgainstDraft) else rule


def _beside(rules: Sequence[Rule], readings: Sequence[Reading]) -> list[Rule]:
    """Returns the rules that a model read, unless they clash with each other or with a plain order."""
    read = [rule for rule in map(rule_of, readings) if rule]
    kept = trusted([*rules, *read]) if read else []
    return [
        rule
        for rule in read
        if rule in kept and all(plain in kept for plain in rules if plain.name == rule.name)
    ]


def _parse_all(typed: Sequence[str]) -> list[Rule]:
    """Parses the rules typed after `--require`. Raises UsageError if two contradict each other."""
    rules = list(dict.fromkeys(map(parse_rule, typed)))
    for first, second in combinations(rules, 2):
        if contradict(first, second):
            raise UsageError(
                f"The rules '{excerpt(str(first))}' and '{excerpt(str(second))}' contradict each other: "
                "no text can meet both. Drop or change one."
            )
    schemas = [rule for rule in rules if isinstance(rule, JsonSchema)]
    numbered = [replace(rule, number=number) for number, rule in enumerate(schemas, 1)]
    return merged([rule for rule in rules if rule not in schemas] + numbered)


def _yields(default: Rule, asked: Sequence[Rule], intent: Intent) -> bool:
    """Says whether a recipe's default rule must give way to what the user asked for.

    A default is a guess at what the user wants, so any sign of another wish removes it.
    """
    if any(replaces(rule, default) for rule in asked):
        return True
    if not isinstance(default, Count):
        return False
    return default.unit in intent.shaped or any(_reshapes(rule, default) for rule in asked)


def _reshapes(rule: Rule, default: Count) -> bool:
    """Says whether a user's rule asks for a shape or a size that a default count would get in the way of."""
    layout = default.unit not in {"words", "characters"}
    if not isinstance(rule, Count):
        return layout and isinstance(rule, Json)
    if layout and rule.unit in {"bullets", "lines"} and rule.high != 0:
        return True
    crowded = (
        default.unit == "paragraphs" and rule.unit == "sentences" and 0 < (rule.high or 0) < 2 * default.low
    )
    return crowded or too_tight(rule, default) or too_tight(default, rule)
