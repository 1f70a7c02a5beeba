"""Running a request again from the same first draft, so that two critics are judged on the same text."""

from redraft.core.record import Run
from redraft.core.task import Task
from redraft.core.versions import Version


def from_same_draft(run: Run, earlier: Run) -> Run:
    """Gives a new run the draft that a model wrote in the earlier one, unless the writer's brief differs."""
    if run.versions or not earlier.versions or _writers_brief(run.task) != _writers_brief(earlier.task):
        return run
    first = earlier.versions[0]
    if first.origin != "draft" or first.unusable:
        return run
    draft = Version(
        text=first.text, explanation=first.explanation, passages=first.passages, words=first.words
    )
    return run._with(versions=(draft,), best=0)


def has_borrowed_draft(run: Run) -> bool:
    """Says whether a model wrote the first draft, but not in this run."""
    written_here = any(call.step == "draft" and call.version == 0 for call in run.calls)
    return bool(run.calls and run.versions) and run.versions[0].origin == "draft" and not written_here


def _writers_brief(task: Task) -> object:
    """Returns all that the writer is shown of a task, in a form that can be compared."""
    material = [task.sources, task.tests, [task.guide] if task.guide else []]
    texts = ["\n\n".join(document.text for document in documents).strip() for documents in material]
    return task.request, task.recipe.name, task.recipe.prompts.get("writer"), task.require, texts
