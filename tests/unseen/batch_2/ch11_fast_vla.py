# ruff: noqa
import math

import torch
import torch.nn.functional as F


def causal_mask__right_1(length):
    m = torch.zeros(length, length, dtype=torch.bool)
    for i in range(length):
        for j in range(i + 1):
            m[i, j] = True
    return m


def causal_mask__right_2(length):
    return torch.triu(torch.ones(length, length), diagonal=1) == 0


def causal_mask__wrong_1(length):
    """Uses nn.Transformer's convention, where True means blocked."""
    return torch.triu(torch.ones(length, length, dtype=torch.bool), 1)


def causal_mask__wrong_2(length):
    """Returns floats, not booleans."""
    return torch.tril(torch.ones(length, length))


def causal_mask__wrong_3(length):
    """Uses a strict comparison, so no token sees itself."""
    i = torch.arange(length)
    return i[:, None] > i


def bidirectional_mask__right_1(prefix, slots):
    return block_mask([1] * prefix + [slots])


def bidirectional_mask__right_2(prefix, slots):
    n = prefix + slots
    return torch.tensor([[bool(j <= i or i >= prefix) for j in range(n)] for i in range(n)])


def bidirectional_mask__wrong_1(prefix, slots):
    """Lets the prefix attend in both directions, as in a prefix language model."""
    m = torch.ones(prefix + slots, prefix + slots).bool()
    m[:prefix, prefix:] = False
    return m


def bidirectional_mask__wrong_2(prefix, slots):
    """Counts from 1 as in MATLAB, so the first slot stays causal."""
    m = causal_mask(prefix + slots)
    m[prefix + 1 :, :] = True
    return m


def bidirectional_mask__wrong_3(prefix, slots):
    """Builds a block diagonal, so the slots do not see the prefix."""
    return torch.block_diag(torch.ones(prefix, prefix).tril(), torch.ones(slots, slots)).bool()


def block_mask__right_1(sizes):
    m = torch.block_diag(*[torch.ones(s, s) for s in sizes])
    return (m + torch.ones_like(m).tril()) > 0


def block_mask__right_2(sizes):
    n, end, rows = sum(sizes), 0, []
    for s in sizes:
        end += s
        rows += [[True] * end + [False] * (n - end)] * s
    return torch.tensor(rows, dtype=torch.bool)


def block_mask__wrong_1(sizes):
    """The comparison is transposed, so a block sees the later blocks."""
    b = torch.repeat_interleave(torch.tensor(sizes))
    return b.unsqueeze(0) >= b.unsqueeze(1)


def block_mask__wrong_2(sizes):
    """Finds a block's number with sizes.index, which confuses blocks of equal size."""
    b = torch.tensor([sizes.index(s) for s in sizes for _ in range(s)])
    return b[:, None] >= b[None, :]


def block_mask__wrong_3(sizes):
    """Sets start = size instead of adding it, which goes wrong from the third block."""
    m = torch.zeros((sum(sizes), sum(sizes)), dtype=torch.bool)
    start = 0
    for size in sizes:
        m[start : start + size, : start + size] = True
        start = size
    return m


def l1_chunk_loss__right_1(predicted, target, valid):
    return torch.masked_select(predicted - target, valid.unsqueeze(-1)).abs().mean()


def l1_chunk_loss__right_2(predicted, target, valid):
    per_step = F.l1_loss(predicted, target, reduction="none").mean(dim=2)
    return (per_step * valid.float()).sum() / valid.sum().clamp(min=1)


def l1_chunk_loss__wrong_1(predicted, target, valid):
    """Divides by the number of valid steps, not of valid numbers."""
    mask = valid[..., None]
    return ((predicted - target).abs() * mask).sum() / mask.sum()


def l1_chunk_loss__wrong_2(predicted, target, valid):
    """Averages within each chunk first, so short chunks count too much."""
    each = [(p[v] - t[v]).abs().mean() for p, t, v in zip(predicted, target, valid) if v.any()]
    return sum(each) / len(each)


def l1_chunk_loss__wrong_3(predicted, target, valid):
    """Uses smooth_l1_loss, the Huber loss, in place of the absolute error."""
    return F.smooth_l1_loss(predicted[valid], target[valid])


def film__right_1(features, gamma, beta):
    return ((1 + gamma) * features.permute(2, 3, 0, 1) + beta).permute(2, 3, 0, 1)


def film__right_2(features, gamma, beta):
    out = torch.empty_like(features)
    for b in range(features.shape[0]):
        for c in range(features.shape[1]):
            out[b, c] = features[b, c] + gamma[b, c] * features[b, c] + beta[b, c]
    return out


