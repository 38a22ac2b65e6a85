# ruff: noqa
import math

import numpy as np


def fit_statistics__right_1(episodes, method):
    rows = [row for episode in episodes for row in episode]
    low, high = [], []
    for column in zip(*rows):
        if method == "z-score":
            a, b = np.mean(column) - np.std(column), np.mean(column) + np.std(column)
        elif method == "min-max":
            a, b = min(column), max(column)
        else:
            a, b = np.percentile(column, 1), np.percentile(column, 99)
        low.append(a)
        high.append(b)
    return {"low": np.array(low), "high": np.array(high), "clip": method != "z-score"}


def fit_statistics__right_2(episodes, method):
    X = np.vstack(episodes).astype(float)
    q = {"min-max": [0, 1], "percentile": [0.01, 0.99]}.get(method)
    low, high = np.quantile(X, q, axis=0) if q else X.mean(0) + np.outer([-1, 1], X.std(0))
    return dict(low=low, high=high, clip=q is not None)


def fit_statistics__wrong_1(episodes, method):
    """Takes the mean as the mean of the episodes' means, ignoring their lengths."""
    data = np.concatenate(episodes)
    if method == "z-score":
        mean = np.mean([e.mean(axis=0) for e in episodes], axis=0)
        return {"low": mean - data.std(axis=0), "high": mean + data.std(axis=0), "clip": False}
    low, high = np.percentile(data, [0, 100] if method == "min-max" else [1, 99], axis=0)
    return {"low": low, "high": high, "clip": True}


def fit_statistics__wrong_2(episodes, method):
    """Takes the variance as E[x^2] - E[x]^2, which goes negative (NaN) on a constant column."""
    X = np.vstack(episodes)
    if method == "min-max":
        lo, hi = X.min(0), X.max(0)
    elif method == "percentile":
        lo, hi = np.percentile(X, (1, 99), axis=0)
    else:
        sd = np.sqrt((X**2).mean(0) - X.mean(0) ** 2)
        lo, hi = X.mean(0) - sd, X.mean(0) + sd
    return {"low": lo, "high": hi, "clip": method != "z-score"}


def fit_statistics__wrong_3(episodes, method):
    """Passes fractions to np.percentile, getting the 0.01th and 0.99th percentiles."""
    a = np.concatenate(episodes, axis=0)
    table = {
        "z-score": (a.mean(0) - a.std(0), a.mean(0) + a.std(0), False),
        "min-max": (a.min(0), a.max(0), True),
        "percentile": (np.percentile(a, 0.01, axis=0), np.percentile(a, 0.99, axis=0), True),
    }
    return dict(zip(["low", "high", "clip"], table[method]))


def normalise__right_1(actions, stats):
    out = np.zeros(np.shape(actions))
    for d, (low, high) in enumerate(zip(stats["low"], stats["high"])):
        if low != high:
            out[..., d] = 2 * (actions[..., d] - float(low)) / (high - low) - 1
    if stats["clip"]:
        out[out > 1] = 1
        out[out < -1] = -1
    return out


def normalise__right_2(actions, stats):
    lo, hi = np.array([stats["low"], stats["high"]], dtype=float)
    z = (actions - (lo + hi) / 2) / np.where(hi == lo, np.inf, (hi - lo) / 2)
    return z.clip(-1, 1) if stats["clip"] else z


def normalise__wrong_1(actions, stats):
    """Detects flat dimensions with isclose, so a narrow range far from 0 is zeroed too."""
    low, high = np.asarray(stats["low"]), np.asarray(stats["high"])
    flat = np.isclose(low, high)
    out = np.where(flat, 0.0, 2 * (actions - low) / np.where(flat, 1, high - low) - 1)
    return np.clip(out, -1, 1) if stats["clip"] else out


def normalise__wrong_2(actions, stats):
    """Replaces a zero half-width by 1, so a flat dimension is 0 only at the bound itself."""
    low, high = np.array(stats["low"]), np.array(stats["high"])
    half = (high - low) / 2
    half[half == 0] = 1
    out = (actions - (high + low) / 2) / half
    if stats["clip"]:
        out = np.clip(out, -1, 1)
    return out


def normalise__wrong_3(actions, stats):
    """Zeroes flat dimensions with out[:, flat], which works only for two-dimensional input."""
    low, high = np.array(stats["low"], float), np.array(stats["high"], float)
    flat = low == high
    out = 2 * (actions - low) / (high - low + flat) - 1
    if flat.any():
        out[:, flat] = 0
    return np.clip(out, -1, 1) if stats["clip"] else out


def denormalise__right_1(scaled, stats):
    t = (scaled + 1) / 2
    out = (1 - t) * stats["low"] + t * stats["high"]
    return np.clip(out, stats["low"], stats["high"]) if stats["clip"] else out


