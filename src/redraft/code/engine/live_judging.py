"""What one live call shows, set beside the same call in the other tree."""

import re
from typing import Any, NamedTuple

from redraft.code.engine import differences, noise
from redraft.code.engine.decoding import decode
from redraft.code.engine.differences import Difference, Order
from redraft.code.engine.judging import Outcome
from redraft.code.engine.side_effects import of_effects
from redraft.code.engine.watched_runs import CallKey, Record
from redraft.code.watching import variation_steps
from redraft.code.watching.cases import ALLOWED, WILD, Case
from redraft.code.watching.live_calls import IMPORT, PROCESS, TEST, WITHIN
from redraft.text.python.values import show

# Libraries refuse with exceptions of their own, as `abort(403)` does. These kinds are accidents all the same.
_NO_ROUTE = (404, 405)
_ACCIDENTS = {
    "ObjectDoesNotExist",
    "MultipleObjectsReturned",
    "SQLAlchemyError",
    "ArithmeticError",
    "LookupError",
    "DatabaseError",
    "TypeError",
    "AttributeError",
}
_UNSHOWN = ("self", "cls", "client", "program", "method")


def case_of(key: CallKey, record: Record) -> Case:
    """Writes the call for a person to read. It can be made again only within its test."""
    steps = record.get("variation", [])
    given = {name: value for name, value in record["before"].items() if name != variation_steps.TEST_INPUT}
    arguments = {name: _argument(name, value) for name, value in given.items()}
    # Where the call's own text shows the new value, the step that set it says nothing more.
    unseen = [step for step in steps if not _is_shown(step, arguments)]
    name = key.entry.rpartition(":")[2].replace(WITHIN, "(...).")
    if key.entry == TEST:
        name, arguments = key.test.rpartition("::")[2], {}
    elif key.entry == PROCESS:
        name, arguments = "run", {"command": _command(decode(record["before"]["command"]))}
    elif key.entry.startswith("client:"):
        name = f"client.{decode(record['before'].get('method', name))}"
    elif "self" in arguments:
        name = f"self.{name.rpartition('.')[2]}" if any(s["path"][0] == "self" for s in steps) else name
    listed = ", ".join(text for parameter, text in arguments.items() if parameter not in _UNSHOWN and text)
    file, _, test = key.test.rpartition("::")
    test = f"{file.rpartition('/')[2]}, on import" if test == IMPORT else test or "the test command"
    return Case(
        (*map(variation_steps.told, unseen), f"{name}({listed})"),
        key.entry,
        f"called in {test}",
        max((int(step["standing"]) for step in steps), default=ALLOWED),
        given=not steps,
        varied=bool(steps),
    )


def _command(words: Any) -> str:
    """Writes a command without the folders of its run."""
    listed = (
        [show(each, 200).strip("'") for each in words] if isinstance(words, list | tuple) else [str(words)]
    )
    return repr(" ".join(word.rpartition("/")[2] for word in listed))


def _is_shown(step: Record, arguments: dict[str, str]) -> bool:
    """Says whether the call's written arguments already show the value that a step sets."""
    parameter = step["path"][0]
    is_on_disk = any(part[0] in ("contents", "entry") for part in step["path"] if isinstance(part, list))
    return (parameter == "command" or "=" in arguments.get(parameter, "")) and not is_on_disk


def _argument(name: str, value: Any) -> str:
    """Writes an argument for a person: a short value is shown, and any other goes by its name."""
    text = differences.shown(value, 500)
    if name in ("args", "kwargs") and text in ("()", "{}"):
        return ""
    is_typed = isinstance(value, list) and value[0] == "typed"
    return name if len(text) > 90 or " object>" in text or is_typed else f"{name}={text}"


class Rules(NamedTuple):
    """What the edits and the test say about how a call is to be judged."""

    order: Order
    test_passed: bool
    """The base passed the test, which therefore expects whatever its own call did."""
    compares_messages: bool


def judge(old: Record, new: Record, case: Case, rules: Rules) -> tuple[Outcome, Difference | None]:
    """Says what one call shows, given its record from each tree, and where the two part if they do."""
    if _was_given_otherwise(old["before"], new["before"]):
        return "unpaired", None
    a, b = old["steps"][0], new["steps"][0]
    if "timeout" in a or "timeout" in b:
        return "slow", None
    steps = new.get("variation", ())
    if any(step.get("is_new") for step in steps):
        # The base could not be given this argument, so there is nothing to compare with.
        return "ran" if _is_handled(b, is_request=False) else "unknown", None
    if any(step.get("is_invalid") for step in steps) and not _is_refusal(a):
        return "unknown", None
    if any(step.get("is_guess") for step in steps) and _content(a, "response").get("status") in _NO_ROUTE:
        return "unknown", None
    if ("stopped" in a) != ("stopped" in b):
        outcome, found = _of_one_stopped(old, new, case)
    elif _answers_in_another_form(a, b):
        return "unknown", None
    else:
        judged = _of_unfinished_work(old, new) or _of_crashes(a, b, case, rules)
        outcome, found = judged or _of_results(old, new, rules)
    is_unfair = case.standing == WILD and outcome in ("differs", "crashes")
    return "aside" if is_unfair else outcome, found


