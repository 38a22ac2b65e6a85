# ruff: noqa
import math
import statistics
import numpy as np


def fit_statistics__right_1(episodes, method):
    low, high = [], []
    for d in range(episodes[0].shape[1]):
        column = [float(row[d]) for episode in episodes for row in episode]
        if method == "z-score":
            mean, std = statistics.mean(column), statistics.pstdev(column)
            lo, hi = mean - std, mean + std
        elif method == "min-max":
            lo, hi = min(column), max(column)
        else:
            lo, hi = np.percentile(column, 1), np.percentile(column, 99)
        low.append(lo)
        high.append(hi)
    return {"low": np.array(low), "high": np.array(high), "clip": method != "z-score"}


def fit_statistics__right_2(episodes, method):
    X = np.vstack(episodes).astype(float)
    if method == "z-score":
        return dict(low=X.mean(0) - X.std(0), high=X.mean(0) + X.std(0), clip=False)
    low, high = np.quantile(X, {"min-max": [0, 1], "percentile": [0.01, 0.99]}[method], axis=0)
    return dict(low=low, high=high, clip=True)


def fit_statistics__wrong_1(episodes, method):
    """Passes 0.01 and 0.99 to np.percentile, which expects 1 and 99."""
    X = np.concatenate(episodes)
    if method == "percentile":
        low, high = np.percentile(X, 0.01, axis=0), np.percentile(X, 0.99, axis=0)
    elif method == "min-max":
        low, high = X.min(0), X.max(0)
    else:
        low, high = X.mean(0) - X.std(0), X.mean(0) + X.std(0)
    return {"low": low, "high": high, "clip": method != "z-score"}


def fit_statistics__wrong_2(episodes, method):
    """Adds 1e-8 to the variance, so a constant dimension no longer has low equal to high."""
    data = np.concatenate(episodes, axis=0)
    if method == "z-score":
        mean, std = data.mean(0), np.sqrt(data.var(0) + 1e-8)
        return {"low": mean - std, "high": mean + std, "clip": False}
    q = 0 if method == "min-max" else 1
    return {"low": np.percentile(data, q, 0), "high": np.percentile(data, 100 - q, 0), "clip": True}


def fit_statistics__wrong_3(episodes, method):
    """The z-score's mean is the mean of the episodes' means, ignoring their lengths."""
    rows = np.array([row for episode in episodes for row in episode])
    if method == "min-max":
        return {"low": rows.min(axis=0), "high": rows.max(axis=0), "clip": True}
    if method == "percentile":
        low, high = np.percentile(rows, [1, 99], axis=0)
        return {"low": low, "high": high, "clip": True}
    mean = np.mean([episode.mean(axis=0) for episode in episodes], axis=0)
    return {"low": mean - rows.std(axis=0), "high": mean + rows.std(axis=0), "clip": False}


def normalise__right_1(actions, stats):
    result = np.zeros(actions.shape)
    for index in np.ndindex(actions.shape):
        lo, hi = float(stats["low"][index[-1]]), float(stats["high"][index[-1]])
        if lo != hi:
            value = 2 * (float(actions[index]) - lo) / (hi - lo) - 1
            result[index] = max(-1, min(1, value)) if stats["clip"] else value
    return result


def normalise__right_2(actions, stats):
    low, high = np.array(stats["low"], float), np.array(stats["high"], float)
    mid, half = (low + high) / 2, (high - low) / 2
    z = np.divide(actions - mid, half, out=np.zeros(np.shape(actions)), where=half != 0)
    return z.clip(-1, 1) if stats["clip"] else z


def normalise__wrong_1(actions, stats):
    """Uses np.isclose for constant dimensions, so a narrow range far from 0 is zeroed."""
    low, high = np.asarray(stats["low"]), np.asarray(stats["high"])
    same = np.isclose(low, high)
    z = np.where(same, 0.0, 2 * (actions - low) / np.where(same, 1, high - low) - 1)
    return np.clip(z, -1, 1) if stats["clip"] else z


def normalise__wrong_2(actions, stats):
    """Cleans up with nan_to_num, so a constant dimension gives 0 only at that constant."""
    low, high = np.array(stats["low"]), np.array(stats["high"])
    with np.errstate(all="ignore"):
        out = np.nan_to_num(2 * (actions - low) / (high - low) - 1)
    if stats["clip"]:
        out = np.clip(out, -1, 1)
    return out


