# ruff: noqa
import math

import numpy as np


def fit_statistics__right_1(episodes, method):
    X = np.vstack(episodes)
    if method == "z-score":
        mu = X.sum(0) / len(X)
        sd = np.sqrt(((X - mu) ** 2).sum(0) / len(X))
        return dict(low=mu - sd, high=mu + sd, clip=False)
    low, high = np.quantile(X, {"min-max": [0, 1], "percentile": [0.01, 0.99]}[method], axis=0)
    return dict(low=low, high=high, clip=True)


def fit_statistics__right_2(episodes, method):
    D = episodes[0].shape[1]
    low, high = np.zeros(D), np.zeros(D)
    for d in range(D):
        col = [row[d] for ep in episodes for row in ep]
        if method == "min-max":
            low[d], high[d] = min(col), max(col)
        elif method == "percentile":
            low[d], high[d] = np.percentile(col, 1), np.percentile(col, 99)
        else:
            low[d], high[d] = np.mean(col) - np.std(col), np.mean(col) + np.std(col)
    return {"low": low, "high": high, "clip": method != "z-score"}


def fit_statistics__wrong_1(episodes, method):
    """Uses MATLAB's standard deviation, which divides by N - 1."""
    A = np.concatenate(episodes)
    if method == "z-score":
        s = A.std(0, ddof=1)
        return {"low": A.mean(0) - s, "high": A.mean(0) + s, "clip": False}
    if method == "min-max":
        return {"low": A.min(0), "high": A.max(0), "clip": True}
    return {"low": np.percentile(A, 1, 0), "high": np.percentile(A, 99, 0), "clip": True}


def fit_statistics__wrong_2(episodes, method):
    """Gives np.percentile 0.01 and 0.99 instead of 1 and 99."""
    data = np.vstack(episodes)
    bounds = {
        "z-score": (data.mean(0) - data.std(0), data.mean(0) + data.std(0)),
        "min-max": (data.min(0), data.max(0)),
        "percentile": np.percentile(data, [0.01, 0.99], axis=0),
    }
    low, high = bounds[method]
    return {"low": low, "high": high, "clip": method != "z-score"}


def fit_statistics__wrong_3(episodes, method):
    """Takes the z-score's mean as the mean of episode means, which misweights unequal lengths."""
    pooled = np.concatenate(episodes, axis=0)
    if method == "z-score":
        mean = np.mean([e.mean(axis=0) for e in episodes], axis=0)
        low, high = mean - pooled.std(axis=0), mean + pooled.std(axis=0)
    else:
        low, high = np.percentile(pooled, (0, 100) if method == "min-max" else (1, 99), axis=0)
    return {"low": low, "high": high, "clip": method != "z-score"}


def normalise__right_1(actions, stats):
    out = np.zeros(np.shape(actions))
    for d, (lo, hi) in enumerate(zip(stats["low"], stats["high"])):
        if hi != lo:
            out[..., d] = 2.0 * (actions[..., d] - lo) / (hi - lo) - 1.0
    if stats["clip"]:
        out[out > 1] = 1
        out[out < -1] = -1
    return out


def normalise__right_2(actions, stats):
    lo, hi = np.array(stats["low"], float), np.array(stats["high"], float)
    a = np.clip(actions, lo, hi) if stats["clip"] else actions
    centred = a - (lo + hi) / 2
    return np.divide(centred, (hi - lo) / 2, out=np.zeros_like(centred), where=hi != lo)


def normalise__wrong_1(actions, stats):
    """Relies on nan_to_num for flat dimensions, which gives 0 only if the action equals low."""
    lo, hi = np.array(stats["low"]), np.array(stats["high"])
    with np.errstate(all="ignore"):
        z = np.nan_to_num(2 * (actions - lo) / (hi - lo) - 1)
    return z.clip(-1, 1) if stats["clip"] else z


def normalise__wrong_2(actions, stats):
    """Tests for a flat dimension with np.isclose, so a small but real range is sent to 0."""
    low, high = np.asarray(stats["low"]), np.asarray(stats["high"])
    flat = np.isclose(low, high)
    z = np.where(flat, 0.0, 2 * (actions - low) / np.where(flat, 1, high - low) - 1)
    return np.clip(z, -1, 1) if stats["clip"] else z


