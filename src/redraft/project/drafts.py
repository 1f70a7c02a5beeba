"""The user's drafts, and a version of them put back in their places."""

from redraft.core.task import Task
from redraft.inputs.rewrite import encoded


def in_place(task: Task, text: str) -> dict[str, bytes]:
    """A version as changes to the task's workspace."""
    assert task.draft and task.workspace
    return dict.fromkeys(task.workspace.places, encoded(task.draft, text))
