"""The child process that fetches and loads the entailment model, and then reads one pair after another."""

import gzip
import sys
from pathlib import Path
from typing import Any

from redraft.models.entailment import files
from redraft.models.local.child import Tell, questions, serve
from redraft.models.local.cores import usable_cores

WINDOW = 512
# The matrices of one short pair are too small to keep more threads busy.
_MOST_THREADS = 4
_START, _SEPARATOR = 1, 2


class Classifier:
    def __init__(self, folder: Path) -> None:
        import onnxruntime

        self._tokenizer = _tokenizer(folder / "tokenizer.json")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(usable_cores(), _MOST_THREADS)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(folder))
        options.enable_mem_pattern = False  # It would keep a plan for each length of pair.
        onnxruntime.disable_telemetry_events()
        graph = gzip.decompress(Path(__file__).with_name("graph.onnx.gz").read_bytes())
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def odds(self, premise: str, claim: str) -> list[float] | None:
        """Returns the odds of entailment, of neither and of contradiction, or None past the window."""
        import numpy as np

        tokens = [_START, *self.tokens(premise), _SEPARATOR, *self.tokens(claim), _SEPARATOR]
        if len(tokens) > WINDOW:
            return None
        [[odds]] = self._session.run(None, {"tokens": np.array(tokens, np.int64)})
        return [float(share) for share in odds]

    def tokens(self, text: str) -> list[int]:
        # A text that spells out "[SEP]" must not end its half of the pair there.
        plain = text.replace("[SEP]", "[ SEP ]").encode(errors="replace").decode()
        return list(self._tokenizer.encode(plain, add_special_tokens=False).ids)


def _tokenizer(path: Path) -> Any:
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_file(str(path))
    # Version 1 has another interface, and transformers holds many environments at version 0.
    if hasattr(tokenizer, "compile"):
        tokenizer.truncation = None
        return tokenizer.compile()
    tokenizer.no_truncation()
    return tokenizer


def _main(tell: Tell) -> None:
    classifier = Classifier(files.in_folder(sys.argv[1]) if sys.argv[1] else files.in_cache(tell))
    for question in questions():
        tell(answer=classifier.odds(*question["texts"]))


if __name__ == "__main__":
    serve(_main)