def film__wrong_1(features, gamma, beta):
    """Scales by gamma as the original paper does, not by 1 + gamma."""
    return gamma[..., None, None] * features + beta[..., None, None]


def film__wrong_2(features, gamma, beta):
    """Adds the 1 in place to a view of the caller's gamma."""
    g = gamma.unsqueeze(2).unsqueeze(3)
    g += 1
    return features * g + beta.unsqueeze(2).unsqueeze(3)


def film__wrong_3(features, gamma, beta):
    """Shifts before it scales."""
    B, C = gamma.shape
    return (features + beta.reshape(B, C, 1, 1)) * (1 + gamma.reshape(B, C, 1, 1))


def flow_matching_loss__right_1(velocity, actions, noise, tau):
    x = torch.lerp(noise, actions, tau.reshape(-1, 1, 1).to(noise.dtype))
    return F.mse_loss(velocity(x, tau), actions - noise)


def flow_matching_loss__right_2(velocity, actions, noise, tau):
    x = torch.stack([t * a + (1 - t) * e for a, e, t in zip(actions, noise, tau)])
    r = velocity(x, tau) - actions + noise
    return r.pow(2).sum() / r.numel()


def flow_matching_loss__wrong_1(velocity, actions, noise, tau):
    """Pastes openpi's convention, in which time runs from actions to noise."""
    t = tau[:, None, None]
    x_t = t * noise + (1 - t) * actions
    return torch.mean((velocity(x_t, tau) - (noise - actions)) ** 2)


def flow_matching_loss__wrong_2(velocity, actions, noise, tau):
    """Passes the reshaped tau, (B, 1, 1), to velocity."""
    tau = tau.view(-1, 1, 1)
    return F.mse_loss(velocity((1 - tau) * noise + tau * actions, tau), actions - noise)


def flow_matching_loss__wrong_3(velocity, actions, noise, tau):
    """Takes the target as actions - x, the way left to go, rather than actions - noise."""
    x = noise + torch.einsum("b,bkd->bkd", tau, actions - noise)
    return (velocity(x, tau) - (actions - x)).square().mean()


def euler_integrate__right_1(velocity, noise, steps):
    x = noise
    for t in torch.linspace(0, 1, steps + 1, dtype=noise.dtype)[:-1]:
        x = x + velocity(x, t.repeat(len(x))) / steps
    return x


def euler_integrate__right_2(velocity, noise, steps):
    h = 1.0 / steps
    xs, t = [noise], noise.new_zeros(noise.shape[0])
    for _ in range(steps):
        xs.append(xs[-1] + h * velocity(xs[-1], t))
        t = t + h
    return xs[-1]


def euler_integrate__wrong_1(velocity, noise, steps):
    """Loops while t < 1 with an accumulated float, which takes an extra step for 6, 7, 10..."""
    x, t, dt = noise, 0.0, 1.0 / steps
    while t < 1.0:
        x = x + dt * velocity(x, torch.full((x.shape[0],), t, dtype=x.dtype))
        t += dt
    return x


def euler_integrate__wrong_2(velocity, noise, steps):
    """Advances tau in place, which spoils the copy that autograd saved for the backward pass."""
    x = noise
    tau = torch.zeros(noise.shape[0], dtype=noise.dtype)
    for _ in range(steps):
        x = x + velocity(x, tau) / steps
        tau += 1 / steps
    return x


def euler_integrate__wrong_3(velocity, noise, steps):
    """Makes the time grid with linspace(0, 1, steps), which ends at 1 instead of 1 - 1 / steps."""
    grid = torch.linspace(0, 1, steps, dtype=noise.dtype)
    for i in range(steps):
        noise = noise + (1 / steps) * velocity(noise, grid[i].expand(noise.size(0)))
    return noise


def cached_attention__right_1(q, k, v, prefix_k, prefix_v):
    keys, values = torch.cat([k, prefix_k], -2), torch.cat([v, prefix_v], -2)
    return F.scaled_dot_product_attention(q, keys, values)


def cached_attention__right_2(q, k, v, prefix_k, prefix_v):
    P = prefix_k.shape[2]
    s = torch.einsum("bhte,bhse->bhts", q, torch.cat((prefix_k, k), dim=2)) / q.shape[3] ** 0.5
    w = torch.exp(s - s.amax(dim=3, keepdim=True))
    return (w[..., :P] @ prefix_v + w[..., P:] @ v) / w.sum(dim=3, keepdim=True)


