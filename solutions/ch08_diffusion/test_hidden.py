"""Every test draws its inputs from `rng`, which the course secret seeds."""

import numpy as np
from robocourse.judge.compare import assert_close
from robocourse.judge.testing import assert_same, assert_same_probe, tenths
from robokit.probes import gradients


def signed(rng, *shape):
    """Never zero."""
    return tenths(rng, 0.5, 3, *shape) * rng.choice([-1, 1], shape)


def hundredths(rng, low, high):
    return round(rng.uniform(low, high), 2)


def assert_loss(student, reference, dtype, probe, *given, **named):
    """Makes the call with arrays of this float type, and allows for its rounding."""
    for name, value in named.items():
        if isinstance(value, np.ndarray) and value.dtype.kind == "f":
            named[name] = value.astype(dtype)
    tolerance = 1e-5 if dtype is float else 1e-4
    got, want = (each.probe(probe, *given, **named) for each in (student, reference))
    assert_close(got, want, rtol=tolerance, atol=tolerance)


def test_mse_action__uneven_modes(student, reference, rng):
    """The action is the mean over all demonstrations, and clearance is measured to the edge."""
    for modes, size in [(2, 2), (4, 3)]:
        given = signed(rng, modes, size), rng.permutation(8)[:modes] + 2, signed(rng, size)
        assert_same(student, reference, "mse_action", *given, hundredths(rng, 0.2, 0.5))


def test_mse_action__inside(student, reference, rng):
    """Inside the obstacle the clearance is negative, and integer waypoints are not rounded."""
    given = rng.permutation(6).reshape(3, 2), rng.permutation([1, 6, 30]), tenths(rng, 2, 3, 2), 6
    assert_same(student, reference, "mse_action", *given)


def test_mse_action__any_sizes(student, reference, rng):
    """There may be any number of modes and dimensions, and a mode may never have been shown."""
    for counts, size in [([7], 3), ([2, 5, 1], 1), ([3, 0, 8], 5)]:
        given = signed(rng, len(counts), size), np.array(counts), rng.integers(4, 7, size)
        assert_same(student, reference, "mse_action", *given, hundredths(rng, 0.2, 0.5))


def test_mse_action__dead_centre(student, reference, rng):
    """Two equal routes round an obstacle average to its very centre."""
    centre, side = rng.integers(1, 5, (2, 2))
    given = np.array([centre - side, centre + side]), np.array([4, 4]), centre
    assert_same(student, reference, "mse_action", *given, hundredths(rng, 0.2, 0.5))


def test_action_chunks__several_episodes(student, reference, rng):
    """Each chunk starts at its own step and stops at the end of its own episode."""
    for lengths, k in [([2, 1], 2), ([4, 1, 3], 3)]:
        episodes = np.repeat(rng.permutation(9)[: len(lengths)], lengths)
        given = signed(rng, len(episodes), 2), episodes, k
        got, want = student.action_chunks(*given), reference.action_chunks(*given)
        assert isinstance(got, tuple | list) and len(got) == 2, "Return the pair (chunks, valid)."
        # With valid first, a wrong mask is told from wrong padding.
        assert_close(got[1], want[1], "valid")
        assert_close(got[0], want[0], "chunks")


def test_action_chunks__zeros_and_long_chunks(student, reference, rng):
    """A zero action is a real one, and k may exceed the length of the data."""
    actions = signed(rng, 4, 3)
    actions[1] = 0
    assert_same(student, reference, "action_chunks", actions, np.array([3, 3, 3, 1]), np.int64(5))


def test_action_chunks__any_episode_numbers(student, reference, rng):
    """Episode numbers need not rise or be consecutive, and 0 is a number like any other."""
    for episodes in ([5, 5, 2, 0, 0], [0, 0, 0], [0, 700, 700, 3, 3, 9]):
        actions = signed(rng, len(episodes), 1)
        assert_same(student, reference, "action_chunks", actions, np.array(episodes), 4)


def test_action_chunks__smallest_cases(student, reference, rng):
    """There may be one step, or chunks of one, and valid is made of booleans."""
    for actions, episodes, k in [
        (signed(rng, 1, 2), [4], 3),
        (rng.integers(1, 9, (3, 2)), [1, 1, 2], 1),
    ]:
        got, want = (
            each.action_chunks(actions, np.array(episodes), k) for each in (student, reference)
        )
        assert_close(got, want)
        assert np.asarray(got[1]).dtype == bool, "valid should be booleans, so that it can mask."


