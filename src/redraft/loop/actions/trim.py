"""In the `trim` step the model names the sentences that matter, and a program leaves out enough of the
others.
"""

from redraft.core.frozen import Frozen
from redraft.core.protocols import Step
from redraft.core.quoting import join, numbered, tagged
from redraft.core.record import Run
from redraft.core.versions import Version
from redraft.loop import regions
from redraft.loop.actions import prompt
from redraft.loop.actions.ask import Ask, Question
from redraft.loop.actions.schema import TEXT, fields, list_of
from redraft.loop.replies import read_json
from redraft.loop.strategies.cutting import words_to_cut
from redraft.text.document.words import plain_words

_PICKED = 2.5


class _Answer(Frozen):
    point: str = ""
    keep: list[int]


class TrimAction(Ask):
    doing, done = "Choosing what to cut", "Cut"
    stage, writes, reads_source = "revise", True, False
    unscripted = '{"keep": []}'

    def question(self, run: Run, step: Step) -> Question:
        """Asks the model for the draft's point, and for the numbers of the sentences that matter most."""
        from redraft.text.document import trimming

        text = regions.at(run, step.passage).text(run.versions[step.version or 0])
        sentences = [" ".join(text[unit.start : unit.end].split()) for unit in trimming.segments(text)]
        count, numbers = len(sentences) // 2 + 1, list(range(1, len(sentences) + 1))
        return Question(
            "reviser",
            join(
                prompt.request(run),
                "The sentences of the draft:\n" + tagged("draft", numbered("", sentences)),
                'Reply with one JSON object: "point", the outcome or conclusion that a reader must not miss, '
                f'in one short sentence; then "keep", the numbers of the {count} sentences that matter most, '
                "starting with the one that states that point.",
            ),
            lambda run, reply: _trimmed(run, step, _worth(read_json(reply.text, _Answer), sentences)),
            fields(point=TEXT, keep=list_of({"type": "integer", "enum": numbers}, count, count)),
            expected_tokens=150 + 10 * count,
            without=lambda run: _trimmed(run, step, {}),
        )


def _worth(answer: _Answer, sentences: list[str]) -> dict[int, float]:
    """Maps the index of each sentence that the model would keep to the worth of its words.

    A small model states the point better than it numbers it, so the sentences that hold it count most.
    """
    words = [set(plain_words(sentence)) for sentence in sentences]
    # The opening always stays.
    point = {word for word in plain_words(answer.point) if len(word) > 3} - words[0]
    worth = {number - 1: _PICKED for number in answer.keep}
    while len(point & (nearest := max(words, key=lambda each: len(point & each)))) > 1:
        worth[words.index(nearest)] = _PICKED + len(point & nearest)
        point -= nearest
    return worth


def _trimmed(run: Run, step: Step, worth: dict[int, float]) -> Run:
    """Adds a version from which the sentences of least worth are left out, to meet the limit on words."""
    from redraft.text.document import trimming

    base, region = run.versions[step.version or 0], regions.at(run, step.passage)
    old, excess = region.text(base), words_to_cut(run, region)
    # `words_to_cut` has made sure that the program's own choice will do.
    new = trimming.trimmed(old, excess, worth) or trimming.trimmed(old, excess) or old
    text, spans = region.replaced(run, base, new)
    version = Version(
        text=text,
        origin="revision",
        round=step.round,
        parent=step.version,
        rival=run.best,
        passages=spans,
        passage=region.index,
        words=region.words(base, text),
    )
    return run._with(versions=(*run.versions, version))