def denormalise__right_2(scaled, stats):
    columns = []
    for d in range(scaled.shape[-1]):
        low, high = stats["low"][d], stats["high"][d]
        if stats["clip"]:
            columns.append(np.interp(scaled[..., d], [-1, 1], [low, high]))
        else:
            columns.append(low + (scaled[..., d] + 1) * (high - low) / 2)
    return np.stack(columns, axis=-1)


def denormalise__wrong_1(scaled, stats):
    """Uses np.interp, which always clips, even for z-scores."""
    bounds = zip(stats["low"], stats["high"])
    return np.stack([np.interp(scaled[..., d], (-1, 1), b) for d, b in enumerate(bounds)], -1)


def denormalise__wrong_2(scaled, stats):
    """Clips the caller's array in place."""
    if stats["clip"]:
        scaled[scaled > 1] = 1
        scaled[scaled < -1] = -1
    low, high = np.array(stats["low"]), np.array(stats["high"])
    return (scaled + 1) / 2 * (high - low) + low


def denormalise__wrong_3(scaled, stats):
    """Reuses normalise's guard of a span of 1, so a flat dimension does not return low."""
    low, high = np.asarray(stats["low"]), np.asarray(stats["high"])
    span = np.where(high > low, high - low, 1.0)
    s = np.clip(scaled, -1, 1) if stats["clip"] else scaled
    return low + 0.5 * (s + 1) * span


def bins_in_use__right_1(scaled, bins=256):
    def which(value):
        return max(0, min(bins - 1, math.floor((value + 1) * bins / 2)))

    return which(np.percentile(scaled, 99)) - which(np.percentile(scaled, 1)) + 1


def bins_in_use__right_2(scaled, bins=256):
    inner = np.linspace(-1, 1, bins + 1)[1:-1]
    return int(np.ptp(np.searchsorted(inner, np.quantile(scaled, [0.01, 0.99]), "right"))) + 1


def bins_in_use__wrong_1(scaled, bins=256):
    """Clips the data before taking percentiles, which changes the interpolation."""
    p = np.percentile(np.clip(scaled, -1, 1), [1, 99])
    a, b = np.minimum(((p + 1) / 2 * bins).astype(int), bins - 1)
    return int(b - a + 1)


def bins_in_use__wrong_2(scaled, bins=256):
    """Uses searchsorted's default side, so a value on an edge falls in the bin below."""
    edges = np.linspace(-1, 1, bins + 1)
    idx = np.clip(np.searchsorted(edges, np.percentile(scaled, [1, 99])) - 1, 0, bins - 1)
    return int(idx[1] - idx[0] + 1)


def bins_in_use__wrong_3(scaled, bins=256):
    """Clamps only the low end from below and the high end from above."""
    width = 2 / bins
    first = max(math.floor((np.percentile(scaled, 1) + 1) / width), 0)
    last = min(math.floor((np.percentile(scaled, 99) + 1) / width), bins - 1)
    return last - first + 1


def end_effector_poses__right_1(joints, lengths):
    poses = []
    for row in joints:
        x = y = phi = 0.0
        for q, length in zip(row, lengths):
            phi += q
            x += length * math.cos(phi)
            y += length * math.sin(phi)
        poses.append((x, y, phi))
    return np.array(poses).reshape(-1, 3)


def end_effector_poses__right_2(joints, lengths):
    tip = np.exp(1j * joints).cumprod(axis=1) @ lengths
    return np.c_[tip.real, tip.imag, joints.sum(1)]


def end_effector_poses__wrong_1(joints, lengths):
    """Reads the heading with np.angle, which wraps it."""
    links = np.exp(1j * joints.cumsum(1))
    tip = links @ lengths
    return np.column_stack([tip.real, tip.imag, np.angle(links[:, -1])])


def end_effector_poses__wrong_2(joints, lengths):
    """Adds only the previous joint's angle, which is wrong from the third link on."""
    phi = joints.astype(float)
    phi[:, 1:] = joints[:, 1:] + joints[:, :-1]
    return np.stack([np.cos(phi) @ lengths, np.sin(phi) @ lengths, phi[:, -1]], axis=1)


def end_effector_poses__wrong_3(joints, lengths):
    """Accumulates the heading in a view of the first column, changing joints."""
    phi = joints[:, 0]
    x, y = lengths[0] * np.cos(phi), lengths[0] * np.sin(phi)
    for j in range(1, len(lengths)):
        phi += joints[:, j]
        x += lengths[j] * np.cos(phi)
        y += lengths[j] * np.sin(phi)
    return np.array([x, y, phi]).T


