# ruff: noqa
import math
import statistics

import numpy as np

_DIRS = [(-1, 0), (0, 1), (1, 0), (0, -1)]


def _tile(rows, r, c):
    if 0 <= r < len(rows) and 0 <= c < len(rows[r]):
        return rows[r][c]
    return "#"


def move__right_1(cell, action):
    row, col = cell
    if action == 0:
        row -= 1
    elif action == 1:
        col += 1
    elif action == 2:
        row += 1
    else:
        col -= 1
    return row, col


def move__right_2(cell, action):
    return tuple(np.array(cell) + np.array(_DIRS)[action])


def move__wrong_1(cell, action):
    """Up adds to the row and down subtracts, as on a graph's y axis."""
    dr, dc = {0: (1, 0), 1: (0, 1), 2: (-1, 0), 3: (0, -1)}[action]
    return cell[0] + dr, cell[1] + dc


def move__wrong_2(cell, action):
    """Clamps the row and column at 0, so it never returns -1."""
    dr, dc = _DIRS[action]
    return max(0, cell[0] + dr), max(0, cell[1] + dc)


def move__wrong_3(cell, action):
    """The left branch, copied from the up branch, still subtracts 1 from the row too."""
    r, c = cell
    match action:
        case 0:
            return (r - 1, c)
        case 1:
            return (r, c + 1)
        case 2:
            return (r + 1, c)
        case 3:
            return (r - 1, c - 1)


def grid_step__right_1(rows, cell, action):
    r, c = move(cell, action)
    if r < 0 or c < 0 or r >= len(rows) or c >= len(rows[0]) or rows[r][c] == "#":
        return cell, -1, False
    if rows[r][c] == "G":
        return (r, c), 10, True
    if rows[r][c] == "X":
        return (r, c), -10, True
    return (r, c), -1, False


def grid_step__right_2(rows, cell, action):
    grid = np.pad(np.array([list(row) for row in rows]), 1, constant_values="#")
    target = move(cell, action)
    tile = grid[target[0] + 1, target[1] + 1]
    reward = {"G": 10.0, "X": -10.0}.get(tile, -1.0)
    return (cell if tile == "#" else target), reward, tile in "GX"


def grid_step__wrong_1(rows, cell, action):
    """Relies on IndexError for the edge, so index -1 wraps round at the top and left."""
    new = move(cell, action)
    try:
        tile = rows[new[0]][new[1]]
    except IndexError:
        tile = "#"
    if tile == "#":
        return cell, -1.0, False
    if tile == "G":
        return new, 10.0, True
    if tile == "X":
        return new, -10.0, True
    return new, -1.0, False


def grid_step__wrong_2(rows, cell, action):
    """Treats the start tile S as a wall, since only '.' counts as floor."""
    new = move(cell, action)
    tile = _tile(rows, *new)
    if tile == ".":
        return new, -1.0, False
    elif tile == "G":
        return new, 10.0, True
    elif tile == "X":
        return new, -10.0, True
    else:
        return cell, -1.0, False


def grid_step__wrong_3(rows, cell, action):
    """Checks the column against the number of rows, so only square maps work."""
    n = len(rows)
    r, c = move(cell, action)
    if r not in range(n) or c not in range(n) or rows[r][c] == "#":
        return cell, -1.0, False
    ends = {"G": 10.0, "X": -10.0}
    return (r, c), ends.get(rows[r][c], -1.0), rows[r][c] in ends


def slip_action__right_1(action, slip, rng):
    if rng.random() >= slip:
        return action
    if rng.random() < 0.5:
        return (action + 3) % 4
    return (action + 1) % 4


def slip_action__right_2(action, slip, rng):
    return (action + rng.choice([0, -1, 1], p=[1 - slip, slip / 2, slip / 2])) % 4


def slip_action__wrong_1(action, slip, rng):
    """Draws afresh in the elif, so the second side has chance (1 - slip/2) * slip/2."""
    if rng.random() < slip / 2:
        return (action + 1) % 4
    elif rng.random() < slip / 2:
        return (action - 1) % 4
    return action


def slip_action__wrong_2(action, slip, rng):
    """Reuses the first draw to pick the side, so small slips always go the same way."""
    u = rng.random()
    if u < slip:
        turn = 1 if u < 0.5 else -1
        return (action + turn) % 4
    return action


def slip_action__wrong_3(action, slip, rng):
    """Picks the side with the global np.random instead of rng."""
    if rng.random() < slip:
        return int(np.random.choice([(action - 1) % 4, (action + 1) % 4]))
    return action


def robot_view__right_1(rows, cell):
    view = []
    for r in range(cell[0] - 1, cell[0] + 2):
        line = ""
        for c in range(cell[1] - 1, cell[1] + 2):
            line += _tile(rows, r, c)
        view.append(line)
    return view


def robot_view__right_2(rows, cell):
    edge = "#" * (len(rows[0]) + 2)
    padded = [edge, *(f"#{row}#" for row in rows), edge]
    r, c = cell
    return [row[c : c + 3] for row in padded[r : r + 3]]


def robot_view__wrong_1(rows, cell):
    """Cuts the view short at the edge instead of filling in walls."""
    r, c = cell
    return [row[max(c - 1, 0) : c + 2] for row in rows[max(r - 1, 0) : r + 2]]


def robot_view__wrong_2(rows, cell):
    """Always shows '.' in the middle, even on the start tile."""
    r, c = cell
    top = "".join(_tile(rows, r - 1, c + d) for d in (-1, 0, 1))
    middle = _tile(rows, r, c - 1) + "." + _tile(rows, r, c + 1)
    bottom = "".join(_tile(rows, r + 1, c + d) for d in (-1, 0, 1))
    return [top, middle, bottom]


