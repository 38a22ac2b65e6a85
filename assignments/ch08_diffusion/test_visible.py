"""Worked examples that you can follow by hand. `pytest -k ddpm_step` runs one exercise's."""

import numpy as np
from robocourse.judge.compare import assert_close
from robokit.probes import gradients

BETAS = np.array([0.36, 0.4375])  # so alpha_bar is 0.64, then 0.36


def test_mse_action__handout_example(student):
    """Three demonstrations go left and two right, so the mean is inside the obstacle."""
    given = np.array([[-1.0, 1], [1, 1]]), np.array([3, 2]), np.array([0.0, 1]), 0.5
    assert_close(student.mse_action(*given), (np.array([-0.2, 1]), -0.3))


def test_mse_action__clear_of_the_obstacle(student):
    """The mean (3, 4) is 5 from the centre, and so 4 from the edge."""
    given = np.array([[0, 0], [4, 0], [4, 8]]), np.array([1, 1, 2]), np.zeros(2), 1.0
    assert_close(student.mse_action(*given), (np.array([3, 4]), 4.0))


def test_action_chunks__two_episodes(student):
    """A chunk is padded from where its own episode ends."""
    got = student.action_chunks(np.array([[1.0], [2], [3]]), np.array([0, 0, 1]), 2)
    want = np.array([[[1], [2]], [[2], [0]], [[3], [0]]]), np.array([[1, 1], [1, 0], [1, 0]])
    assert_close(got, want)


def test_action_chunks__standing_still(student):
    """A zero action is valid, and k may be longer than the data."""
    got = student.action_chunks(np.array([[5.0], [0]]), np.array([7, 7]), 3)
    want = np.array([[[5], [0], [0]], [[0], [0], [0]]]), np.array([[1, 1, 0], [1, 0, 0]])
    assert_close(got, want)


def test_action_chunks__valid_is_a_mask(student):
    """valid is made of booleans, so that chunks[valid] gives the real actions."""
    got = student.action_chunks(np.array([[5.0]]), np.array([1]), 2)
    assert_close(got, (np.array([[[5], [0]]]), np.array([[True, False]])))
    assert np.asarray(got[1]).dtype == bool, "valid should be booleans, so that it can mask."


def test_temporal_ensemble__handout_example(student):
    """Predictions 1, 2 and 3, oldest first, weigh 4/7, 2/7 and 1/7. The first chunk has expired."""
    chunks = np.array([[9.0, 9, 9], [7, 8, 1], [6, 2, 5], [3, 4, 4]])[..., None]
    assert_close(student.temporal_ensemble(chunks, np.log(2)), [11 / 7])


def test_temporal_ensemble__second_step(student):
    """With only two predictions, 0 and 6, the weights are 2/3 and 1/3."""
    chunks = np.array([[5.0, 0, 7], [6, 8, 9]])[..., None] * [1, 10]
    assert_close(student.temporal_ensemble(chunks, np.log(2)), [2, 20])


def cvae(student, valid, mu, log_var):
    chunks = {"predicted": np.array([[[1.0, -3], [8, 8]]]), "target": np.zeros((1, 2, 2))}
    rest = {"valid": np.array([valid]), "mu": np.array([mu]), "log_var": np.array([log_var])}
    return student.probe(gradients, "cvae_loss", ["mu"], **chunks, **rest, beta=0.5)


def test_cvae_loss__padding(student):
    """The valid errors are 1 and 3, and a standard normal has no divergence."""
    got = cvae(student, [True, False], [0.0, 0], [0.0, 0])
    assert_close(got, {"value": 2, "gradient for mu": [[0, 0]]})


def test_cvae_loss__divergence(student):
    """The error is 5, and the divergence is 2 + (e - 2) / 2."""
    got = cvae(student, [True, True], [2.0, 0], [0.0, 1])
    assert_close(got, {"value": 5 + (2 + (np.e - 2) / 2) / 2, "gradient for mu": [[1, 0]]})


def test_cvae_loss__a_batch(student):
    """The three valid errors are 2, 4 and 6, and the two divergences 2 and 0."""
    given = {"predicted": np.array([[[3.0], [5]], [[-5], [9]]]), "target": np.ones((2, 2, 1))}
    given |= {"valid": np.array([[True, True], [True, False]]), "beta": 0.5}
    given |= {"mu": np.array([[2.0], [0]]), "log_var": np.zeros((2, 1))}
    got = student.probe(gradients, "cvae_loss", ["mu"], **given)
    assert_close(got, {"value": 4 + 1 / 2, "gradient for mu": [[0.5], [0]]})


def test_noise_prediction_loss__handout_example(student, probes):
    """The noisy action is 0.8 * 2 + 0.6 * 1 = 2.2, and guessing half of it is 0.1 too much."""
    given = {"clean": np.full((1, 1, 1), 2.0), "noise": np.ones((1, 1, 1)), "levels": np.array([0])}
    got = student.probe(probes.noise_loss, 0.5, **given, alpha_bars=np.array([0.64, 0.36]))
    assert_close(got, {"value": 0.01, "gradient for gain": 0.44})