def test_temporal_ensemble__later_steps(student, reference, rng):
    """The latest k chunks each give their action for the present, and the oldest weighs most."""
    for n, k in [(3, 2), (4, 4), (7, 3)]:
        given = signed(rng, n, k, 2), hundredths(rng, 0.4, 0.9)
        assert_same(student, reference, "temporal_ensemble", *given)


def test_temporal_ensemble__first_steps_and_zeros(student, reference, rng):
    """The weights sum to 1 when there are fewer than k predictions, and a zero counts."""
    for n in (2, 3):
        chunks = signed(rng, n, 5, 3)
        chunks[-1, 0] = 0
        assert_same(student, reference, "temporal_ensemble", chunks, hundredths(rng, 0.4, 0.9))


def test_temporal_ensemble__smallest_cases(student, reference, rng):
    """There may be one chunk, chunks of one step, or actions of one number, even an integer."""
    for chunks in (
        signed(rng, 1, 3, 2),
        signed(rng, 3, 1, 2),
        rng.permutation(20).reshape(5, 4, 1),
    ):
        assert_same(student, reference, "temporal_ensemble", chunks, hundredths(rng, 0.4, 0.9))


def test_temporal_ensemble__any_m(student, reference, rng):
    """m may be 0, small or large, and the weights do not depend on how long the episode is."""
    for n, k, m in [(4, 3, 0), (6, 5, 0.01), (45, 2, 20.0), (3, 4, 1)]:
        assert_same(student, reference, "temporal_ensemble", signed(rng, n, k, 1), m)


def assert_cvae(student, reference, rng, lengths, size=2, latent=4, dtype=float, **changes):
    target, count = tenths(rng, -1, 1, len(lengths), 3, size), len(lengths)
    given = {"predicted": (target + signed(rng, count, 3, size)).round(1), "target": target}
    given |= {"mu": signed(rng, count, latent), "log_var": tenths(rng, -1, 1, count, latent)}
    given |= {"valid": np.arange(3) < np.c_[lengths], "beta": hundredths(rng, 0.2, 0.6)}
    wrt = ["predicted", "mu", "log_var"]
    assert_loss(student, reference, dtype, gradients, "cvae_loss", wrt, **given | changes)


def test_cvae_loss__whole_chunks(student, reference, rng):
    """The loss is the mean absolute error plus beta times the divergence, with their gradients."""
    for lengths in ([3], [3, 3]):
        assert_cvae(student, reference, rng, lengths)


def test_cvae_loss__padding(student, reference, rng):
    """Padding counts neither in the sum of the errors nor in their number."""
    for lengths in ([3, 1], [2, 3, 1]):
        assert_cvae(student, reference, rng, lengths)
    # Only valid says what counts: a target of 0 does, and so does an exact prediction.
    given = {"predicted": signed(rng, 1, 4, 1), "target": np.zeros((1, 4, 1)), "beta": 0.5}
    given["predicted"][0, 0] = 0
    given |= {"valid": np.array([[True, False, True, True]])}
    given |= {"mu": signed(rng, 1, 2), "log_var": tenths(rng, -1, 1, 1, 2)}
    assert_loss(student, reference, float, gradients, "cvae_loss", [], **given)


def test_cvae_loss__any_batch(student, reference, rng):
    """A whole chunk may be padding, D and Z may be 1, and the tensors may be float32."""
    assert_cvae(student, reference, rng, [2, 0], size=4, latent=1)
    assert_cvae(student, reference, rng, [1, 3], size=1, latent=5, dtype=np.float32)


def test_cvae_loss__any_beta_and_width(student, reference, rng):
    """beta may be 0 or large, and the encoder's Gaussian may be very narrow or very wide."""
    assert_cvae(student, reference, rng, [3, 3], size=1, latent=1, beta=0.0)
    log_var = (tenths(rng, -1, 1, 1, 2) + [-35, 5]).round(1)
    assert_cvae(student, reference, rng, [3], latent=2, beta=10, log_var=log_var)
    assert_cvae(student, reference, rng, [3], latent=1, log_var=tenths(rng, 21, 22, 1, 1))


def assert_noise_loss(student, reference, probes, rng, *shape, dtype=float, **changes):
    given = {"clean": signed(rng, *shape), "noise": signed(rng, *shape)}
    given["levels"] = rng.permutation(4)[: shape[0]]
    given["alpha_bars"] = np.array([hundredths(rng, a, a + 0.1) for a in (0.85, 0.6, 0.3, 0.1)])
    gain = hundredths(rng, 0.5, 2)
    assert_loss(student, reference, dtype, probes.noise_loss, gain, **given | changes)


def test_noise_prediction_loss__square_batches(student, reference, probes, rng):
    """Each chunk is noised at its own level, and the target is the noise."""
    for shape in [(2, 1, 2), (3, 3, 3)]:
        assert_noise_loss(student, reference, probes, rng, *shape)


