"""Turns a Llama-type safetensors model into one GGUF file, a few rows at a time and without torch."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401 - teaches numpy the bfloat16 that most weights are stored in
import numpy as np
from gguf import GGMLQuantizationType as Quant
from numpy.typing import NDArray
from safetensors import safe_open

from redraft.models.local.vocabulary import Unsupported, Vocabulary

QUANTS = ("Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q8_0", "F16", "BF16")
_ARCHITECTURES = {
    "LlamaForCausalLM": "llama",
    "MistralForCausalLM": "llama",
    "GraniteForCausalLM": "granite",
    "SmolLM3ForCausalLM": "smollm3",
}
_HEADS_AT_ONCE = 32


@dataclass(frozen=True, slots=True)
class _Tensor:
    file: Path
    source: str
    name: str
    shape: tuple[int, ...]
    kind: Quant

    @property
    def size(self) -> int:
        block, block_bytes = gguf.GGML_QUANT_SIZES[self.kind]
        return math.prod(self.shape) // block * block_bytes


def estimated_size(weight_bytes: int, quant: str) -> int:
    """Returns a little over the size of the converted file, for weights that are stored in 16 bits."""
    block, block_bytes = gguf.GGML_QUANT_SIZES[Quant[quant]]
    return int(weight_bytes / 2 * block_bytes / block * 1.2)


class Converter:
    """Reads the small files at once, so that a model is refused before its weights are downloaded."""

    def __init__(self, folder: Path) -> None:
        self._config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
        config = self._config
        architecture = (config.get("architectures") or ["unknown"])[0]
        if architecture not in _ARCHITECTURES:
            raise Unsupported(f"its architecture is {architecture}, and only Llama-type models are converted")
        self._architecture = _ARCHITECTURES[architecture]
        if "quantization_config" in config:
            raise Unsupported("its weights are already quantised for another engine")
        self._rope = {**(config.get("rope_parameters") or {}), **(config.get("rope_scaling") or {})}
        self._scaling = self._rope.get("rope_type", self._rope.get("type", "default"))
        if self._scaling not in ("default", "llama3"):
            raise Unsupported(f"it uses {self._scaling} RoPE scaling")
        self._theta = float(config.get("rope_theta") or self._rope.get("rope_theta", 10000))
        self._head: int = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
        self._vocabulary = Vocabulary(folder, config["vocab_size"], self._architecture)

    def write(
        self, weights: Iterable[Path], quant: str, target: Path, progress: Callable[[int, int], None]
    ) -> None:
        """Writes the weights as one GGUF file at this quantisation, telling `progress` the bytes done."""
        tensors = list(self._tensors(weights, Quant[quant]))
        writer = gguf.GGUFWriter(target, self._architecture)
        self._describe(writer, quant)
        for tensor in tensors:
            writer.add_tensor_info(tensor.name, tensor.shape, np.dtype("f4"), tensor.size, tensor.kind)
        factors = self._rope_factors() if self._scaling == "llama3" else None
        if factors is not None:
            writer.add_tensor_info("rope_freqs.weight", factors.shape, factors.dtype, factors.nbytes)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        done, total = 0, sum(tensor.size for tensor in tensors)
        for tensor in tensors:
            progress(done, total)
            writer.write_tensor_data(np.concatenate(list(self._pieces(tensor))))
            done += tensor.size
        if factors is not None:
            writer.write_tensor_data(factors)
        writer.close()
        progress(total, total)

    def _describe(self, writer: gguf.GGUFWriter, quant: str) -> None:
        """Writes the model's architecture and vocabulary into the GGUF's metadata."""
        config = self._config
        writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{quant}"])
        writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
        writer.add_block_count(config["num_hidden_layers"])
        writer.add_context_length(config["max_position_embeddings"])
        writer.add_embedding_length(config["hidden_size"])
        writer.add_feed_forward_length(config["intermediate_size"])
        writer.add_head_count(config["num_attention_heads"])
        writer.add_head_count_kv(config.get("num_key_value_heads") or config["num_attention_heads"])
        writer.add_key_length(self._head)
        writer.add_value_length(self._head)
        writer.add_rope_dimension_count(self._head)
        writer.add_rope_freq_base(self._theta)
        writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
        writer.add_vocab_size(config["vocab_size"])
        if self._architecture == "granite":
            writer.add_attention_scale(config["attention_multiplier"])
            writer.add_embedding_scale(config["embedding_multiplier"])
            writer.add_residual_scale(config["residual_multiplier"])
            writer.add_logit_scale(config["logits_scaling"])
        self._vocabulary.add_to(writer)

    def _tensors(self, weights: Iterable[Path], quant: Quant) -> Iterator[_Tensor]:
        """Yields each stored tensor with its GGUF name, its shape and the type that it will have."""
        names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, self._config["num_hidden_layers"])
        for file in weights:
            with safe_open(file, "numpy") as stored:
                shapes = {key: tuple(stored.get_slice(key).get_shape()) for key in stored.offset_keys()}
            for source, shape in shapes.items():
                if source.endswith(".inv_freq"):  # Older checkpoints store what llama.cpp computes.
                    continue
                name = names.get_name(source, try_suffixes=(".weight", ".bias"))
                if name is None:
                    raise Unsupported(f"it has a tensor that Llama models lack, {source}")
                yield _Tensor(file, source, name, shape, self._kind(name, shape, quant))

    def _kind(self, name: str, shape: tuple[int, ...], quant: Quant) -> Quant:
        """Chooses the type that one tensor is stored in."""
        block = gguf.GGML_QUANT_SIZES[quant][0]
        if len(shape) == 1:
            return Quant.F32
        if shape[-1] % block:
            return Quant.F16
        # The matrix that scores the next token suffers most from rounding. llama.cpp's quantiser
        # keeps it at Q6_K or Q8_0, and of those `gguf` can write only the second.
        scores_tokens = name == "output.weight" or (
            name == "token_embd.weight" and self._config.get("tie_word_embeddings")
        )
        return Quant.Q8_0 if scores_tokens and block > 1 else quant

    def _pieces(self, tensor: _Tensor) -> Iterator[NDArray[Any]]:
        """Yields a tensor's rows in pieces, quantised and in llama.cpp's order."""
        rows, step = tensor.shape[0], self._head * _HEADS_AT_ONCE
        for start in range(0, rows, step):
            # Opened anew each time: pages of a mapped file count as memory until it is closed.
            with safe_open(tensor.file, "numpy") as stored:
                piece = stored.get_slice(tensor.source)[start : min(start + step, rows)].astype(np.float32)
            if ".attn_q." in tensor.name or ".attn_k." in tensor.name:
                # Transformers rotates a head's first half against its second; llama.cpp, neighbours.
                halves = piece.reshape(-1, 2, self._head // 2, *piece.shape[1:])
                piece = halves.swapaxes(1, 2).reshape(piece.shape)
            yield gguf.quantize(piece, tensor.kind)

    def _rope_factors(self) -> NDArray[np.float32]:
        """Returns Llama 3's RoPE scaling, which slows long waves, leaves short ones and blends the rest."""
        rope = self._rope
        wavelengths = 2 * np.pi * self._theta ** (np.arange(0, self._head, 2) / self._head)
        turns = rope["original_max_position_embeddings"] / wavelengths
        kept = np.interp(turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [0, 1])
        return np.asarray(1 / (kept + (1 - kept) / rope["factor"]), dtype=np.float32)
