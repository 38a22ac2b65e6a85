# ruff: noqa
import math
import re
import numpy as np
import torch
import torch.nn.functional as F
from torch import nn


def tokenize__right_1(actions, low, high, bins=256):
    tokens = np.zeros(actions.shape, dtype=int)
    for index in np.ndindex(actions.shape):
        lo, hi = float(low[index[-1]]), float(high[index[-1]])
        a = min(max(float(actions[index]), lo), hi)
        tokens[index] = min(bins - 1, math.floor(bins * (a - lo) / (hi - lo)))
    return tokens


def tokenize__right_2(actions, low, high, bins=256):
    columns = [
        np.digitize(actions[..., d], np.linspace(low[d], high[d], bins + 1)[1:-1])
        for d in range(len(low))
    ]
    return np.stack(columns, axis=-1)


def tokenize__wrong_1(actions, low, high, bins=256):
    """Adds 1e-8 to the range, so a value on an edge falls in the bin below."""
    u = (np.clip(actions, low, high) - low) / (high - low + 1e-8)
    return np.minimum((u * bins).astype(np.int64), bins - 1)


def tokenize__wrong_2(actions, low, high, bins=256):
    """Casts to uint8, which wraps round when there are more than 256 bins."""
    width = (high - low) / bins
    return np.clip(np.floor((actions - low) / width), 0, bins - 1).astype(np.uint8)


def tokenize__wrong_3(actions, low, high, bins=256):
    """Uses bins edges instead of bins + 1, as OpenVLA does."""
    out = np.empty(actions.shape, int)
    for d in range(len(low)):
        a = np.clip(actions[..., d], low[d], high[d])
        out[..., d] = np.digitize(a, np.linspace(low[d], high[d], bins)) - 1
    return out


def detokenize__right_1(tokens, low, high, bins=256):
    rows = []
    for row in tokens.reshape(-1, len(low)).tolist():
        rows.append([lo + (b + 0.5) * (hi - lo) / bins for b, lo, hi in zip(row, low, high)])
    return np.array(rows).reshape(tokens.shape)


def detokenize__right_2(tokens, low, high, bins=256):
    edges = np.linspace(low, high, bins + 1)
    centres = (edges[:-1] + edges[1:]) / 2
    return centres[tokens, np.arange(len(low))]


def detokenize__wrong_1(tokens, low, high, bins=256):
    """Fills zeros_like(tokens), so the centres are truncated to integers."""
    actions = np.zeros_like(tokens)
    for d in range(len(low)):
        actions[..., d] = low[d] + (tokens[..., d] + 0.5) * (high[d] - low[d]) / bins
    return actions


def detokenize__wrong_2(tokens, low, high, bins=256):
    """Loops over the first axis as if it were D, which is right only for a single action."""
    out = np.zeros(tokens.shape)
    for d in range(min(len(tokens), len(low))):
        out[d] = low[d] + (tokens[d] + 0.5) * (high[d] - low[d]) / bins
    return out


def detokenize__wrong_3(tokens, low, high, bins=256):
    """Divides the range by bins - 1."""
    return low + (tokens + 0.5) / (bins - 1) * (high - low)


def to_text__right_1(terminate, tokens):
    text = "1" if terminate else "0"
    for token in tokens:
        text = text + " " + str(token)
    return text


def to_text__right_2(terminate, tokens):
    return " ".join(f"{n:d}" for n in [int(terminate), *tokens.tolist()])


def to_text__wrong_1(terminate, tokens):
    """Prints the array, which pads the numbers to equal width."""
    return str(np.append(int(terminate), tokens))[1:-1].strip()


def to_text__wrong_2(terminate, tokens):
    """Leaves a space at the end."""
    text = str(int(terminate)) + " "
    for token in tokens:
        text += str(token) + " "
    return text


def to_text__wrong_3(terminate, tokens):
    """Tests `terminate is True`, so a NumPy True is written as 0."""
    flag = "1" if terminate is True else "0"
    return " ".join([flag] + [str(t) for t in tokens])


def from_text__right_1(text):
    numbers = []
    for word in text.split():
        numbers.append(int(word))
    return numbers[0] == 1, np.array(numbers[1:], dtype=int)


def from_text__right_2(text):
    numbers = np.array(re.findall(r"\d+", text)).astype(np.int64)
    return bool(numbers[0]), numbers[1:]


def from_text__wrong_1(text):
    """Takes bool of the string, so "0" is True."""
    first, *rest = text.split()
    return bool(first), np.array(list(map(int, rest)))


