# ruff: noqa
import math
import statistics

import numpy as np

_STEPS = [(-1, 0), (0, 1), (1, 0), (0, -1)]


def _tile(rows, i, j):
    if 0 <= i < len(rows) and 0 <= j < len(rows[0]):
        return rows[i][j]
    return "#"


def move__right_1(cell, action):
    position = list(cell)
    if action == 0:
        position[0] -= 1
    elif action == 1:
        position[1] += 1
    elif action == 2:
        position[0] += 1
    else:
        position[1] -= 1
    return tuple(position)


def move__right_2(cell, action):
    phi = action * math.pi / 2
    return cell[0] - round(math.cos(phi)), cell[1] + round(math.sin(phi))


def move__wrong_1(cell, action):
    """Uses a y axis that points upwards, so up and down are swapped."""
    phi = action * math.pi / 2
    return cell[0] + round(math.cos(phi)), cell[1] + round(math.sin(phi))


def move__wrong_2(cell, action):
    """Clamps the row and column at 0, although -1 is allowed."""
    dr, dc = _STEPS[action]
    return max(cell[0] + dr, 0), max(cell[1] + dc, 0)


def move__wrong_3(cell, action):
    """Uses FrozenLake's action order: left, down, right, up."""
    row, col = cell
    return {0: (row, col - 1), 1: (row + 1, col), 2: (row, col + 1), 3: (row - 1, col)}[action]


def grid_step__right_1(rows, cell, action):
    i, j = move(cell, action)
    tile = _tile(rows, i, j)
    if tile == "#":
        return cell, -1, False
    if tile == "G":
        return (i, j), 10, True
    if tile == "X":
        return (i, j), -10, True
    return (i, j), -1, False


def grid_step__right_2(rows, cell, action):
    grid = np.array([list(line) for line in rows])
    new = tuple(int(x) for x in np.clip(move(cell, action), 0, np.array(grid.shape) - 1))
    if grid[new] == "#":
        new = cell
    reward = {"G": 10.0, "X": -10.0}.get(grid[new], -1.0)
    return new, reward, grid[new] in "GX"


def grid_step__wrong_1(rows, cell, action):
    """Relies on IndexError for the edge, so index -1 wraps to the far side of the map."""
    new = move(cell, action)
    try:
        tile = rows[new[0]][new[1]]
    except IndexError:
        tile = "#"
    if tile == "#":
        new = cell
    return new, {"G": 10.0, "X": -10.0}.get(tile, -1.0), tile in "GX"


def grid_step__wrong_2(rows, cell, action):
    """Bounds the column by the number of rows, assuming a square map."""
    size = len(rows)
    i, j = move(cell, action)
    if i not in range(size) or j not in range(size) or rows[i][j] == "#":
        return cell, -1.0, False
    if rows[i][j] in "GX":
        return (i, j), 10.0 if rows[i][j] == "G" else -10.0, True
    return (i, j), -1.0, False


def grid_step__wrong_3(rows, cell, action):
    """Treats the start tile S as a wall, since only a dot counts as floor."""
    new = move(cell, action)
    tile = _tile(rows, *new)
    if tile == ".":
        return new, -1.0, False
    elif tile == "G":
        return new, 10.0, True
    elif tile == "X":
        return new, -10.0, True
    return cell, -1.0, False


def slip_action__right_1(action, slip, rng):
    options = [(action - 1) % 4, action, (action + 1) % 4]
    return rng.choice(options, p=[slip / 2, 1 - slip, slip / 2])


def slip_action__right_2(action, slip, rng):
    slipped = rng.uniform(0, 1) < slip
    if not slipped:
        return action
    sides = [1, 3] if action in (0, 2) else [0, 2]
    return sides[rng.integers(2)]


def slip_action__wrong_1(action, slip, rng):
    """Reuses the same draw for the side, comparing it with 0.5 instead of slip / 2."""
    u = rng.random()
    if u >= slip:
        return action
    return (action + 1) % 4 if u < 0.5 else (action - 1) % 4


def slip_action__wrong_2(action, slip, rng):
    """Draws afresh in the elif, so the second side gets too little probability."""
    if rng.random() < slip / 2:
        return (action + 1) % 4
    elif rng.random() < slip / 2:
        return (action + 3) % 4
    return action


def slip_action__wrong_3(action, slip, rng):
    """Draws the turn with integers(-1, 2), which includes no turn at all."""
    if rng.random() < slip:
        action = (action + int(rng.integers(-1, 2))) % 4
    return action


def robot_view__right_1(rows, cell):
    view = []
    for i in range(cell[0] - 1, cell[0] + 2):
        line = ""
        for j in range(cell[1] - 1, cell[1] + 2):
            line = line + _tile(rows, i, j)
        view.append(line)
    return view


def robot_view__right_2(rows, cell):
    grid = np.pad(np.array([list(line) for line in rows]), 1, constant_values="#")
    i, j = cell
    return ["".join(line) for line in grid[i:i + 3, j:j + 3]]


def robot_view__wrong_1(rows, cell):
    """Pads the caller's map in place with its top and bottom walls."""
    wall = "#" * len(rows[0])
    rows.insert(0, wall)
    rows.append(wall)
    i, j = cell
    return [("#" + line + "#")[j:j + 3] for line in rows[i:i + 3]]


def robot_view__wrong_2(rows, cell):
    """Shows the start tile S as plain floor."""
    i, j = cell
    lines = ["".join(_tile(rows, i + a, j + b) for b in (-1, 0, 1)) for a in (-1, 0, 1)]
    return [line.replace("S", ".") for line in lines]