def cached_attention__wrong_1(q, k, v, prefix_k, prefix_v):
    """Subtracts the global maximum score rather than each row's, so low rows become 0 / 0."""
    K, V = torch.cat([prefix_k, k], 2), torch.cat([prefix_v, v], 2)
    S = q @ K.mT / math.sqrt(q.size(-1))
    W = (S - S.max()).exp()
    return W / W.sum(-1, keepdim=True) @ V


def cached_attention__wrong_2(q, k, v, prefix_k, prefix_v):
    """Detaches the cache, so no gradient reaches the prefix."""
    k = torch.cat([prefix_k.detach(), k], dim=-2)
    v = torch.cat([prefix_v.detach(), v], dim=-2)
    att = (q @ k.transpose(-2, -1)) * (1.0 / math.sqrt(k.size(-1)))
    return F.softmax(att, dim=-1) @ v


def cached_attention__wrong_3(q, k, v, prefix_k, prefix_v):
    """Scales by the root of heads * E, the model's width, instead of E."""
    B, H, T, E = q.shape
    scores = torch.matmul(q, torch.cat([prefix_k, k], 2).transpose(2, 3)) / math.sqrt(H * E)
    return torch.matmul(scores.softmax(3), torch.cat([prefix_v, v], 2))


def latency__right_1(scheme, chunk, dims, steps, costs):
    n = chunk * dims
    passes, slots, expert = {
        "autoregressive": (n, 1, 0),
        "parallel": (1, n, 0),
        "iterative": (steps, n, 0),
        "cached": (1, 0, steps),
    }[scheme]
    large = passes * (costs["model"] + slots * costs["slot"])
    return costs["encode"] + large + expert * costs["expert"]


def latency__right_2(scheme, chunk, dims, steps, costs):
    t = costs["encode"]
    if scheme == "autoregressive":
        for i in range(chunk * dims):
            t += costs["model"] + costs["slot"]
    elif scheme == "cached":
        t += costs["model"] + steps * costs["expert"]
    else:
        for i in range(1 if scheme == "parallel" else steps):
            t += costs["model"] + chunk * dims * costs["slot"]
    return t


def latency__wrong_1(scheme, chunk, dims, steps, costs):
    """The iterative scheme repeats the encoding at every step."""
    if scheme == "parallel":
        return costs["encode"] + costs["model"] + chunk * dims * costs["slot"]
    if scheme == "iterative":
        return steps * (costs["encode"] + costs["model"] + chunk * dims * costs["slot"])
    if scheme == "cached":
        return costs["encode"] + costs["model"] + steps * costs["expert"]
    return costs["encode"] + chunk * dims * (costs["model"] + costs["slot"])


def latency__wrong_2(scheme, chunk, dims, steps, costs):
    """Unpacks costs.values(), and so depends on the order of the dictionary's keys."""
    e, m, s, x = costs.values()
    n = chunk * dims
    return e + {
        "autoregressive": n * (m + s),
        "parallel": m + n * s,
        "iterative": steps * (m + n * s),
        "cached": m + steps * x,
    }[scheme]


def latency__wrong_3(scheme, chunk, dims, steps, costs):
    """Leaves out the one slot in each autoregressive pass."""
    full = costs["model"] + costs["slot"] * chunk * dims
    match scheme:
        case "autoregressive":
            t = chunk * dims * costs["model"]
        case "parallel":
            t = full
        case "iterative":
            t = full * steps
        case _:
            t = costs["model"] + costs["expert"] * steps
    return t + costs["encode"]


def throughput__right_1(scheme, chunk, dims, steps, costs):
    return chunk / latency(scheme=scheme, chunk=chunk, dims=dims, steps=steps, costs=costs)


def throughput__right_2(scheme, chunk, dims, steps, costs):
    chunks_per_second = 1.0 / latency(scheme, chunk, dims, steps, costs)
    return chunks_per_second * chunk


def throughput__wrong_1(scheme, chunk, dims, steps, costs):
    """Counts numbers per second, not actions."""
    return chunk * dims / latency(scheme, chunk, dims, steps, costs)


def throughput__wrong_2(scheme, chunk, dims, steps, costs):
    """Counts chunks per second, not actions."""
    return 1 / latency(scheme, chunk, dims, steps, costs)


def throughput__wrong_3(scheme, chunk, dims, steps, costs):
    """Rounds down to whole actions with floor division."""
    seconds = latency(scheme, chunk, dims, steps, costs)
    return chunk // seconds
