# ruff: noqa
import itertools
import math
import statistics

import numpy as np


def move__right_1(cell, action):
    z = complex(*cell) - (-1j) ** int(action)
    return round(z.real), round(z.imag)


def move__right_2(cell, action):
    spot = list(cell)
    if action in (1, 2):
        spot[action % 2] += 1
    else:
        spot[action % 2] -= 1
    return tuple(spot)


def move__wrong_1(cell, action):
    """Treats rows as a y axis, so up adds 1 and down subtracts 1."""
    y, x = cell
    return [(y + 1, x), (y, x + 1), (y - 1, x), (y, x - 1)][action]


def move__wrong_2(cell, action):
    """Clamps the result at 0, although -1 is allowed."""
    step = np.array([[-1, 0], [0, 1], [1, 0], [0, -1]])[action]
    return tuple(np.maximum(np.add(cell, step), 0).tolist())


def move__wrong_3(cell, action):
    """The copied branch for left also subtracts 1 from the row."""
    row, col = cell
    match action:
        case 0:
            return row - 1, col
        case 1:
            return row, col + 1
        case 2:
            return row + 1, col
        case 3:
            return row - 1, col - 1


def grid_step__right_1(rows, cell, action):
    tiles = {(i, j): t for i, line in enumerate(rows) for j, t in enumerate(line)}
    goal = move(cell, action)
    tile = tiles.get(goal, "#")
    return cell if tile == "#" else goal, {"G": 10, "X": -10}.get(tile, -1), tile in "GX"


def grid_step__right_2(rows, cell, action):
    grid = np.pad(np.array([list(line) for line in rows]), 1, constant_values="#")
    i, j = move(cell, action)
    tile = grid[i + 1, j + 1]
    if tile == "#":
        return cell, -1.0, False
    won, lost = tile == "G", tile == "X"
    return (i, j), -1.0 + 11.0 * won - 9.0 * lost, won or lost


def grid_step__wrong_1(rows, cell, action):
    """Relies on IndexError for the edge, so index -1 wraps round at the top and left."""
    r, c = move(cell, action)
    try:
        tile = rows[r][c]
    except IndexError:
        tile = "#"
    if tile == "#":
        return cell, -1.0, False
    if tile in "GX":
        return (r, c), 10.0 if tile == "G" else -10.0, True
    return (r, c), -1.0, False


def grid_step__wrong_2(rows, cell, action):
    """Only '.' counts as floor, so the start tile blocks like a wall."""
    r, c = move(cell, action)
    if r in range(len(rows)) and c in range(len(rows[0])):
        if rows[r][c] == ".":
            return (r, c), -1, False
        elif rows[r][c] == "G":
            return (r, c), 10, True
        elif rows[r][c] == "X":
            return (r, c), -10, True
    return cell, -1, False


def grid_step__wrong_3(rows, cell, action):
    """Bounds the column by the number of rows, as if every map were square."""
    new = move(cell, action)
    if min(new) < 0 or max(new) >= len(rows) or rows[new[0]][new[1]] == "#":
        return cell, -1.0, False
    outcomes = {"G": (10.0, True), "X": (-10.0, True)}
    return (new, *outcomes.get(rows[new[0]][new[1]], (-1.0, False)))


def slip_action__right_1(action, slip, rng):
    probs = np.roll([1 - slip, slip / 2, 0.0, slip / 2], action)
    return rng.multinomial(1, probs).argmax()


def slip_action__right_2(action, slip, rng):
    sideways = [1, 3] if action in (0, 2) else [0, 2]
    rng.shuffle(sideways)
    if rng.binomial(1, slip):
        return sideways[0]
    return action


def slip_action__wrong_1(action, slip, rng):
    """Draws afresh in the elif, so the second side has chance (1 - slip/2) * slip/2."""
    if rng.random() < slip / 2:
        return (action + 1) % 4
    elif rng.random() < slip / 2:
        return (action - 1) % 4
    return action


def slip_action__wrong_2(action, slip, rng):
    """Reuses the first draw against 0.5 to pick the side, so the sides are unequal."""
    u = rng.random()
    if u >= slip:
        return action
    return (action + (1 if u < 0.5 else 3)) % 4


def slip_action__wrong_3(action, slip, rng):
    """Picks the side with the global np.random rather than with rng."""
    if rng.random() < slip:
        action = int(action + np.random.choice([-1, 1])) % 4
    return action


def robot_view__right_1(rows, cell):
    grid = np.pad(np.array([list(line) for line in rows]), 1, constant_values="#")
    windows = np.lib.stride_tricks.sliding_window_view(grid, (3, 3))
    return ["".join(line) for line in windows[cell[0], cell[1]]]


def robot_view__right_2(rows, cell):
    seen = [["#"] * 3 for _ in range(3)]
    for i, line in enumerate(rows):
        for j, tile in enumerate(line):
            if abs(i - cell[0]) <= 1 and abs(j - cell[1]) <= 1:
                seen[i - cell[0] + 1][j - cell[1] + 1] = tile
    return list(map("".join, seen))


def robot_view__wrong_1(rows, cell):
    """Clips the indices, so beyond the edge it repeats the edge tiles rather than walls."""
    rs = np.clip(cell[0] + np.arange(-1, 2), 0, len(rows) - 1)
    cs = np.clip(cell[1] + np.arange(-1, 2), 0, len(rows[0]) - 1)
    return ["".join(rows[r][c] for c in cs) for r in rs]


