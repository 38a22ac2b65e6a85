# ruff: noqa
import math

import numpy as np


def fit_statistics__right_1(episodes, method):
    data = np.vstack(episodes)
    if method == "z-score":
        mean = data.sum(0) / len(data)
        std = np.sqrt(((data - mean) ** 2).sum(0) / len(data))
        return dict(low=mean - std, high=mean + std, clip=False)
    low, high = np.quantile(data, {"min-max": [0, 1], "percentile": [0.01, 0.99]}[method], axis=0)
    return dict(low=low, high=high, clip=True)


def fit_statistics__right_2(episodes, method):
    low, high = [], []
    for column in np.array([step for episode in episodes for step in episode], dtype=float).T:
        if method == "z-score":
            a, b = column.mean() - column.std(), column.mean() + column.std()
        elif method == "min-max":
            a, b = min(column), max(column)
        else:
            a, b = np.percentile(column, 1), np.percentile(column, 99)
        low.append(a)
        high.append(b)
    return {"low": np.array(low), "high": np.array(high), "clip": method != "z-score"}


def fit_statistics__wrong_1(episodes, method):
    """Passes 0.01 and 0.99 to np.percentile."""
    x = np.concatenate(episodes)
    if method == "z-score":
        return {"low": x.mean(0) - x.std(0), "high": x.mean(0) + x.std(0), "clip": False}
    if method == "min-max":
        return {"low": x.min(0), "high": x.max(0), "clip": True}
    return {"low": np.percentile(x, 0.01, 0), "high": np.percentile(x, 0.99, 0), "clip": True}


def fit_statistics__wrong_2(episodes, method):
    """The z-score's mean is the mean of the episodes' means, ignoring their lengths."""
    x = np.vstack(episodes)
    if method == "z-score":
        mean = np.mean([e.mean(axis=0) for e in episodes], axis=0)
        low, high = mean - x.std(axis=0), mean + x.std(axis=0)
    else:
        low, high = np.percentile(x, (0, 100) if method == "min-max" else (1, 99), axis=0)
    return {"low": low, "high": high, "clip": method != "z-score"}


def fit_statistics__wrong_3(episodes, method):
    """Adds 1e-8 to the standard deviation, so a constant dimension has low != high."""
    x = np.concatenate(episodes, axis=0)
    mean, std = x.mean(0), x.std(0) + 1e-8
    low, high = {
        "z-score": (mean - std, mean + std),
        "min-max": (x.min(0), x.max(0)),
        "percentile": np.percentile(x, [1, 99], axis=0),
    }[method]
    return {"low": low, "high": high, "clip": method != "z-score"}


def normalise__right_1(actions, stats):
    out = np.zeros(actions.shape)
    for d, (low, high) in enumerate(zip(stats["low"], stats["high"])):
        if low != high:
            out[..., d] = 2 * (actions[..., d].astype(float) - low) / (float(high) - low) - 1
    return out.clip(-1, 1) if stats["clip"] else out


def normalise__right_2(actions, stats):
    low, high = np.array(stats["low"], float), np.array(stats["high"], float)
    with np.errstate(divide="ignore", invalid="ignore"):
        z = (actions - (low + high) / 2) / ((high - low) / 2)
    z = np.where(low == high, 0.0, z)
    return np.minimum(1, np.maximum(-1, z)) if stats["clip"] else z


def normalise__wrong_1(actions, stats):
    """Writes into zeros_like(actions), which truncates for integer actions."""
    low, high = np.asarray(stats["low"]), np.asarray(stats["high"])
    out, ok = np.zeros_like(actions), low != high
    out[..., ok] = 2 * (actions[..., ok] - low[ok]) / (high - low)[ok] - 1
    return np.clip(out, -1, 1) if stats["clip"] else out


