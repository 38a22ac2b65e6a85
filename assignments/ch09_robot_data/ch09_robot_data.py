"""Chapter 9: robot data.

Replace each `raise NotImplementedError`, then run `robocourse check 9`.

T and N count steps, and D is the size of an action. Angles are in radians, and anticlockwise is
positive. No function may change an array that it is given.
"""

import numpy as np

# The id that your course knows you by. Your lab questions depend on it.
STUDENT_ID = ""


def fit_statistics(episodes: list[np.ndarray], method: str) -> dict:
    """For each dimension, the values that normalising will send to -1 and to 1.

    episodes: arrays of (T, D) actions, where T varies. Pool all their steps. The methods are:
        "z-score"     the mean, minus and plus one standard deviation (which divides by N)
        "min-max"     the minimum and the maximum
        "percentile"  the 1st and 99th percentiles, by linear interpolation (NumPy's default)

    Returns {"low": (D,), "high": (D,), "clip": a bool that is False only for "z-score"}.
    """
    raise NotImplementedError("fit_statistics: your code goes here")


def normalise(actions: np.ndarray, stats: dict) -> np.ndarray:
    """Map each dimension linearly, low to -1 and high to 1. If stats["clip"], clip to that range.

    actions: (..., D), possibly integers. stats: as from fit_statistics, but perhaps read back from
    JSON, so low and high may be lists. Where low equals high, the result is 0 whatever the action.
    Returns (..., D).
    """
    raise NotImplementedError("normalise: your code goes here")


def denormalise(scaled: np.ndarray, stats: dict) -> np.ndarray:
    """Turn a policy's output back into the robot's units: -1 becomes low, and 1 becomes high.

    scaled: (..., D). stats: as for normalise. If stats["clip"], an output beyond -1 or 1 counts as
    -1 or 1, so that the robot is never sent past the bounds. Returns (..., D).
    """
    raise NotImplementedError("denormalise: your code goes here")


def bins_in_use(scaled: np.ndarray, bins: int = 256) -> int:
    """How many bins the middle 98% of the data spans, when [-1, 1] is cut into equal bins.

    scaled: (N,). Count from the bin of its 1st percentile to the bin of its 99th, including both
    and any empty ones between. Interpolate percentiles linearly. A bin includes its lower edge,
    values below -1 fall in the first bin, and values from 1 upwards fall in the last.
    """
    raise NotImplementedError("bins_in_use: your code goes here")


def end_effector_poses(joints: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Where the tip of a flat arm is, and which way it points, at each step.

    joints: (T, J). The first angle is measured from the x axis, and each other from the link
    before it. lengths: (J,) in metres. The base is at the origin.
    Returns (T, 3): x, y and the heading of the last link. Do not wrap the heading.
    """
    raise NotImplementedError("end_effector_poses: your code goes here")


def delta_actions(poses: np.ndarray, metres_per_unit: float, frame_angle: float) -> np.ndarray:
    """Turn one robot's absolute poses into moves in the shared frame, in metres.

    poses: (T, 4), each x, y, heading and gripper opening, in the robot's own frame and unit of
    length. The robot's x axis points at frame_angle in the shared frame.

    Returns (T - 1, 4). Row t leads from pose t to pose t + 1: the change in x and y, the turn the
    short way round (between -pi and pi), and the gripper opening of pose t + 1, still absolute.
    """
    raise NotImplementedError("delta_actions: your code goes here")


def lower_rate(actions: np.ndarray, factor: int) -> np.ndarray:
    """Merge every `factor` actions into one that leaves the robot in the same place.

    actions: (T, D). The last column is an absolute gripper opening. The others are changes in a
    fixed frame, which need no wrapping. A shorter group at the end still makes one action.
    Returns (ceil(T / factor), D).
    """
    raise NotImplementedError("lower_rate: your code goes here")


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
    raise NotImplementedError("rlds_steps: your code goes here")


def transitions(steps: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Pair each step with the next one in its episode, keeping their order.

    steps: the keys of rlds_steps, with N rows that hold one episode after another. The flags are
    booleans. Trust "is_first" to mark where episodes begin: some real files never set "is_last".

    Returns arrays with a row for each transition, under the keys "observation", "action",
    "reward", "next_observation" and "terminated", which says whether the next step is terminal.
    """
    raise NotImplementedError("transitions: your code goes here")


def mixture_weights(sizes: np.ndarray, weights: np.ndarray, power: float) -> np.ndarray:
    """The chance of drawing each step, when several datasets are laid end to end.

    sizes: (M,) positive counts of steps. weights: (M,), not all 0. Dataset i is chosen with
    probability proportional to weights[i] * sizes[i] ** power, and then one of its steps uniformly.
    Returns (sum of sizes,), which sums to 1.
    """
    raise NotImplementedError("mixture_weights: your code goes here")


# Findings: `robocourse lab 9` shows your own questions.
MIN_MAX_BINS: float | None = None
Z_SCORE_BINS: float | None = None

# In a few sentences: why must a policy be shipped with the statistics of its training data?
WHY_SAVE_STATISTICS = ""
