# Written by a model from the handout and stub alone, before it ran any test.
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

IGNORE = -100


def tokenize(actions: np.ndarray, low: np.ndarray, high: np.ndarray, bins: int = 256) -> np.ndarray:
    u = (np.clip(actions, low, high) - low) / (high - low)
    return np.minimum((u * bins).astype(int), bins - 1)


def detokenize(
    tokens: np.ndarray, low: np.ndarray, high: np.ndarray, bins: int = 256
) -> np.ndarray:
    return low + (tokens + 0.5) * (high - low) / bins


def to_text(terminate: bool, tokens: np.ndarray) -> str:
    return " ".join(str(int(x)) for x in [terminate, *tokens])


def from_text(text: str) -> tuple[bool, np.ndarray]:
    flag, *rest = map(int, text.split())
    return (flag == 1, np.array(rest))


def to_ids(tokens: np.ndarray, vocab_size: int) -> np.ndarray:
    return vocab_size - 1 - tokens


def from_ids(ids: np.ndarray, vocab_size: int, bins: int = 256) -> np.ndarray:
    return np.clip(vocab_size - 1 - ids, 0, bins - 1)


def action_token_loss(logits: Tensor, labels: Tensor) -> Tensor:
    return nn.CrossEntropyLoss()(logits[:, :-1].transpose(1, 2), labels[:, 1:])


def greedy_decode(
    model: Callable[[Tensor], Tensor], prompt: Tensor, count: int, bins: int = 256
) -> Tensor:
    ids = prompt
    with torch.no_grad():
        for _ in range(count):
            z = model(ids)[:, -1].clone()
            z[:, :-bins] = -torch.inf
            ids = torch.hstack([ids, z.argmax(1, keepdim=True)])
    return ids[:, prompt.shape[1] :]


class LoRALinear(nn.Module):
    def __init__(self, base: nn.Linear, rank: int, alpha: float) -> None:
        super().__init__()
        self.base = base.requires_grad_(False)
        self.a = nn.Parameter(torch.empty(rank, base.in_features))
        nn.init.kaiming_uniform_(self.a, nonlinearity="linear")
        self.b = nn.Parameter(torch.zeros(base.out_features, rank))
        self.scale = alpha / rank

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.linear(
            x, self.base.weight + self.scale * self.b @ self.a, self.base.bias
        )
