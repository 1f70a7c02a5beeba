"""Works out the whole new text that a reply of edits stands for."""

from redraft.brief.request import intent_of
from redraft.core import bundle
from redraft.core.record import Run
from redraft.core.versions import Version
from redraft.files.editing.edits import Editor, WholeCode
from redraft.files.editing.search_replace import EditError
from redraft.loop.regions.files import FilesRegion, languages
from redraft.loop.replies import ParsedReply, Unreadable
from redraft.loop.replies.edits import asks_to_see, read_edits


def edited(run: Run, base: Version, reply: str) -> ParsedReply:
    """Returns a version's text with all of a reply's edits made. Raises Unreadable if any of them does not
    fit.
    """
    task, kinds = run.task, languages(run.task, base.text)
    if names := asks_to_see(reply):
        shown = FilesRegion.asked_to_see(run, base, names) or "There is nothing of that name in the drafts."
        raise Unreadable(f"It only asked to see more.\n{shown}\n")
    documents = [*(task.drafts or filter(None, [task.draft])), *bundle.created(task, base.text)]
    paths = {document.name: document.path or "" for document in documents}
    python = [name for name, language in kinds.items() if language == "python"]
    may_drop = intent_of(task).code.may_drop
    editor = Editor(bundle.files(task, base.text), paths, python, may_drop, task.folders)
    found = read_edits(reply, list(kinds), task.language or "python", may_create=bool(task.folders))
    if not found.edits:
        if task.drafts:
            raise Unreadable("It holds no edit.")
        return ParsedReply("")
    for edit in found.edits:
        try:
            editor.apply(edit)
        except EditError as error:
            if isinstance(edit, WholeCode) and not (task.drafts or edit.path) and "```" not in reply:
                # It may be a refusal, which the gate turns down as unusable.
                return ParsedReply(edit.text, found.explanation)
            raise Unreadable(f"None of its edits was made. {error}") from None
    if not task.drafts:
        return ParsedReply("".join(editor.files.values()), found.explanation)
    text = bundle.pack(editor.files)
    if not bundle.holds_all(task, text) or bundle.files(task, text) != editor.files:
        raise Unreadable(f"Leave out lines like '{bundle.heading('FILE')}'.")
    return ParsedReply(text, found.explanation)