def test_noise_prediction_loss__a_level_for_each_chunk(student, probes):
    """The noisy chunks are (0.8, 1.6) and (1.8, 2.4), and the guesses (0.8, 1.6) and (2.8, 3.4)."""
    clean = np.array([[[1.0, 2]], [[3, 4]]])
    given = {"clean": clean, "noise": 0 * clean, "levels": np.array([0, 1])}
    got = student.probe(probes.noise_loss, 1.0, **given, alpha_bars=np.array([0.64, 0.36]))
    assert_close(got, {"value": 5.65, "gradient for gain": 8.2})


def test_mixture_noise__one_component(student):
    """The noised mean is 0.8 and the variance 2.92, so the guess is 0.6 * (x - 0.8) / 2.92."""
    mixture = np.ones(1), np.ones((1, 1)), np.array([2.0])
    assert_close(student.mixture_noise(np.array([[3.72], [292.8]]), 0.64, *mixture), [[0.6], [60]])


def test_mixture_noise__midway(student):
    """Midway between two equally wide modes, their shares are their weights."""
    mixture = np.array([0.75, 0.25]), np.array([[-1.0], [1]]), np.ones(2)
    assert_close(student.mixture_noise(np.zeros((1, 1)), 0.64, *mixture), [[0.24]])


def test_mixture_noise__unequal_widths(student):
    """Two modes share a mean, and their noised variances are 1 and 4. Here D is 3."""
    mixture = np.array([0.5, 0.5]), np.zeros((2, 3)), np.sqrt([1, 13])
    narrow, wide = np.exp(-1 / 2), np.exp(-1 / 8) / 8
    want = np.sqrt(0.75) * (narrow + wide / 4) / (narrow + wide)
    assert_close(student.mixture_noise(np.array([[1.0, 0, 0]]), 0.25, *mixture), [[want, 0, 0]])


def test_mixture_noise__far_from_every_mode(student):
    """At x = 200 both densities underflow, but the wider mode should take the whole share."""
    mixture = np.array([0.5, 0.5]), np.zeros((2, 1)), np.sqrt([1, 13])
    assert_close(student.mixture_noise(np.array([[200.0]]), 0.25, *mixture), [[50 * 0.75**0.5]])


def test_ddpm_step__mean_and_noise(student):
    """The mean is (2 - 0.4375) / 0.75, and the variance is 0.4375 * 0.36 / 0.64."""
    got = student.ddpm_step(np.full(2, 2.0), np.full(2, 0.8), 1, BETAS, np.array([0.0, 1]))
    assert_close(got, [2.083333, 2.579412])


def test_ddpm_step__a_later_level(student):
    """alpha_bar is 1/2, 1/4 and 1/8, so at j = 2 the variance is 3/7."""
    got = student.ddpm_step(np.zeros((1, 2)), np.zeros((1, 2)), 2, np.full(3, 0.5), np.ones((1, 2)))
    assert_close(got, np.full((1, 2), (3 / 7) ** 0.5))


def test_ddpm_step__last_step(student):
    """At j = 0 the fresh noise is not used."""
    assert_close(student.ddpm_step(np.array([2.2]), np.ones(1), 0, BETAS, np.array([5.0])), [2])


def test_ddim_step__handout_example(student):
    """The clean action is (2 - 0.8) / 0.6 = 2, which at the fainter level is 2.2."""
    assert_close(student.ddim_step(np.array([2.0]), np.ones(1), 0.36, 0.64), [2.2])


def test_ddim_step__the_same_noise_returns(student):
    """With the guess -2, the clean action is 6, which then becomes 0.8 * 6 - 0.6 * 2."""
    assert_close(student.ddim_step(np.array([2.0]), np.array([-2.0]), 0.36, 0.64), [3.6])


def test_ddim_step__to_the_clean_action(student):
    """With alpha_bar_to = 1, no noise is left."""
    assert_close(student.ddim_step(np.array([2.2, 0]), np.array([1.0, -2]), 0.64, 1.0), [2, 1.5])


def test_receding_horizon__two_of_three(student, probes):
    """It executes 1 and 2 from the first chunk, and has time only for 2 from the second."""
    got = student.probe(probes.executed, np.array([10.0]), np.array([[1.0], [2], [50]]), 2, 2, 3)
    saw = [[[10], [10]], [[11], [13]]]
    want = {"path": [[10], [11], [13], [15]], "what the policy saw": saw, "moves made": 3}
    assert_close(got, want)


def test_receding_horizon__a_long_memory(student, probes):
    """After one step there are only two observations, so the first is still repeated."""
    got = student.probe(probes.executed, np.array([5.0]), np.array([[1.0], [9]]), 3, 1, 2)
    assert_close(got["what the policy saw"], [[[5], [5], [5]], [[5], [5], [6]]])


def test_receding_horizon__one_at_a_time(student, probes):
    """With both horizons 1, it is the ordinary loop."""
    got = student.probe(probes.executed, np.array([5.0]), np.array([[1.0], [9]]), 1, 1, 2)
    want = {"path": [[5], [6], [8]], "what the policy saw": [[[5]], [[6]]], "moves made": 2}
    assert_close(got, want)