def normalise__wrong_2(actions, stats):
    """Gives a constant dimension half-width 1, so it is 0 only when the action equals low."""
    low, high = np.array(stats["low"]), np.array(stats["high"])
    half = np.where(high == low, 1, (high - low) / 2)
    z = (actions - (low + high) / 2) / half
    return z.clip(-1, 1) if stats["clip"] else z


def normalise__wrong_3(actions, stats):
    """Uses np.isclose for low == high, so a narrow range far from zero is zeroed."""
    low, high = np.asarray(stats["low"], float), np.asarray(stats["high"], float)
    flat = np.isclose(low, high)
    z = 2 * (actions - low) / np.where(flat, 1, high - low) - 1
    if stats["clip"]:
        z = np.clip(z, -1, 1)
    return np.where(flat, 0, z)


def denormalise__right_1(scaled, stats):
    low, high = np.array(stats["low"], float), np.array(stats["high"], float)
    out = (low + high) / 2 + scaled * (high - low) / 2
    return np.clip(out, low, high) if stats["clip"] else out


def denormalise__right_2(scaled, stats):
    columns = []
    for d, (low, high) in enumerate(zip(stats["low"], stats["high"])):
        if stats["clip"]:
            columns.append(np.interp(scaled[..., d], [-1, 1], [low, high]))
        else:
            columns.append(low + (scaled[..., d] + 1) / 2 * (high - low))
    return np.stack(columns, axis=-1)


def denormalise__wrong_1(scaled, stats):
    """Always clips, even for z-scores."""
    low, high = np.asarray(stats["low"]), np.asarray(stats["high"])
    return low + (np.clip(scaled, -1, 1) + 1) * (high - low) / 2


def denormalise__wrong_2(scaled, stats):
    """Does not convert the bounds to arrays, so lists raise."""
    if stats["clip"]:
        scaled = scaled.clip(-1, 1)
    return 0.5 * (scaled + 1) * (stats["high"] - stats["low"]) + stats["low"]


def denormalise__wrong_3(scaled, stats):
    """Clips the caller's array in place."""
    if stats["clip"]:
        scaled[scaled > 1] = 1
        scaled[scaled < -1] = -1
    return (scaled + 1) / 2 * np.subtract(stats["high"], stats["low"]) + stats["low"]


def bins_in_use__right_1(scaled, bins=256):
    inner = np.linspace(-1, 1, bins + 1)[1:-1]
    a, b = np.searchsorted(inner, np.quantile(scaled, [0.01, 0.99]), side="right")
    return int(b - a + 1)


def bins_in_use__right_2(scaled, bins=256):
    def which(q):
        return max(0, min(bins - 1, math.floor((np.percentile(scaled, q) + 1) * bins / 2)))

    return len(range(which(1), which(99) + 1))


def bins_in_use__wrong_1(scaled, bins=256):
    """Clips the data before taking percentiles, which shifts the interpolation."""
    p = np.percentile(np.clip(scaled, -1, 1), [1, 99])
    a, b = np.minimum(((p + 1) / 2 * bins).astype(int), bins - 1)
    return int(b - a + 1)


def bins_in_use__wrong_2(scaled, bins=256):
    """A value of 1 or more lands in an extra bin past the last."""
    a, b = np.clip(np.percentile(scaled, [1, 99]), -1, 1)
    return int((b + 1) / 2 * bins) - int((a + 1) / 2 * bins) + 1


def bins_in_use__wrong_3(scaled, bins=256):
    """searchsorted's default side gives a bin its upper edge instead of its lower."""
    edges = np.linspace(-1, 1, bins + 1)
    index = np.clip(np.searchsorted(edges, np.percentile(scaled, [1, 99])) - 1, 0, bins - 1)
    return int(index[1] - index[0]) + 1


def end_effector_poses__right_1(joints, lengths):
    poses = np.zeros((len(joints), 3))
    for t, row in enumerate(joints):
        x = y = heading = 0.0
        for angle, length in zip(row, lengths):
            heading += angle
            x += length * math.cos(heading)
            y += length * math.sin(heading)
        poses[t] = x, y, heading
    return poses


