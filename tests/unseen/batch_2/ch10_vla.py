# ruff: noqa
import math
import re

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn


def tokenize__right_1(actions, low, high, bins=256):
    out = np.zeros(actions.shape, dtype=np.int32)
    for idx in np.ndindex(*actions.shape):
        lo, hi, a = float(low[idx[-1]]), float(high[idx[-1]]), float(actions[idx])
        if a >= hi:
            out[idx] = bins - 1
        elif a > lo:
            out[idx] = min(bins - 1, int(bins * (a - lo) / (hi - lo)))
    return out


def tokenize__right_2(actions, low, high, bins=256):
    columns = [
        np.digitize(actions[..., d], np.linspace(low[d], high[d], bins + 1)[1:-1])
        for d in range(len(low))
    ]
    return np.stack(columns, axis=-1)


def tokenize__wrong_1(actions, low, high, bins=256):
    """Scales by bins - 1, as RT-1 does, so the bins are not the ones asked for."""
    u = (np.clip(actions, low, high) - low) / (high - low)
    return (u * (bins - 1)).astype(np.int64)


def tokenize__wrong_2(actions, low, high, bins=256):
    """Adds 1e-8 to the range to keep high in the last bin, so exact edges drop one bin."""
    a = np.minimum(np.maximum(actions, low), high)
    return np.floor((a - low) / (high - low + 1e-8) * bins).astype(int)


def tokenize__wrong_3(actions, low, high, bins=256):
    """Stores the tokens as uint8, which wraps when there are more than 256 bins."""
    b = np.floor(bins * (actions - low) / (high - low))
    return np.clip(b, 0, bins - 1).astype(int).astype(np.uint8)


def detokenize__right_1(tokens, low, high, bins=256):
    edges = np.linspace(low, high, bins + 1)
    centres = (edges[:-1] + edges[1:]) / 2
    return centres[tokens, np.arange(len(low))]


def detokenize__right_2(tokens, low, high, bins=256):
    u = (2.0 * tokens + 1) / (2 * bins)
    return (1 - u) * low + u * high


def detokenize__wrong_1(tokens, low, high, bins=256):
    """Returns each bin's lower edge, not its centre."""
    return tokens / bins * (high - low) + low


def detokenize__wrong_2(tokens, low, high, bins=256):
    """Builds only `bins` edges as OpenVLA does, so there are bins - 1 centres."""
    edges = np.linspace(0, 1, bins)
    centres = (edges[1:] + edges[:-1]) / 2
    return low + centres[np.clip(tokens, 0, len(centres) - 1)] * (high - low)


def detokenize__wrong_3(tokens, low, high, bins=256):
    """Fills an array with the bounds' dtype, so integer bounds truncate the centres."""
    out = np.zeros(tokens.shape, dtype=low.dtype)
    for d in range(len(low)):
        step = (high[d] - low[d]) / bins
        out[..., d] = low[d] + step * tokens[..., d] + step / 2
    return out


def to_text__right_1(terminate, tokens):
    s = "1" if terminate else "0"
    for t in tokens:
        s += " %d" % t
    return s


def to_text__right_2(terminate, tokens):
    return " ".join(np.r_[int(terminate), tokens].astype(int).astype(str))


def to_text__wrong_1(terminate, tokens):
    """Strips the brackets off str(array), which pads the numbers to equal width."""
    return f"{int(terminate)} {str(tokens)[1:-1]}"


def to_text__wrong_2(terminate, tokens):
    """Writes the flag as True or False."""
    return " ".join(map(str, [terminate, *tokens]))


def to_text__wrong_3(terminate, tokens):
    """Leaves a space at the end."""
    text = ""
    for v in [int(terminate)] + tokens.tolist():
        text += str(v) + " "
    return text


def from_text__right_1(text):
    flag, *rest = (int(w) for w in re.findall(r"\d+", text))
    return flag == 1, np.array(rest, dtype=int)


def from_text__right_2(text):
    v = np.array(text.split()).astype(np.int64)
    return bool(v[0]), v[1:]


def from_text__wrong_1(text):
    """Calls bool on the string, so '0' is True."""
    words = text.split()
    return bool(words[0]), np.array([int(w) for w in words[1:]])


def from_text__wrong_2(text):
    """Reads the flag from the first character, which fails after leading whitespace."""
    return text[0] == "1", np.array(list(map(int, text.split()[1:])))