def normalise__wrong_3(actions, stats):
    """Zeroes flat dimensions with [:, flat], which works only for 2-D actions."""
    l, h = np.array(stats["low"], dtype=float), np.array(stats["high"], dtype=float)
    span = h - l
    flat = span == 0
    span[flat] = 1
    y = (actions - l) / span * 2 - 1
    if flat.any():
        y[:, flat] = 0
    if stats["clip"]:
        y = np.minimum(np.maximum(y, -1), 1)
    return y


def denormalise__right_1(scaled, stats):
    lo, hi = np.array(stats["low"]), np.array(stats["high"])
    t = (scaled + 1) / 2
    a = (1 - t) * lo + t * hi
    return np.clip(a, lo, hi) if stats["clip"] else a


def denormalise__right_2(scaled, stats):
    out = np.array(scaled, dtype=float)
    for idx in np.ndindex(out.shape):
        lo, hi = stats["low"][idx[-1]], stats["high"][idx[-1]]
        v = max(-1, min(1, out[idx])) if stats["clip"] else out[idx]
        out[idx] = (hi + lo) / 2 + v * (hi - lo) / 2
    return out


def denormalise__wrong_1(scaled, stats):
    """Uses np.interp, which clamps even when clip is False."""
    cols = [
        np.interp(scaled[..., d], [-1, 1], [lo, hi])
        for d, (lo, hi) in enumerate(zip(stats["low"], stats["high"]))
    ]
    return np.stack(cols, axis=-1)


def denormalise__wrong_2(scaled, stats):
    """Clips the caller's array in place."""
    if stats["clip"]:
        scaled[scaled > 1] = 1
        scaled[scaled < -1] = -1
    return stats["low"] + 0.5 * (scaled + 1) * np.subtract(stats["high"], stats["low"])


def denormalise__wrong_3(scaled, stats):
    """Subtracts the bounds directly, which raises when they are lists from JSON."""
    s = np.clip(scaled, -1, 1) if stats["clip"] else scaled
    return 0.5 * (s + 1) * (stats["high"] - stats["low"]) + stats["low"]


def bins_in_use__right_1(scaled, bins=256):
    def which(v):
        if v < -1:
            return 0
        if v >= 1:
            return bins - 1
        return min(int((v + 1) * bins / 2), bins - 1)

    return which(np.quantile(scaled, 0.99)) - which(np.quantile(scaled, 0.01)) + 1


def bins_in_use__right_2(scaled, bins=256):
    a, b = np.digitize(np.percentile(scaled, [1, 99]), np.linspace(-1, 1, bins + 1)[1:-1])
    return int(b - a + 1)


def bins_in_use__wrong_1(scaled, bins=256):
    """Uses searchsorted's default side, so a value on an edge falls in the bin below."""
    edges = np.linspace(-1, 1, bins + 1)
    idx = np.clip(np.searchsorted(edges, np.percentile(scaled, [1, 99])) - 1, 0, bins - 1)
    return int(idx[1] - idx[0] + 1)


def bins_in_use__wrong_2(scaled, bins=256):
    """Takes the percentiles of the bin numbers rather than the bins of the percentiles."""
    b = np.clip(np.floor((scaled + 1) / 2 * bins), 0, bins - 1)
    return int(np.percentile(b, 99)) - int(np.percentile(b, 1)) + 1


def bins_in_use__wrong_3(scaled, bins=256):
    """Clips the values but not the bin numbers, so 1 falls in a bin past the last."""
    lo, hi = np.clip(np.percentile(scaled, (1, 99)), -1, 1)
    w = 2 / bins
    return math.floor((hi + 1) / w) - math.floor((lo + 1) / w) + 1


def end_effector_poses__right_1(joints, lengths):
    P = np.zeros((len(joints), 3))
    for j in range(len(lengths)):
        P[:, 2] += joints[:, j]
        P[:, 0] += lengths[j] * np.cos(P[:, 2])
        P[:, 1] += lengths[j] * np.sin(P[:, 2])
    return P


