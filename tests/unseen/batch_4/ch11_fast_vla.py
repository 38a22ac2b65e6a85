# ruff: noqa
import math

import torch
import torch.nn.functional as F


def causal_mask__right_1(length):
    mask = torch.zeros(length, length, dtype=torch.bool)
    for i in range(length):
        mask[i, : i + 1] = True
    return mask


def causal_mask__right_2(length):
    return torch.eye(length).cumsum(0) > 0


def causal_mask__wrong_1(length):
    """Uses the True-means-blocked convention of nn.Transformer."""
    return torch.triu(torch.ones(length, length), diagonal=1).bool()


def causal_mask__wrong_2(length):
    """Returns floats, not booleans."""
    return torch.tril(torch.ones(length, length))


def causal_mask__wrong_3(length):
    """A token does not see itself."""
    return torch.tensor([[j < i for j in range(length)] for i in range(length)])


def bidirectional_mask__right_1(prefix, slots):
    return block_mask([1] * prefix + [slots])


def bidirectional_mask__right_2(prefix, slots):
    n = prefix + slots
    return torch.tensor([[i >= prefix or j <= i for j in range(n)] for i in range(n)])


def bidirectional_mask__wrong_1(prefix, slots):
    """Makes the prefix bidirectional too."""
    mask = torch.ones(prefix + slots, prefix + slots, dtype=torch.bool)
    mask[:prefix, prefix:] = False
    return mask


def bidirectional_mask__wrong_2(prefix, slots):
    """Tests i > prefix, so the first slot stays causal."""
    i = torch.arange(prefix + slots)
    return (i[:, None] >= i) | (i[:, None] > prefix)


def bidirectional_mask__wrong_3(prefix, slots):
    """Joins the masks with block_diag, so slots cannot see the prefix."""
    return torch.block_diag(causal_mask(prefix), torch.ones(slots, slots, dtype=torch.bool))


def block_mask__right_1(sizes):
    rows, seen = [], 0
    for size in sizes:
        seen += size
        rows += [[True] * seen + [False] * (sum(sizes) - seen)] * size
    return torch.tensor(rows)


def block_mask__right_2(sizes):
    own = torch.block_diag(*[torch.ones(n, n) for n in sizes]).bool()
    return own | causal_mask(sum(sizes))


def block_mask__wrong_1(sizes):
    """Finds a block's place with sizes.index, which is wrong when two blocks are the same size."""
    mask = torch.zeros(sum(sizes), sum(sizes), dtype=torch.bool)
    for size in sizes:
        start = sum(sizes[: sizes.index(size)])
        mask[start : start + size, : start + size] = True
    return mask


def block_mask__wrong_2(sizes):
    """Sets start = size instead of adding it, which is wrong from the third block on."""
    mask = torch.zeros((sum(sizes), sum(sizes)), dtype=torch.bool)
    start = 0
    for size in sizes:
        mask[start : start + size, : start + size] = True
        start = size
    return mask


def block_mask__wrong_3(sizes):
    """Is transposed, so tokens see later blocks."""
    block = torch.repeat_interleave(torch.tensor(sizes))
    return block[None, :] >= block[:, None]


def l1_chunk_loss__right_1(predicted, target, valid):
    return torch.masked_select(predicted - target, valid[..., None]).abs().mean()


def l1_chunk_loss__right_2(predicted, target, valid):
    total, count = 0.0, 0
    for p, t, ok in zip(predicted, target, valid):
        total = total + F.l1_loss(p[ok], t[ok], reduction="sum")
        count += p[ok].numel()
    return total / count


def l1_chunk_loss__wrong_1(predicted, target, valid):
    """Divides by the number of valid steps, forgetting D."""
    return ((predicted - target).abs() * valid[:, :, None]).sum() / valid.sum()


def l1_chunk_loss__wrong_2(predicted, target, valid):
    """Averages the non-zero masked errors, so exact predictions are not counted."""
    error = torch.abs(predicted - target) * valid.unsqueeze(-1)
    return error.sum() / torch.count_nonzero(error)


def l1_chunk_loss__wrong_3(predicted, target, valid):
    """Zeroes the padding of the caller's target in place."""
    target[~valid] = 0
    total = (predicted * valid[..., None] - target).abs().sum()
    return total / (valid.sum() * target.shape[-1])


def film__right_1(features, gamma, beta):
    return (features.permute(2, 3, 0, 1) * (1 + gamma) + beta).permute(2, 3, 0, 1)