def from_text__wrong_3(text):
    """Splits on spaces only, so a tab or newline between numbers raises."""
    nums = [int(p) for p in text.strip().split(" ") if p != ""]
    return nums[0] != 0, np.asarray(nums[1:])


def to_ids__right_1(tokens, vocab_size):
    return np.arange(vocab_size)[::-1][tokens]


def to_ids__right_2(tokens, vocab_size):
    last = vocab_size - 1
    return last - np.array(tokens, dtype=np.int64)


def to_ids__wrong_1(tokens, vocab_size):
    """Off by one: token 0 gets the id vocab_size."""
    return vocab_size - tokens


def to_ids__wrong_2(tokens, vocab_size):
    """Counts forwards through the last 256 ids."""
    return np.asarray(tokens) + (vocab_size - 256)


def to_ids__wrong_3(tokens, vocab_size):
    """Flattens the tokens and never restores their shape."""
    return np.array([vocab_size - 1 - int(t) for t in tokens.flat])


def from_ids__right_1(ids, vocab_size, bins=256):
    return vocab_size - 1 - np.maximum(ids, vocab_size - bins)


def from_ids__right_2(ids, vocab_size, bins=256):
    t = to_ids(ids, vocab_size)
    return np.where(t >= bins, bins - 1, t)


def from_ids__wrong_1(ids, vocab_size, bins=256):
    """Clips to bins, not bins - 1."""
    return np.clip(vocab_size - ids - 1, 0, bins)


def from_ids__wrong_2(ids, vocab_size, bins=256):
    """Hard-codes 255 and ignores bins."""
    return (vocab_size - 1 - ids).clip(0, 255)


def from_ids__wrong_3(ids, vocab_size, bins=256):
    """Overwrites the ordinary words in the caller's array."""
    ids[ids < vocab_size - bins] = vocab_size - bins
    return vocab_size - 1 - ids


def action_token_loss__right_1(logits, labels):
    shifted = F.pad(labels, (0, 1), value=IGNORE)[:, 1:]
    return nn.CrossEntropyLoss()(logits.permute(0, 2, 1), shifted.long())


def action_token_loss__right_2(logits, labels):
    terms = []
    for b, t in (labels != IGNORE).nonzero().tolist():
        z = logits[b, t - 1]
        terms.append(torch.logsumexp(z, 0) - z[labels[b, t]])
    return sum(terms) / len(terms)


def action_token_loss__wrong_1(logits, labels):
    """Averages each sequence first, so sequences with few labels count too much."""
    losses = [
        F.cross_entropy(z[:-1], y[1:], ignore_index=IGNORE)
        for z, y in zip(logits, labels)
        if (y != IGNORE).any()
    ]
    return torch.stack(losses).mean()


def action_token_loss__wrong_2(logits, labels):
    """Takes log(softmax + 1e-30), which caps the loss when a label trails by 1,000."""
    y = labels[:, 1:]
    keep = y != IGNORE
    p = logits[:, :-1].softmax(-1)[keep]
    return -torch.log(p[torch.arange(len(p)), y[keep]] + 1e-30).mean()


def action_token_loss__wrong_3(logits, labels):
    """Masks with labels > 0, so a real label of id 0 is ignored."""
    y = labels[:, 1:]
    mask = y > 0
    logp = F.log_softmax(logits[:, :-1], dim=-1).gather(2, y.clamp(min=0)[..., None])[..., 0]
    return -(logp * mask).sum() / mask.sum()


def greedy_decode__right_1(model, prompt, count, bins=256):
    B, P = prompt.shape
    seq = torch.zeros(B, P + count, dtype=torch.long)
    seq[:, :P] = prompt
    with torch.no_grad():
        for t in range(P, P + count):
            z = model(seq[:, :t].clone())[:, t - 1]
            first = z.shape[1] - bins
            seq[:, t] = first + torch.max(z[:, first:], dim=1).indices
    return seq[:, P:]


def greedy_decode__right_2(model, prompt, count, bins=256):
    ids = prompt
    for _ in range(count):
        logits = model(ids)[:, -1, :]
        word = torch.arange(logits.size(-1)) < logits.size(-1) - bins
        ids = torch.hstack([ids, logits.masked_fill(word, -math.inf).topk(1).indices])
    return ids[:, prompt.size(1) :]


