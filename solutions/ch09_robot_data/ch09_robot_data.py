"""Chapter 9: robot data.

Replace each `raise NotImplementedError`, then run `robocourse check 9`.

T and N count steps, and D is the size of an action. Angles are in radians, and anticlockwise is
positive. No function may change an array that it is given.
"""

import numpy as np

# The id that your course knows you by. Your lab questions depend on it.
STUDENT_ID = "reference"


def fit_statistics(episodes: list[np.ndarray], method: str) -> dict:
    """For each dimension, the values that normalising will send to -1 and to 1.

    episodes: arrays of (T, D) actions, where T varies. Pool all their steps. The methods are:
        "z-score"     the mean, minus and plus one standard deviation (which divides by N)
        "min-max"     the minimum and the maximum
        "percentile"  the 1st and 99th percentiles, by linear interpolation (NumPy's default)

    Returns {"low": (D,), "high": (D,), "clip": a bool that is False only for "z-score"}.
    """
    ### BEGIN SOLUTION
    steps = np.concatenate(episodes)
    if method == "z-score":
        mean, spread = steps.mean(axis=0), steps.std(axis=0)
        return {"low": mean - spread, "high": mean + spread, "clip": False}
    ends = [0, 100] if method == "min-max" else [1, 99]
    low, high = np.percentile(steps, ends, axis=0)
    return {"low": low, "high": high, "clip": True}
    ### END SOLUTION


def normalise(actions: np.ndarray, stats: dict) -> np.ndarray:
    """Map each dimension linearly, low to -1 and high to 1. If stats["clip"], clip to that range.

    actions: (..., D), possibly integers. stats: as from fit_statistics, but perhaps read back from
    JSON, so low and high may be lists. Where low equals high, the result is 0 whatever the action.
    Returns (..., D).
    """
    ### BEGIN SOLUTION
    low, high = np.asarray(stats["low"]), np.asarray(stats["high"])
    varies = high > low
    scaled = 2 * (actions - low) / np.where(varies, high - low, 1) - 1
    if stats["clip"]:
        scaled = np.clip(scaled, -1, 1)
    return np.where(varies, scaled, 0)
    ### END SOLUTION


def denormalise(scaled: np.ndarray, stats: dict) -> np.ndarray:
    """Turn a policy's output back into the robot's units: -1 becomes low, and 1 becomes high.

    scaled: (..., D). stats: as for normalise. If stats["clip"], an output beyond -1 or 1 counts as
    -1 or 1, so that the robot is never sent past the bounds. Returns (..., D).
    """
    ### BEGIN SOLUTION
    low, high = np.asarray(stats["low"]), np.asarray(stats["high"])
    if stats["clip"]:
        scaled = np.clip(scaled, -1, 1)
    return low + (scaled + 1) / 2 * (high - low)
    ### END SOLUTION


def bins_in_use(scaled: np.ndarray, bins: int = 256) -> int:
    """How many bins the middle 98% of the data spans, when [-1, 1] is cut into equal bins.

    scaled: (N,). Count from the bin of its 1st percentile to the bin of its 99th, including both
    and any empty ones between. Interpolate percentiles linearly. A bin includes its lower edge,
    values below -1 fall in the first bin, and values from 1 upwards fall in the last.
    """
    ### BEGIN SOLUTION
    ends = np.percentile(scaled, [1, 99])
    first, last = np.clip(np.floor((ends + 1) / 2 * bins), 0, bins - 1)
    return int(last - first + 1)
    ### END SOLUTION


