"""Chapter 11: fast and precise vision-language-action models.

Replace each `raise NotImplementedError`, then run `robocourse check 11`.

A chunk is K actions of D numbers each, and a batch of chunks is a tensor of shape (B, K, D).
In a mask, mask[i, j] is True if token i may attend to token j. Every token may attend to itself.
Gradients must flow through your results, and no function may change a tensor that it is given.
"""

from collections.abc import Callable

import torch
from torch import Tensor

# The id that your course knows you by. Your lab questions depend on it.
STUDENT_ID = "reference"

# velocity(x, tau) takes chunks (B, K, D) and one time for each, (B,). It returns (B, K, D).
Velocity = Callable[[Tensor, Tensor], Tensor]


def causal_mask(length: int) -> Tensor:
    """Each token sees itself and those before it. Returns (length, length) booleans."""
    ### BEGIN SOLUTION
    place = torch.arange(length)
    return place[None, :] <= place[:, None]
    ### END SOLUTION


def bidirectional_mask(prefix: int, slots: int) -> Tensor:
    """The mask for parallel decoding, over `prefix` tokens followed by `slots` action slots.

    The prefix stays causal, so it never sees a slot. Each slot sees every token, later slots too.
    Both counts are at least 1. Returns (prefix + slots, prefix + slots) booleans.
    """
    ### BEGIN SOLUTION
    is_slot = torch.arange(prefix + slots) >= prefix
    return torch.ones(prefix + slots, prefix + slots).tril().bool() | is_slot[:, None]
    ### END SOLUTION


def block_mask(sizes: list[int]) -> Tensor:
    """π0's mask. A token sees all of its own block, and all of the blocks before it.

    sizes: the number of tokens in each block, in order. Returns (sum, sum) booleans.
    """
    ### BEGIN SOLUTION
    block = torch.repeat_interleave(torch.tensor(sizes))
    return block[None, :] <= block[:, None]
    ### END SOLUTION


def l1_chunk_loss(predicted: Tensor, target: Tensor, valid: Tensor) -> Tensor:
    """The mean absolute error, over all the numbers in the batch that belong to valid steps.

    predicted, target: (B, K, D). valid: (B, K) booleans, False for padding after an episode's end.
    At least one step is valid. Returns a scalar.
    """
    ### BEGIN SOLUTION
    return (predicted - target).abs()[valid].mean()
    ### END SOLUTION


def film(features: Tensor, gamma: Tensor, beta: Tensor) -> Tensor:
    """Scale each feature map by 1 + gamma, then shift it by beta, equally at all its pixels.

    features: (B, C, H, W). gamma, beta: (B, C), made from the instruction. Returns (B, C, H, W).
    """
    ### BEGIN SOLUTION
    scale, shift = 1 + gamma[:, :, None, None], beta[:, :, None, None]
    return scale * features + shift
    ### END SOLUTION


def flow_matching_loss(velocity: Velocity, actions: Tensor, noise: Tensor, tau: Tensor) -> Tensor:
    """The squared error of the predicted velocity, as a mean over all B K D numbers.

    Each chunk lies on the straight line from its noise, at tau = 0, to its actions, at tau = 1.
    Ask `velocity` about the point at its tau, and compare with the true velocity along that line.

    actions, noise: (B, K, D). tau: (B,). Returns a scalar.
    """
    ### BEGIN SOLUTION
    t = tau[:, None, None]
    mixed = t * actions + (1 - t) * noise
    return (velocity(mixed, tau) - (actions - noise)).square().mean()
    ### END SOLUTION


def euler_integrate(velocity: Velocity, noise: Tensor, steps: int) -> Tensor:
    """Carry noise from tau = 0 to tau = 1 in equal steps, with one call of `velocity` for each.

    A step uses the velocity at its start. Pass tau as a tensor of shape (B,), in noise's dtype.
    Gradients must flow back through every step, to noise and to the parameters of `velocity`.

    noise: (B, K, D). Returns the chunks: (B, K, D).
    """
    ### BEGIN SOLUTION
    x = noise
    for i in range(steps):
        tau = noise.new_full((len(noise),), i / steps)
        x = x + velocity(x, tau) / steps
    return x
    ### END SOLUTION


def cached_attention(q: Tensor, k: Tensor, v: Tensor, prefix_k: Tensor, prefix_v: Tensor) -> Tensor:
    """Attention for T new tokens, each of which sees all P cached tokens and all T new ones.

    Scores are dot products divided by sqrt(E), and may be as large as 1,000.

    q, k, v: (B, heads, T, E). prefix_k, prefix_v: (B, heads, P, E). Returns (B, heads, T, E).
    """
    ### BEGIN SOLUTION
    keys = torch.cat([prefix_k, k], dim=2)
    values = torch.cat([prefix_v, v], dim=2)
    scores = q @ keys.transpose(2, 3) / q.shape[3] ** 0.5
    return scores.softmax(dim=3) @ values
    ### END SOLUTION


def latency(scheme: str, chunk: int, dims: int, steps: int, costs: dict[str, float]) -> float:
    """The seconds from an observation to its finished chunk, of `chunk` actions of `dims` numbers.

    costs, in seconds:
        "encode"  encoding the pictures, which every scheme does once
        "model"   one pass of the large model, before counting its action slots
        "slot"    what each action slot adds to that pass; a slot holds one number
        "expert"  one pass of the small action expert, whatever the size of the chunk

    scheme:
        "autoregressive"  a pass of the large model, with one slot, for every number in the chunk
        "parallel"        one pass of the large model, with a slot for every number
        "iterative"       `steps` passes like that
        "cached"          one pass of the large model with no slots, then `steps` of the expert
    """
    ### BEGIN SOLUTION
    numbers = chunk * dims
    full_pass = costs["model"] + numbers * costs["slot"]
    decoding = {
        "autoregressive": numbers * (costs["model"] + costs["slot"]),
        "parallel": full_pass,
        "iterative": steps * full_pass,
        "cached": costs["model"] + steps * costs["expert"],
    }
    return costs["encode"] + decoding[scheme]
    ### END SOLUTION


def throughput(scheme: str, chunk: int, dims: int, steps: int, costs: dict[str, float]) -> float:
    """Actions per second, if chunks are made back to back and all of each is used.

    The arguments are those of `latency`.
    """
    ### BEGIN SOLUTION
    return chunk / latency(scheme, chunk, dims, steps, costs)
    ### END SOLUTION


# Findings: `robocourse lab 11` shows your own questions.
WAIT_FOR_TOKENS: float | None = 5212.8
SHORTEST_CHUNK: int | None = 5

# In a few sentences: why may the prefix's keys and values be reused at every flow step, and what
# change to the mask would make that wrong?
WHY_THE_CACHE_IS_EXACT = "The prefix never attends to the actions, so it cannot depend on them."