def end_effector_poses__right_2(joints, lengths):
    phi = joints @ np.triu(np.ones((len(lengths), len(lengths))))
    tip = np.exp(1j * phi) @ lengths
    return np.c_[tip.real, tip.imag, joints.sum(1)]


def end_effector_poses__wrong_1(joints, lengths):
    """Chains homogeneous transforms and reads the heading with atan2, which wraps it."""
    out = []
    for q in joints:
        T = np.eye(3)
        for a, l in zip(q, lengths):
            c, s = math.cos(a), math.sin(a)
            T = T @ np.array([[c, -s, l * c], [s, c, l * s], [0, 0, 1]])
        out.append([T[0, 2], T[1, 2], math.atan2(T[1, 0], T[0, 0])])
    return np.array(out)


def end_effector_poses__wrong_2(joints, lengths):
    """Accumulates the angles in the caller's array."""
    phi = joints
    for j in range(1, phi.shape[1]):
        phi[:, j] += phi[:, j - 1]
    return np.column_stack([np.cos(phi) @ lengths, np.sin(phi) @ lengths, phi[:, -1]])


def end_effector_poses__wrong_3(joints, lengths):
    """Adds only the previous joint's angle, which is right for two links but not for three."""
    phi = joints.astype(float)
    phi[:, 1:] = joints[:, 1:] + joints[:, :-1]
    x, y = (lengths * np.cos(phi)).sum(1), (lengths * np.sin(phi)).sum(1)
    return np.stack([x, y, phi[:, -1]], axis=1)


def delta_actions__right_1(poses, metres_per_unit, frame_angle):
    z = np.diff(poses[:, 0] + 1j * poses[:, 1]) * metres_per_unit * np.exp(1j * frame_angle)
    return np.column_stack([z.real, z.imag, np.diff(np.unwrap(poses[:, 2])), poses[1:, 3]])


def delta_actions__right_2(poses, metres_per_unit, frame_angle):
    out = np.empty((len(poses) - 1, 4))
    c, s = math.cos(frame_angle), math.sin(frame_angle)
    for t in range(len(out)):
        dx, dy, dh, _ = poses[t + 1] - poses[t]
        out[t, 0] = metres_per_unit * (c * dx - s * dy)
        out[t, 1] = metres_per_unit * (s * dx + c * dy)
        out[t, 2] = math.atan2(math.sin(dh), math.cos(dh))
        out[t, 3] = poses[t + 1, 3]
    return out


def delta_actions__wrong_1(poses, metres_per_unit, frame_angle):
    """Multiplies row vectors by R rather than its transpose, so it rotates the wrong way."""
    c, s = np.cos(frame_angle), np.sin(frame_angle)
    d = np.diff(poses, axis=0)
    xy = metres_per_unit * d[:, :2] @ np.array([[c, -s], [s, c]])
    return np.c_[xy, (d[:, 2] + np.pi) % (2 * np.pi) - np.pi, poses[1:, 3]]


def delta_actions__wrong_2(poses, metres_per_unit, frame_angle):
    """Corrects the turn by at most one revolution, which fails for gaps beyond 3 pi."""
    d = np.diff(poses.astype(float), axis=0)
    c, s = np.cos(frame_angle), np.sin(frame_angle)
    d[:, :2] = (np.array([[c, -s], [s, c]]) @ d[:, :2].T).T * metres_per_unit
    d[d[:, 2] > np.pi, 2] -= 2 * np.pi
    d[d[:, 2] < -np.pi, 2] += 2 * np.pi
    d[:, 3] = poses[1:, 3]
    return d


def delta_actions__wrong_3(poses, metres_per_unit, frame_angle):
    """dx is a view that is overwritten before the new y is worked out from it."""
    d = 1.0 * (poses[1:] - poses[:-1])
    dx, dy = d[:, 0], d[:, 1]
    d[:, 0] = dx * np.cos(frame_angle) - dy * np.sin(frame_angle)
    d[:, 1] = dx * np.sin(frame_angle) + dy * np.cos(frame_angle)
    d[:, :2] *= metres_per_unit
    d[:, 2] = np.angle(np.exp(1j * d[:, 2]))
    d[:, 3] = poses[1:, 3]
    return d


