"""Chapter 7: behaviour cloning and DAgger.

Replace each `raise NotImplementedError`, then run `robocourse check 7`.

A pose is an array (x, y, heading): metres, and radians anticlockwise from the x axis. Left is
positive throughout. A policy, like the expert, maps one state, (D,), to one action, (K,).
An array may hold integers. No function may change an array that it is given.
"""

from collections.abc import Callable

import gymnasium
import numpy as np

Policy = Callable[[np.ndarray], np.ndarray]
Fit = Callable[[np.ndarray, np.ndarray], Policy]  # from states (N, D) and actions (N, K)

# The id that your course knows you by. Your lab questions depend on it.
STUDENT_ID = ""


def pure_pursuit(pose: np.ndarray, target: np.ndarray) -> float:
    """The curvature, in 1/m, of the arc that starts along the car's heading and meets the target.

    pose: (3,). target: (2,), a point (x, y) away from the car. Do not limit the result.
    """
    raise NotImplementedError("pure_pursuit: your code goes here")


def track_features(
    pose: np.ndarray, points: np.ndarray, headings: np.ndarray, curvatures: np.ndarray, ahead: int
) -> np.ndarray:
    """What the learner sees, measured from the centre-line point i that is closest to the car.

    points: (N, 2), round a closed track. headings, curvatures: (N,), the track's at each point.

    Returns (3,):
      the offset: how far the car is to the left of the line through point i along headings[i];
      the heading error: the car's heading minus the track's, wrapped to between -pi and pi;
      the curvature `ahead` points further on, where point 0 follows the last.
    The car's heading may have gained or lost any number of whole turns.
    """
    raise NotImplementedError("track_features: your code goes here")


def knn_action(
    query: np.ndarray, states: np.ndarray, actions: np.ndarray, scale: np.ndarray, k: int = 4
) -> np.ndarray:
    """The plain mean of the actions at the k states nearest to the query. Break ties as you like.

    query: (D,). states: (N, D). actions: (N, K). k is from 1 to N.
    scale: (D,), positive. Distance is Euclidean, after each feature is divided by its scale.
    Returns (K,).
    """
    raise NotImplementedError("knn_action: your code goes here")


def behaviour_cloning(
    env: gymnasium.Env, expert: Policy, fit: Fit, episodes: int
) -> tuple[Policy, np.ndarray, np.ndarray]:
    """Record the expert for some episodes, each to termination or truncation, and fit a policy.

    env arrives seeded, so reset it without a seed. Pair every state that the expert acted in with
    the action that it took there. An episode's final state has no action, so leave it out.

    Returns (policy, states (N, D), actions (N, K)), with the rows in the order that they happened.
    """
    raise NotImplementedError("behaviour_cloning: your code goes here")


def dagger(
    env: gymnasium.Env,
    expert: Policy,
    fit: Fit,
    states: np.ndarray,
    actions: np.ndarray,
    betas: list[float],
    rng: np.random.Generator,
) -> tuple[Policy, np.ndarray, np.ndarray]:
    """Improve on behaviour cloning, by asking the expert about the states that the learner reaches.

    states (N, D) and actions (N, K) are the demonstrations. Fit a policy to them. Then, for each
    beta in betas, which may be empty:

    1. Run one episode, to termination or truncation. env arrives seeded, so reset it without a
       seed. At each step, draw from rng: the expert drives with probability beta, and otherwise
       the latest policy does.
    2. Label every state that was acted in with the expert's action, whoever drove.
    3. Add those pairs to the data, and fit again on all of it.

    Returns (the last policy, all states, all actions). The pairs may be in any order.
    """
    raise NotImplementedError("dagger: your code goes here")


def expected_mistakes(epsilon: float, recovery: float, horizon: int) -> float:
    """The expected number of mistakes in `horizon` steps, exactly. horizon may be 0.

    The learner starts on course, where each step is a mistake with probability epsilon. After any
    mistake it is back on course for the next step with probability `recovery`. Otherwise it is
    lost, and that next step is certain to be a mistake too. Both probabilities may be 0 or 1.
    """
    raise NotImplementedError("expected_mistakes: your code goes here")


# Findings: `robocourse lab 7` shows your own questions.
WIDEST_DRIFT: float | None = None
LOST_STEPS: float | None = None

# In a few sentences: why would a hundred more clean laps from the expert not fix the clone?
WHY_MORE_LAPS_FAIL = ""
