# ruff: noqa
import math
import re

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn


def tokenize__right_1(actions, low, high, bins=256):
    out = np.zeros(actions.shape, dtype=int)
    for index in np.ndindex(actions.shape):
        lo, hi = float(low[index[-1]]), float(high[index[-1]])
        a = min(max(float(actions[index]), lo), hi)
        out[index] = min(bins - 1, math.floor(bins * (a - lo) / (hi - lo)))
    return out


def tokenize__right_2(actions, low, high, bins=256):
    inner = np.linspace(low, high, bins + 1, axis=-1)[:, 1:-1]
    return (actions[..., None] >= inner).sum(-1)


def tokenize__wrong_1(actions, low, high, bins=256):
    """Adds 1e-8 to the range to keep high in the last bin, so edges fall in the bin below."""
    return ((np.clip(actions, low, high) - low) / (high - low + 1e-8) * bins).astype(int)


def tokenize__wrong_2(actions, low, high, bins=256):
    """Stores tokens as uint8, which wraps when there are more than 256 bins."""
    u = (actions - low) / (high - low)
    return np.floor(u * bins).clip(0, bins - 1).astype(np.int64).astype(np.uint8)


def tokenize__wrong_3(actions, low, high, bins=256):
    """Makes `bins` edges, and so only bins - 1 intervals."""
    columns = []
    for d in range(len(low)):
        edges = np.linspace(low[d], high[d], bins)
        columns.append(np.digitize(np.clip(actions[..., d], low[d], high[d]), edges) - 1)
    return np.stack(columns, axis=-1)


def detokenize__right_1(tokens, low, high, bins=256):
    edges = np.linspace(low, high, bins + 1)
    centres = (edges[1:] + edges[:-1]) / 2
    return centres[tokens, np.arange(len(low))]


def detokenize__right_2(tokens, low, high, bins=256):
    out = np.empty(tokens.shape)
    for d in range(tokens.shape[-1]):
        width = (high[d] - low[d]) / bins
        out[..., d] = low[d] + width / 2 + width * tokens[..., d]
    return out


def detokenize__wrong_1(tokens, low, high, bins=256):
    """Adds half a unit of action instead of half a bin."""
    return low + tokens * (high - low) / bins + 0.5


def detokenize__wrong_2(tokens, low, high, bins=256):
    """Casts the result to the bounds' dtype, which truncates for integer bounds."""
    return (low + (tokens + 0.5) * (high - low) / bins).astype(low.dtype)


def detokenize__wrong_3(tokens, low, high, bins=256):
    """Computes 2 * tokens + 1 in the tokens' own dtype, which overflows for uint8 tokens."""
    fraction = (2 * tokens + 1) / (2 * bins)
    return low * (1 - fraction) + high * fraction


def to_text__right_1(terminate, tokens):
    text = "1" if terminate else "0"
    for token in tokens:
        text += f" {token}"
    return text


def to_text__right_2(terminate, tokens):
    return " ".join(np.r_[int(terminate), tokens].astype(int).astype(str))


def to_text__wrong_1(terminate, tokens):
    """Writes True or False instead of 1 or 0."""
    return " ".join(map(str, [terminate, *tokens]))


def to_text__wrong_2(terminate, tokens):
    """Uses the array's printed form, which pads numbers of different widths."""
    return str(int(terminate)) + " " + str(tokens)[1:-1]


def to_text__wrong_3(terminate, tokens):
    """The conditional swallows the concatenation, so a terminating action has no tokens."""
    return "1 " if terminate else "0 " + " ".join(str(t) for t in tokens)


def from_text__right_1(text):
    flag, *rest = map(int, re.findall(r"\d+", text))
    return flag == 1, np.array(rest, dtype=int)


def from_text__right_2(text):
    numbers = np.array(text.split()).astype(np.int32)
    return bool(numbers[0]), numbers[1:]


def from_text__wrong_1(text):
    """Splits on spaces only, so a tab or newline between numbers fails."""
    parts = [p for p in text.strip().split(" ") if p != ""]
    return parts[0] == "1", np.array([int(p) for p in parts[1:]])


def from_text__wrong_2(text):
    """Reads the flag from the first character, so leading whitespace makes it False."""
    return text.startswith("1"), np.array(text.split()[1:], dtype=int)