def _of_one_stopped(old: Record, new: Record, case: Case) -> tuple[Outcome, Difference | None]:
    """Judges a call at which only one version's fork was stopped.

    A fork stops where it would start a process. That counts if the other version ends well without one.
    """
    ended, stopped = (new, old) if "stopped" in old["steps"][0] else (old, new)
    processes = stopped["effects"].get("processes")
    ending = ended["steps"][0]
    if not processes or case.entry == TEST or not _is_handled(ending, is_request=_is_request(case)):
        return "unknown", None
    words = _ending(ending), f"goes on to start {differences.shown(processes)}"
    return "differs", Difference(*(words if ended is old else words[::-1]))


def _answers_in_another_form(a: Record, b: Record) -> bool:
    """Says whether a view returns a response in one version, and in the other what a framework makes one of.

    Only the request can then tell whether the two answer alike.
    """
    forms = {_form_of_answer(step.get("value")) for step in (a, b)}
    return len(forms) == 2 and "" not in forms and any("response" in form for form in forms)


def _form_of_answer(value: Any) -> str:
    """Names the form of an encoded value, if a view could return it: a response or a body, alone or first."""
    if isinstance(value, list) and value[0] == "tuple" and value[1]:
        first = _form_of_answer(value[1][0])
        return first and f"{first} in a tuple"
    if _content({"value": value}, "response"):
        return "response"
    is_body = isinstance(value, str) or (isinstance(value, list) and value[0] in ("dict", "list"))
    return "body" if is_body else ""


def marks_of(record: Record) -> frozenset[str]:
    """Returns what a call ran. In a refused request, the statement that refused it has done its work."""
    marks = frozenset(record["marks"])
    if "value" in record["steps"][0] and _is_refusal(record["steps"][0]):
        return marks | {mark.replace("began", "done") for mark in marks}
    return marks


def _of_unfinished_work(old: Record, new: Record) -> tuple[Outcome, Difference | None] | None:
    """Judges a call that fails alike in both versions, and of which the old leaves no rows behind."""
    a, b = old["steps"][0], new["steps"][0]
    fails_alike = "raised" in a and _kind(a) == _kind(b)
    if not fails_alike or "rows" in old["effects"]:
        return None
    if "rows" not in new["effects"]:
        # A constraint refused it, and both took their writes back.
        is_rolled_back = "IntegrityError" in a["raised"] and old["effects"] == new["effects"]
        return ("agrees", None) if is_rolled_back else None
    found = of_effects({}, {"rows": new["effects"]["rows"]})
    if not found:
        return None
    return "differs", Difference(f"raises {_kind(a)} and writes nothing", f"{found.after} before it raises")


def _of_crashes(a: Record, b: Record, case: Case, rules: Rules) -> tuple[Outcome, Difference | None] | None:
    """Judges a call that one version or both fail to handle. Returns None for any other."""
    old_handles, new_handles = (_is_handled(step, is_request=_is_request(case)) for step in (a, b))
    if not (old_handles or (case.given and rules.test_passed)):
        if not new_handles:
            return "unknown", None
        return "mended" if case.given else "aside", Difference(_ending(a), _ending(b))
    if old_handles and not new_handles and _kind(a) not in b.get("raised", ()):
        return "crashes" if case.standing == ALLOWED else "differs", Difference(_ending(a), _ending(b))
    return None


def _of_results(old: Record, new: Record, rules: Rules) -> tuple[Outcome, Difference | None]:
    """Judges a call that both versions handled, by its values, state and side effects."""
    a, b = old["steps"][0], new["steps"][0]
    if found := _difference(old, new, rules.order):
        return "differs", found
    if rules.compares_messages and a.get("message") != b.get("message"):
        return "differs", Difference(differences.ending(a), differences.ending(b))
    values = [step.get("value") for step in (a, b)]
    if any(differences.is_blind(value) or value == noise.MASK for value in values):
        return "varies", None
    # A varied test that both versions refuse has shown that much, though it came to no assertion.
    is_refused = "Exception" in a.get("raised", ())
    if "asserted" in old and not is_refused and all(map(differences.is_blind, old["asserted"].values())):
        return "unknown", None
    return "agrees", None


def _is_request(case: Case) -> bool:
    return case.entry.startswith("client:")


def _is_refusal(step: Record) -> bool:
    """Says whether a call raised on purpose, or was answered with an error of the client's."""
    if "raised" in step:
        return _is_handled(step, is_request=False)
    return bool(400 <= _content(step, "response").get("status", 0) < 500)


def _was_given_otherwise(old: Record, new: Record) -> bool:
    """Says whether the two versions got different arguments, so that they cannot be compared."""
    return any(
        differences.first_difference(old[name], new[name], Order()) for name in old.keys() & new.keys()
    )