def delta_actions__right_1(poses, metres_per_unit, frame_angle):
    out = np.zeros((len(poses) - 1, 4))
    c, s = math.cos(frame_angle), math.sin(frame_angle)
    for t in range(len(out)):
        dx, dy, turn, _ = poses[t + 1] - poses[t]
        dx, dy = dx * metres_per_unit, dy * metres_per_unit
        out[t] = c * dx - s * dy, s * dx + c * dy, math.remainder(turn, math.tau), poses[t + 1, 3]
    return out


def delta_actions__right_2(poses, metres_per_unit, frame_angle):
    z = np.diff(poses[:, 0] + 1j * poses[:, 1]) * metres_per_unit * np.exp(1j * frame_angle)
    return np.c_[z.real, z.imag, np.diff(np.unwrap(poses[:, 2])), poses[1:, 3]]


def delta_actions__wrong_1(poses, metres_per_unit, frame_angle):
    """Overwrites dx before using it to rotate dy."""
    dx, dy, turn, _ = np.diff(poses, axis=0).T
    dx = dx * np.cos(frame_angle) - dy * np.sin(frame_angle)
    dy = dx * np.sin(frame_angle) + dy * np.cos(frame_angle)
    turn = (turn + np.pi) % (2 * np.pi) - np.pi
    return np.column_stack([dx * metres_per_unit, dy * metres_per_unit, turn, poses[1:, 3]])


def delta_actions__wrong_2(poses, metres_per_unit, frame_angle):
    """Wraps the turn by at most one revolution."""
    d = np.diff(poses.astype(float), axis=0)
    c, s = np.cos(frame_angle), np.sin(frame_angle)
    d[:, :2] = metres_per_unit * d[:, :2] @ np.array([[c, s], [-s, c]])
    d[d[:, 2] > np.pi, 2] -= 2 * np.pi
    d[d[:, 2] < -np.pi, 2] += 2 * np.pi
    d[:, 3] = poses[1:, 3]
    return d


def delta_actions__wrong_3(poses, metres_per_unit, frame_angle):
    """Writes back into the differences, which truncates for poses in whole millimetres."""
    d = poses[1:] - poses[:-1]
    c, s = math.cos(frame_angle), math.sin(frame_angle)
    d[:, :2] = (np.array([[c, -s], [s, c]]) @ d[:, :2].T).T * metres_per_unit
    d[:, 2] = np.arctan2(np.sin(d[:, 2]), np.cos(d[:, 2]))
    d[:, 3] = poses[1:, 3]
    return d