def lower_rate__right_1(actions, factor):
    out = np.zeros((math.ceil(len(actions) / factor), actions.shape[1]))
    for t, a in enumerate(actions):
        out[t // factor, :-1] += a[:-1]
        out[t // factor, -1] = a[-1]
    return out


def lower_rate__right_2(actions, factor):
    starts = np.arange(0, len(actions), factor)
    out = np.add.reduceat(actions, starts, axis=0)
    out[:, -1] = actions[np.minimum(starts + factor, len(actions)) - 1, -1]
    return out


def lower_rate__wrong_1(actions, factor):
    """Pads with zeros, so a short last group gets a gripper opening of 0."""
    padded = np.pad(actions, ((0, -len(actions) % factor), (0, 0)))
    g = padded.reshape(-1, factor, actions.shape[1])
    return np.c_[g[:, :, :-1].sum(1), g[:, -1, -1]]


def lower_rate__wrong_2(actions, factor):
    """Uses array_split, which evens out the group sizes instead of leaving a short last one."""
    groups = np.array_split(actions, math.ceil(len(actions) / factor))
    return np.array([np.append(g[:, :-1].sum(axis=0), g[-1, -1]) for g in groups])


def lower_rate__wrong_3(actions, factor):
    """Writes each sum into a view of the group's last row, which changes the input."""
    rows = []
    for i in range(0, len(actions), factor):
        group = actions[i : i + factor]
        row = group[-1]
        row[:-1] = group[:, :-1].sum(0)
        rows.append(row)
    return np.array(rows)


def rlds_steps__right_1(observations, actions, rewards, terminated):
    T = len(actions)
    return {
        "observation": np.array(observations),
        "action": np.array(list(actions) + [np.zeros(actions.shape[1])]),
        "reward": np.array(list(rewards) + [0]),
        "discount": np.array([1] * (T - 1) + [0 if terminated else 1, 0]),
        "is_first": np.array([True] + [False] * T),
        "is_last": np.array([False] * T + [True]),
        "is_terminal": np.array([False] * T + [bool(terminated)]),
    }


def rlds_steps__right_2(observations, actions, rewards, terminated):
    t = np.arange(len(observations))
    last = t == t[-1]
    terminal = np.logical_and(last, terminated)
    return dict(
        observation=observations,
        action=np.pad(actions, [(0, 1), (0, 0)]),
        reward=np.pad(rewards, (0, 1)),
        discount=np.append(~terminal[1:], False).astype(np.float32),
        is_first=t == 0,
        is_last=last,
        is_terminal=terminal,
    )


def rlds_steps__wrong_1(observations, actions, rewards, terminated):
    """Leaves the filler step's discount at 1 when the episode was cut off."""
    n = len(observations)
    discount = np.ones(n)
    first, last, terminal = np.zeros((3, n), dtype=bool)
    first[0] = last[-1] = True
    if terminated:
        discount[-2:] = 0
        terminal[-1] = True
    return dict(
        observation=observations.copy(), action=np.vstack([actions, 0 * actions[0]]),
        reward=np.append(rewards, 0), discount=discount,
        is_first=first, is_last=last, is_terminal=terminal,
    )


def rlds_steps__wrong_2(observations, actions, rewards, terminated):
    """Builds the flags once with a chained assignment, so is_last and is_terminal are one array."""
    T = len(rewards)
    s = {"observation": observations, "reward": np.r_[rewards, 0]}
    s["action"] = np.r_[actions, np.zeros((1, actions.shape[1]))]
    s["discount"] = np.r_[np.ones(T - 1), 1 - terminated, 0]
    s["is_first"] = np.arange(T + 1) == 0
    s["is_last"] = s["is_terminal"] = np.zeros(T + 1, bool)
    s["is_last"][T] = True
    s["is_terminal"][T] = terminated
    return s


def rlds_steps__wrong_3(observations, actions, rewards, terminated):
    """Makes the action array with zeros_like(observations)'s dtype, truncating for integers."""
    T, D = actions.shape
    action = np.zeros_like(observations, shape=(T + 1, D))
    action[:T] = actions
    i = np.arange(T + 1)
    return {
        "observation": observations,
        "action": action,
        "reward": np.concatenate([rewards, [0.0]]),
        "discount": (i < T - int(terminated)).astype(float),
        "is_first": i == 0,
        "is_last": i == T,
        "is_terminal": (i == T) & bool(terminated),
    }


def transitions__right_1(steps):
    keep = [i for i in range(len(steps["is_first"]) - 1) if not steps["is_first"][i + 1]]
    after = [i + 1 for i in keep]
    out = {key: steps[key][keep] for key in ("observation", "action", "reward")}
    out["next_observation"] = steps["observation"][after]
    out["terminated"] = steps["is_terminal"][after]
    return out


def transitions__right_2(steps):
    starts = np.flatnonzero(steps["is_first"])

    def cut(key, part):
        return np.concatenate([ep[part] for ep in np.split(steps[key], starts)])

    head, tail = slice(None, -1), slice(1, None)
    return dict(
        observation=cut("observation", head),
        action=cut("action", head),
        reward=cut("reward", head),
        next_observation=cut("observation", tail),
        terminated=cut("is_terminal", tail),
    )


def transitions__wrong_1(steps):
    """Finds the episode ends from is_last, which some files never set."""
    i = np.where(~steps["is_last"][:-1])[0]
    return {
        "observation": steps["observation"][i],
        "action": steps["action"][i],
        "reward": steps["reward"][i],
        "next_observation": steps["observation"][i + 1],
        "terminated": steps["is_terminal"][i + 1],
    }


def transitions__wrong_2(steps):
    """Loops between consecutive is_first marks, and so drops the final episode."""
    starts = np.flatnonzero(steps["is_first"])
    rows = [t for a, b in zip(starts, starts[1:]) for t in range(a, b - 1)]
    rows = np.array(rows, dtype=int)
    out = {k: steps[k][rows] for k in ["observation", "action", "reward"]}
    out.update(
        next_observation=steps["observation"][rows + 1], terminated=steps["is_terminal"][rows + 1]
    )
    return out


def transitions__wrong_3(steps):
    """Reads 'terminated' from the next step's discount, whose filler is 0 after a cut-off too."""
    ok = np.logical_not(steps["is_first"][1:])
    return dict(
        observation=steps["observation"][:-1][ok],
        action=steps["action"][:-1][ok],
        reward=steps["reward"][:-1][ok],
        next_observation=steps["observation"][1:][ok],
        terminated=steps["discount"][1:][ok] == 0,
    )


def mixture_weights__right_1(sizes, weights, power):
    total = sum(float(w) * float(n) ** power for w, n in zip(weights, sizes))
    p = []
    for w, n in zip(weights, sizes):
        p += [float(w) * float(n) ** power / total / n] * int(n)
    return np.array(p)


def mixture_weights__right_2(sizes, weights, power):
    p = np.repeat(weights * np.float_power(sizes, power - 1), sizes)
    return p / p.sum()


def mixture_weights__wrong_1(sizes, weights, power):
    """Gives each step its dataset's whole chance and renormalises, so size counts twice."""
    p = np.repeat(weights * sizes**power, sizes)
    return p / np.sum(p)


def mixture_weights__wrong_2(sizes, weights, power):
    """Raises the weight to the power too."""
    share = (weights * sizes) ** power
    share = share / share.sum()
    return np.concatenate([np.ones(n) * s / n for s, n in zip(share, sizes)])


def mixture_weights__wrong_3(sizes, weights, power):
    """Raises integer sizes to power - 1, which NumPy refuses when power is the integer 0."""
    each = weights * sizes ** (power - 1)
    return np.repeat(each / np.dot(each, sizes), sizes)
