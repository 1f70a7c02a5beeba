import gguf
import numpy as np
import pytest
from safetensors.numpy import load_file

from redraft.models.local import LocalModel
from redraft.models.local.convert import QUANTS
from redraft.models.local.vocabulary import Unsupported


def tensors(path):
    return {tensor.name: tensor for tensor in gguf.GGUFReader(path).tensors}


@pytest.mark.parametrize("quant", QUANTS)
def test_weights_survive_and_rotated_pairs_become_neighbours(convert, tmp_path, quant):
    written = tensors(convert(quant))
    stored = load_file(tmp_path / "model-00002-of-00002.safetensors")
    pairs = [head * 32 + half * 16 + row for head in (0, 1) for row in range(16) for half in (0, 1)]
    for name, rows in (("q", pairs), ("k", pairs[:32]), ("v", range(32))):
        tensor = written[f"blk.0.attn_{name}.weight"]
        expected = stored[f"model.layers.0.self_attn.{name}_proj.weight"].astype(np.float32)[list(rows)]
        assert tensor.tensor_type.name == quant
        assert np.abs(gguf.dequantize(tensor.data, tensor.tensor_type) - expected).mean() < 0.1


def test_the_matrix_that_scores_tokens_and_the_norms_keep_more_bits(convert):
    written = tensors(convert("Q4_0"))
    assert written["token_embd.weight"].tensor_type.name == "Q8_0"
    assert written["output_norm.weight"].tensor_type.name == "F32"


async def test_llama_3_scaling_slows_only_the_long_waves(convert):
    scaling = {
        "factor": 8,
        "low_freq_factor": 1,
        "high_freq_factor": 4,
        "original_max_position_embeddings": 256,
    }
    path = convert(rope_scaling={"rope_type": "llama3", **scaling})
    factors = tensors(path)["rope_freqs.weight"].data.tolist()
    assert factors == sorted(factors) and (factors[0], factors[-1]) == (1, 8) and len(set(factors)) > 2
    await LocalModel(f"local:{path}").open()


@pytest.mark.parametrize("change", [{"rope_scaling": {"type": "yarn"}}, {"quantization_config": {"bits": 4}}])
def test_what_would_convert_wrongly_is_refused(convert, change):
    with pytest.raises(Unsupported):
        convert(**change)


async def test_granite_keeps_its_scales_and_splits_digits(convert):
    scales = {"attention_multiplier": 0.25, "embedding_multiplier": 12, "residual_multiplier": 0.5}
    path = convert(architectures=["GraniteForCausalLM"], logits_scaling=8, **scales)
    fields = gguf.GGUFReader(path).fields
    names = ("attention.scale", "embedding_scale", "residual_scale", "logit_scale")
    assert [fields[f"granite.{name}"].contents() for name in names] == [0.25, 12, 0.5, 8]
    assert fields["tokenizer.ggml.pre"].contents() == "refact"
    await LocalModel(f"local:{path}").open()


async def test_smollm3_loads_as_itself(convert):
    path = convert(architectures=["SmolLM3ForCausalLM"])
    assert gguf.GGUFReader(path).fields["general.architecture"].contents() == "smollm3"
    await LocalModel(f"local:{path}").open()
