"""Every test draws its inputs from `rng`, which the course secret seeds."""

import numpy as np
from robocourse.judge.compare import assert_close
from robocourse.judge.testing import assert_same, tenths


def discount(rng):
    return round(rng.uniform(0.55, 0.95), 2)


def chances(rng, *shape):
    return rng.multinomial(10, rng.dirichlet(np.ones(shape[-1]), shape[:-1])) / 10


def routes(rng):
    near = int(rng.integers(2, 5))
    far = near + int(rng.integers(2, 9))
    return (float(rng.integers(2, 5)), near), (float(rng.integers(7, 30)), far)


def test_discounted_return__random_episodes(student, reference, rng):
    """The reward k steps after the first counts gamma to the power k."""
    for length in (3, 6, 40):
        given = rng.uniform(-9, 9, length).round(1), discount(rng)
        assert_close(student.discounted_return(*given), reference.discounted_return(*given))


def test_discounted_return__edge_cases(student, reference, rng):
    """Rewards may be integers or absent, and gamma may be 0 or 1."""
    for length, gamma in [(4, discount(rng)), (4, 0.0), (4, 1.0), (0, 0.5)]:
        given = rng.integers(2, 9, length), gamma
        assert_close(student.discounted_return(*given), reference.discounted_return(*given))


def test_discounted_return__sparse_rewards(student, reference, rng):
    """A step that pays 0 still takes time, and a reward counts however late or small it is."""
    prize = int(rng.integers(2, 9))
    for rewards, gamma in [([-prize], 0.5), ([0, prize, 0, 0, prize, -1], discount(rng))]:
        assert_same(student, reference, "discounted_return", np.array(rewards), gamma)
    assert_same(student, reference, "discounted_return", tenths(rng, 1, 9, 3) * [1, 0, 1], 1)
    late = np.append(np.zeros(int(rng.integers(105, 120)), int), prize)
    assert_same(student, reference, "discounted_return", late, 0.8, atol=0, rtol=1e-4)


def test_returns_to_go__one_episode(student, reference, rng):
    """Each step's return discounts from that step, also when gamma is 0 or 1."""
    for gamma in (discount(rng), 0.0, 1):
        given = rng.uniform(-9, 9, 4).round(1), np.arange(4) == 3, gamma
        assert_close(student.returns_to_go(*given), reference.returns_to_go(*given))


def test_returns_to_go__several_episodes(student, reference, rng):
    """Returns stop at each episode's end, and integer rewards do not round them."""
    for length, last_steps in [(5, [2]), (12, [0, 4, 5, 11])]:
        given = rng.integers(1, 9, length), np.isin(range(length), last_steps), discount(rng)
        assert_close(student.returns_to_go(*given), reference.returns_to_go(*given))


def test_returns_to_go__unfinished_episodes(student, reference, rng):
    """The log may stop in the middle of an episode, even of its first."""
    for length, last_steps in [(1, []), (4, []), (7, [1, 3])]:
        given = tenths(rng, 1, 9, length), np.isin(range(length), last_steps), discount(rng)
        assert_same(student, reference, "returns_to_go", *given)
    # Here gamma**t rounds to 0 before the log ends.
    given = rng.integers(1, 9, 120), np.zeros(120, bool), 0.001
    assert_same(student, reference, "returns_to_go", *given)


def test_returns_to_go__short_episodes_and_zeros(student, reference, rng):
    """An episode may be one step long, a reward may be 0, and an end also counts at gamma 1."""
    for last_steps, gamma in [([0, 1, 4], discount(rng)), ([2, 4], 1.0)]:
        rewards = rng.integers(1, 9, 5) * [1, -1, 0, 0, -1]
        given = rewards, np.isin(range(5), last_steps), gamma
        assert_same(student, reference, "returns_to_go", *given)


def test_tie_discount__b_is_longer(student, reference, rng):
    """At this gamma, the two routes have equal returns."""
    for near, far in (routes(rng) for _ in range(4)):
        assert_close(student.tie_discount(*near, *far), reference.tie_discount(*near, *far))


def test_tie_discount__a_is_longer(student, reference, rng):
    """Route A may be the longer one, and equal rewards tie only at gamma 1."""
    for near, far in (routes(rng) for _ in range(3)):
        assert_close(student.tie_discount(*far, *near), reference.tie_discount(*far, *near))
    assert_close(student.tie_discount(3.0, 5, 3.0, 2), 1)


def test_tie_discount__extremes(student, reference, rng):
    """The rewards may be integers, equal, tiny or far apart, and a route may be one move long."""
    small, far = int(rng.integers(2, 9)), int(rng.integers(40, 90))
    for given in [
        (small, 1, 100 * small + 50, 2),
        np.array([small + 1, 5, small, 2]),
        (small, 2, small, 6),
        (small / 1e9, 3, 3e-8, 6),
        (small + 0.5, far, small, 1),
    ]:
        assert_same(student, reference, "tie_discount", *given)


def test_dynamics_table__shared_landings(student, reference, rng):
    """The slip is shared between the two sides, and outcomes on one cell add up."""
    for states, slip in [(2, round(rng.uniform(0.1, 0.4), 2)), (3, 0.6), (6, 0.0), (5, 1.0)]:
        given = rng.integers(states, size=(states, 4)), np.zeros(states, bool), slip
        assert_close(student.dynamics_table(*given), reference.dynamics_table(*given))