def normalise__wrong_3(actions, stats):
    """Writes into a copy of actions, which truncates the result when they are integers."""
    out = actions.copy()
    for d, (lo, hi) in enumerate(zip(stats["low"], stats["high"])):
        column = 0 if lo == hi else 2 * (actions[..., d] - lo) / (hi - lo) - 1
        out[..., d] = np.clip(column, -1, 1) if stats["clip"] else column
    return out


def denormalise__right_1(scaled, stats):
    columns = []
    for d in range(scaled.shape[-1]):
        lo, hi = stats["low"][d], stats["high"][d]
        if stats["clip"]:
            columns.append(np.interp(scaled[..., d], [-1, 1], [lo, hi]))
        else:
            columns.append(lo + (scaled[..., d] + 1) / 2 * (hi - lo))
    return np.stack(columns, axis=-1)


def denormalise__right_2(scaled, stats):
    low, high = np.asarray(stats["low"]), np.asarray(stats["high"])
    a = (high + low) / 2 + scaled * (high - low) / 2
    return np.minimum(np.maximum(a, low), high) if stats["clip"] else a


def denormalise__wrong_1(scaled, stats):
    """Clips the result to [-1, 1] in the robot's units instead of clipping the input."""
    low, high = np.array(stats["low"]), np.array(stats["high"])
    a = 0.5 * (scaled + 1) * (high - low) + low
    return np.clip(a, -1, 1) if stats["clip"] else a


def denormalise__wrong_2(scaled, stats):
    """Clips the caller's array in place."""
    if stats["clip"]:
        scaled[scaled > 1] = 1
        scaled[scaled < -1] = -1
    return (scaled + 1) / 2 * np.subtract(stats["high"], stats["low"]) + stats["low"]


def denormalise__wrong_3(scaled, stats):
    """Tests whether the key clip exists, so z-scores are clipped too."""
    lo, hi = (np.array(stats[key], dtype=float) for key in ("low", "high"))
    if "clip" in stats:
        scaled = scaled.clip(-1, 1)
    return lo + (hi - lo) * (scaled + 1) / 2


def bins_in_use__right_1(scaled, bins=256):
    found = []
    for q in (1, 99):
        b = math.floor((np.percentile(scaled, q) + 1) / 2 * bins)
        if b < 0:
            b = 0
        if b > bins - 1:
            b = bins - 1
        found.append(b)
    return found[1] - found[0] + 1


def bins_in_use__right_2(scaled, bins=256):
    lo, hi = np.digitize(np.quantile(scaled, [0.01, 0.99]), np.linspace(-1, 1, bins + 1)[1:-1])
    return int(hi - lo + 1)


def bins_in_use__wrong_1(scaled, bins=256):
    """Clips the data before taking percentiles, which changes an interpolation across a bound."""
    p = np.percentile(np.clip(scaled, -1, 1), [1, 99])
    b = np.minimum(((p + 1) / 2 * bins).astype(int), bins - 1)
    return int(b[1] - b[0] + 1)


def bins_in_use__wrong_2(scaled, bins=256):
    """searchsorted on its default side puts a value on an edge in the bin below."""
    edges = np.linspace(-1, 1, bins + 1)
    b = np.clip(np.searchsorted(edges, np.percentile(scaled, [1, 99])) - 1, 0, bins - 1)
    return int(b[1] - b[0]) + 1


def bins_in_use__wrong_3(scaled, bins=256):
    """Divides the span by the bin width, ignoring where the edges fall."""
    lo = min(1, max(-1, np.percentile(scaled, 1)))
    hi = min(1, max(-1, np.percentile(scaled, 99)))
    return max(1, math.ceil((hi - lo) / (2 / bins)))


def end_effector_poses__right_1(joints, lengths):
    poses = []
    for q in joints:
        T = np.eye(3)
        for angle, length in zip(q, lengths):
            c, s = math.cos(angle), math.sin(angle)
            T = T @ np.array([[c, -s, length * c], [s, c, length * s], [0, 0, 1]])
        poses.append([T[0, 2], T[1, 2], sum(q)])
    return np.array(poses).reshape(-1, 3)


