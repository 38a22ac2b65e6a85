"""Right answers written another way. `tokenize__by_edges` stands in for `tokenize`."""

import math
import re
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

Array = np.ndarray


def tokenize__by_edges(actions: Array, low: Array, high: Array, bins: int = 256) -> Array:
    edges = np.linspace(low, high, bins + 1)[1:-1]
    columns = [np.digitize(actions[..., d], edges[:, d]) for d in range(len(low))]
    return np.stack(columns, axis=-1).astype(np.int32)


def tokenize__clips_the_index(actions: Array, low: Array, high: Array, bins: int = 256) -> Array:
    return ((actions - low) // ((high - low) / bins)).clip(0, bins - 1).astype(np.int64)


def detokenize__table_of_centres(tokens: Array, low: Array, high: Array, bins: int = 256) -> Array:
    edges = np.linspace(low, high, bins + 1)
    return ((edges[1:] + edges[:-1]) / 2)[tokens, np.arange(len(low))].astype(np.float32)


def to_text__formatted(terminate: bool, tokens: Array) -> str:
    return ("1" if terminate else "0") + "".join(f" {token:d}" for token in tokens)


def from_text__by_pattern(text: str) -> tuple[bool, Array]:
    numbers = np.array(re.findall(r"\d+", text)).astype(int)
    return numbers[0] > 0, numbers[1:]


def to_ids__lookup(tokens: Array, vocab_size: int) -> Array:
    return np.arange(vocab_size)[::-1][tokens]


def from_ids__clips_the_id(ids: Array, vocab_size: int, bins: int = 256) -> Array:
    return vocab_size - np.clip(ids, vocab_size - bins, None) - 1


def action_token_loss__library(logits: Tensor, labels: Tensor) -> Tensor:
    return nn.functional.cross_entropy(logits[:, :-1].transpose(1, 2), labels[:, 1:])


def action_token_loss__in_float32(logits: Tensor, labels: Tensor) -> Tensor:
    rows, places = torch.nonzero(labels >= 0, as_tuple=True)
    before = logits.float()[rows, places - 1]
    return (before.logsumexp(1) - before[range(len(rows)), labels[rows, places]]).mean()


def greedy_decode__row_by_row(
    model: Callable[[Tensor], Tensor], prompt: Tensor, count: int, bins: int = 256
) -> Tensor:
    rows = prompt.tolist()
    for row in rows:
        for _ in range(count):
            scores = model(torch.tensor([row]))[0, -1]
            row.append(len(scores) - bins + int(scores[-bins:].argmax()))
    return torch.tensor(rows)[:, prompt.shape[1] :]


def greedy_decode__masks_the_words(
    model: Callable[[Tensor], Tensor], prompt: Tensor, count: int, bins: int = 256
) -> Tensor:
    written = prompt[:, :0]
    while written.shape[1] < count:
        scores = model(torch.hstack([prompt, written]))[:, -1].clone()
        scores[:, :-bins] = -math.inf
        written = torch.hstack([written, scores.argmax(-1, keepdim=True)])
    return written


class LoRALinear__merged(nn.Module):
    def __init__(self, base: nn.Linear, rank: int, alpha: float) -> None:
        super().__init__()
        for parameter in base.parameters():
            parameter.requires_grad = False
        self.base, self.rank, self.alpha = base, rank, alpha
        self.a = nn.Parameter(torch.empty(rank, base.in_features))
        nn.init.kaiming_uniform_(self.a, a=math.sqrt(5))
        self.b = nn.Parameter(base.weight.new_zeros(base.out_features, rank))

    def forward(self, x: Tensor) -> Tensor:
        weight = self.base.weight + self.b @ self.a * self.alpha / self.rank
        return nn.functional.linear(x, weight, self.base.bias)


class LoRALinear__orthogonal(nn.Module):
    def __init__(self, base: nn.Linear, rank: int, alpha: float) -> None:
        super().__init__()
        outputs, inputs = base.weight.shape
        self.base, self.gain = base.requires_grad_(False), alpha / rank
        self.b = nn.Parameter(torch.zeros(outputs, rank))
        self.a = nn.Parameter(nn.init.orthogonal_(torch.empty(rank, inputs)))

    def forward(self, x: Tensor) -> Tensor:
        return torch.einsum("or,ri,...i->...o", self.b, self.a, x) * self.gain + self.base(x)