def from_text__wrong_2(text):
    """Reads the flag from the first character, which may be whitespace."""
    return text[0] == "1", np.array([int(w) for w in text.split()[1:]])


def from_text__wrong_3(text):
    """Splits on spaces only, so a tab or newline between numbers breaks it."""
    words = [w for w in text.strip().split(" ") if w != ""]
    return int(words[0]) == 1, np.array([int(w) for w in words[1:]])


def to_ids__right_1(tokens, vocab_size):
    ids = [vocab_size - 1 - int(token) for token in tokens.flatten()]
    return np.array(ids, dtype=int).reshape(tokens.shape)


def to_ids__right_2(tokens, vocab_size):
    return np.arange(vocab_size)[::-1][tokens]


def to_ids__wrong_1(tokens, vocab_size):
    """As in OpenVLA's code, subtracts from vocab_size, which is one too high."""
    return vocab_size - np.asarray(tokens)


def to_ids__wrong_2(tokens, vocab_size):
    """Counts forwards through the last 256 ids."""
    offset = vocab_size - 256
    return tokens + offset


def to_ids__wrong_3(tokens, vocab_size):
    """Flattens the tokens and never restores their shape."""
    ids = []
    for token in tokens.flat:
        ids.append(vocab_size - 1 - token)
    return np.array(ids)


def from_ids__right_1(ids, vocab_size, bins=256):
    tokens = []
    for i in ids.flatten().tolist():
        token = vocab_size - 1 - i
        tokens.append(token if token < bins else bins - 1)
    return np.array(tokens, dtype=int).reshape(ids.shape)


def from_ids__right_2(ids, vocab_size, bins=256):
    return to_ids(np.maximum(ids, vocab_size - bins), vocab_size)


def from_ids__wrong_1(ids, vocab_size, bins=256):
    """Clips to bins, which is one past the last token."""
    return np.clip(vocab_size - ids - 1, 0, bins)


def from_ids__wrong_2(ids, vocab_size, bins=256):
    """Sends ordinary words to token 0 instead of to the nearest token."""
    return np.where(ids >= vocab_size - bins, vocab_size - 1 - ids, 0)


def from_ids__wrong_3(ids, vocab_size, bins=256):
    """Clips at 255 whatever bins is."""
    tokens = (vocab_size - 1) - ids
    return np.minimum(tokens, 255)


def action_token_loss__right_1(logits, labels):
    losses = []
    for b in range(labels.shape[0]):
        for t in range(1, labels.shape[1]):
            if labels[b, t] != IGNORE:
                row = logits[b, t - 1]
                losses.append(-torch.log_softmax(row, dim=0)[labels[b, t]])
    return sum(losses) / len(losses)


def action_token_loss__right_2(logits, labels):
    targets = F.pad(labels[:, 1:], (0, 1), value=IGNORE)
    return nn.CrossEntropyLoss(ignore_index=IGNORE)(logits.permute(0, 2, 1), targets)


def action_token_loss__wrong_1(logits, labels):
    """Takes log(softmax + 1e-12), which caps the loss of a label that trails far behind."""
    keep = labels[:, 1:] != IGNORE
    p = torch.softmax(logits[:, :-1][keep], dim=-1)
    return -torch.log(p[torch.arange(len(p)), labels[:, 1:][keep]] + 1e-12).mean()


def action_token_loss__wrong_2(logits, labels):
    """Averages within each sequence first, instead of over all scored labels."""
    losses = []
    for z, y in zip(logits, labels):
        if (y != IGNORE).any():
            losses.append(F.cross_entropy(z[:-1], y[1:], ignore_index=IGNORE))
    return torch.stack(losses).mean()


def action_token_loss__wrong_3(logits, labels):
    """Masks with labels > 0, so a label of id 0 is not scored."""
    y = labels[:, 1:]
    mask = y > 0
    logp = logits[:, :-1].log_softmax(-1).gather(2, y.clamp(min=0).unsqueeze(2)).squeeze(2)
    return -(logp * mask).sum() / mask.sum()


def greedy_decode__right_1(model, prompt, count, bins=256):
    rows = prompt.tolist()
    for step in range(count):
        logits = model(torch.tensor(rows))
        V = logits.shape[2]
        for b in range(len(rows)):
            scores = logits[b, -1].tolist()
            rows[b].append(max(range(V - bins, V), key=lambda i: scores[i]))
    return torch.tensor(rows)[:, prompt.shape[1] :]


