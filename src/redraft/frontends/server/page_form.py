"""The page's form: reading it, noticing code in the wrong box, and filling it from an earlier run."""

from typing import Any

from redraft.brief.request import pasted_code
from redraft.core.record import Run
from redraft.core.task import Task
from redraft.frontends.server import limits
from redraft.frontends.server.run_request import Material, RunRequest, read_object, validated
from redraft.loop import recipes
from redraft.report.layout.two_runs import joined
from redraft.text.suffixes import suffix_of


class _PageForm(Material):
    request: str = ""
    recipe: str = "text"
    again: str | None = None


def read_form(body: bytes) -> RunRequest:
    """Reads the page's form into a request for a run, taking pasted code out of its fences."""
    form, name = validated(_PageForm, read_object(body)), ""
    if _is_code(form.recipe) and form.draft and len(form.draft) <= limits.MOST_CODE:
        code = pasted_code.as_code(form.draft)
        name = f"draft{suffix_of(code.language)}" if code.language not in (None, "python") else ""
        tests = [pasted_code.as_code(text).text for text in form.tests if len(text) <= limits.MOST_CODE]
        whole = len(tests) == len(form.tests)
        form = form.model_copy(update={"draft": code.text + "\n", "tests": tests if whole else form.tests})
    return RunRequest(form.request, form.recipe, form, draft_name=name, again=form.again)


def hint_for(body: bytes) -> dict[str, Any] | None:
    """Returns a suggestion, with the fields that it would change, if the form has code in the wrong place."""
    form = validated(_PageForm, read_object(body))
    draft, steps, fields = form.draft or "", [], dict[str, str]()
    if form.parent or len(form.request) + len(draft) > limits.MOST_CODE:
        return None
    if not draft.strip() and (found := pasted_code.code_in_request(form.request)):
        fields["request"], draft = found
        fields["draft"] = draft
        steps.append("move it to “Your draft”, so that revisions are measured against it")
    if not _is_code(form.recipe):
        if not pasted_code.is_all_code(draft):
            return None
        fields["recipe"] = "code"
        steps.append(f"switch to Code, since {form.recipe.capitalize()} treats it as prose")
    if apart := pasted_code.without_tests(pasted_code.as_code(draft).text):
        fields["draft"], fields["tests"] = apart[0], "\n\n".join((*form.tests, apart[1]))
        steps.append("move its tests to “Tests”, so that they are run")
    where = "request" if "request" in fields else "draft"
    message = f"There is code in your {where}. You can {'; and '.join(steps)}."
    return {"message": message, "fields": fields} if steps else None


def form_of(run: Run) -> dict[str, Any]:
    """Returns the form's fields that would make the run again."""
    task = run.task
    general = "code" if task.recipe.kind == "code" else "text"
    return {
        "recipe": task.recipe.name if task.recipe.name in recipes.BUILT_IN else general,
        "request": task.request,
        "draft": _draft(task),
        "source": joined(task.sources),
        "tests": joined(task.tests),
        "guide": joined([task.guide]),
        "require": "\n".join(" ".join(rule.split("\n")) for rule in task.require),
        "prompts": task.recipe.prompts,
        "rounds": run.settings.rounds,
    }


def _draft(task: Task) -> str:
    """Returns the draft for the form, in a fence if nothing else would give its language."""
    text = joined([task.draft])
    unclear = text and task.language not in (None, "python", pasted_code.as_code(text).language)
    return f"````{task.language}\n{text.rstrip()}\n````" if unclear else text


def _is_code(recipe: str) -> bool:
    return recipes.load(recipe, files=False).kind == "code"