def test_noise_prediction_loss__any_shape(student, reference, probes, rng):
    """The loss is a mean over all the numbers, whatever B, k and D are."""
    for shape in [(1, 3, 2), (4, 2, 3)]:
        assert_noise_loss(student, reference, probes, rng, *shape)


def test_noise_prediction_loss__repeated_levels(student, reference, probes, rng):
    """Chunks may share a level, there may be more chunks than levels, and float32 works."""
    levels = rng.permutation([0, 0, 3, 3, 1])
    assert_noise_loss(student, reference, probes, rng, 5, 2, 1, levels=levels)
    assert_noise_loss(student, reference, probes, rng, 2, 4, 3, dtype=np.float32)


def test_noise_prediction_loss__ends_of_the_schedule(student, reference, probes, rng):
    """alpha_bar may be almost 1 or almost 0."""
    for level in (0, 2):
        schedule = {"levels": np.array([level]), "alpha_bars": np.array([0.9995, 0.5, 2e-7])}
        assert_noise_loss(student, reference, probes, rng, 1, 2, 3, **schedule)


def mixture(rng, size):
    stds = np.array([hundredths(rng, low, low + 0.2) for low in (0.2, 0.6, 1.4)])
    return hundredths(rng, 0.4, 0.8), rng.permutation([0.1, 0.3, 0.6]), signed(rng, 3, size), stds


def test_mixture_noise__uneven_mixtures(student, reference, rng):
    """Each component counts by its weight and its density under the noised mixture."""
    for count, size in [(2, 1), (4, 2), (5, 4)]:
        given = tenths(rng, -2, 2, count, size), *mixture(rng, size)
        assert_same(student, reference, "mixture_noise", *given)


def test_mixture_noise__near_and_far(student, reference, rng):
    """The guess is right near the modes, and also where every density underflows."""
    x = signed(rng, 4, 2) * np.c_[[0.5, 0.5, 1, 200]]
    assert_same(student, reference, "mixture_noise", x, *mixture(rng, 2))


def test_mixture_noise__all_far_away(student, reference, rng):
    """The guess is right for a lone point that is far from every mode, and for integers."""
    for x in (signed(rng, 1, 2) * 300, rng.integers(-3, 4, (2, 2))):
        assert_same(student, reference, "mixture_noise", x, *mixture(rng, 2))


def test_mixture_noise__any_mixture(student, reference, rng):
    """There may be any number of components, and alpha_bar may be near 0 or 1."""
    for weights, alpha_bar in [
        ([1.0], 0.3),
        ([0.1, 0.2, 0.3, 0.15, 0.25], 0.99),
        ([0.8, 0.2], 1e-4),
    ]:
        means, stds = signed(rng, len(weights), 3), tenths(rng, 0.5, 2, len(weights))
        given = tenths(rng, -2, 2, 2, 3), alpha_bar, np.array(weights), means, stds
        assert_same(student, reference, "mixture_noise", *given)
    # A component of almost no weight, with means and standard deviations that are integers.
    rare = np.array([1, 1e-20]), np.array([[0], [10]]), np.array([1, 1])
    assert_same(student, reference, "mixture_noise", tenths(rng, 7.2, 7.8, 1, 1), 0.64, *rare)


def assert_ddpm(student, reference, rng, j, *shape):
    betas = np.sort(rng.uniform(0.1, 0.5, 5)).round(2)
    given = signed(rng, *shape), signed(rng, *shape), j, betas, signed(rng, *shape)
    assert_same(student, reference, "ddpm_step", *given)


def test_ddpm_step__noisy_steps(student, reference, rng):
    """The result is the mean, plus the standard deviation times the fresh noise."""
    assert_ddpm(student, reference, rng, 2, 3)
    assert_ddpm(student, reference, rng, 4, 2, 3, 2)


def test_ddpm_step__last_steps(student, reference, rng):
    """Noise is added at j = 1, but not at j = 0."""
    for j in (0, 1):
        assert_ddpm(student, reference, rng, j, 3, 2)


def test_ddpm_step__ends_of_a_real_schedule(student, reference, rng):
    """A beta may be almost 0 or almost 1, and a large result is not clipped."""
    betas = np.array([0.0006, 0.001, 0.2, 0.5, 0.75, 0.999])
    for j in (0, 1, 5):
        given = tenths(rng, 2, 4, 2) * [1, -1], tenths(rng, -1, 1, 2), j, betas, signed(rng, 2)
        assert_same(student, reference, "ddpm_step", *given, rtol=1e-4, atol=1e-4)


