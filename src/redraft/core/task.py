"""What the user asked for (`Task`) and how the loop should go about it (`Settings`)."""

from typing import Literal

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from redraft.core.frozen import Frozen
from redraft.core.probes import Probe

Role = Literal["writer", "critic", "reviser", "judge"]
Measure = Literal["grounding", "coverage", "behaviour", "speed", "lint"]

ROLES: tuple[Role, ...] = ("writer", "critic", "reviser", "judge")


class Recipe(Frozen):
    name: str
    description: str = ""
    kind: Literal["prose", "code"] = "prose"
    prompts: dict[Role, str]
    require: tuple[str, ...] = ()
    """These are default rules.

    The request and `--require` override them; they never apply to the user's own text.
    """
    measure: tuple[Measure, ...] = ()
    rubric: tuple[str, ...] = ()
    """This is what the judge weighs, most important first."""
    scores: tuple[str, ...] = ()
    """These are the criteria of `--scores`."""
    edited: tuple[Role, ...] = ()
    """These are the roles whose prompts are the user's own."""


class Document(Frozen):
    """This is text from the user, decoded, with `\\n` line ends."""

    text: str
    name: str = ""
    """This is the file's name; empty for text passed directly."""
    path: str | None = None
    """This is the absolute path, if the text came from a file."""
    remarks: tuple[str, ...] = ()
    """This is what could not be read, for the receipt: a PDF's scanned pages, say."""
    encoding: str | None = None
    """This is the codec that the file was read with, unless that is UTF-8."""
    saved: str | None = None
    """For a draft, this is its text with the file's own line ends and BOM, if that is not `text`."""

    @property
    def how_read(self) -> tuple[str, ...]:
        """Returns the receipt's remarks on reading the file: its encoding, and what could not be read."""
        return (read_as(self.name, self.encoding), *self.remarks) if self.encoding else self.remarks


def read_as(name: str, codec: str) -> str:
    """Words the remark that a file was read in this encoding."""
    shown = codec.replace("cp125", "Windows-125").replace("utf", "UTF")
    return f"{name} was read as {shown}; --encoding overrides that."


class Workspace(Frozen):
    """This is where the drafts lie in their project."""

    root: str
    folder: str = "."
    """This is where commands run, within the root."""
    places: tuple[str, ...] = ()
    """These are the drafts' paths within the root.

    The one draft of a comparison stands for both its files.
    """


class Reading(Frozen):
    """This is a limit or a format that a model read in the request, and that was found in the words it
    quoted.
    """

    quote: str
    unit: str
    scope: str = "text"
    bound: str = "plain"
    numbers: tuple[int, ...] = ()


class Task(Frozen):
    request: str = ""
    recipe: Recipe
    language: str | None = None
    """For a code recipe this is in lower case, as in "python". It is None for prose."""
    draft: Document | None = None
    """This is the user's own text: `--draft`, the file of `check`, or the BEFORE of `compare`."""
    drafts: tuple[Document, ...] = ()
    """These are several files, or a folder's.

    `draft` and each version then hold them all: see `core.bundle`.
    """
    folders: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    """This is the full path of each folder that was given as a draft, by its name.

    A version may add files there.
    """
    function: str | None = None
    guide: Document | None = None
    conversation: str = ""
    """These are earlier messages of a chat. Every role sees them; no requirement is read from them."""
    sources: tuple[Document, ...] = ()
    tests: tuple[Document, ...] = ()
    probes: tuple[Probe, ...] = ()
    require: tuple[str, ...] = ()
    """These are rules as typed, with any schema file already read in: no rule names a file."""
    check_commands: tuple[str, ...] = ()
    test_commands: tuple[str, ...] = ()
    test_timeout: float | None = None
    workspace: Workspace | None = None
    check_functions: tuple[str, ...] = ()
    """These are the names of the Python checks; the functions themselves cannot be stored."""
    reply_schema: str | None = None
    """This is the JSON Schema of the pydantic class that each version must validate as."""
    reply_class: SkipJsonSchema[type[BaseModel] | None] = Field(default=None, exclude=True)
    """This is the pydantic class itself. It is not stored, so a task that was read back lacks it."""
    bench: tuple[str, ...] = ()
    python: str | None = None
    unconfined: bool = False
    infer: bool = True
    as_is: bool = False
    """The draft is only checked, so no length can be relative to it."""
    earlier: tuple["Task", ...] = ()
    """For a follow-up, these were asked before, oldest first. Their requirements hold until replaced."""
    readings: tuple[Reading, ...] = ()
    """For an earlier task, these are the rules that a model read in its request."""

    @property
    def first(self) -> "Task":
        """Returns the task that a line of follow-ups began with, whose draft is the user's own."""
        return self.earlier[0] if self.earlier else self

    def after(self, old: "Task") -> "Task":
        """Returns this task as a follow-up to `old`, whose request joins the conversation."""
        said = filter(None, (old.conversation, old.request and f"user: {old.request}"))
        asked = old._with(sources=(), tests=(), guide=None, conversation="", earlier=())
        return self._with(conversation="\n\n".join(said), earlier=(*old.earlier, asked))


class Settings(Frozen):
    strategy: str = "gated"
    rounds: int = 3
    stop_on_pass: bool = False
    judge: bool = True
    scores: bool = False
    models: dict[Role, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    base_url: str | None = None
    temperature: float | None = None
    reasoning_effort: str | None = None
    seed: int | None = None
    max_tokens: int | None = None
    budget_usd: float | None = None
    budget_tokens: int | None = None
    budget_seconds: float | None = None


class Brief(Frozen):
    """This is what the checks will hold the text to, worded for prompts and receipts."""

    requirements: tuple[str, ...] = ()
    """Every role gets these, one short instruction for each required check: "Use at most 150 words."."""
    checklist: tuple[str, ...] = ()
    """These are yes/no questions on what no program can check; "yes" is the good answer."""
    unchecked: tuple[str, ...] = ()
    """These are the request's instructions that no check covers, in its own words."""
    wanted: tuple[str, ...] = ()
    banned: tuple[str, ...] = ()
    """These are the phrases that the text must include, and the words and punctuation marks that it
    must not.
    """
    max_words: int | None = None
    min_words: int | None = None
    word_limit: str = ""
    """This is the one of the `requirements` that states those."""
    remarks: tuple[str, ...] = ()
    """These are limits of the evidence, for the receipt: "Facts were not verified: no --source was
    given.".
    """
    cannot_run: str = ""
    """This is why no code can be run on this machine, with the remedy. No model is then called."""