def from_text__wrong_3(text):
    """Returns the tokens as floats."""
    numbers = np.fromstring(text, sep=" ")
    return bool(numbers[0]), numbers[1:]


def to_ids__right_1(tokens, vocab_size):
    return np.arange(vocab_size)[::-1][tokens]


def to_ids__right_2(tokens, vocab_size):
    ids = [vocab_size - 1 - int(t) for t in tokens.flat]
    return np.array(ids, dtype=int).reshape(tokens.shape)


def to_ids__wrong_1(tokens, vocab_size):
    """Indexes with -tokens, so token 0 gets id 0 and the rest are one too high."""
    return np.arange(vocab_size)[-tokens]


def to_ids__wrong_2(tokens, vocab_size):
    """Counts forwards through the last 256 ids."""
    return tokens + vocab_size - 256


def to_ids__wrong_3(tokens, vocab_size):
    """Overwrites the caller's tokens."""
    ids = np.asarray(tokens)
    for i in np.ndindex(ids.shape):
        ids[i] = vocab_size - 1 - ids[i]
    return ids


def from_ids__right_1(ids, vocab_size, bins=256):
    return to_ids(np.maximum(ids, vocab_size - bins), vocab_size)


def from_ids__right_2(ids, vocab_size, bins=256):
    return np.vectorize(lambda i: min(vocab_size - 1 - int(i), bins - 1), otypes=[int])(ids)


def from_ids__wrong_1(ids, vocab_size, bins=256):
    """Sends ordinary words to token 0 instead of the last token."""
    return np.where(ids >= vocab_size - bins, vocab_size - 1 - ids, 0)


def from_ids__wrong_2(ids, vocab_size, bins=256):
    """Tests > bins instead of >= bins, so the last ordinary word gives the token `bins`."""
    tokens = vocab_size - ids - 1
    return np.where(tokens > bins, bins - 1, tokens)


def from_ids__wrong_3(ids, vocab_size, bins=256):
    """Clips at 255 whatever bins is."""
    return np.clip(vocab_size - 1 - ids, 0, 255)


def action_token_loss__right_1(logits, labels):
    terms = []
    for b, t in (labels != IGNORE).nonzero().tolist():
        row = logits[b, t - 1]
        terms.append(-torch.log_softmax(row, 0)[labels[b, t]])
    return torch.stack(terms).mean()


def action_token_loss__right_2(logits, labels):
    return nn.CrossEntropyLoss()(logits.permute(0, 2, 1), labels.roll(-1, dims=1))


def action_token_loss__wrong_1(logits, labels):
    """Masks with labels > 0, which also drops the real id 0."""
    y = labels[:, 1:]
    return F.cross_entropy(logits[:, :-1][y > 0], y[y > 0])


def action_token_loss__wrong_2(logits, labels):
    """Takes log(softmax + 1e-12), which caps the loss of a label that trails far."""
    y = labels[:, 1:]
    p = logits[:, :-1].softmax(-1).gather(2, y.clamp(min=0)[..., None])[..., 0]
    return -torch.log(p[y != IGNORE] + 1e-12).mean()


def action_token_loss__wrong_3(logits, labels):
    """Averages within each sequence and then over sequences, not over all labels."""
    losses = []
    for z, y in zip(logits, labels):
        if (y != IGNORE).any():
            losses.append(F.cross_entropy(z[:-1], y[1:], ignore_index=IGNORE))
    return sum(losses) / len(losses)


def greedy_decode__right_1(model, prompt, count, bins=256):
    B, P = prompt.shape
    ids = torch.cat([prompt, prompt.new_zeros(B, count)], 1)
    with torch.no_grad():
        for t in range(P, P + count):
            logits = model(ids[:, :t].clone())[:, -1]
            ids[:, t] = logits.shape[1] - 1 - logits.flip(1)[:, :bins].argmax(1)
    return ids[:, P:]


def greedy_decode__right_2(model, prompt, count, bins=256):
    rows = []
    for row in prompt.tolist():
        new = []
        while len(new) < count:
            scores = model(torch.tensor([row + new]))[0, -1].tolist()
            new.append(max(range(len(scores) - bins, len(scores)), key=lambda i: scores[i]))
        rows.append(new)
    return torch.tensor(rows, dtype=torch.long)


