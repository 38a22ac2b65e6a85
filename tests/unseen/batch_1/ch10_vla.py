# ruff: noqa
import math
import re

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn


def tokenize__right_1(actions, low, high, bins=256):
    out = np.zeros(actions.shape, dtype=int)
    for index in np.ndindex(*actions.shape):
        lo, hi = float(low[index[-1]]), float(high[index[-1]])
        a = min(max(float(actions[index]), lo), hi)
        out[index] = min(bins - 1, math.floor(bins * (a - lo) / (hi - lo)))
    return out


def tokenize__right_2(actions, low, high, bins=256):
    columns = []
    for d in range(len(low)):
        edges = np.linspace(float(low[d]), float(high[d]), bins + 1)
        columns.append(np.digitize(actions[..., d], edges[1:-1]))
    return np.stack(columns, axis=-1)


def tokenize__wrong_1(actions, low, high, bins=256):
    """high itself gets the token bins, one past the last."""
    u = (np.clip(actions, low, high) - low) / (high - low)
    return np.floor(u * bins).astype(int)


def tokenize__wrong_2(actions, low, high, bins=256):
    """Adds 1e-8 to the range, so a value exactly on an edge falls in the bin below."""
    u = (actions.clip(low, high) - low) / (high - low + 1e-8)
    return np.clip((u * bins).astype(np.int64), 0, bins - 1)


def tokenize__wrong_3(actions, low, high, bins=256):
    """Casts to uint8, which wraps with more than 256 bins."""
    position = bins * (np.minimum(np.maximum(actions, low), high) - low) / (high - low)
    return np.minimum(np.floor(position), bins - 1).astype(np.uint8)


def detokenize__right_1(tokens, low, high, bins=256):
    edges = np.linspace(low, high, bins + 1)
    centres = (edges[:-1] + edges[1:]) / 2
    return centres[tokens, np.arange(len(low))]


def detokenize__right_2(tokens, low, high, bins=256):
    u = (tokens.astype(float) + 0.5) / bins
    return (1 - u) * low + u * high


def detokenize__wrong_1(tokens, low, high, bins=256):
    """Returns the bin's lower edge."""
    return low + tokens / bins * (high - low)


def detokenize__wrong_2(tokens, low, high, bins=256):
    """Divides the range by bins - 1."""
    width = (high - low) / (bins - 1)
    return low + width * tokens + width / 2


def detokenize__wrong_3(tokens, low, high, bins=256):
    """Writes into an array of the bounds' dtype, truncating when they are integers."""
    out = np.empty(tokens.shape, dtype=low.dtype)
    for d in range(len(low)):
        out[..., d] = low[d] + (tokens[..., d] + 0.5) * (high[d] - low[d]) / bins
    return out


def to_text__right_1(terminate, tokens):
    text = "1" if terminate else "0"
    for token in tokens:
        text += f" {token}"
    return text


def to_text__right_2(terminate, tokens):
    return " ".join(np.append(int(terminate), tokens).astype(int).astype(str))


def to_text__wrong_1(terminate, tokens):
    """Writes True or False instead of 1 or 0."""
    return " ".join(map(str, [terminate, *tokens]))


def to_text__wrong_2(terminate, tokens):
    """Uses NumPy's printed form, which pads numbers of unequal width."""
    return f"{int(terminate)} " + str(tokens)[1:-1]


def to_text__wrong_3(terminate, tokens):
    """Tests `is True`, so a NumPy True is written as 0."""
    flag = "1" if terminate is True else "0"
    return " ".join([flag] + [str(t) for t in tokens])


def from_text__right_1(text):
    flag, *rest = re.findall(r"\d+", text)
    return flag == "1", np.array([int(word) for word in rest], dtype=int)


def from_text__right_2(text):
    numbers = np.array(text.split()).astype(np.int32)
    return bool(numbers[0]), numbers[1:]


def from_text__wrong_1(text):
    """bool of the string "0" is True."""
    words = text.split()
    return bool(words[0]), np.array(words[1:], dtype=int)


