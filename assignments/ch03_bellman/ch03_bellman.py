"""Chapter 3: value functions and the Bellman equation.

Replace each `raise NotImplementedError`, then run `robocourse check 3`.

Throughout, a world with S states and A actions is two arrays of shape (S, A, S):

    p[s, a, s_next]  the probability that action a leads from s to s_next
    r[s, a, s_next]  the reward for that transition

A terminal state leads only to itself and pays 0, so it needs no special case.
Every world that is graded settles within 1,000 sweeps.
No function may change an array that it is given.
"""

import numpy as np

# The id that your course knows you by. Your lab questions depend on it.
STUDENT_ID = ""


def action_values(p: np.ndarray, r: np.ndarray, v: np.ndarray, gamma: float) -> np.ndarray:
    """Look one step ahead: the expected reward plus the discounted value of where you land.

    v: (S,) state values, possibly integers. gamma: the discount, from 0 to 1.
    Returns q: (S, A).
    """
    raise NotImplementedError("action_values: your code goes here")


def bellman_backup(p: np.ndarray, r: np.ndarray, v: np.ndarray, gamma: float) -> np.ndarray:
    """One sweep of the Bellman optimality equation.

    The sweep is synchronous: every new value is computed from the old v, never from a new one.

    v: (S,) state values, possibly integers. Returns the new values: (S,).
    """
    raise NotImplementedError("bellman_backup: your code goes here")


def q_backup(p: np.ndarray, r: np.ndarray, q: np.ndarray, gamma: float) -> np.ndarray:
    """The same synchronous sweep for action values: after the first step, act as well as q allows.

    q: (S, A). Returns the new action values: (S, A).
    """
    raise NotImplementedError("q_backup: your code goes here")


def policy_evaluation(
    p: np.ndarray, r: np.ndarray, policy: np.ndarray, gamma: float, tol: float = 1e-8
) -> np.ndarray:
    """The value of every state under a policy.

    Sweep from zeros until the largest absolute change in a sweep is below tol. Only the limit is
    graded, with gamma < 1, so in-place sweeps or a linear solve will do. (The lab also tries
    gamma = 1, where a linear solve must leave out the terminal states.)

    policy: (S, A), where policy[s, a] is the probability of taking a in s. Returns v: (S,).
    """
    raise NotImplementedError("policy_evaluation: your code goes here")


def greedy_policy(p: np.ndarray, r: np.ndarray, v: np.ndarray, gamma: float) -> np.ndarray:
    """The action that looks best one step ahead, in every state. Break ties as you like.

    v: (S,). Returns action numbers: (S,) integers.
    """
    raise NotImplementedError("greedy_policy: your code goes here")


def policy_iteration(
    p: np.ndarray, r: np.ndarray, gamma: float, tol: float = 1e-8
) -> tuple[np.ndarray, np.ndarray]:
    """Evaluate and improve in turn, until the policy stops changing.

    Start from the policy that picks every action equally often, and evaluate to within tol. Keep
    a state's action unless another beats it by more than 1e-6, or ties could swap for ever.

    Returns (actions, v): an optimal action for each state, (S,) integers, and the values, (S,).
    """
    raise NotImplementedError("policy_iteration: your code goes here")


def value_iteration(
    p: np.ndarray, r: np.ndarray, gamma: float, tol: float = 1e-8
) -> tuple[np.ndarray, np.ndarray]:
    """Back up from zeros until the largest absolute change in a sweep is below tol.

    Returns (actions, v): an optimal action for each state, (S,) integers, and the values, (S,).
    """
    raise NotImplementedError("value_iteration: your code goes here")


# Findings: `robocourse lab 3` shows your own questions.
START_VALUE: float | None = None
DETOUR_COST: float | None = None

# In a few sentences: why do the arrows settle long before the values do?
WHY_ARROWS_SETTLE = ""
