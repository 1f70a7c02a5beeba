"""Picks the files to download from a repository's listing."""

import re
from collections.abc import Iterable

from redraft.core.errors import UsageError
from redraft.models.local.names import HubModel

_PREFERRED = ("Q4_K_M", "Q4_0", "Q4_K_S", "IQ4_XS", "IQ4_NL", "MXFP4", "Q5_K_M", "Q6_K", "Q8_0")
_PART = re.compile(r"(-\d{5}-of-\d{5})?\.gguf$", re.IGNORECASE)
_QUANT = re.compile(r"(?<![A-Z0-9])(?:UD-)?(?:[IT]?Q\d(?:_[A-Z0-9]{1,3}(?![A-Z0-9]))*|MXFP4|B?FP?16|FP?32)")
_COMPANION = re.compile(r"mmproj|(?:^|[/.])imatrix\.gguf$", re.IGNORECASE)
_SAFETENSORS = re.compile(r"model(-\d+-of-\d+)?\.safetensors")


def gguf_models(files: Iterable[str]) -> dict[str, list[str]]:
    """Returns each GGUF model's files in order, by its quantisation, or by its name if that shows none."""
    parts: dict[str, list[str]] = {}
    for file in sorted(files):
        if _PART.search(file) and not _COMPANION.search(file):
            parts.setdefault(_PART.sub("", file), []).append(file)
    models: dict[str, list[str]] = {}
    for stem in sorted(parts, key=len):
        quants = _QUANT.findall(stem.upper())
        label = quants[-1] if quants else re.sub(r"[^\w-]", "_", stem.upper())
        # Some repositories offer the same model both whole and split.
        whole = [file for file in parts[stem] if len(file) == len(f"{stem}.gguf")]
        models.setdefault(label, whole or parts[stem])
    return models


def safetensors_weights(files: Iterable[str]) -> list[str]:
    return [file for file in files if _SAFETENSORS.fullmatch(file)]


def choose_quant(model: HubModel, offered: Iterable[str]) -> str:
    """Returns the quantisation that the model names, or else the preferred one among those offered."""
    quants = list(offered)
    if model.quant is None:
        return next((quant for quant in _PREFERRED if quant in quants), quants[0])
    if model.quant not in quants:
        raise UsageError(
            f"{model.repo} is not available as {model.quant}. Choose from: {', '.join(sorted(quants))}."
        )
    return model.quant