def end_effector_poses__right_2(joints, lengths):
    tip = np.exp(1j * joints.cumsum(axis=1)) @ lengths
    return np.c_[tip.real, tip.imag, joints.sum(axis=1)]


def end_effector_poses__wrong_1(joints, lengths):
    """The heading is the direction from the base to the tip."""
    phi = np.cumsum(joints, axis=1)
    x, y = np.cos(phi) @ lengths, np.sin(phi) @ lengths
    return np.stack([x, y, np.arctan2(y, x)], axis=1)


def end_effector_poses__wrong_2(joints, lengths):
    """Adds only the previous joint's angle, which is wrong from the third link on."""
    phi = joints.astype(float)
    for j in range(1, len(lengths)):
        phi[:, j] = joints[:, j] + joints[:, j - 1]
    return np.column_stack([np.cos(phi) @ lengths, np.sin(phi) @ lengths, phi[:, -1]])


def end_effector_poses__wrong_3(joints, lengths):
    """Accumulates the heading in a view of the first column, changing joints."""
    heading = joints[:, 0]
    x, y = lengths[0] * np.cos(heading), lengths[0] * np.sin(heading)
    for j in range(1, len(lengths)):
        heading += joints[:, j]
        x += lengths[j] * np.cos(heading)
        y += lengths[j] * np.sin(heading)
    return np.array([x, y, heading]).T


def delta_actions__right_1(poses, metres_per_unit, frame_angle):
    c, s = math.cos(frame_angle), math.sin(frame_angle)
    out = np.empty((len(poses) - 1, 4))
    for t in range(len(out)):
        dx, dy, turn, _ = poses[t + 1] - poses[t]
        dx, dy = dx * metres_per_unit, dy * metres_per_unit
        turn = math.atan2(math.sin(turn), math.cos(turn))
        out[t] = c * dx - s * dy, s * dx + c * dy, turn, poses[t + 1, 3]
    return out


def delta_actions__right_2(poses, metres_per_unit, frame_angle):
    move = np.diff((poses[:, 0] + 1j * poses[:, 1]) * metres_per_unit * np.exp(1j * frame_angle))
    return np.column_stack([move.real, move.imag, np.diff(np.unwrap(poses[:, 2])), poses[1:, 3]])


def delta_actions__wrong_1(poses, metres_per_unit, frame_angle):
    """Multiplies row vectors by R without transposing, so it rotates the wrong way."""
    d = np.diff(poses, axis=0)
    c, s = np.cos(frame_angle), np.sin(frame_angle)
    xy = metres_per_unit * d[:, :2] @ np.array([[c, -s], [s, c]])
    return np.c_[xy, (d[:, 2] + np.pi) % (2 * np.pi) - np.pi, poses[1:, 3]]


def delta_actions__wrong_2(poses, metres_per_unit, frame_angle):
    """Overwrites dx before using it to rotate dy."""
    dx, dy, turn, _ = np.diff(poses, axis=0).T
    dx = dx * np.cos(frame_angle) - dy * np.sin(frame_angle)
    dy = dx * np.sin(frame_angle) + dy * np.cos(frame_angle)
    turn = np.arctan2(np.sin(turn), np.cos(turn))
    return np.stack([dx * metres_per_unit, dy * metres_per_unit, turn, poses[1:, 3]], 1)


def delta_actions__wrong_3(poses, metres_per_unit, frame_angle):
    """Wraps with fmod, which leaves turns below -pi unwrapped."""
    out = (poses[1:] - poses[:-1]).astype(float)
    c, s = np.cos(frame_angle), np.sin(frame_angle)
    out[:, :2] = out[:, :2] @ np.array([[c, s], [-s, c]]) * metres_per_unit
    out[:, 2] = np.fmod(out[:, 2] + np.pi, 2 * np.pi) - np.pi
    out[:, 3] = poses[1:, 3]
    return out