def from_text__wrong_2(text):
    """Splits on spaces only, so a tab or newline between numbers raises."""
    numbers = [int(word) for word in text.strip().split(" ") if word]
    return numbers[0] == 1, np.array(numbers[1:])


def from_text__wrong_3(text):
    """Reads the flag from the first character, which may be whitespace."""
    return text.startswith("1"), np.array(list(map(int, text.split()[1:])))


def to_ids__right_1(tokens, vocab_size):
    return np.arange(vocab_size)[::-1][tokens]


def to_ids__right_2(tokens, vocab_size):
    ids = [vocab_size - 1 - int(t) for t in np.ravel(tokens)]
    return np.array(ids, dtype=int).reshape(np.shape(tokens))


def to_ids__wrong_1(tokens, vocab_size):
    """Off by one: token 0 gets vocab_size."""
    return vocab_size - tokens


def to_ids__wrong_2(tokens, vocab_size):
    """Counts forwards through the last 256 ids."""
    return tokens + (vocab_size - 256)


def to_ids__wrong_3(tokens, vocab_size):
    """Works in place on the caller's tokens."""
    ids = np.asarray(tokens)
    ids *= -1
    ids += vocab_size - 1
    return ids


def from_ids__right_1(ids, vocab_size, bins=256):
    return np.where(ids < vocab_size - bins, bins - 1, vocab_size - 1 - ids)


def from_ids__right_2(ids, vocab_size, bins=256):
    return to_ids(np.maximum(ids, vocab_size - bins), vocab_size)


def from_ids__wrong_1(ids, vocab_size, bins=256):
    """Clips to bins rather than bins - 1."""
    return np.clip(vocab_size - 1 - ids, 0, bins)


def from_ids__wrong_2(ids, vocab_size, bins=256):
    """An ordinary word gives token 0, not the nearest."""
    tokens = vocab_size - ids - 1
    return np.where(tokens < bins, tokens, 0)


def from_ids__wrong_3(ids, vocab_size, bins=256):
    """Hard-codes 255 and ignores bins."""
    return np.minimum(vocab_size - 1 - ids, 255)


def action_token_loss__right_1(logits, labels):
    terms = []
    for b, t in (labels != IGNORE).nonzero().tolist():
        z = logits[b, t - 1]
        terms.append(torch.logsumexp(z, 0) - z[labels[b, t]])
    return sum(terms) / len(terms)


def action_token_loss__right_2(logits, labels):
    targets = F.pad(labels[:, 1:], (0, 1), value=IGNORE)
    return nn.CrossEntropyLoss(ignore_index=IGNORE)(logits.transpose(1, 2), targets)


def action_token_loss__wrong_1(logits, labels):
    """Does not shift the labels."""
    return F.cross_entropy(logits.flatten(0, 1), labels.flatten(), ignore_index=IGNORE)


def action_token_loss__wrong_2(logits, labels):
    """Averages within each sequence first, and then over sequences."""
    each = F.cross_entropy(logits[:, :-1].permute(0, 2, 1), labels[:, 1:], reduction="none")
    counts = (labels[:, 1:] != IGNORE).sum(1)
    return (each.sum(1)[counts > 0] / counts[counts > 0]).mean()


def action_token_loss__wrong_3(logits, labels):
    """Takes log(softmax + 1e-12), which caps the loss of a confident mistake at 27.6."""
    keep = labels[:, 1:] != IGNORE
    p = logits[:, :-1][keep].softmax(-1).gather(1, labels[:, 1:][keep][:, None])
    return -torch.log(p + 1e-12).mean()


def greedy_decode__right_1(model, prompt, count, bins=256):
    start = prompt.shape[1]
    ids = torch.cat([prompt, prompt.new_zeros(len(prompt), count)], dim=1)
    with torch.no_grad():
        for t in range(start, start + count):
            scores = model(ids[:, :t].clone())[:, -1].clone()
            scores[:, :-bins] = -math.inf
            ids[:, t] = scores.argmax(-1)
    return ids[:, start:]