def end_effector_poses__right_2(joints, lengths):
    tip = np.exp(1j * joints.cumsum(axis=1)) @ lengths
    return np.column_stack([tip.real, tip.imag, joints.sum(axis=1)])


def end_effector_poses__wrong_1(joints, lengths):
    """Reads the heading from the transform with atan2, which wraps it."""
    poses = np.zeros((len(joints), 3))
    for t in range(len(joints)):
        H = np.identity(3)
        for q, a in zip(joints[t], lengths):
            H = H @ [[np.cos(q), -np.sin(q), a * np.cos(q)], [np.sin(q), np.cos(q), a * np.sin(q)],
                     [0, 0, 1]]
        poses[t] = H[0, 2], H[1, 2], math.atan2(H[1, 0], H[0, 0])
    return poses


def end_effector_poses__wrong_2(joints, lengths):
    """Adds only the previous joint's angle, which is wrong from the third link on."""
    rows = []
    for q in joints:
        x = y = 0.0
        for i in range(len(q)):
            phi = q[i] + (q[i - 1] if i > 0 else 0)
            x += lengths[i] * math.cos(phi)
            y += lengths[i] * math.sin(phi)
        rows.append([x, y, phi])
    return np.array(rows)


def end_effector_poses__wrong_3(joints, lengths):
    """Accumulates the angles in a view of the first column, which changes joints."""
    phi = joints[:, 0]
    x, y = lengths[0] * np.cos(phi), lengths[0] * np.sin(phi)
    for i in range(1, len(lengths)):
        phi += joints[:, i]
        x, y = x + lengths[i] * np.cos(phi), y + lengths[i] * np.sin(phi)
    return np.c_[x, y, phi]


def delta_actions__right_1(poses, metres_per_unit, frame_angle):
    out = np.zeros((len(poses) - 1, 4))
    c, s = math.cos(frame_angle), math.sin(frame_angle)
    for t in range(len(out)):
        dx = (poses[t + 1][0] - poses[t][0]) * metres_per_unit
        dy = (poses[t + 1][1] - poses[t][1]) * metres_per_unit
        turn = math.remainder(poses[t + 1][2] - poses[t][2], 2 * math.pi)
        out[t] = [c * dx - s * dy, s * dx + c * dy, turn, poses[t + 1][3]]
    return out


def delta_actions__right_2(poses, metres_per_unit, frame_angle):
    z = np.diff(poses[:, 0] + 1j * poses[:, 1]) * metres_per_unit * np.exp(1j * frame_angle)
    return np.c_[z.real, z.imag, np.diff(np.unwrap(poses[:, 2])), poses[1:, 3]]


def delta_actions__wrong_1(poses, metres_per_unit, frame_angle):
    """Multiplies row vectors by R instead of its transpose, so it rotates the wrong way."""
    c, s = np.cos(frame_angle), np.sin(frame_angle)
    d = np.diff(poses, axis=0)
    xy = metres_per_unit * d[:, :2] @ np.array([[c, -s], [s, c]])
    return np.c_[xy, (d[:, 2] + np.pi) % (2 * np.pi) - np.pi, poses[1:, 3]]


def delta_actions__wrong_2(poses, metres_per_unit, frame_angle):
    """Corrects the turn by at most one revolution."""
    rows = []
    for a, b in zip(poses, poses[1:]):
        dx, dy = (b[:2] - a[:2]) * metres_per_unit
        turn = b[2] - a[2]
        if turn > math.pi:
            turn -= 2 * math.pi
        elif turn < -math.pi:
            turn += 2 * math.pi
        c, s = math.cos(frame_angle), math.sin(frame_angle)
        rows.append([dx * c - dy * s, dx * s + dy * c, turn, b[3]])
    return np.array(rows).reshape(-1, 4)


