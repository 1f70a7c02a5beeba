"""The models that have been measured: where each comes from and what it can do."""

from dataclasses import dataclass

from redraft.core.profile import Profile


@dataclass(frozen=True, slots=True)
class KnownModel:
    repo: str
    revision: str
    """This is the commit of the weights that were measured."""
    profile: Profile
    published: str | None = None
    """This is a repository of the same weights as GGUF, which saves most of the download."""
    published_revision: str | None = None
    """This is the commit of that repository that the file is taken from."""
    quant: str = "Q4_0"

    @property
    def name(self) -> str:
        return f"local:{self.repo}"


DEFAULT = KnownModel(
    "ibm-granite/granite-3.3-2b-instruct",
    "707f574c62054322f6b5b04b6d075f0a8f05e0f0",
    Profile(small=True, adds_note=True, odds=True, uncritical=True, plans=True),
    published="ibm-granite/granite-3.3-2b-instruct-GGUF",
    published_revision="7cdf86ccd1f1bb3491c9b7017b033f2e51367397",
)
"""SmolLM3 writes and judges about as well. Granite is smaller and quicker, is published at the quantisation
that was measured, and has no date in its template, which would change a seed's text from day to day."""
FORMER = KnownModel(
    "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    "31b70e2e869a7173562077fd711b654946d38674",
    Profile(small=True, adds_note=True),
)
"""This is what `local` means in a stored record. Newer records name their model in full."""
UNMEASURED = DEFAULT.profile._with(uncritical=False)
"""Any other model is taken to be like the default, but its critique is heard."""
KNOWN = {model.repo: model for model in (DEFAULT, FORMER)}