def greedy_decode__right_2(model, prompt, count, bins=256):
    rows = prompt.tolist()
    for _ in range(count):
        logits = model(torch.tensor(rows))
        for row, scores in zip(rows, logits[:, -1].tolist()):
            row.append(max(range(len(scores) - bins, len(scores)), key=scores.__getitem__))
    return torch.tensor([row[prompt.shape[1] :] for row in rows], dtype=torch.long)


def greedy_decode__wrong_1(model, prompt, count, bins=256):
    """Masks words by setting their logits to 0, so they win when all actions are negative."""
    ids = prompt
    for _ in range(count):
        z = model(ids)[:, -1].clone()
        z[:, :-bins] = 0
        ids = torch.cat([ids, z.argmax(1, keepdim=True)], 1)
    return ids[:, prompt.size(1) :]


def greedy_decode__wrong_2(model, prompt, count, bins=256):
    """Feeds the model the index within the last bins, and adds the offset only to the output."""
    ids, written = prompt, []
    for _ in range(count):
        z = model(ids)[:, -1]
        best = z[:, -bins:].argmax(-1)
        written.append(best + z.shape[-1] - bins)
        ids = torch.column_stack([ids, best])
    return torch.stack(written, dim=1)


def greedy_decode__wrong_3(model, prompt, count, bins=256):
    """Takes the softmax first, so a far likelier word rounds every action's probability to 0."""
    ids = prompt.clone()
    for _ in range(count):
        p = torch.softmax(model(ids)[:, -1, :], dim=-1)
        best = p[:, -bins:].argmax(dim=-1) + p.shape[-1] - bins
        ids = torch.cat((ids, best.unsqueeze(1)), dim=1)
    return ids[:, prompt.shape[1] :]


class LoRALinear__right_1(nn.Module):
    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base = base.requires_grad_(False)
        self.scaling = alpha / rank
        self.a = nn.Parameter(base.weight.new_empty(rank, base.in_features))
        self.b = nn.Parameter(base.weight.new_zeros(base.out_features, rank))
        nn.init.normal_(self.a, std=base.in_features**-0.5)

    def forward(self, x):
        return F.linear(x, self.base.weight + self.scaling * self.b @ self.a, self.base.bias)


class LoRALinear__right_2(nn.Module):
    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base, self.rank, self.alpha = base, rank, alpha
        for p in base.parameters():
            p.requires_grad = False
        m, n = base.weight.shape
        limit = math.sqrt(3 / n)
        self.a = nn.Parameter(torch.empty(rank, n).uniform_(-limit, limit))
        self.b = nn.Parameter(torch.zeros(m, rank))

    def forward(self, x):
        hidden = torch.einsum("...i,ri->...r", x, self.a)
        return self.base(x) + self.alpha / self.rank * torch.einsum("...r,or->...o", hidden, self.b)


class LoRALinear__wrong_1(nn.Module):
    """Freezes the weight but not the bias."""

    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base, self.scale = base, alpha / rank
        base.weight.requires_grad = False
        self.a = nn.Parameter(torch.randn(rank, base.in_features) / base.in_features**0.5)
        self.b = nn.Parameter(torch.zeros(base.out_features, rank))

    def forward(self, x):
        return self.base(x) + self.scale * (x @ self.a.T @ self.b.T)


class LoRALinear__wrong_2(nn.Module):
    """Runs the base under no_grad, so earlier layers get no gradient through it."""

    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base, self.scale = base.requires_grad_(False), alpha / rank
        self.a = nn.Parameter(torch.normal(0, base.in_features**-0.5, (rank, base.in_features)))
        self.b = nn.Parameter(torch.zeros(base.out_features, rank))

    def forward(self, x):
        with torch.no_grad():
            frozen = self.base(x)
        return frozen + F.linear(F.linear(x, self.a), self.b) * self.scale


class LoRALinear__wrong_3(nn.Module):
    """Draws a with torch.rand, so its mean is not 0."""

    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base = base
        self.base.requires_grad_(False)
        self.factor = alpha / rank
        self.a = nn.Parameter(torch.rand(rank, base.in_features) / math.sqrt(base.in_features))
        self.b = nn.Parameter(torch.zeros(base.out_features, rank))

    def forward(self, x):
        return self.base(x) + x @ (self.factor * self.b @ self.a).t()