def delta_actions__wrong_3(poses, metres_per_unit, frame_angle):
    """dx is a view, so the new y is worked out from the x that has already been rotated."""
    d = np.diff(poses.astype(float), axis=0)
    dx, dy = d[:, 0], d[:, 1]
    d[:, 0] = dx * np.cos(frame_angle) - dy * np.sin(frame_angle)
    d[:, 1] = dx * np.sin(frame_angle) + dy * np.cos(frame_angle)
    d[:, :2] *= metres_per_unit
    d[:, 2] = np.arctan2(np.sin(d[:, 2]), np.cos(d[:, 2]))
    d[:, 3] = poses[1:, 3]
    return d


def lower_rate__right_1(actions, factor):
    merged = []
    for t in range(len(actions)):
        if t % factor == 0:
            merged.append([0.0] * actions.shape[1])
        for d in range(actions.shape[1] - 1):
            merged[-1][d] += actions[t][d]
        merged[-1][-1] = actions[t][-1]
    return np.array(merged).reshape(-1, actions.shape[1])


def lower_rate__right_2(actions, factor):
    starts = np.arange(0, len(actions), factor)
    out = np.add.reduceat(actions, starts, axis=0)
    out[:, -1] = actions[np.minimum(starts + factor, len(actions)) - 1, -1]
    return out


def lower_rate__wrong_1(actions, factor):
    """Pads with zeros, so a short final group gets a gripper opening of 0."""
    groups = np.pad(actions, ((0, -len(actions) % factor), (0, 0)))
    groups = groups.reshape(-1, factor, actions.shape[1])
    return np.c_[groups[:, :, :-1].sum(1), groups[:, -1, -1]]


def lower_rate__wrong_2(actions, factor):
    """array_split makes groups of nearly equal size, not full groups and one short one."""
    groups = np.array_split(actions, math.ceil(len(actions) / factor))
    return np.array([np.append(g[:, :-1].sum(axis=0), g[-1, -1]) for g in groups])


def lower_rate__wrong_3(actions, factor):
    """Accumulates into each group's first row, which changes the caller's array."""
    out = []
    for i in range(0, len(actions), factor):
        row = actions[i]
        for other in actions[i + 1 : i + factor]:
            row[:-1] += other[:-1]
            row[-1] = other[-1]
        out.append(row)
    return np.array(out)


def rlds_steps__right_1(observations, actions, rewards, terminated):
    T = len(actions)
    rows = []
    for t in range(T + 1):
        last = t == T
        rows.append({
            "observation": observations[t],
            "action": [0] * len(actions[0]) if last else actions[t],
            "reward": 0 if last else rewards[t],
            "discount": 0 if last or (terminated and t == T - 1) else 1,
            "is_first": t == 0,
            "is_last": last,
            "is_terminal": bool(last and terminated),
        })
    return {key: np.array([row[key] for row in rows]) for key in rows[0]}


def rlds_steps__right_2(observations, actions, rewards, terminated):
    t = np.arange(len(observations))
    last = t == t[-1]
    return dict(
        observation=observations.copy(), action=np.pad(actions, ((0, 1), (0, 0))),
        reward=np.pad(rewards, (0, 1)), discount=(t < t[-1] - int(terminated)).astype(np.float32),
        is_first=t == 0, is_last=last, is_terminal=last & bool(terminated),
    )


def rlds_steps__wrong_1(observations, actions, rewards, terminated):
    """is_last and is_terminal are one array, so a cut-off episode never sets is_last."""
    n = len(observations)
    is_last = is_terminal = np.zeros(n, dtype=bool)
    is_last[-1] = True
    is_terminal[-1] = terminated
    return {
        "observation": observations, "action": np.vstack([actions, np.zeros(actions.shape[1])]),
        "reward": np.append(rewards, 0), "discount": np.r_[np.ones(n - 2), 1 - int(terminated), 0],
        "is_first": np.arange(n) == 0, "is_last": is_last, "is_terminal": is_terminal,
    }


def rlds_steps__wrong_2(observations, actions, rewards, terminated):
    """Leaves the filler step's discount at 1 when the episode was cut off."""
    T = len(rewards)
    discount = [1.0] * (T + 1)
    if terminated:
        discount[T - 1] = discount[T] = 0.0
    return {
        "observation": np.array(observations), "action": np.array([*actions, 0 * actions[0]]),
        "reward": np.array([*rewards, 0]), "discount": np.array(discount),
        "is_first": np.array([True] + [False] * T), "is_last": np.array([False] * T + [True]),
        "is_terminal": np.array([False] * T + [bool(terminated)]),
    }