def greedy_decode__wrong_1(model, prompt, count, bins=256):
    """Masks words by multiplying by 0, so a word wins when all action logits are negative."""
    ids = prompt
    for _ in range(count):
        z = model(ids)[:, -1]
        allowed = torch.arange(z.shape[1]) >= z.shape[1] - bins
        ids = torch.cat([ids, (z * allowed).argmax(1, keepdim=True)], 1)
    return ids[:, prompt.shape[1] :]


def greedy_decode__wrong_2(model, prompt, count, bins=256):
    """Appends only the latest id to the prompt, forgetting the earlier ones."""
    ids, out = prompt, []
    for _ in range(count):
        z = model(ids)
        out.append(z[:, -1, -bins:].argmax(-1) + z.size(-1) - bins)
        ids = torch.cat((prompt, out[-1].unsqueeze(1)), dim=1)
    return torch.stack(out, dim=1)


def greedy_decode__wrong_3(model, prompt, count, bins=256):
    """Takes the softmax before slicing, so a far better word underflows every action to 0."""
    seq = prompt.clone()
    for _ in range(count):
        probs = torch.softmax(model(seq)[:, -1, :], dim=-1)
        start = probs.shape[-1] - bins
        seq = torch.hstack([seq, start + probs[:, start:].argmax(dim=1)[:, None]])
    return seq[:, prompt.shape[1] :]


class LoRALinear__right_1(nn.Module):
    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base = base.requires_grad_(False)
        self.rank, self.alpha = rank, alpha
        limit = math.sqrt(3 / base.in_features)
        self.a = nn.Parameter(base.weight.new_empty(rank, base.in_features).uniform_(-limit, limit))
        self.b = nn.Parameter(base.weight.new_zeros(base.out_features, rank))

    def forward(self, x):
        weight = self.base.weight + self.alpha / self.rank * (self.b @ self.a)
        return F.linear(x, weight, self.base.bias)


class LoRALinear__right_2(nn.Module):
    def __init__(self, base, rank, alpha):
        super().__init__()
        m, n = base.weight.shape
        self.base = base
        for p in base.parameters():
            p.requires_grad = False
        self.a = nn.Parameter(torch.normal(0.0, n**-0.5, (rank, n)).to(base.weight))
        self.b = nn.Parameter(torch.zeros(m, rank).to(base.weight))
        self.register_buffer("gain", torch.tensor(alpha / rank).to(base.weight))

    def forward(self, x):
        return self.base(x) + self.gain * torch.einsum("...i,ri,or->...o", x, self.a, self.b)


class LoRALinear__wrong_1(nn.Module):
    """Runs the base under no_grad, so earlier layers get no gradient through W."""

    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base = base.requires_grad_(False)
        self.a = nn.Parameter(torch.randn(rank, base.in_features) / base.in_features**0.5)
        self.b = nn.Parameter(torch.zeros(base.out_features, rank))
        self.scale = alpha / rank

    def forward(self, x):
        with torch.no_grad():
            y = self.base(x)
        return y + self.scale * (x @ self.a.T @ self.b.T)


class LoRALinear__wrong_2(nn.Module):
    """Scales after wrapping in Parameter, so a is a plain tensor and never trains."""

    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base = base
        for p in self.base.parameters():
            p.requires_grad_(False)
        self.a = nn.Parameter(torch.randn(rank, base.in_features)) / math.sqrt(base.in_features)
        self.b = nn.Parameter(torch.zeros(base.out_features, rank))
        self.s = alpha / rank

    def forward(self, x):
        return self.base(x) + F.linear(F.linear(x, self.a), self.b) * self.s


class LoRALinear__wrong_3(nn.Module):
    """Freezes the bias without checking that there is one."""

    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base = base
        base.weight.requires_grad = False
        base.bias.requires_grad = False
        self.a = nn.Parameter(torch.empty(rank, base.in_features))
        nn.init.normal_(self.a, std=1 / math.sqrt(base.in_features))
        self.b = nn.Parameter(torch.zeros(base.out_features, rank))
        self.scaling = alpha / rank

    def forward(self, x):
        return self.base(x) + x @ (self.scaling * self.b @ self.a).t()
