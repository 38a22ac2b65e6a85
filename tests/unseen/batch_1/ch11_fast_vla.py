# ruff: noqa
import math

import torch
import torch.nn.functional as F


def causal_mask__right_1(length):
    return torch.tensor([[j <= i for j in range(length)] for i in range(length)], dtype=torch.bool)


def causal_mask__right_2(length):
    return ~torch.ones(length, length).triu(1).bool()


def causal_mask__wrong_1(length):
    """Returns floats, not booleans."""
    return torch.tril(torch.ones(length, length))


def causal_mask__wrong_2(length):
    """A token does not see itself."""
    i = torch.arange(length)
    return i[:, None] > i[None, :]


def causal_mask__wrong_3(length):
    """Uses torch's convention, in which True means blocked."""
    return torch.triu(torch.ones(length, length, dtype=torch.bool), diagonal=1)


def bidirectional_mask__right_1(prefix, slots):
    return block_mask([1] * prefix + [slots])


def bidirectional_mask__right_2(prefix, slots):
    i = torch.arange(prefix + slots).unsqueeze(1)
    return (i >= i.T) | (i >= prefix)


def bidirectional_mask__wrong_1(prefix, slots):
    """The prefix attends in both directions within itself."""
    mask = torch.ones(prefix + slots, prefix + slots, dtype=torch.bool)
    mask[:prefix, prefix:] = False
    return mask


def bidirectional_mask__wrong_2(prefix, slots):
    """Opens the slots' columns instead of their rows, so the prefix sees the slots."""
    mask = causal_mask(prefix + slots)
    mask[:, -slots:] = True
    return mask


def bidirectional_mask__wrong_3(prefix, slots):
    """Off by one: the first slot stays causal."""
    n = prefix + slots
    return torch.tensor([[j <= i or i > prefix for j in range(n)] for i in range(n)])


def block_mask__right_1(sizes):
    rows, end = [], 0
    for size in sizes:
        end += size
        rows += [[True] * end + [False] * (sum(sizes) - end)] * size
    return torch.tensor(rows)


def block_mask__right_2(sizes):
    own = torch.block_diag(*[torch.ones(n, n) for n in sizes]).bool()
    return own | causal_mask(sum(sizes))


def block_mask__wrong_1(sizes):
    """A block sees only the block just before it, not all earlier ones."""
    block = torch.repeat_interleave(torch.tensor(sizes))
    gap = block[:, None] - block[None]
    return (gap == 0) | (gap == 1)


def block_mask__wrong_2(sizes):
    """Sets start to the last size instead of accumulating, which fails from the third block."""
    mask = causal_mask(sum(sizes))
    start = 0
    for size in sizes:
        mask[start : start + size, : start + size] = True
        start = size
    return mask


def block_mask__wrong_3(sizes):
    """Finds a block's number with sizes.index, so blocks of equal size are merged."""
    block = torch.tensor([sizes.index(size) for size in sizes for _ in range(size)])
    return block.view(-1, 1) >= block.view(1, -1)


def l1_chunk_loss__right_1(predicted, target, valid):
    error = F.l1_loss(predicted, target, reduction="none")
    return torch.masked_select(error, valid[..., None]).mean()


def l1_chunk_loss__right_2(predicted, target, valid):
    total, count = 0, 0
    for p, t, v in zip(predicted, target, valid):
        total = total + (p[v] - t[v]).abs().sum()
        count += int(v.sum()) * p.shape[-1]
    return total / count


def l1_chunk_loss__wrong_1(predicted, target, valid):
    """Divides by the number of valid steps, forgetting D."""
    return ((predicted - target).abs() * valid[..., None]).sum() / valid.sum()


def l1_chunk_loss__wrong_2(predicted, target, valid):
    """Averages within each chunk first, and then over chunks."""
    per_step = torch.abs(predicted - target).mean(-1) * valid
    return (per_step.sum(1) / valid.sum(1).clamp(min=1)).mean()


def l1_chunk_loss__wrong_3(predicted, target, valid):
    """Counts the nonzero errors, so exact predictions drop out of the mean."""
    error = (predicted - target).abs().masked_fill(~valid.unsqueeze(-1), 0)
    return error.sum() / error.count_nonzero().clamp(min=1)


def film__right_1(features, gamma, beta):
    return (features.permute(2, 3, 0, 1) * (1 + gamma) + beta).permute(2, 3, 0, 1)


