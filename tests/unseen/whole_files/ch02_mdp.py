# Written by a model from the handout and stub alone, before it ran any test.
import numpy as np


def discounted_return(rewards: np.ndarray, gamma: float) -> float:
    return sum((r * gamma**t for t, r in enumerate(rewards)))


def returns_to_go(rewards: np.ndarray, ends: np.ndarray, gamma: float) -> np.ndarray:
    out, g = ([], 0)
    for r, end in zip(rewards[::-1], ends[::-1], strict=False):
        g = r if end else r + gamma * g
        out.append(g)
    return np.array(out[::-1])


def tie_discount(reward_a: float, steps_a: int, reward_b: float, steps_b: int) -> float:
    return (reward_a / reward_b) ** (1 / (steps_b - steps_a))


def dynamics_table(lands: np.ndarray, terminal: np.ndarray, slip: float) -> np.ndarray:
    S = len(lands)
    hot = np.eye(S)[lands]
    p = (1 - slip) * hot + slip / 2 * (np.roll(hot, 1, 1) + np.roll(hot, -1, 1))
    p[terminal] = np.eye(S)[terminal][:, None]
    return p


def induced_chain(
    p: np.ndarray, r: np.ndarray, policy: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    return (np.einsum("sa,sat->st", policy, p), np.einsum("sa,sat,sat->s", policy, p, r))


def markov_state(angles: np.ndarray, dt: float) -> np.ndarray:
    if len(angles) == 1:
        return np.r_[angles[0], np.zeros(angles.shape[1])]
    u = np.unwrap(angles[-2:], axis=0)
    return np.r_[angles[-1], (u[1] - u[0]) / dt]