def greedy_decode__right_2(model, prompt, count, bins=256):
    idx = prompt
    with torch.no_grad():
        for _ in range(count):
            logits = model(idx)[:, -1, :].clone()
            logits[:, :-bins] = float("-inf")
            idx = torch.cat((idx, logits.topk(1).indices), dim=1)
    return idx[:, prompt.size(1) :]


def greedy_decode__wrong_1(model, prompt, count, bins=256):
    """Masks the words' logits with 0, so a word wins when all the action logits are negative."""
    ids = prompt
    for _ in range(count):
        z = model(ids)[:, -1].clone()
        z[:, :-bins] = 0
        ids = torch.cat([ids, z.argmax(-1, keepdim=True)], 1)
    return ids[:, prompt.shape[1] :]


def greedy_decode__wrong_2(model, prompt, count, bins=256):
    """Feeds back only the newest id, as if the model kept a cache."""
    written, current = [], prompt
    for _ in range(count):
        z = model(current)
        current = z[:, -1:, -bins:].argmax(-1) + z.shape[-1] - bins
        written.append(current)
    return torch.cat(written, dim=1)


def greedy_decode__wrong_3(model, prompt, count, bins=256):
    """Takes a softmax over the whole vocabulary first, which underflows if a word leads by far."""
    idx = prompt.clone()
    for _ in range(count):
        probs = F.softmax(model(idx)[:, -1, :], dim=-1)
        best = torch.argmax(probs[:, -bins:], dim=-1) + (probs.size(-1) - bins)
        idx = torch.cat((idx, best[:, None]), dim=1)
    return idx[:, prompt.size(1) :]


class LoRALinear__right_1(nn.Module):
    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base = base
        self.base.weight.requires_grad = False
        if self.base.bias is not None:
            self.base.bias.requires_grad = False
        self.rank, self.alpha = rank, alpha
        self.a = nn.Parameter(torch.randn(rank, base.in_features) / math.sqrt(base.in_features))
        self.b = nn.Parameter(torch.zeros(base.out_features, rank))

    def forward(self, x):
        weight = self.base.weight + self.alpha / self.rank * torch.matmul(self.b, self.a)
        return F.linear(x, weight, self.base.bias)


class LoRALinear__right_2(nn.Module):
    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base = base.requires_grad_(False)
        self.scaling = alpha / rank
        self.a = nn.Parameter(base.weight.new_empty(rank, base.in_features))
        self.b = nn.Parameter(base.weight.new_zeros(base.out_features, rank))
        nn.init.kaiming_uniform_(self.a, nonlinearity="linear")

    def forward(self, x):
        return self.base(x) + F.linear(F.linear(x, self.a), self.b) * self.scaling


class LoRALinear__wrong_1(nn.Module):
    """Sets requires_grad on the module itself, which freezes nothing."""
    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base = base
        self.base.requires_grad = False
        self.a = nn.Parameter(torch.randn(rank, base.in_features) * base.in_features**-0.5)
        self.b = nn.Parameter(torch.zeros(base.out_features, rank))
        self.s = alpha / rank

    def forward(self, x):
        return self.base(x) + self.s * (x @ self.a.T @ self.b.T)


class LoRALinear__wrong_2(nn.Module):
    """Runs the base under no_grad, so no gradient reaches earlier layers through it."""
    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base, self.scale = base, alpha / rank
        for p in base.parameters():
            p.requires_grad = False
        m, n = base.weight.shape
        self.a = nn.Parameter(torch.normal(0.0, 1 / math.sqrt(n), (rank, n)))
        self.b = nn.Parameter(torch.zeros(m, rank))

    def forward(self, x):
        with torch.no_grad():
            frozen = self.base(x)
        return frozen + self.scale * x @ (self.b @ self.a).t()


class LoRALinear__wrong_3(nn.Module):
    """Scales a by 1 / sqrt(rank), as a tutorial does, instead of 1 / sqrt(in_features)."""
    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base = base.requires_grad_(False)
        std_dev = 1 / torch.sqrt(torch.tensor(rank).float())
        self.a = nn.Parameter(torch.randn(rank, base.in_features) * std_dev)
        self.b = nn.Parameter(torch.zeros(base.out_features, rank))
        self.scaling = alpha / rank

    def forward(self, x):
        return self.base(x) + self.scaling * torch.einsum("...i,ri,or->...o", x, self.a, self.b)
