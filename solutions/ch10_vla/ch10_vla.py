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
STUDENT_ID = "reference"

IGNORE = -100  # the label of a position that is not scored


def tokenize(actions: np.ndarray, low: np.ndarray, high: np.ndarray, bins: int = 256) -> np.ndarray:
    """Cut each dimension's range into equal bins, and say which bin each number falls in.

    Clip to the bounds first. A bin includes its lower edge, and the last includes high as well.

    actions: (..., D). low < high: (D,). Any may hold integers. Returns tokens: (..., D) integers.
    """
    ### BEGIN SOLUTION
    fraction = (np.clip(actions, low, high) - low) / (high - low)
    return np.minimum(np.floor(fraction * bins), bins - 1).astype(int)
    ### END SOLUTION


def detokenize(
    tokens: np.ndarray, low: np.ndarray, high: np.ndarray, bins: int = 256
) -> np.ndarray:
    """The centre of each token's bin.

    tokens: (..., D) integers. low < high: (D,), possibly integers. Returns actions: (..., D).
    """
    ### BEGIN SOLUTION
    width = (high - low) / bins
    return low + (tokens + 0.5) * width
    ### END SOLUTION


def to_text(terminate: bool, tokens: np.ndarray) -> str:
    """One action as RT-2 writes it, such as "0 128 91 241".

    First 1 if the episode should end, or else 0; then the tokens, with single spaces between.

    tokens: (D,) integers, for any D.
    """
    ### BEGIN SOLUTION
    return " ".join(str(number) for number in [int(terminate), *tokens])
    ### END SOLUTION


def from_text(text: str) -> tuple[bool, np.ndarray]:
    """Read such a string back. A model may put extra whitespace before, between or after numbers.

    Returns (terminate, tokens), where tokens is (D,) integers.
    """
    ### BEGIN SOLUTION
    flag, *rest = text.split()
    return flag == "1", np.array([int(word) for word in rest])
    ### END SOLUTION


def to_ids(tokens: np.ndarray, vocab_size: int) -> np.ndarray:
    """Give the tokens the end of the vocabulary, counting backwards: token 0 gets the last id.

    Ids run from 0 to vocab_size - 1. tokens: integers of any shape. Returns ids of that shape.
    """
    ### BEGIN SOLUTION
    return vocab_size - 1 - tokens
    ### END SOLUTION


def from_ids(ids: np.ndarray, vocab_size: int, bins: int = 256) -> np.ndarray:
    """Undo `to_ids`. An id that is an ordinary word gives the nearest token that exists.

    ids: integers of any shape, from 0 to vocab_size - 1. Returns tokens of that shape.
    """
    ### BEGIN SOLUTION
    return np.minimum(vocab_size - 1 - ids, bins - 1)
    ### END SOLUTION


def action_token_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Next-token cross-entropy, in nats, on the action tokens alone.

    The logits at position t predict the label at position t + 1. Average over all the labels in
    the batch that are not IGNORE. There is at least one, and never in position 0. The loss must
    stay finite and exact for logits of 1,000, even if a label trails the best id by that much.
    You may use anything in torch.

    logits: (B, T, V). labels: (B, T) ids, or IGNORE. Returns a scalar tensor, with its gradient.
    """
    ### BEGIN SOLUTION
    guesses, targets = logits[:, :-1], labels[:, 1:]
    scored = targets != IGNORE
    log_probs = guesses[scored].log_softmax(dim=1)
    return -log_probs.gather(1, targets[scored][:, None]).mean()
    ### END SOLUTION


def greedy_decode(
    model: Callable[[Tensor], Tensor], prompt: Tensor, count: int, bins: int = 256
) -> Tensor:
    """Write `count` action ids, each the likeliest given the prompt and those already written.

    model maps ids (B, T) to logits (B, T, V), where position t predicts the id at t + 1. It keeps
    no memory between calls. Only the last `bins` ids of the vocabulary may be chosen, even if a
    word scores higher. There are no ties.

    prompt: (B, P) ids. Returns the new ids without the prompt: (B, count) integers.
    """
    ### BEGIN SOLUTION
    ids = prompt
    for _ in range(count):
        logits = model(ids)[:, -1]
        first = logits.shape[1] - bins
        best = first + logits[:, first:].argmax(dim=1)
        ids = torch.cat([ids, best[:, None]], dim=1)
    return ids[:, -count:]
    ### END SOLUTION


class LoRALinear(nn.Module):
    """A frozen linear layer whose weight W acts as W + (alpha / rank) b a.

    Keep the layer as `self.base`, and freeze its weight and its bias, if it has one. The only
    trainable parameters are these two:

        self.a  (rank, in_features), random, with mean 0 and a spread near 1 / sqrt(in_features)
        self.b  (out_features, rank), all zeros
    """

    def __init__(self, base: nn.Linear, rank: int, alpha: float) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        self.base = base.requires_grad_(False)
        self.scale = alpha / rank
        self.a = nn.Parameter(torch.randn(rank, base.in_features) / base.in_features**0.5)
        self.b = nn.Parameter(torch.zeros(base.out_features, rank))
        ### END SOLUTION

    def forward(self, x: Tensor) -> Tensor:
        """x: (..., in_features). Returns (..., out_features)."""
        ### BEGIN SOLUTION
        return self.base(x) + self.scale * (x @ self.a.T @ self.b.T)
        ### END SOLUTION


# Findings: `robocourse lab 10` shows your own questions.
SPIKE_COST: float | None = 0.908
TOKEN_AT_TIME: int | None = 157

# In a few sentences: LoRA leaves every original weight as it was. Why does the model still forget
# its old tasks, and why does co-training prevent that?
WHY_IT_FORGETS = "The adapter acts on every input, and only old data gives it a reason not to."