def film__right_2(features, gamma, beta):
    return features + torch.einsum("bchw,bc->bchw", features, gamma) + beta[..., None, None]


def film__wrong_1(features, gamma, beta):
    """Scales by gamma instead of 1 + gamma."""
    return gamma[:, :, None, None] * features + beta[:, :, None, None]


def film__wrong_2(features, gamma, beta):
    """Shifts before scaling."""
    shape = (*gamma.shape, 1, 1)
    return (features + beta.reshape(shape)) * (1 + gamma.reshape(shape))


def film__wrong_3(features, gamma, beta):
    """Adds 1 to a view of gamma in place."""
    scale = gamma.unsqueeze(-1).unsqueeze(-1)
    scale += 1
    return scale * features + beta.unsqueeze(-1).unsqueeze(-1)


def flow_matching_loss__right_1(velocity, actions, noise, tau):
    x = torch.lerp(noise, actions, tau.view(-1, 1, 1).to(noise.dtype))
    return F.mse_loss(velocity(x, tau), actions - noise)


def flow_matching_loss__right_2(velocity, actions, noise, tau):
    x = torch.stack([t * a + (1 - t) * e for t, a, e in zip(tau, actions, noise)])
    error = velocity(x, tau) + noise - actions
    return error.square().sum() / error.numel()


def flow_matching_loss__wrong_1(velocity, actions, noise, tau):
    """Uses openpi's target, noise - actions."""
    t = tau[:, None, None]
    return ((velocity(t * actions + (1 - t) * noise, tau) - (noise - actions)) ** 2).mean()


def flow_matching_loss__wrong_2(velocity, actions, noise, tau):
    """Passes the reshaped (B, 1, 1) tau to velocity."""
    tau = tau.reshape(-1, 1, 1)
    return F.mse_loss(velocity(noise + tau * (actions - noise), tau), actions - noise)


def flow_matching_loss__wrong_3(velocity, actions, noise, tau):
    """The target is what remains of the line, actions - x."""
    x = noise + torch.einsum("b,bkd->bkd", tau, actions - noise)
    return torch.mean((velocity(x, tau) - (actions - x)).pow(2))


def euler_integrate__right_1(velocity, noise, steps):
    x = noise
    for t in torch.linspace(0, 1, steps + 1, dtype=noise.dtype)[:-1]:
        x = x + velocity(x, t.expand(len(x))) / steps
    return x


def euler_integrate__right_2(velocity, noise, steps):
    x, tau, dt = noise.clone(), noise.new_zeros(noise.shape[0]), 1 / steps
    for _ in range(steps):
        x = torch.add(x, velocity(x, tau), alpha=dt)
        tau = tau + dt
    return x


def euler_integrate__wrong_1(velocity, noise, steps):
    """Loops while t < 1, so rounding adds an extra step (for 10 steps, say)."""
    x, t, dt = noise, 0.0, 1.0 / steps
    while t < 1:
        x = x + dt * velocity(x, x.new_full((len(x),), t))
        t += dt
    return x


def euler_integrate__wrong_2(velocity, noise, steps):
    """tau is always float32, whatever noise's dtype."""
    for i in range(steps):
        noise = noise + velocity(noise, torch.ones(noise.size(0)) * i / steps) / steps
    return noise


def euler_integrate__wrong_3(velocity, noise, steps):
    """Updates a clone in place, which breaks backward when velocity has saved x."""
    x = noise.clone()
    for i in range(steps):
        x += velocity(x, torch.full((x.shape[0],), i / steps, dtype=x.dtype)) / steps
    return x


def cached_attention__right_1(q, k, v, prefix_k, prefix_v):
    keys, values = torch.cat([k, prefix_k], 2), torch.cat([v, prefix_v], 2)
    return F.scaled_dot_product_attention(q, keys, values)


def cached_attention__right_2(q, k, v, prefix_k, prefix_v):
    scores = torch.einsum("bhte,bhse->bhts", q, torch.cat([prefix_k, k], -2)) / q.shape[-1] ** 0.5
    w = (scores - scores.amax(-1, keepdim=True)).exp()
    w = w / w.sum(-1, keepdim=True)
    p = prefix_k.shape[2]
    return w[..., :p] @ prefix_v + w[..., p:] @ v


