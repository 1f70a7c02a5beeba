import pytest

from redraft.models.local import engine
from redraft.models.local.convert import Converter
from tests.support.hub import tiny_llama


@pytest.fixture(scope="module", autouse=True)
def _unload_engines():
    yield
    engine.unload()


@pytest.fixture
def convert(tmp_path):
    """Converts the tiny model, with changes to its configuration, and gives the file."""

    def converted(quant="Q4_0", **changes):
        for name, data in tiny_llama(**changes).items():
            (tmp_path / name).write_bytes(data)
        target = tmp_path / "tiny model.gguf"
        Converter(tmp_path).write(sorted(tmp_path.glob("*.safetensors")), quant, target, lambda *_: None)
        return target

    return converted
