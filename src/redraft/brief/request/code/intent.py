"""All that is read from a request for code. Each part is read when it is first wanted, and then kept."""

import re
from functools import cached_property

from redraft.brief.request.code.examples import Example, read_examples, without_rules
from redraft.brief.request.code.goals import Goals
from redraft.brief.request.code.inputs import AllowedInputs
from redraft.brief.request.code.scope import Scope
from redraft.brief.request.code.signatures import read_signatures
from redraft.text.document.vocabulary import bare_words
from redraft.text.python.imports import imports_in

_OPENING = 20_000
_STUBS = r"(?i)\b(?:stubs?|skeleton|interface|abstract|protocol|placeholder|no-?op|do(?:es)? nothing)\b"
_LESS = r"(?i)\b(?:remove|delete|drop|strip|shorten|simplif|only keep|keep only|extract|split|move)"
_DROPS = (
    r"(?i)\b(?:renam|remov|delet|inlin|drop|replac|merg|get rid of)\w* "
    r"(.{1,80}?)(?: (?:from|in|inside|of|and make) |$)"
)
_DEFINES = r"\bdef (\w+)|`(\w+)`|\b(?:called|named|function|own) (\w+)\("


class CodeIntent:
    """This holds what a request for code asks: its signatures, examples, goals and scope."""

    def __init__(
        self, request: str, *, editing: bool = False, infer: bool = True, earlier: tuple[str, ...] = ()
    ) -> None:
        """Without `infer` the request demands nothing, but what it permits or names still counts.

        The examples, signatures and allowed inputs of `earlier` requests hold unless it replaces them.
        """
        self._earlier = CodeIntent(earlier[-1], earlier=earlier[:-1]) if earlier and infer else None
        self._request, self._demands = request, request if infer else ""
        self.signatures, self.declared = read_signatures(self._demands, editing=editing)
        self._all_demands = "\n\n".join((*earlier, request)) if infer else ""
        if self._earlier and not self.signatures:
            signatures = read_signatures(self._all_demands, editing=editing)[0]
            self.signatures = [each for each in signatures if each.name not in self.may_drop]
        self.goals = Goals(self._demands)
        self.allows_stubs = bool(re.search(_STUBS, request))
        self.allows_less_code = bool(re.search(_LESS, request))
        self.shows_a_definition = bool(re.search(r"\bdef ", request))

    @cached_property
    def examples(self) -> list[Example]:
        """Lists the request's examples, and those of earlier requests that it does not replace."""
        required = min((signature.required for signature in self.signatures), default=0)
        own = without_rules(read_examples(self._demands, self.declared), required)
        calls = [(example.source, example.arguments) for example in own]
        earlier = (
            e for e in (self._earlier.examples if self._earlier else ()) if e.name not in self.may_drop
        )
        return own + [example for example in earlier if (example.source, example.arguments) not in calls]

    @cached_property
    def inputs(self) -> AllowedInputs:
        return AllowedInputs(self._all_demands[:_OPENING])

    @cached_property
    def functions(self) -> tuple[str, ...]:
        """Lists the functions that it may be about, the likeliest first."""
        mentioned = re.findall(r"(\w+)[(`]", self._demands[:_OPENING])
        asked = [*(s.name for s in self.signatures), *(e.name for e in self.examples)]
        return (*asked, *self.declared, *mentioned)

    @cached_property
    def scope(self) -> Scope:
        return Scope(self._request)

    @cached_property
    def words(self) -> frozenset[str]:
        """Holds every word of the request, since any may be a name in the code."""
        return frozenset(bare_words(self._request))

    def quotes(self, value: str) -> bool:
        return value in self._request

    @cached_property
    def may_drop(self) -> frozenset[str]:
        """Holds the names that the request says to rename or remove, which a revision need not keep."""
        verbs = (re.search(_DROPS, sentence) for sentence in re.split(r"[.;]\s|\n", self._request))
        return frozenset(word for verb in verbs if verb for word in bare_words(verb[1]))

    @cached_property
    def may_define(self) -> frozenset[str]:
        """Holds the names that the code may take for itself, even from the built-in ones."""
        return frozenset(name for groups in re.findall(_DEFINES, self._request) for name in groups)

    @cached_property
    def imports(self) -> dict[str, str]:
        """Maps each name that a line of the request imports to a statement that imports that name alone."""
        lines = re.findall(r"(?m)^(?:from \S+ )?import (?:\([^()]*\)|.*)", self._request)
        return dict(pair for line in lines for pair in imports_in(line))
