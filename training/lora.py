"""Trains a LoRA and a linear head on a BERT-style model, on the processor."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from peft import LoraConfig, get_peft_model
from peft.tuners.lora import LoraLayer
from safetensors.numpy import save_file
from tokenizers import Tokenizer
from torch.nn import functional
from transformers import AutoModel, get_linear_schedule_with_warmup

SCALE = 2
FROZEN_LAYERS = 2
LEARNING_RATE, HEAD_LEARNING_RATE = 1e-3, 3e-3
HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()
"""It is three times as fast where the processor has it, and ten times as slow elsewhere."""

Batch = TypeVar("Batch")


class Network(torch.nn.Module):
    def __init__(self, model: str, revision: str, rank: int, outputs: int) -> None:
        super().__init__()
        base = AutoModel.from_pretrained(
            model,
            revision=revision,
            dtype=torch.bfloat16 if HAS_BFLOAT16 else torch.float32,
            add_pooling_layer=False,
            attn_implementation="eager",  # On a processor, the fused kernel is the slower.
            attention_probs_dropout_prob=0,
            hidden_dropout_prob=0,
        )
        adapted = list(range(FROZEN_LAYERS, base.config.num_hidden_layers))
        targets = ["query", "key", "value", "dense"]
        lora = LoraConfig(r=rank, lora_alpha=rank * SCALE, target_modules=targets, layers_to_transform=adapted)
        self.body = get_peft_model(base, lora)
        self.head = torch.nn.Linear(base.config.hidden_size, outputs)
        self.tokenizer = Tokenizer.from_pretrained(model, revision)
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()

    def forward(self, texts: Sequence[list[int]]) -> torch.Tensor:
        """From the ids of each text to its last states, padded."""
        padding = self.body.config.pad_token_id
        ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, texts)), True, padding)
        # Few shapes, since a kernel is compiled for each.
        ids = functional.pad(ids, (0, -ids.shape[1] % 4), value=padding)
        with torch.autocast("cpu", torch.bfloat16, enabled=HAS_BFLOAT16):
            return self.body(input_ids=ids, attention_mask=ids != padding).last_hidden_state.float()

    def save(self, path: Path) -> None:
        tensors = {"head.weight": self.head.weight, "head.bias": self.head.bias}
        for name, layer in self.body.get_base_model().named_modules():
            if isinstance(layer, LoraLayer):
                tensors[f"{name}.lora_a"] = layer.lora_A["default"].weight
                tensors[f"{name}.lora_b"] = layer.lora_B["default"].weight * SCALE
        save_file({name: each.detach().half().numpy() for name, each in tensors.items()}, path)


def by_length(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """The texts' numbers, in batches of about so many tokens that need little padding."""
    batch: list[int] = []
    for number in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and len(batch) * lengths[number] > tokens:
            yield batch
            batch = []
        batch.append(number)
    yield batch


def optimise(
    network: Network,
    epochs: Sequence[Sequence[Batch]],
    loss_of: Callable[[Batch], torch.Tensor],
    path: Path,
    learning_rate: float = LEARNING_RATE,
) -> None:
    lora, steps = [each for each in network.body.parameters() if each.requires_grad], sum(map(len, epochs))
    groups = [{"params": lora}, {"params": network.head.parameters(), "lr": HEAD_LEARNING_RATE}]
    optimiser = torch.optim.AdamW(groups, learning_rate, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, steps // 20, steps)
    for number, batches in enumerate(epochs, 1):
        losses = []
        for batch in batches:
            loss = loss_of(batch)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(lora, 1)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            losses.append(loss.item())
            if len(losses) % 100 == 0:
                print(f"Step {len(losses)} of {len(batches)}: loss {np.mean(losses[-100:]):.4f}", flush=True)
        print(f"Epoch {number}: loss {np.mean(losses):.4f}", flush=True)
        network.save(path)