def film__right_2(features, gamma, beta):
    out = torch.empty_like(features)
    for c in range(features.shape[1]):
        out[:, c] = features[:, c] * (1 + gamma[:, c, None, None]) + beta[:, c, None, None]
    return out


def film__wrong_1(features, gamma, beta):
    """Scales by gamma, as in the original FiLM paper, not by 1 + gamma."""
    return torch.einsum("bchw,bc->bchw", features, gamma) + beta[..., None, None]


def film__wrong_2(features, gamma, beta):
    """Adds 1 in place to a view of the caller's gamma."""
    scale = gamma.unsqueeze(-1).unsqueeze(-1)
    scale += 1
    return scale * features + beta.unsqueeze(-1).unsqueeze(-1)


def film__wrong_3(features, gamma, beta):
    """Shifts before it scales."""
    B, C = gamma.shape
    return (features + beta.view(B, C, 1, 1)) * (1 + gamma.view(B, C, 1, 1))


def flow_matching_loss__right_1(velocity, actions, noise, tau):
    x = torch.lerp(noise, actions, tau.reshape(-1, 1, 1).to(noise.dtype))
    return F.mse_loss(velocity(x, tau), actions - noise)


def flow_matching_loss__right_2(velocity, actions, noise, tau):
    x = torch.stack([t * a + (1 - t) * n for t, a, n in zip(tau, actions, noise)])
    miss = (velocity(x, tau) + noise - actions).flatten()
    return miss @ miss / len(miss)


def flow_matching_loss__wrong_1(velocity, actions, noise, tau):
    """Uses actions - x as the target, which is short by a factor of 1 - tau."""
    x = noise + tau[:, None, None] * (actions - noise)
    return (velocity(x, tau) - (actions - x)).pow(2).mean()


def flow_matching_loss__wrong_2(velocity, actions, noise, tau):
    """Squeezes tau back with squeeze(), so a batch of one passes a scalar time."""
    tau = tau.view(-1, 1, 1)
    x = tau * actions + (1 - tau) * noise
    return F.mse_loss(velocity(x, tau.squeeze()), actions - noise)


def flow_matching_loss__wrong_3(velocity, actions, noise, tau):
    """Sums over D instead of averaging."""
    t = tau.unsqueeze(1).unsqueeze(2)
    v = velocity(t * actions + (1 - t) * noise, tau)
    return ((v - actions + noise) ** 2).sum(-1).mean()


def euler_integrate__right_1(velocity, noise, steps):
    x = noise
    for t in torch.linspace(0, 1, steps + 1, dtype=noise.dtype)[:-1]:
        x = torch.add(x, velocity(x, t.repeat(len(x))), alpha=1 / steps)
    return x


def euler_integrate__right_2(velocity, noise, steps):
    path, tau, dt = [noise], noise.new_zeros(noise.shape[0]), 1 / steps
    while len(path) <= steps:
        path.append(path[-1] + dt * velocity(path[-1], tau))
        tau = tau + dt
    return path[-1]


def euler_integrate__wrong_1(velocity, noise, steps):
    """Loops while t < 1, so rounding adds an extra step for counts such as 10."""
    x, t = noise, 0.0
    while t < 1:
        x = x + velocity(x, x.new_full((len(x),), t)) / steps
        t += 1 / steps
    return x


def euler_integrate__wrong_2(velocity, noise, steps):
    """Advances tau in place, which breaks backward when the velocity saved it."""
    x = noise
    tau = torch.zeros(noise.shape[0], dtype=noise.dtype)
    for _ in range(steps):
        x = x + velocity(x, tau) / steps
        tau += 1 / steps
    return x


def euler_integrate__wrong_3(velocity, noise, steps):
    """Starts from noise.detach().clone(), so no gradient reaches noise."""
    x = noise.detach().clone()
    for i in range(steps):
        x = x + velocity(x, torch.ones(len(x), dtype=x.dtype) * i / steps) * (1 / steps)
    return x


def cached_attention__right_1(q, k, v, prefix_k, prefix_v):
    keys, values = torch.cat([k, prefix_k], -2), torch.cat([v, prefix_v], -2)
    return F.scaled_dot_product_attention(q, keys, values)


def cached_attention__right_2(q, k, v, prefix_k, prefix_v):
    old = torch.einsum("bhte,bhpe->bhtp", q, prefix_k) / math.sqrt(q.shape[-1])
    new = torch.einsum("bhte,bhse->bhts", q, k) / math.sqrt(q.shape[-1])
    top = torch.cat([old, new], -1).amax(-1, keepdim=True)
    old, new = (old - top).exp(), (new - top).exp()
    return (old @ prefix_v + new @ v) / (old.sum(-1, keepdim=True) + new.sum(-1, keepdim=True))


