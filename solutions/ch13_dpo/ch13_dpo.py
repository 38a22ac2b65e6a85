"""Chapter 13: DPO and preferences on several axes.

Replace each `raise NotImplementedError`, then run `robocourse check 13`.

A is a number of options, B the size of a batch, T a number of steps and K a number of axes. Logs
are natural, and beta > 0. A loss is a tensor with no dimensions, to be minimised, and is a mean,
not a sum. No function may change an array or a tensor that it is given.
"""

import numpy as np
from torch import Tensor
from torch.nn import functional as F

# The id that your course knows you by. Your lab questions depend on it.
STUDENT_ID = "reference"


def kl_objective(policy: np.ndarray, ref: np.ndarray, rewards: np.ndarray, beta: float) -> float:
    """The policy's expected reward, less beta times KL(policy || ref).

    policy, ref: (A,) probabilities. rewards: (A,). An option that the policy never takes adds
    nothing to the KL. Wherever ref is 0, so is the policy.
    """
    ### BEGIN SOLUTION
    used = policy > 0
    kl = policy[used] @ np.log(policy[used] / ref[used])
    return float(policy @ rewards - beta * kl)
    ### END SOLUTION


def optimal_policy(ref: np.ndarray, rewards: np.ndarray, beta: float) -> np.ndarray:
    """The policy that maximises kl_objective.

    ref: (A,) probabilities, all above 0. rewards: (A,), and rewards / beta may be in the thousands.
    Returns probabilities: (A,).
    """
    ### BEGIN SOLUTION
    logits = np.log(ref) + rewards / beta
    weights = np.exp(logits - logits.max())
    return weights / weights.sum()
    ### END SOLUTION


def implicit_reward(logp: np.ndarray, ref_logp: np.ndarray, beta: float) -> np.ndarray:
    """Rewards under which this policy is the optimal one. You may add any constant to them all.

    logp, ref_logp: (A,) log-probabilities under the policy and the reference, which may be as low
    as -1,000. Returns (A,).
    """
    ### BEGIN SOLUTION
    return beta * (logp - ref_logp)
    ### END SOLUTION


def sequence_log_prob(logits: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
    """The log-probability of each whole response, with its gradient.

    logits: (B, T, V), unnormalised and up to 1,000 in size. logits[b, t] is already the prediction
    for tokens[b, t], so shift nothing. tokens: (B, T) integers from 0 to V - 1.
    mask: (B, T) booleans, True for the response and False for the prompt and padding. Returns (B,).
    """
    ### BEGIN SOLUTION
    picked = logits.log_softmax(dim=2).gather(2, tokens[:, :, None])[:, :, 0]
    return (picked * mask).sum(dim=1)
    ### END SOLUTION


def dpo_loss(
    logp_chosen: Tensor,
    logp_rejected: Tensor,
    ref_logp_chosen: Tensor,
    ref_logp_rejected: Tensor,
    beta: float,
) -> Tensor:
    """The DPO loss.

    Four tensors of (B,) log-probabilities. The reference's two arrive without gradients. The loss
    and its gradients must stay finite and exact when the implicit rewards are equal, and when they
    differ by 1,000.
    """
    ### BEGIN SOLUTION
    margin = (logp_chosen - logp_rejected) - (ref_logp_chosen - ref_logp_rejected)
    return -F.logsigmoid(beta * margin).mean()
    ### END SOLUTION


def fpl_loss(prefixes_1: Tensor, prefixes_2: Tensor, mu: Tensor, labelled: Tensor) -> Tensor:
    """The Bradley-Terry loss of each pair on each axis, averaged over the labelled entries.

    prefixes_1, prefixes_2: (B, K, T), the score of each prefix of a trajectory on each axis. A
    trajectory's score is the sum of its prefixes'. Two scores may differ by 1,000.
    mu: (B, K), 1 if the first is preferred, 0 the second, and 0.5 for a tie, as in chapter 12.
    labelled: (B, K) booleans, at least one True. Elsewhere mu is from 0 to 1, but means nothing.
    """
    ### BEGIN SOLUTION
    gaps = (prefixes_1 - prefixes_2).sum(dim=2)
    losses = F.binary_cross_entropy_with_logits(gaps, mu, reduction="none")
    return losses[labelled].mean()
    ### END SOLUTION


def standardise_scores(scores: np.ndarray, dataset: np.ndarray) -> np.ndarray:
    """How many of the dataset's standard deviations each score lies above the dataset's mean.

    Each axis has its own mean and standard deviation, which divides by N. On an axis where that is
    exactly 0, divide by 1 instead. scores: (M, K). dataset: (N, K). Returns (M, K).
    """
    ### BEGIN SOLUTION
    centre, spread = dataset.mean(axis=0), dataset.std(axis=0)
    return (scores - centre) / np.where(spread > 0, spread, 1)
    ### END SOLUTION


def conditioned_policy(inputs: np.ndarray, actions: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Imitate the data with a linear policy, and return what it does for each query.

    Fit actions = inputs @ W + b by least squares, with no penalty. The best fit is unique.
    inputs: (N, C), each row the standardised scores of a trajectory, and perhaps a state from it.
    actions: (N, D), what was done. queries: (M, C), new inputs. Returns (M, D), not clipped.
    """
    ### BEGIN SOLUTION
    design = np.column_stack([inputs, np.ones(len(inputs))])
    fit = np.linalg.lstsq(design, actions, rcond=None)[0]
    return queries @ fit[:-1] + fit[-1]
    ### END SOLUTION


# Findings: `robocourse lab 13` shows your own questions.
TRUE_REWARD: float | None = -0.543
ONE_SCORE_SPEED: float | None = 0.119

# In a few sentences: why do two scores reach "right peg, fast" when one score does not?
WHY_TWO_SCORES = """With a score for each axis, the left peg's demonstrations show what the speed
score does, and the policy can apply that at the right peg. One score mixes the two, and its best
examples are right and slow, so asking for a high score asks for those."""
