"""A Hugging Face tokenizer, restated in GGUF's terms."""

import json
import re
from pathlib import Path
from typing import Any

import gguf
from gguf import TokenType

_LLAMA_3_SPLIT = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# llama.cpp has its ways of splitting text built in, by name. A near miss would still load and then
# write worse text, so any other is refused.
_SPLITTERS = {
    ("Digits", "ByteLevel"): "smollm",
    ("ByteLevel",): "gpt-2",
    (_LLAMA_3_SPLIT, "ByteLevel"): "llama-bpe",
}


class Unsupported(Exception):
    """This is why a model cannot be converted, worded to follow a colon."""


class Vocabulary:
    def __init__(self, folder: Path, size: int, architecture: str) -> None:
        if not (folder / "tokenizer.json").exists():
            raise Unsupported("it has no tokenizer.json")
        tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
        model = tokenizer["model"]
        self._sentencepiece = bool(model.get("byte_fallback"))
        splitter = "default" if self._sentencepiece else _SPLITTERS.get(_splitting_steps(tokenizer))
        if splitter is None or model.get("type", "BPE") != "BPE":
            raise Unsupported("its tokenizer is of an unfamiliar kind")
        # Granite was trained with each digit split off, which its tokenizer.json leaves out.
        self._splitter = "refact" if (architecture, splitter) == ("granite", "gpt-2") else splitter
        known = {index: (text, self._kind(text)) for text, index in model["vocab"].items()}
        for added in tokenizer.get("added_tokens", ()):
            kind = TokenType.CONTROL if added["special"] else TokenType.USER_DEFINED
            known[added["id"]] = (added["content"], kind)
        self._tokens = [known.get(index, (f"[PAD{index}]", TokenType.UNUSED)) for index in range(size)]
        self._special = gguf.SpecialVocab(folder, load_merges=not self._sentencepiece, n_vocab=size)

    def add_to(self, writer: gguf.GGUFWriter) -> None:
        writer.add_tokenizer_model("llama" if self._sentencepiece else "gpt2")
        writer.add_tokenizer_pre(self._splitter)
        writer.add_token_list([text for text, _ in self._tokens])
        writer.add_token_types([kind for _, kind in self._tokens])
        if self._sentencepiece:
            # SentencePiece numbers its pieces in the order in which it merges them.
            writer.add_token_scores([-float(index) for index in range(len(self._tokens))])
        self._special.add_to_gguf(writer, quiet=True)

    def _kind(self, text: str) -> TokenType:
        is_byte = self._sentencepiece and re.fullmatch(r"<0x[0-9A-F]{2}>", text)
        return TokenType.BYTE if is_byte else TokenType.NORMAL


def _splitting_steps(tokenizer: dict[str, Any]) -> tuple[str, ...]:
    """Returns the pattern or the type of each step of a tokenizer's pre-tokenizer."""
    first = tokenizer.get("pre_tokenizer") or {}
    steps = first.get("pretokenizers", [first])
    return tuple(step.get("pattern", {}).get("Regex") or step.get("type", "") for step in steps)