def end_effector_poses(joints: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Where the tip of a flat arm is, and which way it points, at each step.

    joints: (T, J). The first angle is measured from the x axis, and each other from the link
    before it. lengths: (J,) in metres. The base is at the origin.
    Returns (T, 3): x, y and the heading of the last link. Do not wrap the heading.
    """
    ### BEGIN SOLUTION
    headings = np.cumsum(joints, axis=1)
    x, y = np.cos(headings) @ lengths, np.sin(headings) @ lengths
    return np.column_stack([x, y, headings[:, -1]])
    ### END SOLUTION


def delta_actions(poses: np.ndarray, metres_per_unit: float, frame_angle: float) -> np.ndarray:
    """Turn one robot's absolute poses into moves in the shared frame, in metres.

    poses: (T, 4), each x, y, heading and gripper opening, in the robot's own frame and unit of
    length. The robot's x axis points at frame_angle in the shared frame.

    Returns (T - 1, 4). Row t leads from pose t to pose t + 1: the change in x and y, the turn the
    short way round (between -pi and pi), and the gripper opening of pose t + 1, still absolute.
    """
    ### BEGIN SOLUTION
    dx, dy, turn = np.diff(poses[:, :3], axis=0).T
    cos, sin = np.cos(frame_angle), np.sin(frame_angle)
    moves = metres_per_unit * np.column_stack([cos * dx - sin * dy, sin * dx + cos * dy])
    return np.column_stack([moves, (turn + np.pi) % (2 * np.pi) - np.pi, poses[1:, 3]])
    ### END SOLUTION


def lower_rate(actions: np.ndarray, factor: int) -> np.ndarray:
    """Merge every `factor` actions into one that leaves the robot in the same place.

    actions: (T, D). The last column is an absolute gripper opening. The others are changes in a
    fixed frame, which need no wrapping. A shorter group at the end still makes one action.
    Returns (ceil(T / factor), D).
    """
    ### BEGIN SOLUTION
    groups = [actions[start : start + factor] for start in range(0, len(actions), factor)]
    return np.array([[*group[:, :-1].sum(axis=0), group[-1, -1]] for group in groups])
    ### END SOLUTION


def rlds_steps(
    observations: np.ndarray, actions: np.ndarray, rewards: np.ndarray, terminated: bool
) -> dict[str, np.ndarray]:
    """Lay out an episode of T >= 1 actions as T + 1 RLDS steps.

    observations: (T + 1, O). actions: (T, D). rewards: (T,). terminated: False if it was cut off.

    Returns arrays of T + 1 rows under the keys "observation", "action", "reward", "discount",
    "is_first", "is_last" and "is_terminal". Step t has the action taken after observation t, and
    that action's reward and discount. The discount is 1, or 0 for an action that terminated the
    episode. The last step has no action, so fill its action, reward and discount with zeros.
    The three flags are booleans.
    """
    ### BEGIN SOLUTION
    t = np.arange(len(observations))
    is_last = t == len(actions)
    is_terminal = is_last & terminated
    return {
        "observation": observations,
        "action": np.vstack([actions, np.zeros_like(actions[0])]),
        "reward": np.append(rewards, 0),
        "discount": np.append(1.0 - is_terminal[1:], 0),
        "is_first": t == 0,
        "is_last": is_last,
        "is_terminal": is_terminal,
    }
    ### END SOLUTION


def transitions(steps: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Pair each step with the next one in its episode, keeping their order.

    steps: the keys of rlds_steps, with N rows that hold one episode after another. The flags are
    booleans. Trust "is_first" to mark where episodes begin: some real files never set "is_last".

    Returns arrays with a row for each transition, under the keys "observation", "action",
    "reward", "next_observation" and "terminated", which says whether the next step is terminal.
    """
    ### BEGIN SOLUTION
    t = np.flatnonzero(~steps["is_first"][1:])
    return {
        "observation": steps["observation"][t],
        "action": steps["action"][t],
        "reward": steps["reward"][t],
        "next_observation": steps["observation"][t + 1],
        "terminated": steps["is_terminal"][t + 1],
    }
    ### END SOLUTION


def mixture_weights(sizes: np.ndarray, weights: np.ndarray, power: float) -> np.ndarray:
    """The chance of drawing each step, when several datasets are laid end to end.

    sizes: (M,) positive counts of steps. weights: (M,), not all 0. Dataset i is chosen with
    probability proportional to weights[i] * sizes[i] ** power, and then one of its steps uniformly.
    Returns (sum of sizes,), which sums to 1.
    """
    ### BEGIN SOLUTION
    shares = weights * sizes**power
    shares = shares / shares.sum()
    return np.repeat(shares / sizes, sizes)
    ### END SOLUTION


# Findings: `robocourse lab 9` shows your own questions.
MIN_MAX_BINS: float | None = 100
Z_SCORE_BINS: float | None = 146

# In a few sentences: why must a policy be shipped with the statistics of its training data?
WHY_SAVE_STATISTICS = "Its outputs have no units. Other statistics would make them other motions."
