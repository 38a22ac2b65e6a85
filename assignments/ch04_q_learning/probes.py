"""Functions that the tests run beside your code."""

from typing import Any

import gymnasium
import numpy as np
from robokit.experiment import Code


class Ring(gymnasium.Env[int, int]):
    """Any action leads to the next state round a ring, and pays rewards[s, a]."""

    def __init__(self, rewards: np.ndarray, steps: int, ending: str, start: int = 0) -> None:
        self._rewards, self._steps, self._ending, self._start = rewards, steps, ending, start
        self.taken: list[int] = []

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        if seed is not None:
            raise RuntimeError("env.reset was given a seed, so every episode would be the same")
        self.taken = []
        return self._start, {}

    def step(self, action: int) -> tuple[int, float, Any, Any, dict[str, Any]]:
        if (t := len(self.taken)) == self._steps:
            raise RuntimeError("env.step was called after the episode had ended")
        self.taken.append(int(action))
        size, ending = len(self._rewards), self._ending if t + 1 == self._steps else ""
        s = (self._start + t) % size
        # Gymnasium allows either kind of boolean.
        both = np.True_ if ending == "both" else False
        terminated, truncated = ending == "terminated" or both, ending == "truncated" or both
        return (s + 1) % size, float(self._rewards[s, action]), terminated, truncated, {}


def episode(
    code: Code,
    q: np.ndarray,
    rewards: np.ndarray,
    ranks: list[int],
    ending: str,
    method: str,
    alpha: float,
    gamma: float,
    start: int = 0,
) -> dict[str, Any]:
    """learn_episode round a ring of states. Step t takes the action ranked ranks[t] (0: best).

    There is one rank more than there are steps, for the state that the episode ends in.
    ending is "terminated", "truncated" or "both".
    """
    env = Ring(rewards, len(ranks) - 1, ending, start)
    asked: list[int] = []

    def choose(table: np.ndarray, s: int) -> int:
        t = len(env.taken)
        # Like a random policy, it need not give SARSA the same answer twice.
        rank = ranks[t] + (asked.count(t) if method == "sarsa" else 0)
        asked.append(t)
        return int(np.argsort(-table[s].round(4), kind="stable")[rank % q.shape[1]])

    table, total = code.learn_episode(env, q, choose, method, alpha, gamma)
    return {"actions": env.taken, "q": table, "total": total}