def cached_attention__wrong_1(q, k, v, prefix_k, prefix_v):
    """Subtracts the global maximum score, so rows with far lower scores become NaN."""
    scores = q @ torch.cat([prefix_k, k], 2).mT / math.sqrt(q.size(-1))
    w = torch.exp(scores - scores.max())
    return w / w.sum(-1, keepdim=True) @ torch.cat([prefix_v, v], 2)


def cached_attention__wrong_2(q, k, v, prefix_k, prefix_v):
    """Detaches the cache, so no gradient reaches the prefix."""
    keys = torch.cat((prefix_k.detach(), k), dim=2)
    values = torch.cat((prefix_v.detach(), v), dim=2)
    return torch.softmax(q @ keys.transpose(-1, -2) / q.shape[-1] ** 0.5, dim=-1) @ values


def cached_attention__wrong_3(q, k, v, prefix_k, prefix_v):
    """Divides by sqrt(heads * E) instead of sqrt(E)."""
    _, heads, _, e = q.shape
    scores = torch.matmul(q, torch.cat([prefix_k, k], -2).mT) / math.sqrt(heads * e)
    return scores.softmax(-1).matmul(torch.cat([prefix_v, v], -2))


def latency__right_1(scheme, chunk, dims, steps, costs):
    n = chunk * dims
    passes, slots, expert = {
        "autoregressive": (n, n, 0),
        "parallel": (1, n, 0),
        "iterative": (steps, steps * n, 0),
        "cached": (1, 0, steps),
    }[scheme]
    large = passes * costs["model"] + slots * costs["slot"]
    return costs["encode"] + large + expert * costs["expert"]


def latency__right_2(scheme, chunk, dims, steps, costs):
    def large(slots):
        return costs["model"] + slots * costs["slot"]

    match scheme:
        case "autoregressive":
            waits = [large(1)] * (chunk * dims)
        case "parallel":
            waits = [large(chunk * dims)]
        case "iterative":
            waits = [large(chunk * dims)] * steps
        case "cached":
            waits = [large(0)] + [costs["expert"]] * steps
        case _:
            raise ValueError(scheme)
    return costs["encode"] + sum(waits)


def latency__wrong_1(scheme, chunk, dims, steps, costs):
    """The iterative scheme encodes the pictures at every step."""
    if scheme == "autoregressive":
        return costs["encode"] + chunk * dims * (costs["model"] + costs["slot"])
    if scheme == "cached":
        return costs["encode"] + costs["model"] + steps * costs["expert"]
    parallel = costs["encode"] + costs["model"] + chunk * dims * costs["slot"]
    return parallel if scheme == "parallel" else steps * parallel


def latency__wrong_2(scheme, chunk, dims, steps, costs):
    """Autoregressive passes are not charged for their slot."""
    n = chunk * dims
    return (
        costs["encode"]
        + {
            "autoregressive": n * costs["model"],
            "parallel": costs["model"] + n * costs["slot"],
            "iterative": steps * (costs["model"] + n * costs["slot"]),
            "cached": costs["model"] + steps * costs["expert"],
        }[scheme]
    )


def latency__wrong_3(scheme, chunk, dims, steps, costs):
    """Unpacks costs.values(), relying on the order of the keys."""
    encode, model, slot, expert = costs.values()
    if scheme == "autoregressive":
        wait = chunk * dims * (model + slot)
    elif scheme == "parallel":
        wait = model + chunk * dims * slot
    elif scheme == "iterative":
        wait = steps * (model + chunk * dims * slot)
    else:
        wait = model + steps * expert
    return encode + wait


def throughput__right_1(scheme, chunk, dims, steps, costs):
    return chunk / latency(scheme=scheme, chunk=chunk, dims=dims, steps=steps, costs=costs)


def throughput__right_2(scheme, chunk, dims, steps, costs):
    seconds_per_action = latency(scheme, chunk, dims, steps, costs) / chunk
    return seconds_per_action**-1


def throughput__wrong_1(scheme, chunk, dims, steps, costs):
    """Counts chunks per second."""
    return 1 / latency(scheme, chunk, dims, steps, costs)


def throughput__wrong_2(scheme, chunk, dims, steps, costs):
    """Counts numbers per second."""
    return chunk * dims / latency(scheme, chunk, dims, steps, costs)


def throughput__wrong_3(scheme, chunk, dims, steps, costs):
    """Rounds down to whole actions."""
    return chunk // latency(scheme, chunk, dims, steps, costs)
