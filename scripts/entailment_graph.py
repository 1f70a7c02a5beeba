"""Writes the entailment model's ONNX graph again: python scripts/entailment_graph.py MODEL.safetensors OUT

The hub has the model's weights and no graph. This one is DeBERTa-v3's classifier for a single sequence. It
holds no weights, only their places in the safetensors file, which onnxruntime maps into memory. Unlike an
export from torch, it projects the relative positions once, as it loads, and not again for each pair.
"""

import argparse
import gzip
import json
import math
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

LAYERS, HEADS, WIDTH = 12, 12, 768
HEAD_WIDTH = WIDTH // HEADS
WINDOW, BUCKETS = 512, 256
EPSILON = 1e-7
# Each score is the sum of three terms: content to content, content to position, and position to content.
SCALE = 1 / math.sqrt(3 * HEAD_WIDTH)


class Graph:
    """Collects nodes. Each method returns the name of the value that it made."""

    def __init__(self, weights: Path) -> None:
        with weights.open("rb") as file:
            size = int.from_bytes(file.read(8), "little")
            self._header = json.loads(file.read(size))
        self._data_start = 8 + size
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: list[onnx.TensorProto] = []

    def op(self, kind: str, *inputs: str, **attributes: object) -> str:
        output = f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def constant(self, value: object, dtype: type = np.int64) -> str:
        name = f"c{len(self.tensors)}"
        self.tensors.append(numpy_helper.from_array(np.array(value, dtype), name))
        return name

    def stored(self, name: str) -> str:
        """Refers to a tensor where it lies in the file, in half precision."""
        entry = self._header[name]
        assert entry["dtype"] == "F16", name
        start, end = entry["data_offsets"]
        tensor = TensorProto(name=name, data_type=TensorProto.FLOAT16, dims=entry["shape"])
        tensor.data_location = TensorProto.EXTERNAL
        place = {"location": "model.safetensors", "offset": self._data_start + start, "length": end - start}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        if tensor not in self.tensors:
            self.tensors.append(tensor)
        return name

    def weight(self, name: str) -> str:
        return self.op("Cast", self.stored(name), to=TensorProto.FLOAT)

    def dense(self, rows: str, name: str) -> str:
        return self.op("Gemm", rows, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"), transB=1)

    def normalised(self, rows: str, name: str) -> str:
        scale, bias = self.weight(f"{name}.LayerNorm.weight"), self.weight(f"{name}.LayerNorm.bias")
        return self.op("LayerNormalization", rows, scale, bias, epsilon=EPSILON)

    def by_head(self, rows: str, order: tuple[int, int, int] = (1, 0, 2)) -> str:
        split = self.op("Reshape", rows, self.constant([-1, HEADS, HEAD_WIDTH]))
        return self.op("Transpose", split, perm=order)


def bucket(distance: int) -> int:
    """The row of the position table for two tokens so far apart: exact nearby, and logarithmic beyond."""
    near = BUCKETS // 2
    size = abs(distance)
    if size > near:
        size = near + math.ceil(math.log(size / near) / math.log((WINDOW - 1) / near) * (near - 1))
    return BUCKETS + (size if distance > 0 else -size)


class Positions:
    """The rows of the position table that a sequence needs, and which of them each two tokens use."""

    def __init__(self, graph: Graph, tokens: str) -> None:
        self._graph = graph
        op, constant = graph.op, graph.constant
        self.table = graph.normalised(
            graph.weight("deberta.encoder.rel_embeddings.weight"), "deberta.encoder"
        )
        places = op("Range", constant(0), op("Size", tokens), constant(1))
        distances = op("Sub", op("Unsqueeze", places, constant([1])), places)
        buckets = constant([bucket(distance) for distance in range(-WINDOW + 1, WINDOW)])
        rows = op("Gather", buckets, op("Add", distances, constant(WINDOW - 1)))
        self._first = op("Reshape", op("ReduceMin", rows), constant([1]))
        self._end = op("Reshape", op("Add", op("ReduceMax", rows), constant(1)), constant([1]))
        self.of_queries = op("Expand", op("Sub", rows, self._first), constant([HEADS, 1, 1]))
        self.of_keys = op("Transpose", self.of_queries, perm=(0, 2, 1))

    def scores(self, content: str, projection: str, rows: str) -> str:
        graph = self._graph
        projected = graph.by_head(graph.dense(self.table, projection), (1, 2, 0))
        needed = graph.op("Slice", projected, self._first, self._end, graph.constant([2]))
        return graph.op("GatherElements", graph.op("MatMul", content, needed), rows, axis=2)


def attention(graph: Graph, states: str, positions: Positions, name: str) -> str:
    op = graph.op
    queries = graph.by_head(graph.dense(states, f"{name}.query_proj"))
    keys = graph.by_head(graph.dense(states, f"{name}.key_proj"))
    values = graph.by_head(graph.dense(states, f"{name}.value_proj"))
    to_content = op("MatMul", queries, op("Transpose", keys, perm=(0, 2, 1)))
    to_position = positions.scores(queries, f"{name}.key_proj", positions.of_queries)
    from_position = positions.scores(keys, f"{name}.query_proj", positions.of_keys)
    scores = op("Sum", to_content, to_position, op("Transpose", from_position, perm=(0, 2, 1)))
    shares = op("Softmax", op("Mul", scores, graph.constant(SCALE, np.float32)))
    mixed = op("Transpose", op("MatMul", shares, values), perm=(1, 0, 2))
    return op("Reshape", mixed, graph.constant([-1, WIDTH]))


def classifier(graph: Graph, tokens: str) -> str:
    op = graph.op
    # Only the rows that are looked up are ever read from the disk.
    embedded = op("Gather", graph.stored("deberta.embeddings.word_embeddings.weight"), tokens)
    states = graph.normalised(op("Cast", embedded, to=TensorProto.FLOAT), "deberta.embeddings")
    positions = Positions(graph, tokens)
    for number in range(LAYERS):
        name = f"deberta.encoder.layer.{number}"
        attended = attention(graph, states, positions, f"{name}.attention.self")
        if number == LAYERS - 1:
            # The answer is read from the first token alone.
            attended, states = (op("Gather", rows, graph.constant([0])) for rows in (attended, states))
        attended = graph.dense(attended, f"{name}.attention.output.dense")
        states = graph.normalised(op("Add", attended, states), f"{name}.attention.output")
        widened = op("Gelu", graph.dense(states, f"{name}.intermediate.dense"))
        narrowed = graph.dense(widened, f"{name}.output.dense")
        states = graph.normalised(op("Add", narrowed, states), f"{name}.output")
    pooled = op("Gelu", graph.dense(states, "pooler.dense"))
    return op("Softmax", graph.dense(pooled, "classifier"))


def model(weights: Path) -> bytes:
    graph = Graph(weights)
    odds = classifier(graph, "tokens")
    whole = helper.make_graph(
        graph.nodes,
        "entailment",
        [helper.make_tensor_value_info("tokens", TensorProto.INT64, ["length"])],
        [helper.make_tensor_value_info(odds, TensorProto.FLOAT, [1, 3])],
        graph.tensors,
    )
    return helper.make_model(
        whole, ir_version=9, opset_imports=[helper.make_opsetid("", 20)]
    ).SerializeToString()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path)
    parser.add_argument("out", type=Path, help="src/redraft/models/entailment/graph.onnx.gz")
    args = parser.parse_args()
    args.out.write_bytes(gzip.compress(model(args.weights), mtime=0))
