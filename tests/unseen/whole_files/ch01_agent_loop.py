# Written by a model from the handout and stub alone, before it ran any test.
from collections.abc import Callable

import gymnasium
import numpy as np

Cell = tuple[int, int]


def move(cell: Cell, action: int) -> Cell:
    dr, dc = {0: (-1, 0), 1: (0, 1), 2: (1, 0), 3: (0, -1)}[action]
    return (cell[0] + dr, cell[1] + dc)


def grid_step(rows: list[str], cell: Cell, action: int) -> tuple[Cell, float, bool]:
    r, c = move(cell, action)
    if r not in range(len(rows)) or c not in range(len(rows[0])) or rows[r][c] == "#":
        return (cell, -1, False)
    reward = {"G": 10, "X": -10}.get(rows[r][c], -1)
    return ((r, c), reward, rows[r][c] in "GX")


def slip_action(action: int, slip: float, rng: np.random.Generator) -> int:
    return (action + rng.choice([0, 1, -1], p=[1 - slip, slip / 2, slip / 2])) % 4


def robot_view(rows: list[str], cell: Cell) -> list[str]:
    edge = "#" * (len(rows[0]) + 2)
    padded = [edge] + ["#" + row + "#" for row in rows] + [edge]
    return [row[cell[1] : cell[1] + 3] for row in padded[cell[0] : cell[0] + 3]]


def follow_wall(view: list[str], heading: int) -> int:
    tiles = [view[0][1], view[1][2], view[2][1], view[1][0]]
    if "G" in tiles:
        return tiles.index("G")
    for turn in (1, 0, 3, 2):
        if tiles[(heading + turn) % 4] not in "#X":
            return (heading + turn) % 4


def run_episode(
    env: gymnasium.Env, policy: Callable[[int], int], seed: int
) -> tuple[list[int], list[int], list[float], bool]:
    s, _ = env.reset(seed=seed)
    states, actions, rewards = ([s], [], [])
    while True:
        actions.append(policy(states[-1]))
        s, r, term, trunc, _ = env.step(actions[-1])
        states.append(s)
        rewards.append(r)
        if term or trunc:
            return (states, actions, rewards, term)


def evaluate(episodes: list[list[float]]) -> tuple[float, float]:
    import statistics

    totals = [sum(e) for e in episodes]
    return (statistics.mean(totals), statistics.pstdev(totals) / len(totals) ** 0.5)
