"""Functions that the tests run beside your code."""

from itertools import cycle
from typing import Any

import numpy as np
from robokit.experiment import Code
from robokit.grid import Grid

from .watched import Watched


class WithNumPyFlags(Watched):
    """Gymnasium allows either kind of boolean."""

    def step(self, action: Any) -> Any:
        state, reward, terminated, truncated, info = super().step(action)
        return state, reward, np.bool_(terminated), np.bool_(truncated), info


def episode(
    code: Code, rows: list[str], plan: list[list[int]], limit: int, slip: float = 0, seed: int = 1
) -> Any:
    """run_episode on this map, with a policy that takes the actions in plan[state] in turn."""
    turns = [cycle(actions) for actions in plan]
    env = Watched(Grid(tuple(rows), slip), limit, seed)
    return code.run_episode(env, lambda state: next(turns[state]), seed)


def questions(code: Code, rows: list[str], limit: int) -> dict[str, list[int]]:
    """run_episode on this map, with a policy that goes right and notes each state it is given."""
    asked: list[int] = []

    def policy(state: int) -> int:
        asked.append(state)
        return 1

    code.run_episode(WithNumPyFlags(Grid(tuple(rows), 0), limit, 1), policy, 1)
    return {"states given to policy": asked}


def length(code: Code, limit: int) -> int:
    """run_episode with a policy that walks into a wall until the time limit."""
    log = code.run_episode(Watched(Grid(("S.",), 0), limit, 1), lambda state: 0, 1)
    assert isinstance(log, tuple | list) and len(log) == 4, "run_episode must return four values."
    return len(log[1])
