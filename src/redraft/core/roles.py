"""The steps that ask a model: what each sends, and what it makes of the reply or the lack of one."""

from collections.abc import Callable
from dataclasses import dataclass

from redraft.core import answers, counting, function, history, passages, prompts, small, window
from redraft.core.calls import Reply
from redraft.core.errors import ModelError
from redraft.core.evidence import Critique, Vote
from redraft.core.protocols import Step
from redraft.core.record import Run, Version, amend, progressed, warn
from redraft.core.replies import Unreadable, Written, read_code, read_prose
from redraft.core.task import Role


@dataclass(frozen=True, slots=True)
class Question:
    role: Role
    prompt: str
    accept: Callable[[Run, Reply], Run]
    """Adds the answer to the record. Raises Unreadable to have it asked for again."""
    schema: answers.Schema | None = None
    expected_tokens: int = 400
    without: Callable[[Run], Run] | None = None
    """How the run goes on if the model gives no usable answer. None: it cannot."""


def question(run: Run, step: Step) -> Question:
    return _QUESTIONS[step.kind](run, step)


def _digest(run: Run, step: Step) -> Question:
    parts, notes = window.parts(run), run.progress.notes

    def accept(run: Run, reply: Reply) -> Run:
        note = read_prose(reply.text).text
        if not note:
            raise Unreadable("It was empty.")
        if reply.finish == "length":
            run = warn(run, "Notes on a part of the source were cut off at the output limit.")
        if len(notes) + 1 < len(parts):
            return progressed(run, notes=(*notes, note))
        digest = "\n\n".join((*notes, note))
        if len(digest) > 0.9 * sum(map(len, parts)):
            raise ModelError(
                "The model's notes are as long as the source itself. Use a model with a larger window.",
                "overflow",
            )
        run = warn(
            run, "The source is longer than the model's window: it was read in parts, and checked whole."
        )
        return progressed(run, notes=(), digest=digest)

    prompt = prompts.digest(run, parts[len(notes)], len(notes) + 1, len(parts))
    return Question("writer", prompt, accept, expected_tokens=3 * window.words_a_part(run, len(parts)))


def _write(run: Run, step: Step) -> Question:
    revising = step.kind == "revise"
    base = None if step.version is None else run.versions[step.version]
    original = history.passage_text(base, step.passage) if base else ""

    def accept(run: Run, reply: Reply) -> Run:
        written = _read_written(run, reply, original)
        if not written.text and reply.finish == "length":
            raise ModelError(
                "The output limit ran out before the model wrote anything. "
                "Raise --max-tokens or lower --reasoning-effort.",
                "limit",
            )
        if not written.text and base is None:
            raise Unreadable("It was empty.")
        version = _placed(run, base, step.passage, written)._with(
            origin="revision" if revising else "draft",
            round=step.round,
            parent=step.version if revising else None,
            rival=run.best,
            advice=base.critique if base and revising and not small.edits_plainly(run, base) else None,
        )
        if reply.finish != "stop":
            cut_off = reply.finish == "length"
            version = version._with(
                unusable="it was cut off at the output limit" if cut_off else "it is a refusal"
            )
        elif not written.text:
            version = version._with(unusable="it is empty")
        return run._with(versions=(*run.versions, version), best=run.best or 0)

    words = run.brief.max_words or 0, run.brief.min_words or 0
    # A small model's revision that has doubled in length is rambling.
    least = 0 if revising and small.applies(run) else 800
    expected = max(2 * window.tokens(original) + 200, 2 * max(words) + 200, least)
    prompt = prompts.revise(run, step) if revising else prompts.draft(run, step)
    return Question("reviser" if revising else "writer", prompt, accept, expected_tokens=expected)


def _read_written(run: Run, reply: Reply, original: str) -> Written:
    if history.is_code(run):
        return read_code(reply.text, language=run.task.language or "python")
    written = read_prose(reply.text, original=original)
    if run.task.draft and not passages.about_code(run.task.request):
        return Written(passages.restore_code(original, written.text), written.explanation)
    return written


def _placed(run: Run, base: Version | None, passage: int | None, written: Written) -> Version:
    """The whole text that results from writing this in the place of a passage, or of everything."""
    text, spans = written.text, base.passages if base and passage is not None else ()
    if base and passage is not None:
        if run.task.function:
            text = function.replacement(base.text, spans[passage], run.task.function, text)
        text, spans = passages.splice(base.text, spans, passage, text)
    elif base and text.strip() == base.text.strip():
        text = base.text
    elif base and text and base.text.endswith("\n"):
        text = text.rstrip("\n") + "\n"
    elif not base and not history.is_code(run):
        spans = window.draft_passages(run, text, own=False)
    return Version(
        text=text,
        explanation=written.explanation,
        passages=spans,
        passage=passage,
        words=counting.words(text),
    )


def _critique(run: Run, step: Step) -> Question:
    index = step.version or 0
    version = run.versions[index]

    def noted(run: Run, critique: Critique) -> Run:
        return progressed(
            amend(run, index, critique=critique), reviewed=(index, step.round, step.passage or 0)
        )

    # With no critique, a revision needs some other cause; if it has none, the run ends in an error.
    has_cause = history.failing(version) or history.edit_pending(run, step.passage)
    unread = Critique(summary="The critique could not be read.", readable=False)
    return Question(
        "critic",
        prompts.critique(run, step),
        lambda run, reply: noted(run, answers.read_critique(reply.text, run, version)),
        answers.critique_schema(run, version),
        expected_tokens=900 if run.task.sources else 500,
        without=(lambda run: noted(run, unread)) if has_cause and run.settings.strategy == "gated" else None,
    )


def _judge(run: Run, step: Step) -> Question:
    index, candidate = len(run.versions) - 1, run.versions[-1]
    abstention = Vote(
        first=answers.first_shown(candidate), prefers="neither", reason="No answer could be read."
    )
    return Question(
        "judge",
        prompts.judge(run, step),
        lambda run, reply: amend(
            run, index, votes=(*candidate.votes, answers.read_vote(reply.text, candidate))
        ),
        answers.VOTE,
        expected_tokens=150,
        without=lambda run: amend(run, index, votes=(*candidate.votes, abstention)),
    )


def _score(run: Run, step: Step) -> Question:
    index, criteria = step.version or 0, run.task.recipe.scores
    return Question(
        "judge",
        prompts.score(run, step),
        lambda run, reply: amend(run, index, scores=answers.read_scores(reply.text, criteria)),
        answers.score_schema(criteria),
        expected_tokens=120 * len(criteria),
        without=lambda run: amend(run, index, scores=()),
    )


def _propose(run: Run, step: Step) -> Question:
    def accept(run: Run, reply: Reply) -> Run:
        inputs = answers.read_inputs(reply.text)
        run = progressed(run, inputs=inputs)
        return amend(run, 0, checked=False) if inputs and len(run.versions) == 1 else run

    return Question(
        "critic",
        prompts.propose(run, step),
        accept,
        answers.INPUTS,
        expected_tokens=250,
        without=lambda run: progressed(run, inputs=()),
    )


_QUESTIONS: dict[str, Callable[[Run, Step], Question]] = {
    "digest": _digest,
    "draft": _write,
    "revise": _write,
    "critique": _critique,
    "judge": _judge,
    "score": _score,
    "propose": _propose,
}