def test_ddpm_step__smallest_cases(student, reference, rng):
    """There may be a single level or a single number, and x may hold integers."""
    for j, betas in [(0, [hundredths(rng, 0.1, 0.5)]), (2, [0.1, 0.2, 0.3])]:
        given = signed(rng, 1, 1), signed(rng, 1, 1), j, np.array(betas), signed(rng, 1, 1)
        assert_same(student, reference, "ddpm_step", *given)
    for j in np.array([0, 2]):
        x, eps, noise = rng.integers(1, 5, 2), signed(rng, 2), signed(rng, 2)
        assert_same(student, reference, "ddpm_step", x, eps, j, np.array([0.1, 0.2, 0.3]), noise)


def test_ddim_step__between_levels(student, reference, rng):
    """It estimates the clean action, and mixes the same noise back in at the fainter level."""
    for shape in [(6,), (2, 3, 2)]:
        levels = hundredths(rng, 0.1, 0.3), hundredths(rng, 0.6, 0.9)
        given = signed(rng, *shape), signed(rng, *shape), *levels
        assert_same(student, reference, "ddim_step", *given)


def test_ddim_step__to_the_end(student, reference, rng):
    """With alpha_bar_to = 1 it returns the clean action, unclipped."""
    given = tenths(rng, 2, 4, 3, 2), tenths(rng, -1, 1, 3, 2), hundredths(rng, 0.2, 0.6), 1.0
    assert_same(student, reference, "ddim_step", *given)
    given = rng.integers(-5, -1, 3), rng.integers(1, 3, 3), hundredths(rng, 0.2, 0.6), 1
    assert_same(student, reference, "ddim_step", *given)


def test_ddim_step__from_pure_noise(student, reference, rng):
    """alpha_bar may be almost 0, and the huge clean action that this implies is not clipped."""
    for alpha_bar, alpha_bar_to in [(2e-7, hundredths(rng, 0.02, 0.2)), (1e-3, 0.9995)]:
        given = tenths(rng, 2, 4, 3) * [1, -1, 1], tenths(rng, -1, 1, 3), alpha_bar, alpha_bar_to
        assert_same(student, reference, "ddim_step", *given)


def test_ddim_step__single_numbers(student, reference, rng):
    """Axes of length 1 are kept."""
    for shape in [(1,), (1, 2, 1)]:
        levels = hundredths(rng, 0.4, 0.6), hundredths(rng, 0.7, 0.9)
        assert_same(
            student, reference, "ddim_step", signed(rng, *shape), signed(rng, *shape), *levels
        )


def test_receding_horizon__whole_rounds(student, reference, probes, rng):
    """The policy sees the latest observations, and only the start of each chunk is executed."""
    for horizons in [(2, 2, 4), (1, 3, 6)]:
        given = signed(rng, 2), tenths(rng, 1, 9, 4, 2), *horizons
        assert_same_probe(student, reference, probes.executed, *given)


def test_receding_horizon__long_memory_and_a_cut_chunk(student, reference, probes, rng):
    """A short history is padded with the first observation, and it stops after `steps` actions."""
    for horizons in [(4, 2, 5), (3, 4, 6)]:
        given = signed(rng, 2), tenths(rng, 1, 9, 4, 2), *horizons
        assert_same_probe(student, reference, probes.executed, *given)


def test_receding_horizon__few_steps(student, reference, probes, rng):
    """It may stop inside the first chunk, after one step, or without asking the policy at all."""
    for horizons in [(2, 3, 2), (3, 1, 1), (2, 2, 0)]:
        given = signed(rng, 1), tenths(rng, 1, 9, 3, 1), *horizons
        assert_same_probe(student, reference, probes.executed, *given)


def test_receding_horizon__any_observations(student, reference, probes, rng):
    """An observation need not be the size of an action, and `first` may hold integers."""
    for first, horizons in [(signed(rng, 3), (2, 1, 3)), (rng.integers(1, 9, 3), (2, 2, 4))]:
        moves = rng.integers(1, 9, (5, 2)) + 0.3
        assert_same_probe(student, reference, probes.executed, first, moves, *horizons)


def test_denoising__both_samplers(student, reference, rng):
    """From the same noise, your samples close in on the modes as the reference's do."""
    settings = {"left": hundredths(rng, 0.3, 0.7), "seed": int(rng.integers(100)), "step": 100}
    for sampler in ("DDPM", "DDIM"):
        got, want = (
            each.experiment("denoising", sampler=sampler, **settings)
            for each in (student, reference)
        )
        for key in ("distances", "left", "clearance"):
            assert_close(got[key], want[key], f"the experiment's {key!r}", atol=0.01)