def robot_view__wrong_3(rows, cell):
    """Tests the column with 0 < j, so column 0 always looks like wall."""
    view = ["", "", ""]
    for a in range(3):
        for b in range(3):
            i, j = cell[0] + a - 1, cell[1] + b - 1
            inside = 0 <= i < len(rows) and 0 < j < len(rows[0])
            view[a] += rows[i][j] if inside else "#"
    return view


def follow_wall__right_1(view, heading):
    around = [view[0][1], view[1][2], view[2][1], view[1][0]]
    if "G" in around:
        return around.index("G")
    action = (heading + 1) % 4
    while around[action] == "#" or around[action] == "X":
        action = (action - 1) % 4
    return action


def follow_wall__right_2(view, heading):
    order = [(heading + turn) % 4 for turn in (1, 0, 3, 2)]
    safe = [a for a in order if grid_step(view, (1, 1), a)[0] != (1, 1)]
    return max(safe, key=lambda a: grid_step(view, (1, 1), a)[1])


def follow_wall__wrong_1(view, heading):
    """Checks for the goal in the same loop, so an earlier open side beats it."""
    for turn in (1, 0, -1, 2):
        action = (heading + turn) % 4
        i, j = move((1, 1), action)
        if view[i][j] == "G":
            return action
        if view[i][j] not in "#X":
            return action


def follow_wall__wrong_2(view, heading):
    """Counts only a dot as open, so it will not step onto S."""
    around = [view[0][1], view[1][2], view[2][1], view[1][0]]
    if "G" in around:
        return around.index("G")
    for turn in (1, 0, 3):
        if around[(heading + turn) % 4] == ".":
            return (heading + turn) % 4
    return (heading + 2) % 4


def follow_wall__wrong_3(view, heading):
    """Looks for the goal right, ahead and left, but not behind."""
    tiles = {a: view[1 + dr][1 + dc] for a, (dr, dc) in enumerate(_STEPS)}
    order = [(heading + 1) % 4, heading, (heading - 1) % 4]
    goals = [a for a in order if tiles[a] == "G"]
    free = [a for a in order if tiles[a] not in "#X"]
    return (goals + free + [(heading + 2) % 4])[0]


def run_episode__right_1(env, policy, seed):
    obs, info = env.reset(seed=seed)
    states, actions, rewards = [obs], [], []
    done = False
    while not done:
        action = policy(obs)
        obs, reward, terminated, truncated, info = env.step(action)
        states += [obs]
        actions += [action]
        rewards += [reward]
        done = terminated or truncated
    return states, actions, rewards, terminated


def run_episode__right_2(env, policy, seed):
    log = []
    state = env.reset(seed=seed)[0]
    while True:
        action = policy(state)
        result = env.step(action)
        log.append((state, action, result[1]))
        state = result[0]
        if any(result[2:4]):
            states, actions, rewards = map(list, zip(*log))
            return states + [state], actions, rewards, bool(result[2])


def run_episode__wrong_1(env, policy, seed):
    """Stops after 1000 steps even when the episode has not ended."""
    states, actions, rewards = [env.reset(seed=seed)[0]], [], []
    for _ in range(1000):
        actions.append(policy(states[-1]))
        obs, reward, terminated, truncated, _ = env.step(actions[-1])
        states.append(obs)
        rewards.append(reward)
        if terminated or truncated:
            break
    return states, actions, rewards, terminated


def run_episode__wrong_2(env, policy, seed):
    """Returns not truncated as the flag, which is wrong when both flags are set."""
    s, _ = env.reset(seed=seed)
    ss, aa, rr = [s], [], []
    while True:
        a = policy(s)
        s, r, term, trunc, _ = env.step(a)
        ss.append(s)
        aa.append(a)
        rr.append(r)
        if trunc:
            return ss, aa, rr, False
        if term:
            return ss, aa, rr, True


def run_episode__wrong_3(env, policy, seed):
    """Leaves out the final state, so there are only T states."""
    state, _ = env.reset(seed=seed)
    states, actions, rewards = [], [], []
    terminated = truncated = False
    while not (terminated or truncated):
        states.append(state)
        actions.append(policy(state))
        state, reward, terminated, truncated, _ = env.step(actions[-1])
        rewards.append(reward)
    return states, actions, rewards, terminated


def evaluate__right_1(episodes):
    totals = [float(sum(episode)) for episode in episodes]
    return statistics.fmean(totals), statistics.pstdev(totals) / math.sqrt(len(totals))


def evaluate__right_2(episodes):
    table = np.zeros((len(episodes), max(len(e) for e in episodes)))
    for i, episode in enumerate(episodes):
        table[i, :len(episode)] = episode
    totals = table.sum(axis=1)
    return totals.mean(), np.sqrt(totals.var() / totals.size)


def evaluate__wrong_1(episodes):
    """Divides the variance by N - 1, with a special case for one episode."""
    totals = [sum(e) for e in episodes]
    if len(totals) == 1:
        return totals[0], 0.0
    return statistics.mean(totals), statistics.stdev(totals) / len(totals) ** 0.5


def evaluate__wrong_2(episodes):
    """Divides the standard deviation by N instead of its square root."""
    totals = np.array([np.sum(e) for e in episodes])
    return totals.mean(), totals.std() / len(totals)


def evaluate__wrong_3(episodes):
    """Never resets the running total between episodes."""
    totals = []
    total = 0
    for episode in episodes:
        for reward in episode:
            total += reward
        totals.append(total)
    return np.mean(totals), np.std(totals) / np.sqrt(len(totals))
