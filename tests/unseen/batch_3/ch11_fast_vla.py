# ruff: noqa
import math
import torch
import torch.nn.functional as F


def causal_mask__right_1(length):
    mask = torch.zeros(length, length, dtype=torch.bool)
    for i in range(length):
        for j in range(i + 1):
            mask[i][j] = True
    return mask


def causal_mask__right_2(length):
    return torch.triu(torch.ones(length, length), diagonal=1) == 0


def causal_mask__wrong_1(length):
    """Uses nn.Transformer's convention, in which True means blocked."""
    return torch.triu(torch.ones(length, length, dtype=torch.bool), diagonal=1)


def causal_mask__wrong_2(length):
    """Returns floats, not booleans."""
    return torch.tril(torch.ones(length, length))


def causal_mask__wrong_3(length):
    """A token does not see itself."""
    return torch.tensor([[j < i for j in range(length)] for i in range(length)])


def bidirectional_mask__right_1(prefix, slots):
    rows = []
    for i in range(prefix + slots):
        rows.append([i >= prefix or j <= i for j in range(prefix + slots)])
    return torch.tensor(rows)


def bidirectional_mask__right_2(prefix, slots):
    return block_mask([1] * prefix + [slots])


def bidirectional_mask__wrong_1(prefix, slots):
    """Makes the prefix bidirectional too."""
    mask = torch.ones(prefix + slots, prefix + slots, dtype=torch.bool)
    mask[:prefix, prefix:] = False
    return mask


def bidirectional_mask__wrong_2(prefix, slots):
    """Tests i > prefix, so the first slot stays causal."""
    i = torch.arange(prefix + slots)
    return (i[None, :] <= i[:, None]) | (i[:, None] > prefix)


def bidirectional_mask__wrong_3(prefix, slots):
    """Slots see each other but not the prefix."""
    return torch.block_diag(causal_mask(prefix), torch.ones(slots, slots, dtype=torch.bool))


def block_mask__right_1(sizes):
    owner = []
    for b in range(len(sizes)):
        owner += [b] * sizes[b]
    return torch.tensor([[other <= own for other in owner] for own in owner], dtype=torch.bool)


def block_mask__right_2(sizes):
    blocks = torch.block_diag(*[torch.ones(n, n) for n in sizes]).bool()
    return blocks | causal_mask(sum(sizes))


def block_mask__wrong_1(sizes):
    """Finds a block's place with sizes.index, which fails when two blocks have the same size."""
    mask = causal_mask(sum(sizes)).clone()
    for size in sizes:
        start = sum(sizes[: sizes.index(size)])
        mask[start : start + size, start : start + size] = True
    return mask


def block_mask__wrong_2(sizes):
    """A block sees only the block just before it, not all earlier ones."""
    mask = torch.zeros(sum(sizes), sum(sizes), dtype=torch.bool)
    previous = start = 0
    for size in sizes:
        mask[start : start + size, previous : start + size] = True
        previous, start = start, start + size
    return mask


def block_mask__wrong_3(sizes):
    """The mask is transposed, so blocks see later blocks."""
    ids = torch.repeat_interleave(torch.tensor(sizes))
    return ids.unsqueeze(0) >= ids.unsqueeze(1)


def l1_chunk_loss__right_1(predicted, target, valid):
    errors = []
    for b in range(len(valid)):
        for t in range(len(valid[b])):
            if valid[b][t]:
                errors.append(torch.abs(predicted[b][t] - target[b][t]))
    return torch.cat(errors).mean()


def l1_chunk_loss__right_2(predicted, target, valid):
    return F.l1_loss(predicted, target, reduction="none").masked_select(valid[..., None]).mean()


def l1_chunk_loss__wrong_1(predicted, target, valid):
    """Divides by the number of valid steps, not of valid numbers."""
    mask = valid.unsqueeze(-1).float()
    return ((predicted - target).abs() * mask).sum() / mask.sum()


def l1_chunk_loss__wrong_2(predicted, target, valid):
    """Uses the smooth L1 (Huber) loss."""
    return F.smooth_l1_loss(predicted[valid], target[valid])


def l1_chunk_loss__wrong_3(predicted, target, valid):
    """Rebuilds a tensor from Python numbers, which cuts the gradient."""
    errors = []
    for p, t in zip(predicted[valid], target[valid]):
        errors += (p - t).abs().tolist()
    return torch.tensor(errors, dtype=predicted.dtype, requires_grad=True).mean()


def film__right_1(features, gamma, beta):
    out = torch.zeros_like(features)
    for b in range(features.shape[0]):
        for c in range(features.shape[1]):
            out[b, c] = (1 + gamma[b, c]) * features[b, c] + beta[b, c]
    return out