def test_dynamics_table__terminal_states(student, reference, rng):
    """Terminal states can be entered, and then lead only to themselves."""
    for states in (3, 6):
        terminal = rng.permutation(states) < states // 3
        lands = (np.arange(states)[:, None] + rng.integers(1, states, (states, 4))) % states
        given = lands, terminal, round(rng.uniform(0.1, 0.4), 2)
        assert_close(student.dynamics_table(*given), reference.dynamics_table(*given))


def test_dynamics_table__walls_and_open_floor(student, reference, rng):
    """The four directions may all lead to one cell, or each to its own."""
    boxed_in = np.zeros((1, 4), int), np.zeros(1, bool), round(rng.uniform(0.1, 0.4), 2)
    assert_same(student, reference, "dynamics_table", *boxed_in)
    lands = np.array([rng.permutation(5)[:4] for _ in range(5)])
    assert_same(student, reference, "dynamics_table", lands, np.zeros(5, bool), 0.005)


def test_dynamics_table__first_and_last_terminal(student, reference, rng):
    """Any state may be terminal, also on a floor that never or always slips."""
    for terminal, slip in [([True, False, False], 0), ([False, True, True], 1)]:
        lands = (np.arange(3)[:, None] + rng.integers(1, 3, (3, 4))) % 3
        assert_same(student, reference, "dynamics_table", lands, np.array(terminal), slip)


def test_induced_chain__mixed_policies(student, reference, rng):
    """Steps and rewards are averaged over both the policy's choice and the world's."""
    for states, actions in [(3, 2), (4, 4), (2, 5)]:
        p = chances(rng, states, actions, states)
        given = p, rng.integers(-5, 6, p.shape), chances(rng, states, actions)
        assert_close(student.induced_chain(*given), reference.induced_chain(*given))


def test_induced_chain__fixed_choices(student, reference, rng):
    """A policy that always takes one action in each state picks out that action's rows."""
    p = chances(rng, 4, 3, 4)
    given = p, rng.uniform(-5, 5, p.shape).round(1), np.eye(3, dtype=int)[rng.integers(3, size=4)]
    assert_close(student.induced_chain(*given), reference.induced_chain(*given))


def test_induced_chain__one_state_or_one_action(student, reference, rng):
    """The shapes are the same with a single state or a single action."""
    for states, actions in [(1, 3), (3, 1)]:
        p = chances(rng, states, actions, states)
        given = p, tenths(rng, -9, -1, *p.shape), chances(rng, states, actions)
        assert_same(student, reference, "induced_chain", *given)


def test_induced_chain__rare_events(student, reference, rng):
    """An unlikely action or outcome counts by its probability, and a terminal state stays put."""
    p = np.array([[[0.9999, 0.0001], [0.5, 0.5]], [[0, 1], [0, 1]]])
    r = rng.integers(1, 9, p.shape) * [[[1, -10_000], [1000, 1000]], [[0, 0], [0, 0]]]
    policy = np.array([[0.999, 0.001], [0.5, 0.5]])
    assert_same(student, reference, "induced_chain", p, r, policy, atol=2e-5)


def test_markov_state__histories(student, reference, rng):
    """The state holds the latest angles and velocities, however long the history is."""
    for shape in [(3, 2), (2, 1), (6, 4), (1, 3)]:
        given = rng.uniform(-1, 1, shape).round(2), float(rng.choice([0.02, 0.05, 0.1]))
        assert_close(student.markov_state(*given), reference.markov_state(*given), atol=1e-4)


def test_markov_state__passing_pi(student, reference, rng):
    """A joint may pass pi in either direction."""
    given = rng.uniform(2.7, 3.1, (2, 3)).round(2) * [[1, -1, 1], [-1, 1, 1]], 0.1
    assert_close(student.markov_state(*given), reference.markov_state(*given), atol=1e-4)


def test_markov_state__fast_turns(student, reference, rng):
    """A joint may turn nearly half a circle in a step, and may have passed pi before."""
    for angles, dt in [
        (tenths(rng, 1.1, 1.5, 2, 2) * [[1, -1], [-1, 1]], 2),
        (tenths(rng, 1.7, 2.2, 2, 2) * [[1, -1], [-1, 1]], 0.5),
        (tenths(rng, 2.5, 3.0, 4, 2) * [[1, -1], [-1, 1], [-1, 1], [-1, -1]], 0.25),
    ]:
        assert_same(student, reference, "markov_state", angles, dt, atol=1e-4)


def test_markov_state__at_rest(student, reference, rng):
    """A single reading or a still joint gives a velocity of 0, and a slow joint does not."""
    now = tenths(rng, 1, 3, 2) * [1, -1]
    for angles, dt in [(now[None, 1:], 0.1), (np.array([now, now + [0, 0.001]]), 0.02)]:
        assert_same(student, reference, "markov_state", angles, dt, atol=1e-4)


def test_routes__random_rewards(student, reference, rng):
    """Your functions give the same bars, returns and tie as the reference's."""
    (near_reward, _), (far_reward, _) = routes(rng)
    settings = {"gamma": discount(rng), "near_reward": near_reward, "far_reward": far_reward}
    got, want = (each.experiment("routes", **settings) for each in (student, reference))
    for part in ("discounted", "returns", "to_go", "tie"):
        assert_close(got[part], want[part], repr(part))