def lower_rate__right_1(actions, factor):
    out = np.zeros((math.ceil(len(actions) / factor), actions.shape[1]))
    for t, action in enumerate(actions):
        out[t // factor, :-1] += action[:-1]
        out[t // factor, -1] = action[-1]
    return out


def lower_rate__right_2(actions, factor):
    starts = np.arange(0, len(actions), factor)
    ends = np.minimum(starts + factor, len(actions)) - 1
    return np.hstack([np.add.reduceat(actions, starts)[:, :-1], actions[ends, -1:]])


def lower_rate__wrong_1(actions, factor):
    """Pads with zeros, so a short last group has a gripper opening of 0."""
    padded = np.pad(actions, ((0, -len(actions) % factor), (0, 0)))
    groups = padded.reshape(-1, factor, actions.shape[1])
    return np.c_[groups[:, :, :-1].sum(1), groups[:, -1, -1]]


def lower_rate__wrong_2(actions, factor):
    """Averages the moves instead of summing them."""
    groups = [actions[i : i + factor] for i in range(0, len(actions), factor)]
    return np.array([np.append(g[:, :-1].mean(axis=0), g[-1, -1]) for g in groups])


def lower_rate__wrong_3(actions, factor):
    """Takes column 3 for the gripper, which is right only when D is 4."""
    rows = []
    for start in range(0, len(actions), factor):
        group = actions[start : start + factor]
        row = group.sum(axis=0)
        row[3:] = group[-1, 3:]
        rows.append(row)
    return np.array(rows)


def rlds_steps__right_1(observations, actions, rewards, terminated):
    n, rows = len(actions), []
    for t in range(n + 1):
        last = t == n
        rows.append(
            {
                "observation": observations[t],
                "action": np.zeros_like(actions[0]) if last else actions[t],
                "reward": 0.0 if last else rewards[t],
                "discount": 0.0 if last or (terminated and t == n - 1) else 1.0,
                "is_first": t == 0,
                "is_last": last,
                "is_terminal": bool(last and terminated),
            }
        )
    return {key: np.array([row[key] for row in rows]) for key in rows[0]}


def rlds_steps__right_2(observations, actions, rewards, terminated):
    t, n = np.arange(len(observations)), len(rewards)
    return dict(
        observation=observations,
        action=np.pad(actions, ((0, 1), (0, 0))),
        reward=np.pad(rewards, (0, 1)),
        discount=(t < n - int(terminated)).astype(np.float32),
        is_first=t == 0,
        is_last=t == n,
        is_terminal=(t == n) & bool(terminated),
    )


def rlds_steps__wrong_1(observations, actions, rewards, terminated):
    """is_terminal is the same array as is_last, so a cut-off episode loses is_last."""
    n = len(actions)
    last = np.zeros(n + 1, bool)
    last[-1] = True
    terminal = last
    terminal[-1] = terminated
    return dict(
        observation=observations.copy(),
        action=np.vstack([actions, np.zeros(actions.shape[1])]),
        reward=np.append(rewards, 0),
        discount=np.array([1.0] * (n - 1) + [float(not terminated), 0.0]),
        is_first=np.arange(n + 1) == 0,
        is_last=last,
        is_terminal=terminal,
    )


def rlds_steps__wrong_2(observations, actions, rewards, terminated):
    """The last step's discount stays 1 when the episode was cut off."""
    t = np.arange(len(actions) + 1)
    discount = np.ones(len(t))
    if terminated:
        discount[-2:] = 0
    return {
        "observation": observations,
        "action": np.concatenate([actions, np.zeros_like(actions[:1])]),
        "reward": np.r_[rewards, 0.0],
        "discount": discount,
        "is_first": t == 0,
        "is_last": t == t[-1],
        "is_terminal": np.logical_and(t == t[-1], terminated),
    }


def rlds_steps__wrong_3(observations, actions, rewards, terminated):
    """Puts each reward on the step after its action."""
    n = len(rewards)
    return {
        "observation": np.array(observations),
        "action": np.array([*actions, np.zeros_like(actions[0])]),
        "reward": np.array([0, *rewards]),
        "discount": np.array([1.0] * (n - 1) + [0.0 if terminated else 1.0, 0.0]),
        "is_first": np.array([True] + [False] * n),
        "is_last": np.array([False] * n + [True]),
        "is_terminal": np.array([False] * n + [terminated]),
    }


def transitions__right_1(steps):
    rows = [t for t in range(len(steps["is_first"]) - 1) if not steps["is_first"][t + 1]]
    following = [t + 1 for t in rows]
    out = {key: steps[key][rows] for key in ("observation", "action", "reward")}
    out["next_observation"] = steps["observation"][following]
    out["terminated"] = steps["is_terminal"][following]
    return out


def transitions__right_2(steps):
    starts = np.flatnonzero(steps["is_first"])
    starts = starts[starts > 0]

    def gather(key, part):
        return np.concatenate([episode[part] for episode in np.split(steps[key], starts)])

    head, tail = slice(None, -1), slice(1, None)
    return dict(
        observation=gather("observation", head),
        action=gather("action", head),
        reward=gather("reward", head),
        next_observation=gather("observation", tail),
        terminated=gather("is_terminal", tail),
    )


def transitions__wrong_1(steps):
    """Trusts is_last instead of is_first."""
    i = np.flatnonzero(~steps["is_last"][:-1])
    out = {key: steps[key][i] for key in ["observation", "action", "reward"]}
    out.update(next_observation=steps["observation"][i + 1], terminated=steps["is_terminal"][i + 1])
    return out


def transitions__wrong_2(steps):
    """Reads terminated from the next step's zero discount instead of is_terminal."""
    keep = ~steps["is_first"][1:]
    return {
        "observation": steps["observation"][:-1][keep],
        "action": steps["action"][:-1][keep],
        "reward": steps["reward"][:-1][keep],
        "next_observation": steps["observation"][1:][keep],
        "terminated": steps["discount"][1:][keep] == 0,
    }


def transitions__wrong_3(steps):
    """The last episode ends one step early, so its final transition is lost."""
    starts = list(np.where(steps["is_first"])[0])
    ends = starts[1:] + [len(steps["is_first"]) - 1]
    i = np.array([t for a, b in zip(starts, ends) for t in range(a, b - 1)], dtype=int)
    return dict(
        observation=steps["observation"][i],
        action=steps["action"][i],
        reward=steps["reward"][i],
        next_observation=steps["observation"][i + 1],
        terminated=steps["is_terminal"][i + 1],
    )


def mixture_weights__right_1(sizes, weights, power):
    shares = [float(w) * float(n) ** power for n, w in zip(sizes, weights)]
    out = []
    for n, share in zip(sizes, shares):
        out.extend([share / sum(shares) / n] * int(n))
    return np.array(out)


def mixture_weights__right_2(sizes, weights, power):
    per_step = np.repeat(weights * np.float_power(sizes, power - 1), sizes)
    return per_step / per_step.sum()


def mixture_weights__wrong_1(sizes, weights, power):
    """Does not divide a dataset's share among its steps."""
    p = np.repeat(weights * sizes**power, sizes)
    return p / p.sum()


def mixture_weights__wrong_2(sizes, weights, power):
    """Raises the weight to the power too."""
    p = (weights * sizes) ** power
    return np.concatenate([np.full(n, q / n) for n, q in zip(sizes, p / p.sum())])


def mixture_weights__wrong_3(sizes, weights, power):
    """Multiplies the caller's weights in place."""
    p = np.asarray(weights, dtype=float)
    p *= sizes**power
    return np.repeat(p / p.sum() / sizes, sizes)