def rlds_steps__wrong_3(observations, actions, rewards, terminated):
    """Puts the filler reward first, as dm_env does, so each reward is one step late."""
    flags = np.eye(len(observations), dtype=bool)
    discount = np.ones(len(observations))
    discount[-2:] = not terminated, 0
    return dict(
        observation=observations, action=np.concatenate([actions, np.zeros_like(actions[:1])]),
        reward=np.insert(rewards, 0, 0), discount=discount, is_first=flags[0], is_last=flags[-1],
        is_terminal=np.logical_and(flags[-1], terminated),
    )


def transitions__right_1(steps):
    keep = []
    for t in range(len(steps["is_first"]) - 1):
        if not steps["is_first"][t + 1]:
            keep.append(t)
    after = [t + 1 for t in keep]
    return {
        "observation": steps["observation"][keep], "action": steps["action"][keep],
        "reward": steps["reward"][keep], "next_observation": steps["observation"][after],
        "terminated": steps["is_terminal"][after],
    }


def transitions__right_2(steps):
    keep = ~steps["is_first"][1:]
    out = {key: steps[key][:-1][keep] for key in ("observation", "action", "reward")}
    out["next_observation"] = steps["observation"][1:][keep]
    out["terminated"] = steps["is_terminal"][1:][keep]
    return out


def transitions__wrong_1(steps):
    """Slices between consecutive is_first marks, so the final episode is lost."""
    starts = np.where(steps["is_first"])[0]
    t = np.array([i for a, b in zip(starts, starts[1:]) for i in range(a, b - 1)], dtype=int)
    out = {key: steps[key][t] for key in ["observation", "action", "reward"]}
    out.update(next_observation=steps["observation"][t + 1], terminated=steps["is_terminal"][t + 1])
    return out


def transitions__wrong_2(steps):
    """Reads terminated from a discount of 0 instead of from the next step's is_terminal."""
    out = {"observation": [], "action": [], "reward": [], "next_observation": [], "terminated": []}
    for t in range(1, len(steps["reward"])):
        if steps["is_first"][t]:
            continue
        for key in ["observation", "action", "reward"]:
            out[key].append(steps[key][t - 1])
        out["next_observation"].append(steps["observation"][t])
        out["terminated"].append(steps["discount"][t - 1] == 0)
    return {key: np.array(value) for key, value in out.items()}


def transitions__wrong_3(steps):
    """Counts a cut-off episode's end as terminated too."""
    j = np.flatnonzero(~steps["is_first"][1:]) + 1
    done = steps["is_terminal"] | steps["is_last"]
    return dict(
        observation=steps["observation"][j - 1], action=steps["action"][j - 1],
        reward=steps["reward"][j - 1], next_observation=steps["observation"][j], terminated=done[j],
    )


def mixture_weights__right_1(sizes, weights, power):
    shares = [float(w) * float(n) ** power for n, w in zip(sizes, weights)]
    result = []
    for i in range(len(sizes)):
        result += [shares[i] / sum(shares) / int(sizes[i])] * int(sizes[i])
    return np.array(result)


def mixture_weights__right_2(sizes, weights, power):
    p = np.repeat(weights * np.float_power(sizes, power - 1), sizes)
    return p / p.sum()


def mixture_weights__wrong_1(sizes, weights, power):
    """Gives each step its dataset's whole share, without dividing by the size."""
    p = np.concatenate([np.full(n, w * float(n) ** power) for n, w in zip(sizes, weights)])
    return p / np.sum(p)


def mixture_weights__wrong_2(sizes, weights, power):
    """Raises the weights to the power too."""
    p = (weights * sizes.astype(float)) ** power
    return np.repeat(p / p.sum() / sizes, sizes)


def mixture_weights__wrong_3(sizes, weights, power):
    """Skips datasets of weight 0, so the result is too short."""
    total = sum(w * float(n) ** power for n, w in zip(sizes, weights))
    out = []
    for n, w in zip(sizes, weights):
        if w > 0:
            for _ in range(n):
                out.append(w * float(n) ** power / total / n)
    return np.array(out)
