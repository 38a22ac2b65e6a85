# Written by a model from the handout and stub alone, before it ran any test.
import numpy as np


def fit_statistics(episodes: list[np.ndarray], method: str) -> dict:
    x = np.vstack(episodes)
    if method == "z-score":
        low, high = (x.mean(0) - x.std(0), x.mean(0) + x.std(0))
    else:
        low, high = np.quantile(x, [0, 1] if method == "min-max" else [0.01, 0.99], axis=0)
    return {"low": low, "high": high, "clip": method != "z-score"}


def normalise(actions: np.ndarray, stats: dict) -> np.ndarray:
    low, high = (np.array(stats["low"]), np.array(stats["high"]))
    half = (high - low) / 2
    out = np.divide(actions - (low + high) / 2, half, out=np.zeros(actions.shape), where=half != 0)
    return out.clip(-1, 1) if stats["clip"] else out


def denormalise(scaled: np.ndarray, stats: dict) -> np.ndarray:
    low, high = (np.array(stats["low"]), np.array(stats["high"]))
    out = low + (scaled + 1) / 2 * (high - low)
    return out.clip(low, high) if stats["clip"] else out


def bins_in_use(scaled: np.ndarray, bins: int = 256) -> int:
    a, b = np.digitize(np.percentile(scaled, [1, 99]), np.linspace(-1, 1, bins + 1)[1:-1])
    return b - a + 1


def end_effector_poses(joints: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    phi = joints.cumsum(1)
    return np.c_[np.cos(phi) @ lengths, np.sin(phi) @ lengths, phi[:, -1]]


def delta_actions(poses: np.ndarray, metres_per_unit: float, frame_angle: float) -> np.ndarray:
    d = np.diff(poses, axis=0)
    z = (d[:, 0] + 1j * d[:, 1]) * metres_per_unit * np.exp(1j * frame_angle)
    return np.c_[z.real, z.imag, np.arctan2(np.sin(d[:, 2]), np.cos(d[:, 2])), poses[1:, 3]]


def lower_rate(actions: np.ndarray, factor: int) -> np.ndarray:
    groups = [actions[i : i + factor] for i in range(0, len(actions), factor)]
    return np.array([[*g[:, :-1].sum(0), g[-1, -1]] for g in groups])


def rlds_steps(
    observations: np.ndarray, actions: np.ndarray, rewards: np.ndarray, terminated: bool
) -> dict[str, np.ndarray]:
    T = len(actions)
    t = np.arange(T + 1)
    return {
        "observation": observations,
        "action": np.pad(actions, ((0, 1), (0, 0))),
        "reward": np.append(rewards, 0),
        "discount": np.array([1] * (T - 1) + [0 if terminated else 1, 0]),
        "is_first": t == 0,
        "is_last": t == T,
        "is_terminal": (t == T) & terminated,
    }


def transitions(steps: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    i = np.flatnonzero(~steps["is_first"][1:])
    out = {k: steps[k][i] for k in ("observation", "action", "reward")}
    return out | {
        "next_observation": steps["observation"][i + 1],
        "terminated": steps["is_terminal"][i + 1],
    }


def mixture_weights(sizes: np.ndarray, weights: np.ndarray, power: float) -> np.ndarray:
    p = weights * sizes**power
    return np.repeat(p / p.sum() / sizes, sizes)
