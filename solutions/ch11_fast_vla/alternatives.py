"""Right answers written another way. `causal_mask__triangle` stands in for `causal_mask`."""

import torch
from torch import Tensor
from torch.nn import functional

from .ch11_fast_vla import Velocity, causal_mask, latency


def causal_mask__triangle(length: int) -> Tensor:
    return ~torch.ones(length, length, dtype=torch.bool).triu(1)


def bidirectional_mask__opens_rows(prefix: int, slots: int) -> Tensor:
    mask = torch.as_tensor(causal_mask(prefix + slots)).clone()
    mask[prefix:] = True
    return mask


def block_mask__block_by_block(sizes: list[int]) -> Tensor:
    mask, end = torch.zeros(sum(sizes), sum(sizes), dtype=torch.bool), 0
    for size in sizes:
        end += size
        mask[end - size : end, :end] = True
    return mask


def l1_chunk_loss__weighted(predicted: Tensor, target: Tensor, valid: Tensor) -> Tensor:
    per_step = functional.l1_loss(predicted, target, reduction="none").mean(dim=-1)
    return (per_step * valid).sum() / valid.sum()


def film__channels_last(features: Tensor, gamma: Tensor, beta: Tensor) -> Tensor:
    moved = features.permute(2, 3, 0, 1)
    return (moved + moved * gamma + beta).permute(2, 3, 0, 1)


def flow_matching_loss__library(
    velocity: Velocity, actions: Tensor, noise: Tensor, tau: Tensor
) -> Tensor:
    point = torch.lerp(noise, actions, tau.view(-1, 1, 1))
    return functional.mse_loss(velocity(point, tau), actions - noise)


def euler_integrate__over_a_grid(velocity: Velocity, noise: Tensor, steps: int) -> Tensor:
    x = noise.clone()
    for tau in torch.linspace(0, 1, steps + 1, dtype=noise.dtype)[:-1]:
        x = torch.add(x, velocity(x, tau.expand(len(x))), alpha=1 / steps)
    return x


def cached_attention__library(
    q: Tensor, k: Tensor, v: Tensor, prefix_k: Tensor, prefix_v: Tensor
) -> Tensor:
    keys, values = torch.cat([k, prefix_k], -2), torch.cat([v, prefix_v], -2)
    return functional.scaled_dot_product_attention(q, keys, values)


def cached_attention__float32_softmax(
    q: Tensor, k: Tensor, v: Tensor, prefix_k: Tensor, prefix_v: Tensor
) -> Tensor:
    scores = q @ torch.cat([prefix_k, k], -2).mT * q.shape[-1] ** -0.5
    weights = functional.softmax(scores, dim=-1, dtype=torch.float32).to(q.dtype)
    return weights @ torch.cat([prefix_v, v], -2)


def latency__counts_passes(
    scheme: str, chunk: int, dims: int, steps: int, costs: dict[str, float]
) -> float:
    if scheme == "cached":
        return costs["expert"] * steps + costs["model"] + costs["encode"]
    passes = {"autoregressive": chunk * dims, "parallel": 1, "iterative": steps}[scheme]
    slots = chunk * dims * (steps if scheme == "iterative" else 1)
    return costs["encode"] + passes * costs["model"] + slots * costs["slot"]


def throughput__per_action(
    scheme: str, chunk: int, dims: int, steps: int, costs: dict[str, float]
) -> float:
    return (latency(scheme, chunk, dims, steps, costs) / chunk) ** -1