def _kind(step: Record) -> str | None:
    """Returns the name of the exception that a call raised, or None."""
    return str(step["raised"][0]) if "raised" in step else None


def _content(step: Record, *names: str) -> dict[str, Any]:
    """Returns the parts of a call's value if it is shown under one of those names, such as "response"."""
    value: Any = step.get("value")
    is_named = isinstance(value, list) and value[0] == "typed" and value[1][0] in names
    return dict(value[1][1][1]) if is_named else {}


def _is_handled(step: Record, *, is_request: bool) -> bool:
    """Says whether a call ended well, raised on purpose, or answered with any status but 500."""
    if "raised" in step:
        is_refusal = step["from"] != "builtins" and not _ACCIDENTS & set(step["raised"])
        return not is_request and (step["how"] == "meant" or is_refusal)
    answer = _content(step, "response", "result")
    return answer.get("status") != 500 and not answer.get("crash")


def _ending(step: Record) -> str:
    """Says in words how a call ended, as in "answers 404" or "raises KeyError"."""
    answer = _content(step, "response", "result")
    if "status" in answer:
        return f"answers {answer['status']}"
    if answer:
        return f"raises {answer['crash']}" if answer["crash"] else f"exits with {answer['exit code']}"
    return differences.ending(step, line=True)


def _difference(old: Record, new: Record, order: Order) -> Difference | None:
    """Returns the first difference between two records of a call: in result, state or side effects."""
    a, b = old["steps"][0], new["steps"][0]
    if ("raised" in a or "raised" in b) and _kind(a) not in b.get("raised", ()):
        return Difference(_ending(a), _ending(b))
    if found := _of_values(a, b, order):
        return found
    for source, was in old.get("asserted", {}).items():
        now = new["asserted"].get(source, was)
        if found := differences.describe_difference(was, now, order, f"has {source} as", ""):
            return found
    for facet, when in (("state", ""), ("readings", ""), ("later", " once its timers have run")):
        if found := _of_arguments(old, new, facet, when, order):
            return found
    return _of_tables(old["tables"], new["tables"], order) or of_effects(old["effects"], new["effects"])


def _of_tables(old: Record, new: Record, order: Order) -> Difference | None:
    """Compares the module's public lists and dicts that both versions name, and that the old one changed."""
    for name, change in old.items():
        if change and name in new and not new[name]:
            return Difference(f"leaves {name} as {differences.shown(change[1])}", f"leaves {name} alone")
        if change and name in new and change[0] == new[name][0]:
            return differences.describe_difference(change[1], new[name][1], order, f"leaves {name} as", "")
    return None


def _of_values(a: Record, b: Record, order: Order) -> Difference | None:
    """Returns how the values of two calls differ. Responses are compared part by part."""
    if "value" not in a or "value" not in b:
        return None
    # What a test's own call returns lazily cannot be read, and may well hold the same.
    if differences.is_blind(a["value"]) or differences.is_blind(b["value"]):
        is_lost = b["value"] is None or a["value"] is None
        return Difference(differences.ending(a), differences.ending(b)) if is_lost else None
    answers = [_content(each, "response", "result") for each in (a, b)]
    if not all(answers):
        return differences.describe_difference(a["value"], b["value"], order, "returns", "")
    if _ending(a) != _ending(b):
        return Difference(_ending(a), _ending(b))
    for part, was in answers[0].items():
        now = answers[1][part]
        if part == "body" and None in (was, now):
            continue
        if found := differences.describe_difference(was, now, order, f"gives the {part}", ""):
            return found
    return None


def _of_arguments(old: Record, new: Record, facet: str, when: str, order: Order) -> Difference | None:
    """Returns how the arguments differ after the call, going by that facet of the two records."""
    if facet == "readings" and not (facet in old and facet in new):
        return None
    afterwards = [each["before"] | each["state"] | each.get(facet, {}) for each in (old, new)]
    for name in {**old.get(facet, {}), **new.get(facet, {})}:
        if all(name in each for each in afterwards):
            found = differences.describe_difference(
                afterwards[0][name], afterwards[1][name], order, f"leaves {name} as", ""
            )
            if found:
                return Difference(found.before + when, found.after)
    return None


def is_provided_for(old: Record) -> bool:
    """Says whether the base has code just for a varied input: it refuses it, or allows for None."""
    steps, ending = old.get("variation", []), old["steps"][0]
    if len(steps) != 1 or steps[0].get("is_invalid"):
        return False
    # Any cell of a frame is tried as missing, whether or not the code expects that.
    is_none = steps[0]["value"] == "None" and steps[0]["path"][-1][0] != "cell"
    return bool(ending.get("how") == "meant" or (is_none and "value" in ending))


def differs_only_in_type(old: Record, new: Record) -> bool:
    """Says whether the results hold the same, as a tuple and a list can."""
    texts = [repr(decode(each["steps"][0].get("value"))) for each in (old, new)]
    return texts[0] != texts[1] and len({"".join(sorted(re.findall(r"\w+", text))) for text in texts}) == 1