def robot_view__wrong_3(rows, cell):
    """Sizes the top and bottom padding by the height, so wide maps give short strings."""
    wall = "#" * (len(rows) + 2)
    big = [wall] + ["#" + line + "#" for line in rows] + [wall]
    return [big[cell[0] + i][cell[1] : cell[1] + 3] for i in range(3)]


def follow_wall__right_1(view, heading):
    for action in range(4):
        r, c = move((1, 1), action)
        if view[r][c] == "G":
            return action
    for turn in (1, 0, -1, 2):
        action = (heading + turn) % 4
        r, c = move((1, 1), action)
        if view[r][c] not in "#X":
            return action


def follow_wall__right_2(view, heading):
    near = [view[0][1], view[1][2], view[2][1], view[1][0]]
    order = [(heading + 1 - i) % 4 for i in range(4)]
    rank = {"G": 0, ".": 1, "S": 1, "#": 2, "X": 2}
    return min(order, key=lambda a: rank[near[a]])


def follow_wall__wrong_1(view, heading):
    """Has no separate look for the goal, so an open right turn beats an adjacent goal."""
    for turn in (1, 0, 3, 2):
        a = (heading + turn) % 4
        r, c = move((1, 1), a)
        if view[r][c] == "G":
            return a
        if view[r][c] != "#" and view[r][c] != "X":
            return a


def follow_wall__wrong_2(view, heading):
    """Accepts only '.' as free, so it avoids the start tile S."""
    near = view[0][1] + view[1][2] + view[2][1] + view[1][0]
    if "G" in near:
        return near.index("G")
    for a in ((heading + 1) % 4, heading, (heading - 1) % 4):
        if near[a] == ".":
            return a
    return (heading + 2) % 4


def follow_wall__wrong_3(view, heading):
    """Looks for the goal only right, ahead and left, missing one directly behind."""
    tiles = {a: view[1 + dr][1 + dc] for a, (dr, dc) in enumerate(_DIRS)}
    options = [(heading + 1) % 4, heading, (heading + 3) % 4]
    goals = [a for a in options if tiles[a] == "G"]
    free = [a for a in options if tiles[a] not in ("#", "X")]
    return (goals + free + [(heading + 2) % 4])[0]


def run_episode__right_1(env, policy, seed):
    state, _ = env.reset(seed=seed)
    states, actions, rewards = [state], [], []
    terminated = truncated = False
    while not (terminated or truncated):
        actions.append(policy(states[-1]))
        state, reward, terminated, truncated, _ = env.step(actions[-1])
        states.append(state)
        rewards.append(reward)
    return states, actions, rewards, terminated


def run_episode__right_2(env, policy, seed):
    log = []
    s = env.reset(seed=seed)[0]
    while True:
        a = policy(s)
        result = env.step(a)
        log.append((s, a, float(result[1])))
        s = result[0]
        if any(result[2:4]):
            states, actions, rewards = map(list, zip(*log))
            return states + [s], actions, rewards, bool(result[2])


def run_episode__wrong_1(env, policy, seed):
    """Tests truncated first, so it returns False when both flags are set."""
    s, _ = env.reset(seed=seed)
    states, actions, rewards = [s], [], []
    while True:
        a = policy(s)
        s, r, terminated, truncated, _ = env.step(a)
        states.append(s)
        actions.append(a)
        rewards.append(r)
        if truncated:
            return states, actions, rewards, False
        if terminated:
            return states, actions, rewards, True


def run_episode__wrong_2(env, policy, seed):
    """Leaves out the final state, so there are only T states."""
    obs, info = env.reset(seed=seed)
    states, actions, rewards = [], [], []
    done = False
    while not done:
        states.append(obs)
        action = policy(obs)
        obs, reward, terminated, truncated, info = env.step(action)
        actions.append(action)
        rewards.append(reward)
        done = terminated or truncated
    return states, actions, rewards, terminated


def run_episode__wrong_3(env, policy, seed):
    """Calls the policy one extra time, on the final state."""
    S, A, R = [env.reset(seed=seed)[0]], [], []
    a = policy(S[0])
    term = trunc = False
    while not term and not trunc:
        s, r, term, trunc, _ = env.step(a)
        S += [s]
        A += [a]
        R += [r]
        a = policy(s)
    return S, A, R, term


def evaluate__right_1(episodes):
    totals = np.array([np.sum(e) for e in episodes])
    return totals.mean(), totals.std() / np.sqrt(totals.size)


def evaluate__right_2(episodes):
    totals = [math.fsum(e) for e in episodes]
    return statistics.fmean(totals), math.sqrt(statistics.pvariance(totals) / len(totals))


def evaluate__wrong_1(episodes):
    """The standard deviation divides by N - 1."""
    totals = list(map(sum, episodes))
    if len(totals) == 1:
        return float(totals[0]), 0.0
    return statistics.mean(totals), statistics.stdev(totals) / math.sqrt(len(totals))


def evaluate__wrong_2(episodes):
    """Divides the standard deviation by N instead of its square root."""
    totals = [sum(e) for e in episodes]
    return float(np.mean(totals)), float(np.std(totals) / len(totals))


def evaluate__wrong_3(episodes):
    """Sums along an axis of one array, which fails when the episodes differ in length."""
    g = np.array(episodes).sum(axis=1)
    return float(g.mean()), float(g.std() / len(g) ** 0.5)
