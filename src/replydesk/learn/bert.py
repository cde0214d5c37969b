"""Builds an int8 ONNX graph from the weights of a BERT-style model, without PyTorch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, external_data_helper, helper, numpy_helper

from replydesk.learn.protocol import Arrays, Floats

_FUSED = "com.microsoft"
# The last layer is trained for paraphrases, and blurs wording that tells close answers apart.
# A layer two thirds up keeps that, so the text's vector is a blend of the two.
_INNER_DEPTH, _INNER_WEIGHT = 2 / 3, 0.7


def is_supported(config: Mapping[str, Any]) -> bool:
    return (
        config.get("model_type") in ("bert", "roberta", "xlm-roberta")
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


def build_graph(config: Mapping[str, Any], weights: Arrays) -> bytes:
    """A graph from the `input_ids` of one unpadded text to its vector, shaped (1, 1, width)."""
    graph = _Graph(config, weights)
    states = graph.states()
    inner = graph.pool(states[round(config["num_hidden_layers"] * _INNER_DEPTH)])
    vector = graph.op("Add", graph.pool(states[-1]), graph.op("Mul", inner, np.float32(_INNER_WEIGHT)))
    return graph.serialised(vector, 1)


def build_adapted_graph(
    config: Mapping[str, Any], weights: Arrays, adapter: Arrays, table_file: str
) -> tuple[bytes, bytes]:
    """A graph from the same input to its last states, shaped (1, tokens, width), with a LoRA merged in.

    With it comes the content of `table_file`, the embeddings. From a file of their own, only those in use are read.
    """
    graph = _Graph(config, weights)
    for name in (each.removesuffix(".lora_a") for each in adapter if each.endswith(".lora_a")):
        up, down = (adapter[f"{name}.{part}"].astype(np.float32) for part in ("lora_b", "lora_a"))
        graph.weights[f"{name}.weight"] += up @ down
    states = graph.states()
    table = max(graph.constants, key=lambda each: len(each.raw_data))
    content = bytes(table.raw_data)
    external_data_helper.set_external_data(table, table_file)
    table.ClearField("raw_data")
    return graph.serialised(states[-1], "tokens"), content


def _quantise(values: Floats, levels: int) -> tuple[Floats, Floats]:
    """Whole numbers within ±levels, and the scale of each row. It works in place: a table can take 800 MB."""
    scales = np.maximum(np.maximum(values.max(axis=-1), -values.min(axis=-1)), 1e-12) / levels
    values /= scales[..., None]
    return values.round(out=values), scales


class _Graph:
    def __init__(self, config: Mapping[str, Any], weights: Arrays) -> None:
        self.config = config
        self.weights = {
            name.removeprefix("bert.").removeprefix("roberta."): values.astype(np.float32, copy=False)
            for name, values in weights.items()
        }
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def states(self) -> list[str]:
        """Of the embeddings, and after each layer."""
        states = [self.embed("input_ids")]
        for layer in range(self.config["num_hidden_layers"]):
            states.append(self.transform(states[-1], f"encoder.layer.{layer}"))
        return states

    def serialised(self, output: str, rows: int | str) -> bytes:
        model = helper.make_model(
            helper.make_graph(
                self.nodes,
                "encoder",
                [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])],
                [helper.make_tensor_value_info(output, TensorProto.FLOAT, [1, rows, self.config["hidden_size"]])],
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
        places = places + self.weights["embeddings.token_type_embeddings.weight"][0]
        used = self.op("Slice", places, np.zeros(1, np.int64), self.op("Shape", ids, start=1))
        return self._add_and_normalise(tokens, used, "embeddings")

    def transform(self, states: str, layer: str) -> str:
        parts = [self._linear(states, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = self.config["num_attention_heads"]
        attended = self.op("MultiHeadAttention", *parts, num_heads=heads, domain=_FUSED)
        attended = self._linear(attended, f"{layer}.attention.output.dense")
        states = self._add_and_normalise(attended, states, f"{layer}.attention.output")
        wide = self.op("Gelu", self._linear(states, f"{layer}.intermediate.dense"), domain=_FUSED)
        narrow = self._linear(wide, f"{layer}.output.dense")
        return self._add_and_normalise(narrow, states, f"{layer}.output")

    def pool(self, states: str) -> str:
        return self.op("LpNormalization", self.op("ReduceMean", states, axes=[1]))

    def _linear(self, states: str, name: str) -> str:
        # Seven bits, because sums of eight-bit products overflow on processors without VNNI.
        matrix, scales = _quantise(self.weights.pop(f"{name}.weight"), 63)
        bias = self.weights[f"{name}.bias"]
        return self.op("DynamicQuantizeMatMul", states, matrix.T.astype(np.int8), scales, "", bias, domain=_FUSED)

    def _add_and_normalise(self, states: str, skip: str, name: str) -> str:
        scale, shift = self.weights[f"{name}.LayerNorm.weight"], self.weights[f"{name}.LayerNorm.bias"]
        summed = self.op("Add", states, skip)
        return self.op("LayerNormalization", summed, scale, shift, epsilon=self.config["layer_norm_eps"])

    def _constant(self, values: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values), name))
        return name
