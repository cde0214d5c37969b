"""Builds an int8 ONNX graph from the weights of a BERT-style model, without PyTorch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, external_data_helper, helper, numpy_helper

from replydesk.learn.protocol import Arrays, Floats, Integers

_FUSED = "com.microsoft"
# MPNet differs from RoBERTa in these names, and in a bias on attention for the distance between two tokens.
_MPNET_NAMES = {
    "attention.attn.q.": "attention.self.query.",
    "attention.attn.k.": "attention.self.key.",
    "attention.attn.v.": "attention.self.value.",
    "attention.attn.o.": "attention.output.dense.",
    "attention.LayerNorm": "attention.output.LayerNorm",
}
_MPNET_FARTHEST, _BLOCK = 128, 128


def is_supported(config: Mapping[str, Any]) -> bool:
    return (
        config.get("model_type") in ("bert", "roberta", "xlm-roberta", "mpnet")
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


def build_graph(
    config: Mapping[str, Any], weights: Arrays, table_file: str, layers: Sequence[int], adapter: Arrays
) -> tuple[bytes, bytes]:
    """A graph from the `input_ids` of one unpadded text to its states after `layers`, shaped (layers, tokens, width).

    The LoRA in `adapter`, if any, is merged in. With the graph comes the content of `table_file`, the embeddings.
    From a file of their own, only those in use are read.
    """
    graph = _Graph(config, weights)
    for name in (each.removesuffix(".lora_a") for each in adapter if each.endswith(".lora_a")):
        up, down = (adapter[f"{name}.{part}"].astype(np.float32) for part in ("lora_b", "lora_a"))
        graph.weights[f"{name}.weight"] += up @ down
    states = graph.states()
    output = graph.op("Concat", *(states[layer] for layer in layers), axis=0)
    table = max(graph.constants, key=lambda each: len(each.raw_data))
    content = bytes(table.raw_data)
    external_data_helper.set_external_data(table, table_file)
    table.ClearField("raw_data")
    return graph.serialised(output, len(layers)), content


def _bert_name(name: str) -> str:
    for own, usual in _MPNET_NAMES.items():
        name = name.replace(own, usual)
    return name.removeprefix("bert.").removeprefix("roberta.").removeprefix("mpnet.")


def _distance_buckets(length: int, buckets: int) -> Integers:
    """For each pair of places. Each direction has half of the buckets: near places one each, and far ones fewer."""
    ahead, exact = np.arange(length) - np.arange(length)[:, None], buckets // 4
    far = exact + exact * np.log2(np.maximum(abs(ahead), exact) / exact) / np.log2(_MPNET_FARTHEST / exact)
    found: Integers = np.minimum(np.minimum(abs(ahead), far.astype(int)), 2 * exact - 1) + 2 * exact * (ahead > 0)
    return found


def _quantise(values: Floats, levels: int) -> tuple[Floats, Floats]:
    """Whole numbers within ±levels, and the scale of each row. It works in place: a table can take 800 MB."""
    scales = np.maximum(np.maximum(values.max(axis=-1), -values.min(axis=-1)), 1e-12) / levels
    values /= scales[..., None]
    return values.round(out=values), scales


class _Graph:
    def __init__(self, config: Mapping[str, Any], weights: Arrays) -> None:
        self.config = config
        self.weights = {_bert_name(name): values.astype(np.float32, copy=False) for name, values in weights.items()}
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def states(self) -> list[str]:
        """Of the embeddings, and after each layer."""
        states, bias = [self.embed("input_ids")], self.attention_bias("input_ids")
        for layer in range(self.config["num_hidden_layers"]):
            states.append(self.transform(states[-1], f"encoder.layer.{layer}", bias))
        return states

    def serialised(self, output: str, layers: int) -> bytes:
        model = helper.make_model(
            helper.make_graph(
                self.nodes,
                "encoder",
                [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])],
                [helper.make_tensor_value_info(output, TensorProto.FLOAT, [layers, "tokens", "width"])],
                self.constants,
            ),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
            ir_version=8,
        )
        return bytes(model.SerializeToString())

    def embed(self, ids: str) -> str:
        table, scales = _quantise(self.weights.pop("embeddings.word_embeddings.weight"), 127)
        tokens = self.op("Cast", self.op("Gather", table.astype(np.int8), ids), to=TensorProto.FLOAT)
        tokens = self.op("Mul", tokens, self.op("Gather", scales[:, None], ids))
        first = 0 if self.config["model_type"] == "bert" else self.config["pad_token_id"] + 1
        places = self.weights["embeddings.position_embeddings.weight"][first:]
        places = places + self.weights.get("embeddings.token_type_embeddings.weight", [0])[0]
        used = self.op("Slice", places, np.zeros(1, np.int64), self.op("Shape", ids, start=1))
        return self._add_and_normalise(tokens, used, "embeddings")

    def attention_bias(self, ids: str) -> str:
        """Shaped (1, heads, tokens, tokens). The empty name leaves it out."""
        if (by_bucket := self.weights.get("encoder.relative_attention_bias.weight")) is None:
            return ""
        buckets = _distance_buckets(self.config["max_position_embeddings"], len(by_bucket))
        length = self.op("Shape", ids, start=1)
        used = self.op("Slice", buckets, np.zeros(2, np.int64), self.op("Concat", length, length, axis=0))
        return self.op("Gather", np.ascontiguousarray(by_bucket.T[None]), used, axis=2)

    def transform(self, states: str, layer: str, bias: str) -> str:
        parts = [self._linear(states, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = self.config["num_attention_heads"]
        attended = self.op("MultiHeadAttention", *parts, "", "", bias, num_heads=heads, domain=_FUSED)
        attended = self._linear(attended, f"{layer}.attention.output.dense")
        states = self._add_and_normalise(attended, states, f"{layer}.attention.output")
        linear = self._blockwise_linear if self.config["model_type"] == "mpnet" else self._linear
        wide = self.op("Gelu", linear(states, f"{layer}.intermediate.dense"), domain=_FUSED)
        narrow = linear(wide, f"{layer}.output.dense")
        return self._add_and_normalise(narrow, states, f"{layer}.output")

    def _linear(self, states: str, name: str) -> str:
        # Seven bits, because sums of eight-bit products overflow on processors without VNNI.
        matrix, scales = _quantise(self.weights.pop(f"{name}.weight"), 63)
        bias = self.weights[f"{name}.bias"]
        return self.op("DynamicQuantizeMatMul", states, matrix.T.astype(np.int8), scales, "", bias, domain=_FUSED)

    def _blockwise_linear(self, states: str, name: str) -> str:
        """Slower, but each block of states has its own scale. With one for all, MPNet's few huge states leave the
        others too coarse: its vectors' cosine with the exact ones is then 0.91, and here 0.998."""
        rows, columns = (weight := self.weights.pop(f"{name}.weight")).shape
        blocks, scales = _quantise(weight.reshape(rows, -1, _BLOCK), 127)
        inputs = states, (blocks + 128).astype(np.uint8), scales, "", "", self.weights[f"{name}.bias"]
        form = {"N": rows, "K": columns, "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
        return self.op("MatMulNBits", *inputs, **form, domain=_FUSED)

    def _add_and_normalise(self, states: str, skip: str, name: str) -> str:
        scale, shift = self.weights[f"{name}.LayerNorm.weight"], self.weights[f"{name}.LayerNorm.bias"]
        summed = self.op("Add", states, skip)
        return self.op("LayerNormalization", summed, scale, shift, epsilon=self.config["layer_norm_eps"])

    def _constant(self, values: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values), name))
        return name