def film__right_2(features, gamma, beta):
    return (features.permute(2, 3, 0, 1) * (gamma + 1) + beta).permute(2, 3, 0, 1)


def film__wrong_1(features, gamma, beta):
    """Scales by gamma, as the original FiLM does, instead of by 1 + gamma."""
    gamma = gamma.unsqueeze(2).unsqueeze(3).expand_as(features)
    beta = beta.unsqueeze(2).unsqueeze(3).expand_as(features)
    return gamma * features + beta


def film__wrong_2(features, gamma, beta):
    """Adds 1 to a view of gamma in place, which changes the caller's tensor."""
    scale = gamma[:, :, None, None]
    scale += 1
    return features * scale + beta[:, :, None, None]


def film__wrong_3(features, gamma, beta):
    """Shifts before scaling."""
    shape = (*gamma.shape, 1, 1)
    return (features + beta.reshape(shape)) * (1 + gamma.reshape(shape))


def flow_matching_loss__right_1(velocity, actions, noise, tau):
    points = []
    for b in range(len(tau)):
        points.append(tau[b] * actions[b] + (1 - tau[b]) * noise[b])
    error = velocity(torch.stack(points), tau) - (actions - noise)
    return (error * error).sum() / error.numel()


def flow_matching_loss__right_2(velocity, actions, noise, tau):
    x_t = torch.lerp(noise, actions, tau.view(-1, 1, 1).to(noise.dtype))
    return F.mse_loss(velocity(x_t, tau), actions - noise)


def flow_matching_loss__wrong_1(velocity, actions, noise, tau):
    """Runs time the other way, as openpi does."""
    t = tau[:, None, None]
    x_t = t * noise + (1 - t) * actions
    u_t = noise - actions
    return F.mse_loss(u_t, velocity(x_t, tau))


def flow_matching_loss__wrong_2(velocity, actions, noise, tau):
    """Passes the reshaped tau, (B, 1, 1), to velocity."""
    tau = tau.reshape(-1, 1, 1)
    return ((velocity(noise + tau * (actions - noise), tau) - actions + noise) ** 2).mean()


def flow_matching_loss__wrong_3(velocity, actions, noise, tau):
    """The target is the way left to go, actions - x, instead of actions - noise."""
    x = torch.stack([t * a + (1 - t) * e for t, a, e in zip(tau, actions, noise)])
    return (velocity(x, tau) - (actions - x)).pow(2).mean()


def euler_integrate__right_1(velocity, noise, steps):
    path = [noise]
    h = 1 / steps
    for i in range(steps):
        tau = torch.tensor([i * h] * len(noise), dtype=noise.dtype)
        path.append(path[-1] + h * velocity(path[-1], tau))
    return path[-1]


def euler_integrate__right_2(velocity, noise, steps):
    ts = torch.linspace(0, 1, steps + 1, dtype=noise.dtype)
    x = noise
    for t0, t1 in zip(ts[:-1], ts[1:]):
        x = x + (t1 - t0) * velocity(x, t0.expand(x.size(0)))
    return x


def euler_integrate__wrong_1(velocity, noise, steps):
    """Loops while t < 1 on a running float, which takes an extra step for 6, 7 or 10 steps."""
    t, dt, x = 0.0, 1.0 / steps, noise
    while t < 1.0:
        x = x + dt * velocity(x, noise.new_full((len(x),), t))
        t += dt
    return x


def euler_integrate__wrong_2(velocity, noise, steps):
    """Updates a clone in place, which breaks backward when velocity saves its input."""
    x = noise.clone()
    for i in range(steps):
        x += velocity(x, torch.full((x.shape[0],), i / steps, dtype=x.dtype)) / steps
    return x


def euler_integrate__wrong_3(velocity, noise, steps):
    """Builds the times in float32 before casting, so float64 noise gets rounded times."""
    times = torch.arange(steps) / steps
    x = noise
    for t in times:
        x = x + velocity(x, t.repeat(len(x)).to(noise.dtype)) / steps
    return x


def cached_attention__right_1(q, k, v, prefix_k, prefix_v):
    out = torch.zeros_like(q)
    for b in range(q.shape[0]):
        for h in range(q.shape[1]):
            keys = torch.vstack([prefix_k[b, h], k[b, h]])
            values = torch.vstack([prefix_v[b, h], v[b, h]])
            scores = q[b, h] @ keys.T / math.sqrt(q.shape[3])
            w = torch.exp(scores - scores.max(dim=1, keepdim=True).values)
            out[b, h] = (w / w.sum(dim=1, keepdim=True)) @ values
    return out


def cached_attention__right_2(q, k, v, prefix_k, prefix_v):
    keys, values = torch.cat([k, prefix_k], 2), torch.cat([v, prefix_v], 2)
    return F.scaled_dot_product_attention(q, keys, values)


