# Written by a model from the handout and stub alone, before it ran any test.
from collections.abc import Callable

import torch
from torch import Tensor

Velocity = Callable[[Tensor, Tensor], Tensor]


def causal_mask(length: int) -> Tensor:
    return torch.ones(length, length).tril().bool()


def bidirectional_mask(prefix: int, slots: int) -> Tensor:
    return block_mask([1] * prefix + [slots])


def block_mask(sizes: list[int]) -> Tensor:
    ids = [b for b, n in enumerate(sizes) for _ in range(n)]
    return torch.tensor([[j <= i for j in ids] for i in ids])


def l1_chunk_loss(predicted: Tensor, target: Tensor, valid: Tensor) -> Tensor:
    return torch.nn.functional.l1_loss(predicted[valid], target[valid])


def film(features: Tensor, gamma: Tensor, beta: Tensor) -> Tensor:
    return features * (1 + gamma[..., None, None]) + beta[..., None, None]


def flow_matching_loss(velocity: Velocity, actions: Tensor, noise: Tensor, tau: Tensor) -> Tensor:
    x = torch.lerp(noise, actions, tau[:, None, None])
    return torch.nn.functional.mse_loss(velocity(x, tau), actions - noise)


def euler_integrate(velocity: Velocity, noise: Tensor, steps: int) -> Tensor:
    x = noise
    for t in torch.linspace(0, 1, steps + 1, dtype=noise.dtype)[:-1]:
        x = x + velocity(x, t.expand(len(x))) / steps
    return x


def cached_attention(q: Tensor, k: Tensor, v: Tensor, prefix_k: Tensor, prefix_v: Tensor) -> Tensor:
    return torch.nn.functional.scaled_dot_product_attention(
        q, torch.cat([k, prefix_k], 2), torch.cat([v, prefix_v], 2)
    )


def latency(scheme: str, chunk: int, dims: int, steps: int, costs: dict[str, float]) -> float:
    n = chunk * dims
    full = costs["model"] + n * costs["slot"]
    return (
        costs["encode"]
        + {
            "autoregressive": n * (costs["model"] + costs["slot"]),
            "parallel": full,
            "iterative": steps * full,
            "cached": costs["model"] + steps * costs["expert"],
        }[scheme]
    )


def throughput(scheme: str, chunk: int, dims: int, steps: int, costs: dict[str, float]) -> float:
    return chunk / latency(scheme, chunk, dims, steps, costs)
