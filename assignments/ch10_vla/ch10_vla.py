"""Chapter 10: how vision-language-action models are built.

Replace each `raise NotImplementedError`, then run `robocourse check 10`.

An action has D numbers. Each takes three forms on its way into a language model:

    action  a real number, in the robot's units
    token   the index of its bin, from 0 to bins - 1
    id      that token's place in the language model's vocabulary

The first six exercises use NumPy, and the last three PyTorch.
No function may change an array or a tensor that it is given.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

# The id that your course knows you by. Your lab questions depend on it.
STUDENT_ID = ""

IGNORE = -100  # the label of a position that is not scored


def tokenize(actions: np.ndarray, low: np.ndarray, high: np.ndarray, bins: int = 256) -> np.ndarray:
    """Cut each dimension's range into equal bins, and say which bin each number falls in.

    Clip to the bounds first. A bin includes its lower edge, and the last includes high as well.

    actions: (..., D). low < high: (D,). Any may hold integers. Returns tokens: (..., D) integers.
    """
    raise NotImplementedError("tokenize: your code goes here")


def detokenize(
    tokens: np.ndarray, low: np.ndarray, high: np.ndarray, bins: int = 256
) -> np.ndarray:
    """The centre of each token's bin.

    tokens: (..., D) integers. low < high: (D,), possibly integers. Returns actions: (..., D).
    """
    raise NotImplementedError("detokenize: your code goes here")


def to_text(terminate: bool, tokens: np.ndarray) -> str:
    """One action as RT-2 writes it, such as "0 128 91 241".

    First 1 if the episode should end, or else 0; then the tokens, with single spaces between.

    tokens: (D,) integers, for any D.
    """
    raise NotImplementedError("to_text: your code goes here")


def from_text(text: str) -> tuple[bool, np.ndarray]:
    """Read such a string back. A model may put extra whitespace before, between or after numbers.

    Returns (terminate, tokens), where tokens is (D,) integers.
    """
    raise NotImplementedError("from_text: your code goes here")


def to_ids(tokens: np.ndarray, vocab_size: int) -> np.ndarray:
    """Give the tokens the end of the vocabulary, counting backwards: token 0 gets the last id.

    Ids run from 0 to vocab_size - 1. tokens: integers of any shape. Returns ids of that shape.
    """
    raise NotImplementedError("to_ids: your code goes here")


def from_ids(ids: np.ndarray, vocab_size: int, bins: int = 256) -> np.ndarray:
    """Undo `to_ids`. An id that is an ordinary word gives the nearest token that exists.

    ids: integers of any shape, from 0 to vocab_size - 1. Returns tokens of that shape.
    """
    raise NotImplementedError("from_ids: your code goes here")


def action_token_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Next-token cross-entropy, in nats, on the action tokens alone.

    The logits at position t predict the label at position t + 1. Average over all the labels in
    the batch that are not IGNORE. There is at least one, and never in position 0. The loss must
    stay finite and exact for logits of 1,000, even if a label trails the best id by that much.
    You may use anything in torch.

    logits: (B, T, V). labels: (B, T) ids, or IGNORE. Returns a scalar tensor, with its gradient.
    """
    raise NotImplementedError("action_token_loss: your code goes here")


def greedy_decode(
    model: Callable[[Tensor], Tensor], prompt: Tensor, count: int, bins: int = 256
) -> Tensor:
    """Write `count` action ids, each the likeliest given the prompt and those already written.

    model maps ids (B, T) to logits (B, T, V), where position t predicts the id at t + 1. It keeps
    no memory between calls. Only the last `bins` ids of the vocabulary may be chosen, even if a
    word scores higher. There are no ties.

    prompt: (B, P) ids. Returns the new ids without the prompt: (B, count) integers.
    """
    raise NotImplementedError("greedy_decode: your code goes here")


class LoRALinear(nn.Module):
    """A frozen linear layer whose weight W acts as W + (alpha / rank) b a.

    Keep the layer as `self.base`, and freeze its weight and its bias, if it has one. The only
    trainable parameters are these two:

        self.a  (rank, in_features), random, with mean 0 and a spread near 1 / sqrt(in_features)
        self.b  (out_features, rank), all zeros
    """

    def __init__(self, base: nn.Linear, rank: int, alpha: float) -> None:
        super().__init__()
        raise NotImplementedError("LoRALinear: your code goes here")

    def forward(self, x: Tensor) -> Tensor:
        """x: (..., in_features). Returns (..., out_features)."""
        raise NotImplementedError("LoRALinear: your code goes here")


# Findings: `robocourse lab 10` shows your own questions.
SPIKE_COST: float | None = None
TOKEN_AT_TIME: int | None = None

# In a few sentences: LoRA leaves every original weight as it was. Why does the model still forget
# its old tasks, and why does co-training prevent that?
WHY_IT_FORGETS = ""