def cached_attention__wrong_1(q, k, v, prefix_k, prefix_v):
    """Subtracts the largest score of the whole tensor, so rows far below it give NaN."""
    K, V = torch.cat((prefix_k, k), dim=2), torch.cat((prefix_v, v), dim=2)
    s = torch.einsum("bhte,bhse->bhts", q, K) / q.shape[-1] ** 0.5
    e = (s - s.max()).exp()
    return e / e.sum(-1, keepdim=True) @ V


def cached_attention__wrong_2(q, k, v, prefix_k, prefix_v):
    """Keeps the causal mask among the new tokens, as a GPT cache does."""
    T, P = q.size(2), prefix_k.size(2)
    k, v = torch.cat([prefix_k, k], dim=-2), torch.cat([prefix_v, v], dim=-2)
    att = (q @ k.transpose(-2, -1)) * (1.0 / math.sqrt(k.size(-1)))
    att = att.masked_fill(torch.ones(T, P + T).tril(P) == 0, float("-inf"))
    return F.softmax(att, dim=-1) @ v


def cached_attention__wrong_3(q, k, v, prefix_k, prefix_v):
    """Detaches the cache, so no gradient reaches the prefix."""
    keys = torch.cat([prefix_k.detach(), k], 2)
    values = torch.cat([prefix_v.detach(), v], 2)
    return torch.softmax(q @ keys.mT / math.sqrt(q.shape[-1]), -1) @ values


def latency__right_1(scheme, chunk, dims, steps, costs):
    if scheme == "autoregressive":
        passes = [1] * (chunk * dims)
    elif scheme == "parallel":
        passes = [chunk * dims]
    elif scheme == "iterative":
        passes = [chunk * dims] * steps
    else:
        passes = [0]
    total = costs["encode"]
    for slots in passes:
        total += costs["model"] + slots * costs["slot"]
    if scheme == "cached":
        total += steps * costs["expert"]
    return total


def latency__right_2(scheme, chunk, dims, steps, costs):
    n = chunk * dims
    model, slot, expert = {
        "autoregressive": (n, n, 0), "parallel": (1, n, 0),
        "iterative": (steps, steps * n, 0), "cached": (1, 0, steps),
    }[scheme]
    return costs["encode"] + model * costs["model"] + slot * costs["slot"] + expert * costs["expert"]


def latency__wrong_1(scheme, chunk, dims, steps, costs):
    """The iterative scheme encodes the pictures again at every step."""
    e, m, s = costs["encode"], costs["model"], costs["slot"]
    if scheme == "autoregressive":
        return e + chunk * dims * (m + s)
    if scheme == "cached":
        return e + m + steps * costs["expert"]
    parallel = e + m + chunk * dims * s
    return parallel if scheme == "parallel" else steps * parallel


def latency__wrong_2(scheme, chunk, dims, steps, costs):
    """The parallel scheme is multiplied by steps too."""
    t = costs["encode"]
    if scheme in ("parallel", "iterative"):
        t += steps * (costs["model"] + chunk * dims * costs["slot"])
    elif scheme == "autoregressive":
        t += chunk * dims * (costs["model"] + costs["slot"])
    else:
        t += costs["model"] + steps * costs["expert"]
    return t


def latency__wrong_3(scheme, chunk, dims, steps, costs):
    """The cached scheme is charged for one slot, through a helper's default."""
    def one_pass(slots=1):
        return costs["model"] + slots * costs["slot"]

    return costs["encode"] + {
        "autoregressive": chunk * dims * one_pass(),
        "parallel": one_pass(chunk * dims),
        "iterative": steps * one_pass(chunk * dims),
        "cached": one_pass() + steps * costs["expert"],
    }[scheme]


def throughput__right_1(scheme, chunk, dims, steps, costs):
    seconds = latency(scheme, chunk, dims, steps, costs)
    chunks_per_second = 1 / seconds
    return chunks_per_second * chunk


def throughput__right_2(scheme, chunk, dims, steps, costs):
    return chunk / latency(scheme=scheme, chunk=chunk, dims=dims, steps=steps, costs=costs)


def throughput__wrong_1(scheme, chunk, dims, steps, costs):
    """Counts numbers per second, not actions."""
    return chunk * dims / latency(scheme, chunk, dims, steps, costs)


def throughput__wrong_2(scheme, chunk, dims, steps, costs):
    """Counts chunks per second."""
    period = latency(scheme, chunk, dims, steps, costs)
    return 1.0 / period


def throughput__wrong_3(scheme, chunk, dims, steps, costs):
    """Rounds the rate to two decimal places."""
    return round(chunk / latency(scheme, chunk, dims, steps, costs), 2)
