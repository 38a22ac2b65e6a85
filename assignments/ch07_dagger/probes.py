"""Functions that the tests run beside your code.

The world is a line, where a state is (episode, step, position). An action is (push, signature): the
push is added to the position, and the signature tells who drove. The expert pushes by
`pull - position / 2` and signs 0. A fitted policy pushes by `1 - position / 4`, and signs with its
number of pairs.
"""

from typing import Any

import gymnasium
import numpy as np
from robokit.experiment import Code


class Line(gymnasium.Env[np.ndarray, np.ndarray]):
    """Episodes of the given lengths, which end by termination, truncation and both in turn."""

    def __init__(self, lengths: list[int], pull: float) -> None:
        self._lengths, self._pull = lengths, pull
        self._episode, self._step, self._position = -1, 0, 0.0
        self._fits: dict[float, np.ndarray] = {}  # the latest of each size
        self.signatures: list[float] = []

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, Any]:
        assert seed is None, "env.reset was given a seed, but env arrives seeded"
        self._episode += self._episode < 0 or self._step > 0
        self._step, self._position = 0, 0.0
        return np.array([self._episode, 0, 0.0]), {}

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, Any]:
        assert self._episode >= 0, "env.step was called before env.reset"
        assert self._episode < len(self._lengths), "more episodes were run than were asked for"
        length, turn = self._lengths[self._episode], self._episode % 3
        ending = "truncated" if turn == 1 else "terminated"
        assert self._step < length, f"env.step was called after the episode had {ending}"
        assert np.shape(action) == (2,), "env.step takes one action, of shape (K,)"
        self._step, self._position = self._step + 1, self._position + action[0]
        self.signatures.append(float(action[1]))
        state, over = np.array([self._episode, self._step, self._position]), self._step == length
        return state, 0.0, over and turn != 1, over and turn != 0, {}

    def expert(self, state: np.ndarray) -> np.ndarray:
        return np.array([self._pull - position_in(state) / 2, 0])

    def fit(self, states: np.ndarray, actions: np.ndarray) -> Any:
        size = len(pairs := sorted_pairs(states, actions, "fit needs"))
        self._fits[size] = pairs
        return lambda state: np.array([1 - position_in(state) / 4, size])

    def training_of(self, policy: Any) -> dict[str, Any]:
        size = np.ravel(policy(np.zeros(3)))[-1] if callable(policy) else -1
        assert size in self._fits, "The first returned value should be a policy that fit made."
        return {"fitted on": float(size), "pairs given to fit": self._fits[size]}


def position_in(state: np.ndarray) -> float:
    is_state = not isinstance(state[-1], dict) and np.shape(state) == (3,)
    assert is_state, "a policy takes one state, of shape (D,); env.reset returns (state, info)"
    return state[2]


def sorted_pairs(states: np.ndarray, actions: np.ndarray, lead: str) -> np.ndarray:
    fitting = np.shape(states)[1:] == (3,) and np.shape(actions) == (len(states), 2)
    assert fitting, f"{lead} states of shape (N, D), and actions of shape (N, K)"
    pairs = np.hstack([states, actions])
    return pairs[np.lexsort(pairs.T[::-1])]


def three_parts(result: Any) -> Any:
    is_triple = isinstance(result, tuple | list) and len(result) == 3
    assert is_triple, "The result should be (policy, states, actions)."
    return result


def cloned(code: Code, lengths: list[int], pull: float) -> dict[str, Any]:
    """behaviour_cloning on the line in probes.py, for episodes of these lengths."""
    line = Line(lengths, pull)
    result = code.behaviour_cloning(line, line.expert, line.fit, len(lengths))
    policy, states, actions = three_parts(result)
    return {"states": states, "actions": actions} | line.training_of(policy)


def cloned_pairs(code: Code, lengths: list[int], pull: float) -> float:
    """The number of pairs that behaviour_cloning fits on, for episodes of these lengths."""
    return cloned(code, lengths, pull)["fitted on"]


def aggregated(
    code: Code, lengths: list[int], betas: list[float], pull: float, rng: np.random.Generator
) -> dict[str, Any]:
    """dagger on the line in probes.py, from two demonstrated pairs, with these episode lengths."""
    line, shown = Line(lengths, pull), np.array([[-1, 0, 0], [-1, 1, pull]])
    labels = np.array([line.expert(state) for state in shown])
    result = code.dagger(line, line.expert, line.fit, shown, labels, betas, rng)
    policy, states, actions = three_parts(result)
    pairs = sorted_pairs(states, actions, "dagger should return")
    return {"drivers": np.array(line.signatures), "pairs": pairs} | line.training_of(policy)


def shared(code: Code, beta: float, pull: float, rng: np.random.Generator) -> dict[str, Any]:
    """Calls dagger twice with one rng, for one episode of 80 steps, and looks at who drove."""
    first, second = (aggregated(code, [80], [beta], pull, rng) for _ in range(2))
    return {
        "steps that neither drove alone": int((~np.isin(first["drivers"], [0, 2])).sum()),
        "different drivers": len(set(first["drivers"])),
        "the second call repeats the first": np.array_equal(first["drivers"], second["drivers"]),
    }