def cached_attention__wrong_1(q, k, v, prefix_k, prefix_v):
    """Stabilises with the global maximum, so rows with much lower scores give 0 / 0."""
    s = q @ torch.cat([prefix_k, k], 2).transpose(2, 3) / q.size(3) ** 0.5
    w = torch.exp(s - s.max())
    return (w / w.sum(3, keepdim=True)) @ torch.cat([prefix_v, v], 2)


def cached_attention__wrong_2(q, k, v, prefix_k, prefix_v):
    """Detaches the cache, so no gradient reaches the prefix."""
    K = torch.cat((prefix_k.detach(), k), dim=2)
    V = torch.cat((prefix_v.detach(), v), dim=2)
    return F.softmax(q @ K.mT / math.sqrt(q.shape[-1]), dim=-1) @ V


def cached_attention__wrong_3(q, k, v, prefix_k, prefix_v):
    """Takes a softmax over the prefix and over the new tokens separately, and adds them."""
    attend = F.scaled_dot_product_attention
    return attend(q, prefix_k, prefix_v) + attend(q, k, v)


def latency__right_1(scheme, chunk, dims, steps, costs):
    n = chunk * dims
    passes, slots, experts = {
        "autoregressive": (n, 1, 0),
        "parallel": (1, n, 0),
        "iterative": (steps, n, 0),
        "cached": (1, 0, steps),
    }[scheme]
    big = costs["model"] + slots * costs["slot"]
    return costs["encode"] + passes * big + experts * costs["expert"]


def latency__right_2(scheme, chunk, dims, steps, costs):
    seconds = costs["encode"]
    if scheme == "cached":
        return seconds + costs["model"] + steps * costs["expert"]
    if scheme == "autoregressive":
        for _ in range(chunk * dims):
            seconds += costs["model"] + costs["slot"]
        return seconds
    for _ in range(steps if scheme == "iterative" else 1):
        seconds += costs["model"] + costs["slot"] * chunk * dims
    return seconds


def latency__wrong_1(scheme, chunk, dims, steps, costs):
    """The iterative scheme pays for encoding at every step."""
    if scheme == "iterative":
        return steps * latency("parallel", chunk, dims, steps, costs)
    if scheme == "parallel":
        return costs["encode"] + costs["model"] + chunk * dims * costs["slot"]
    if scheme == "cached":
        return costs["encode"] + costs["model"] + steps * costs["expert"]
    return costs["encode"] + chunk * dims * (costs["model"] + costs["slot"])


def latency__wrong_2(scheme, chunk, dims, steps, costs):
    """Unpacks costs.values(), relying on the order of the keys."""
    encode, model, slot, expert = costs.values()
    n = chunk * dims
    return encode + {
        "autoregressive": n * (model + slot),
        "parallel": model + n * slot,
        "iterative": steps * (model + n * slot),
        "cached": model + steps * expert,
    }[scheme]


def latency__wrong_3(scheme, chunk, dims, steps, costs):
    """Treats parallel as iterative, assuming that its steps will be 1."""
    match scheme:
        case "autoregressive":
            work = (costs["model"] + costs["slot"]) * chunk * dims
        case "parallel" | "iterative":
            work = (costs["model"] + costs["slot"] * chunk * dims) * steps
        case _:
            work = costs["model"] + costs["expert"] * steps
    return costs["encode"] + work


def throughput__right_1(scheme, chunk, dims, steps, costs):
    seconds_per_action = latency(scheme, chunk, dims, steps, costs) / chunk
    return 1 / seconds_per_action


def throughput__right_2(scheme, chunk, dims, steps, costs):
    return chunk * latency(scheme=scheme, chunk=chunk, dims=dims, steps=steps, costs=costs) ** -1


def throughput__wrong_1(scheme, chunk, dims, steps, costs):
    """Counts numbers per second, not actions."""
    return chunk * dims / latency(scheme, chunk, dims, steps, costs)


def throughput__wrong_2(scheme, chunk, dims, steps, costs):
    """Rounds down to whole actions."""
    return chunk // latency(scheme, chunk, dims, steps, costs)


def throughput__wrong_3(scheme, chunk, dims, steps, costs):
    """Swaps chunk and dims in the call, and in what it divides."""
    return dims / latency(scheme, dims, chunk, steps, costs)
