# ruff: noqa
import math
import statistics

import numpy as np


def _tile(rows, r, c):
    if 0 <= r < len(rows) and 0 <= c < len(rows[0]):
        return rows[r][c]
    return "#"


def move__right_1(cell, action):
    r = cell[0]
    c = cell[1]
    if action % 2 == 0:
        r = r + (action - 1)
    else:
        c = c + (2 - action)
    return (r, c)


def move__right_2(cell, action):
    D = np.array([[-1, 0], [0, 1], [1, 0], [0, -1]])
    return tuple(np.array(cell) + D[action, :])


def move__wrong_1(cell, action):
    """Uses FrozenLake's action order from memory: left, down, right, up."""
    dr, dc = [(0, -1), (1, 0), (0, 1), (-1, 0)][action]
    return cell[0] + dr, cell[1] + dc


def move__wrong_2(cell, action):
    """Clamps at 0, so never returns row or column -1."""
    row, col = cell
    if action == 0:
        row = max(row - 1, 0)
    elif action == 1:
        col += 1
    elif action == 2:
        row += 1
    else:
        col = max(col - 1, 0)
    return row, col


def move__wrong_3(cell, action):
    """Copy-paste slip: left also subtracts one from the row."""
    i, j = cell
    return {0: (i - 1, j), 1: (i, j + 1), 2: (i + 1, j), 3: (i - 1, j - 1)}[action]


def grid_step__right_1(rows, cell, action):
    nxt = move(cell, action)
    outcomes = {"#": (cell, -1, False), "G": (nxt, 10, True), "X": (nxt, -10, True)}
    return outcomes.get(_tile(rows, *nxt), (nxt, -1, False))


def grid_step__right_2(rows, cell, action):
    M = np.pad(np.array([list(s) for s in rows]), 1, constant_values="#")
    i, j = move(cell, action)
    t = M[i + 1, j + 1]
    if t == "#":
        i, j = cell
    return (i, j), -1.0 + 11.0 * (t == "G") - 9.0 * (t == "X"), (t == "G") | (t == "X")


def grid_step__wrong_1(rows, cell, action):
    """Relies on IndexError for the edge, so index -1 wraps round at the top and left."""
    r, c = move(cell, action)
    try:
        t = rows[r][c]
    except IndexError:
        t = "#"
    if t == "#":
        return cell, -1.0, False
    if t in "GX":
        return (r, c), 10.0 if t == "G" else -10.0, True
    return (r, c), -1.0, False


def grid_step__wrong_2(rows, cell, action):
    """Bounds the column by the number of rows, as if the map were square."""
    n = len(rows)
    r, c = move(cell, action)
    if r < 0 or c < 0 or r >= n or c >= n or rows[r][c] == "#":
        return cell, -1.0, False
    reward = {"G": 10.0, "X": -10.0}.get(rows[r][c], -1.0)
    return (r, c), reward, reward != -1.0


def grid_step__wrong_3(rows, cell, action):
    """Only '.' counts as floor, so the start tile S blocks like a wall."""
    new = move(cell, action)
    t = _tile(rows, new[0], new[1])
    if t == ".":
        return new, -1.0, False
    elif t == "G":
        return new, 10.0, True
    elif t == "X":
        return new, -10.0, True
    return cell, -1.0, False


def slip_action__right_1(action, slip, rng):
    turn = rng.choice([-1, 0, 1], p=[slip / 2, 1 - slip, slip / 2])
    return (action + turn) % 4


def slip_action__right_2(action, slip, rng):
    if rng.binomial(1, slip) == 0:
        return action
    sides = [1, 3] if action in (0, 2) else [0, 2]
    return sides[rng.integers(2)]


def slip_action__wrong_1(action, slip, rng):
    """Draws afresh in the elif, so the second side has probability (1 - slip/2) * slip/2."""
    if rng.random() < slip / 2:
        return (action + 1) % 4
    elif rng.random() < slip / 2:
        return (action - 1) % 4
    return action


def slip_action__wrong_2(action, slip, rng):
    """Reuses the same draw against 0.5 to pick the side, so the sides are unequal."""
    u = rng.random()
    if u >= slip:
        return action
    return (action + (1 if u < 0.5 else 3)) % 4


def slip_action__wrong_3(action, slip, rng):
    """Picks the side with the global np.random, not rng."""
    if rng.random() < slip:
        action = (action + np.random.choice([-1, 1])) % 4
    return int(action)


def robot_view__right_1(rows, cell):
    edge = "#" * (len(rows[0]) + 2)
    big = [edge, *(f"#{s}#" for s in rows), edge]
    return [s[cell[1]:cell[1] + 3] for s in big[cell[0]:cell[0] + 3]]