def robot_view__wrong_2(rows, cell):
    """Sizes the top and bottom border by the height, too short for a wide map."""
    border = "#" * (len(rows) + 2)
    padded = [border, *(f"#{line}#" for line in rows), border]
    r, c = cell
    return [line[c : c + 3] for line in padded[r : r + 3]]


def robot_view__wrong_3(rows, cell):
    """Always draws plain floor in the middle, whatever tile the robot is on."""
    view = []
    for r in range(cell[0] - 1, cell[0] + 2):
        text = ""
        for c in range(cell[1] - 1, cell[1] + 2):
            if (r, c) == cell:
                text += "."
            elif 0 <= r < len(rows) and 0 <= c < len(rows[r]):
                text += rows[r][c]
            else:
                text += "#"
        view.append(text)
    return view


def follow_wall__right_1(view, heading):
    around = view[0][1] + view[1][2] + view[2][1] + view[1][0]
    if "G" in around:
        return around.index("G")
    action = (heading + 1) % 4
    while around[action] in "#X":
        action = (action - 1) % 4
    return action


def follow_wall__right_2(view, heading):
    tiles = np.array(list("".join(view)))[[1, 5, 7, 3]]
    cost = (heading + 1 - np.arange(4)) % 4
    cost = cost + 10 * np.isin(tiles, ["#", "X"]) - 10 * (tiles == "G")
    return cost.argmin()


def follow_wall__wrong_1(view, heading):
    """Looks for the goal only right, ahead and left, and misses one directly behind."""
    around = [view[0][1], view[1][2], view[2][1], view[1][0]]
    options = [(heading + turn) % 4 for turn in (1, 0, -1)]
    for wanted in ("G", ".S"):
        for a in options:
            if around[a] in wanted:
                return a
    return (heading + 2) % 4


def follow_wall__wrong_2(view, heading):
    """Keeps turning clockwise: tries right, back, left and then straight on."""
    tiles = [view[r][c] for r, c in (move((1, 1), a) for a in range(4))]
    if "G" in tiles:
        return tiles.index("G")
    for i in range(1, 5):
        if tiles[(heading + i) % 4] not in ("#", "X"):
            return (heading + i) % 4


def follow_wall__wrong_3(view, heading):
    """Tests the goal's action for truth, so a goal straight up (action 0) gets no priority."""
    tiles = {0: view[0][1], 1: view[1][2], 2: view[2][1], 3: view[1][0]}
    goal = next((a for a in tiles if tiles[a] == "G"), None)
    if goal:
        return goal
    order = [(heading + d) % 4 for d in (1, 0, 3, 2)]
    return next(a for a in order if tiles[a] not in "#X")


def run_episode__right_1(env, policy, seed):
    state = env.reset(seed=seed)[0]
    log = []
    for _ in itertools.count():
        action = policy(state)
        result = env.step(action)
        log.append((state, action, result[1]))
        state = result[0]
        if any(result[2:4]):
            states, actions, rewards = map(list, zip(*log))
            return states + [state], actions, rewards, result[2]


def run_episode__right_2(env, policy, seed):
    first, info = env.reset(seed=seed)
    S, A, R = [int(first)], [], []
    term = trunc = False
    while not term and not trunc:
        A += [int(policy(S[-1]))]
        s, r, term, trunc, info = env.step(A[-1])
        S += [int(s)]
        R += [float(r)]
    return S, A, R, bool(term)


def run_episode__wrong_1(env, policy, seed):
    """Returns not truncated as the flag, wrong when the last step sets both."""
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
    """Asks the policy once more, in the final state."""
    states = [env.reset(seed=seed)[0]]
    actions, rewards = [], []
    action = policy(states[0])
    done = False
    while not done:
        state, reward, terminated, truncated, _ = env.step(action)
        states.append(state)
        actions.append(action)
        rewards.append(reward)
        action = policy(state)
        done = terminated or truncated
    return states, actions, rewards, terminated


def run_episode__wrong_3(env, policy, seed):
    """Never records the final state, so there are only T states."""
    obs, _ = env.reset(seed=seed)
    out = ([], [], [])
    while True:
        out[0].append(obs)
        out[1].append(policy(obs))
        obs, reward, over, timeout, _ = env.step(out[1][-1])
        out[2].append(reward)
        if over or timeout:
            return (*out, over)


def evaluate__right_1(episodes):
    totals = [math.fsum(e) for e in episodes]
    return statistics.fmean(totals), math.sqrt(statistics.pvariance(totals) / len(totals))


def evaluate__right_2(episodes):
    table = np.zeros((len(episodes), max(map(len, episodes))))
    for i, e in enumerate(episodes):
        table[i, : len(e)] = e
    g = table.sum(1)
    return g.mean(), np.linalg.norm(g - g.mean()) / g.size


def evaluate__wrong_1(episodes):
    """Uses the sample standard deviation (N - 1), with a guard for one episode."""
    totals = [float(sum(e)) for e in episodes]
    if len(totals) == 1:
        return totals[0], 0.0
    return statistics.mean(totals), statistics.stdev(totals) / len(totals) ** 0.5


def evaluate__wrong_2(episodes):
    """Divides by the root of the number of steps rather than of episodes."""
    totals = np.array([np.sum(e) for e in episodes])
    return totals.mean(), totals.std() / np.sqrt(np.concatenate(episodes).size)


def evaluate__wrong_3(episodes):
    """Keeps the totals in an integer array, which truncates fractional totals."""
    totals = np.array([0] * len(episodes))
    for i in range(len(episodes)):
        totals[i] = sum(episodes[i])
    return float(np.mean(totals)), float(np.std(totals) / np.sqrt(len(totals)))