def lower_rate__right_1(actions, factor):
    out = np.zeros((math.ceil(len(actions) / factor), actions.shape[1]))
    for t, action in enumerate(actions):
        out[t // factor, :-1] += action[:-1]
        out[t // factor, -1] = action[-1]
    return out


def lower_rate__right_2(actions, factor):
    starts = np.arange(0, len(actions), factor)
    out = np.add.reduceat(actions, starts, axis=0)
    out[:, -1] = actions[np.minimum(starts + factor, len(actions)) - 1, -1]
    return out


def lower_rate__wrong_1(actions, factor):
    """Pads with zeros, so a short last group's gripper opening is 0."""
    padded = np.pad(actions, ((0, -len(actions) % factor), (0, 0)))
    groups = padded.reshape(-1, factor, actions.shape[1])
    return np.c_[groups[:, :, :-1].sum(1), groups[:, -1, -1]]


def lower_rate__wrong_2(actions, factor):
    """Takes column 3 as the gripper, which is right only for D = 4."""
    rows = []
    for i in range(0, len(actions), factor):
        group = actions[i : i + factor]
        row = group.sum(axis=0)
        row[3] = group[-1, 3]
        rows.append(row)
    return np.array(rows)


def lower_rate__wrong_3(actions, factor):
    """Uses array_split, which evens out the groups instead of leaving a short last one."""
    groups = np.array_split(actions, math.ceil(len(actions) / factor))
    return np.array([[*g[:, :-1].sum(0), g[-1, -1]] for g in groups])


def rlds_steps__right_1(observations, actions, rewards, terminated):
    T = len(actions)
    rows = []
    for t in range(T + 1):
        last = t == T
        rows.append({
            "observation": observations[t],
            "action": np.zeros(actions.shape[1]) if last else actions[t],
            "reward": 0 if last else rewards[t],
            "discount": 0 if last or (terminated and t == T - 1) else 1,
            "is_first": t == 0,
            "is_last": last,
            "is_terminal": bool(last and terminated),
        })
    return {key: np.array([row[key] for row in rows]) for key in rows[0]}


def rlds_steps__right_2(observations, actions, rewards, terminated):
    t, T = np.arange(len(observations)), len(rewards)
    return dict(
        observation=observations,
        action=np.pad(actions, ((0, 1), (0, 0))),
        reward=np.r_[rewards, 0],
        discount=(t < T - int(terminated)).astype(np.float32),
        is_first=t == 0,
        is_last=t == T,
        is_terminal=(t == T) & bool(terminated),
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
        observation=observations.copy(), action=np.vstack([actions, 0 * actions[:1]]),
        reward=np.append(rewards, 0), discount=discount,
        is_first=first, is_last=last, is_terminal=terminal,
    )


def rlds_steps__wrong_2(observations, actions, rewards, terminated):
    """is_terminal is the same array as is_last, so a cut-off episode loses its is_last."""
    T = len(actions)
    is_last = np.array([False] * T + [True])
    is_terminal = is_last
    is_terminal[-1] = terminated
    return {
        "observation": np.array(observations),
        "action": np.concatenate([actions, np.zeros_like(actions[:1])]),
        "reward": np.array(list(rewards) + [0.0]),
        "discount": np.array([1.0] * (T - 1) + [0.0 if terminated else 1.0, 0.0]),
        "is_first": np.array([True] + [False] * T),
        "is_last": is_last,
        "is_terminal": is_terminal,
    }


def rlds_steps__wrong_3(observations, actions, rewards, terminated):
    """The three flags are floats, not booleans."""
    eye = np.eye(len(observations))
    steps = {"observation": observations, "is_first": eye[0], "is_last": eye[-1]}
    steps["is_terminal"] = eye[-1] * terminated
    steps["action"] = np.pad(actions, [(0, 1), (0, 0)])
    steps["reward"] = np.pad(rewards, (0, 1))
    steps["discount"] = 1 - eye[-1] - eye[-2] * terminated
    return steps


def transitions__right_1(steps):
    now = [t for t in range(len(steps["is_first"]) - 1) if not steps["is_first"][t + 1]]
    after = [t + 1 for t in now]
    out = {key: steps[key][now] for key in ["observation", "action", "reward"]}
    out["next_observation"] = steps["observation"][after]
    out["terminated"] = steps["is_terminal"][after]
    return out


def transitions__right_2(steps):
    keep = np.logical_not(steps["is_first"][1:])
    return dict(
        observation=steps["observation"][:-1][keep],
        action=steps["action"][:-1][keep],
        reward=steps["reward"][:-1][keep],
        next_observation=steps["observation"][1:][keep],
        terminated=steps["is_terminal"][1:][keep],
    )


def transitions__wrong_1(steps):
    """Closes an episode only at the next is_first, so the final episode is dropped."""
    starts = np.flatnonzero(steps["is_first"])
    i = np.array([t for a, b in zip(starts, starts[1:]) for t in range(a, b - 1)], dtype=int)
    out = {key: steps[key][i] for key in ("observation", "action", "reward")}
    out.update(next_observation=steps["observation"][i + 1], terminated=steps["is_terminal"][i + 1])
    return out


def transitions__wrong_2(steps):
    """Reads terminated from a zero discount instead of the next step's is_terminal."""
    i = np.where(~steps["is_first"][1:])[0]
    return {
        "observation": steps["observation"][i],
        "action": steps["action"][i],
        "reward": steps["reward"][i],
        "next_observation": steps["observation"][i + 1],
        "terminated": steps["discount"][i] == 0,
    }


def transitions__wrong_3(steps):
    """Finds episode ends with is_last, which some files never set."""
    out = {k: [] for k in ["observation", "action", "reward", "next_observation", "terminated"]}
    for t in range(len(steps["reward"]) - 1):
        if steps["is_last"][t] or steps["is_terminal"][t]:
            continue
        for key in ["observation", "action", "reward"]:
            out[key].append(steps[key][t])
        out["next_observation"].append(steps["observation"][t + 1])
        out["terminated"].append(steps["is_terminal"][t + 1])
    return {k: np.array(v) for k, v in out.items()}


def mixture_weights__right_1(sizes, weights, power):
    mass = [float(w) * float(n) ** power for w, n in zip(weights, sizes)]
    out = []
    for m, n in zip(mass, sizes):
        out.extend([m / sum(mass) / n] * int(n))
    return np.array(out)


def mixture_weights__right_2(sizes, weights, power):
    p = np.repeat(weights * np.float_power(sizes, power - 1), sizes)
    return p / p.sum()


def mixture_weights__wrong_1(sizes, weights, power):
    """Does not share a dataset's chance among its steps, so size counts twice."""
    p = np.repeat(weights * sizes ** float(power), sizes)
    return p / p.sum()


def mixture_weights__wrong_2(sizes, weights, power):
    """Raises integer sizes to power - 1, which is an error for the integer power 0."""
    per_step = weights * sizes ** (power - 1)
    return np.repeat(per_step / (per_step @ sizes), sizes)


def mixture_weights__wrong_3(sizes, weights, power):
    """Raises the weights to the power as well."""
    p = np.power(weights * sizes, float(power))
    return np.concatenate([np.full(n, share / n) for n, share in zip(sizes, p / p.sum())])