def robot_view__right_2(rows, cell):
    tiles = {(i, j): t for i, s in enumerate(rows) for j, t in enumerate(s)}
    out = ["", "", ""]
    for k in range(9):
        out[k // 3] += tiles.get((cell[0] + k // 3 - 1, cell[1] + k % 3 - 1), "#")
    return out


def robot_view__wrong_1(rows, cell):
    """Clamps indices, so the border tiles repeat where there should be wall."""
    I = np.clip(np.arange(-1, 2) + cell[0], 0, len(rows) - 1)
    J = np.clip(np.arange(-1, 2) + cell[1], 0, len(rows[0]) - 1)
    return ["".join(rows[i][j] for j in J) for i in I]


def robot_view__wrong_2(rows, cell):
    """Tests index > 0 and not >= 0, so row 0 and column 0 always look like wall."""
    view = []
    for i in range(cell[0] - 1, cell[0] + 2):
        s = ""
        for j in range(cell[1] - 1, cell[1] + 2):
            s += rows[i][j] if 0 < i < len(rows) and 0 < j < len(rows[0]) else "#"
        view.append(s)
    return view


def robot_view__wrong_3(rows, cell):
    """The comprehension's loops are swapped, so the view is transposed."""
    r, c = cell
    return ["".join(_tile(rows, r + i, c + j) for i in (-1, 0, 1)) for j in (-1, 0, 1)]


def follow_wall__right_1(view, heading):
    near = view[0][1] + view[1][2] + view[2][1] + view[1][0]
    if "G" in near:
        return near.index("G")
    a = (heading + 1) % 4
    while near[a] in "#X":
        a = (a + 3) % 4
    return a


def follow_wall__right_2(view, heading):
    order = [(heading + k) % 4 for k in (1, 0, 3, 2)]
    rank = {"G": 0, ".": 1, "S": 1, "#": 2, "X": 2}
    return min(order, key=lambda a: rank[_tile(view, *move((1, 1), a))])


def follow_wall__wrong_1(view, heading):
    """No separate goal check: an earlier open direction wins over an adjacent goal."""
    for turn in (1, 0, -1, 2):
        a = (heading + turn) % 4
        r, c = move((1, 1), a)
        if view[r][c] == "G" or view[r][c] not in "#X":
            return a


def follow_wall__wrong_2(view, heading):
    """Looks for the goal only to the right, ahead and left, never behind."""
    near = [view[0][1], view[1][2], view[2][1], view[1][0]]
    options = [(heading + 1) % 4, heading, (heading - 1) % 4]
    for a in options:
        if near[a] == "G":
            return a
    for a in options:
        if near[a] != "#" and near[a] != "X":
            return a
    return (heading + 2) % 4


def follow_wall__wrong_3(view, heading):
    """Takes any terminating move for the goal, so walks into an adjacent pit."""
    for a in range(4):
        if grid_step(view, (1, 1), a)[2]:
            return a
    for k in [1, 0, 3, 2]:
        if grid_step(view, (1, 1), (heading + k) % 4)[0] != (1, 1):
            return (heading + k) % 4


def run_episode__right_1(env, policy, seed):
    first = s = env.reset(seed=seed)[0]
    log = []
    while True:
        a = policy(s)
        s, r, term, trunc, _ = env.step(a)
        log.append((s, a, r))
        if term or trunc:
            break
    S, A, R = map(list, zip(*log))
    return [first] + S, A, R, term


def run_episode__right_2(env, policy, seed):
    obs, info = env.reset(seed=seed)
    S, A, R = [int(obs)], [], []
    out = (None, 0, False, False, {})
    while not any(out[2:4]):
        A += [int(policy(S[-1]))]
        out = env.step(A[-1])
        S += [int(out[0])]
        R += [float(out[1])]
    return S, A, R, bool(out[2])


def run_episode__wrong_1(env, policy, seed):
    """Returns `not truncated` as the flag, wrong when the last step sets both."""
    s, _ = env.reset(seed=seed)
    S, A, R = [s], [], []
    while True:
        a = policy(s)
        s, r, term, trunc, _ = env.step(a)
        S.append(s)
        A.append(a)
        R.append(r)
        if trunc:
            return S, A, R, False
        if term:
            return S, A, R, True


def run_episode__wrong_2(env, policy, seed):
    """Primes the loop C-style, so calls policy once more on the final state."""
    s, _ = env.reset(seed=seed)
    S, A, R = [s], [], []
    a = policy(s)
    term = trunc = False
    while not (term or trunc):
        s, r, term, trunc, _ = env.step(a)
        S.append(s)
        A.append(a)
        R.append(r)
        a = policy(s)
    return S, A, R, term


def run_episode__wrong_3(env, policy, seed):
    """Uses `if seed`, so seed 0 resets without a seed."""
    obs, _ = env.reset(seed=seed) if seed else env.reset()
    states, actions, rewards, done = [obs], [], [], False
    while not done:
        actions.append(policy(obs))
        obs, reward, terminated, truncated, _ = env.step(actions[-1])
        states.append(obs)
        rewards.append(reward)
        done = terminated or truncated
    return states, actions, rewards, terminated


def evaluate__right_1(episodes):
    g = [math.fsum(e) for e in episodes]
    return statistics.fmean(g), math.sqrt(statistics.pvariance(g) / len(g))


def evaluate__right_2(episodes):
    N = len(episodes)
    M = np.zeros((N, max(map(len, episodes))))
    for i in range(N):
        M[i, :len(episodes[i])] = episodes[i]
    G = M.sum(axis=1)
    return G.mean(), np.linalg.norm(G - G.mean()) / N


def evaluate__wrong_1(episodes):
    """Uses the sample standard deviation (N - 1), with a guard for one episode."""
    g = [sum(e) for e in episodes]
    sd = statistics.stdev(g) if len(g) > 1 else 0.0
    return statistics.mean(g), sd / math.sqrt(len(g))


def evaluate__wrong_2(episodes):
    """Divides the standard deviation by N, not by its square root."""
    g = np.array([np.sum(e) for e in episodes])
    return g.mean(), g.std() / g.size


def evaluate__wrong_3(episodes):
    """One-pass E[x^2] - E[x]^2 goes negative and crashes on equal fractional totals."""
    n = len(episodes)
    s1 = s2 = 0.0
    for e in episodes:
        g = sum(e)
        s1 += g
        s2 += g * g
    mean = s1 / n
    return mean, math.sqrt((s2 / n - mean * mean) / n)
