"""Functions that tests run beside your code, to compare rewards up to a constant."""

import numpy as np
from robokit.experiment import Code


def centred_rewards(code: Code, logp: np.ndarray, ref_logp: np.ndarray, beta: float) -> np.ndarray:
    """implicit_reward, less the mean of its result."""
    rewards = np.asarray(code.implicit_reward(logp, ref_logp, beta))
    assert rewards.shape == logp.shape, "There should be one reward for each option."
    return rewards - rewards.mean()