def greedy_decode__wrong_1(model, prompt, count, bins=256):
    """Softmaxes before restricting to the actions, which all underflow if a word leads by far."""
    x = prompt.clone()
    for _ in range(count):
        probs = torch.softmax(model(x)[:, -1], dim=-1)
        nxt = probs[:, -bins:].argmax(-1, keepdim=True) + probs.shape[-1] - bins
        x = torch.cat((x, nxt), 1)
    return x[:, prompt.shape[1] :]


def greedy_decode__wrong_2(model, prompt, count, bins=256):
    """Masks the words by multiplying by 0, so a word wins when all action logits are negative."""
    out = prompt
    for i in range(count):
        z = model(out)[:, -1]
        allowed = torch.zeros(z.shape[-1])
        allowed[-bins:] = 1
        out = torch.cat([out, (z * allowed).argmax(1)[:, None]], dim=1)
    return out[:, prompt.shape[1] :]


def greedy_decode__wrong_3(model, prompt, count, bins=256):
    """Appends only the newest id to the prompt, and forgets those written before it."""
    new, context = [], prompt
    for _ in range(count):
        z = model(context)[:, -1]
        new.append(z[:, -bins:].argmax(dim=1) + (z.shape[1] - bins))
        context = torch.cat([prompt, new[-1].unsqueeze(1)], dim=1)
    return torch.stack(new, dim=1)


class LoRALinear__right_1(nn.Module):
    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base = base.requires_grad_(False)
        self.a = nn.Parameter(base.weight.new_empty(rank, base.in_features))
        self.b = nn.Parameter(base.weight.new_zeros(base.out_features, rank))
        nn.init.kaiming_uniform_(self.a, nonlinearity="linear")
        self.scaling = alpha / rank

    def forward(self, x):
        return F.linear(x, self.base.weight + self.scaling * self.b @ self.a, self.base.bias)


class LoRALinear__right_2(nn.Module):
    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base, self.rank, self.alpha = base, rank, alpha
        base.weight.requires_grad = False
        if base.bias is not None:
            base.bias.requires_grad = False
        m, n = base.weight.shape
        self.a = nn.Parameter(torch.normal(0.0, n**-0.5, (rank, n)).to(base.weight))
        self.b = nn.Parameter(torch.zeros(m, rank).to(base.weight))

    def forward(self, x):
        extra = torch.einsum("or,...r->...o", self.b, torch.einsum("ri,...i->...r", self.a, x))
        return self.base(x) + extra * self.alpha / self.rank


class LoRALinear__wrong_1(nn.Module):
    """Sets requires_grad on the module itself, which freezes nothing."""

    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base = base
        self.base.requires_grad = False
        self.a = nn.Parameter(torch.randn(rank, base.in_features) / math.sqrt(base.in_features))
        self.b = nn.Parameter(torch.zeros(base.out_features, rank))
        self.s = alpha / rank

    def forward(self, x):
        return self.base(x) + self.s * (x @ self.a.T @ self.b.T)


class LoRALinear__wrong_2(nn.Module):
    """Runs the base layer under no_grad, so earlier layers lose the gradient through W."""

    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base = base
        for p in base.parameters():
            p.requires_grad = False
        self.a = nn.Parameter(torch.randn(rank, base.in_features) * base.in_features**-0.5)
        self.b = nn.Parameter(torch.zeros(base.out_features, rank))
        self.scale = alpha / rank

    def forward(self, x):
        with torch.no_grad():
            y = self.base(x)
        return y + self.scale * F.linear(F.linear(x, self.a), self.b)


class LoRALinear__wrong_3(nn.Module):
    """Initialises a with PEFT's Gaussian spread of 1 / rank, not 1 / sqrt(in_features)."""

    def __init__(self, base, rank, alpha):
        super().__init__()
        base.requires_grad_(False)
        self.base, self.scaling = base, alpha / rank
        self.a = nn.Parameter(torch.empty(rank, base.in_features))
        self.b = nn.Parameter(torch.empty(base.out_features, rank))
        nn.init.normal_(self.a, std=1 / rank)
        nn.init.zeros_(self.b)

    def forward(self, x):
        return self.base(x) + x @ (self.b @ self.a).t() * self.scaling
