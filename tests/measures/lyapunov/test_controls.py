"""What keeps an exponent honest: cycles, their order, glitches, and agreement between methods."""

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from scipy import signal

from sklchaos import Recording
from sklchaos._core.series import standardize
from sklchaos.datasets import catalogue, simulate
from sklchaos.measures import largest_lyapunov, lyapunov_spectrum
from sklchaos.measures._cycles import turning_points
from sklchaos.measures._lyapunov import find_glitches, find_waves
from sklchaos.measures._lyapunov._fit import fit_divergence
from sklchaos.measures._lyapunov._order import order_gain
from sklchaos.measures._lyapunov._plan import make_plan
from sklchaos.measures._lyapunov._signs import arrow_of_time
from tests.measures.lyapunov.lookalikes import LOOKALIKES, beats, wandering_tone
from tests.signals import logistic, lorenz, noise, seeds

pytestmark = pytest.mark.filterwarnings("error")


@given(seeds)
def test_turning_points_are_the_prominent_peaks(seed):
    z = np.r_[0, 9, -9, 0.2 * noise(300, seed).cumsum(), -9, 9, 0, 0]
    times, _ = turning_points(z, 0.6)
    assert_allclose(times[::2], signal.find_peaks(z, prominence=0.6)[0], atol=0.5)


@pytest.mark.parametrize("sign", [1, -1])
def test_beats_are_found_either_way_up_on_a_wandering_baseline(sign):
    intervals = 100 + 10 * noise(40)
    x = beats(intervals, np.random.default_rng(0))
    cycles = find_waves(standardize(sign * x + 0.3 * np.sin(np.arange(len(x)) / 150)))
    assert cycles.is_train
    assert_allclose(cycles.times[-30:], intervals.cumsum()[-30:], atol=0.3)


@pytest.mark.parametrize("x", [noise(3000), lorenz()[::10], logistic(4), lorenz()[::3] ** 3])
def test_a_waveform_that_varies_is_no_train(x):
    assert not find_waves(standardize(x)).is_train


def test_bursts_of_noise_are_no_train():
    bursts = noise(6000) * np.sin(np.arange(6000) / 30) ** 8
    assert not find_waves(standardize(bursts)).is_train


def test_a_tone_of_wandering_pitch_is_a_train():
    assert find_waves(standardize(wandering_tone(np.random.default_rng(0)))).is_train


def test_a_tall_second_wave_belongs_to_its_beat():
    age = np.arange(6000) % 100
    x = np.exp(-(((age - 20) / 4) ** 2)) + 0.65 * np.exp(-(((age - 45) / 6) ** 2))
    assert find_waves(standardize(x)).interval == pytest.approx(100, abs=1)


def test_the_sampling_of_a_steady_cycle_makes_no_sequence():
    assert not find_waves(standardize(np.sin(np.arange(4000) / 7))).sequences


@pytest.mark.parametrize("length", [25, 60, 300])
def test_order_is_found_in_a_map_and_seldom_once_it_is_shuffled(length):
    x, rng = logistic(4, length), np.random.default_rng(0)
    assert order_gain(x) > 0
    assert sum(order_gain(rng.permutation(x)) > 0 for _ in range(200)) <= 4


def test_correlation_and_patterns_are_no_order():
    assert order_gain(signal.lfilter([1], [1, -1.8, 0.9], noise(300))) < 0
    assert order_gain(np.tile(noise(7), 40)) < 0
    assert order_gain(np.tile(noise(7), 40) + 1e-4 * logistic(4, 280)) < 0


def test_order_is_found_in_a_long_and_noisy_sequence():
    assert order_gain(simulate("henon", 5000)[0] + 0.05 * noise(5000)) > 0.2


@pytest.mark.parametrize(("name", "factor"), [("lorenz", 6), ("rossler", 2)])
def test_aliased_harmonics_are_not_corrected_as_noise(name, factor):
    system = catalogue()[name]
    z = standardize(simulate(name, 4000, dt=system.dt * factor, random_state=0)[:1])
    fit = fit_divergence(make_plan(z, None, None, transverse=True)).fit
    assert fit.slope == pytest.approx(system.exponent * system.dt * factor, rel=0.1)


def test_the_correction_for_noise_never_turns_the_curve_over():
    z = standardize(np.round(1.5 * standardize(logistic(3.7)))[None])
    fit = fit_divergence(make_plan(z, None, None, transverse=True)).fit
    assert 0 < fit.curve[5] - fit.curve[0] < 5


def test_a_given_embedding_is_completed_sensibly():
    x = simulate("rossler", 4000, dt=0.1, random_state=0)[0]  # A cycle has 60 samples.
    assert largest_lyapunov(x, dimension=2).delay <= 20
    assert largest_lyapunov(x, delay=1).dimension <= 20


@pytest.mark.parametrize("name", [name for name in LOOKALIKES if name != "strange, not chaotic"])
def test_lookalikes_get_no_exponent(name):
    results = [largest_lyapunov(LOOKALIKES[name](np.random.default_rng(k))) for k in range(4)]
    assert all(result.reason for result in results)


@pytest.mark.parametrize("seed", range(4))
def test_a_strange_attractor_without_chaos_gets_its_negative_exponent_or_none(seed):
    x = LOOKALIKES["strange, not chaotic"](np.random.default_rng(seed))
    truth = np.log(np.abs(2 * x[1:] / np.sinh(2 * x[:-1]))).mean()
    result = largest_lyapunov(x)
    assert result.reason or (
        result.exponent < 0 and result.interval[0] < truth < result.interval[1]
    )


@pytest.mark.parametrize("seed", range(8))
def test_exact_pulses_at_shuffled_times_get_no_exponent(seed):
    intervals = np.random.default_rng(seed).permutation(50 + 6 * simulate("henon", 300)[0])
    times = intervals.cumsum()[:, None]
    assert largest_lyapunov(np.exp(-((np.arange(times.max()) - times) ** 2) / 12).sum(0)).reason


def arrow(x):
    plan = make_plan(standardize(x[None]), None, None, transverse=True)
    estimate = fit_divergence(plan)
    return arrow_of_time(plan, estimate.dimension, estimate.fit)


def test_the_arrow_of_time_points_forwards_in_chaos_only():
    x = simulate("rossler", 4000, random_state=0)[0]
    assert arrow(x) > 0.5
    assert abs(arrow(LOOKALIKES["two wandering tones"](np.random.default_rng(0)))) < 0.2


@pytest.mark.parametrize("a", [1.35, 1.45, 1.55])
def test_a_driven_map_is_right_or_refused(a):
    x = [0.1]
    for n in range(4200):
        x.append(a - x[-1] ** 2 + 0.2 * np.cos(3.883222 * n))
    x = np.array(x[200:])
    result, truth = largest_lyapunov(x), np.log(np.abs(2 * x)).mean()
    assert truth > 0.02
    assert result.reason or result.interval[0] < truth < result.interval[1]


def test_the_interval_is_wide_without_friction():
    """The standard map's exponent is about 0.1 at its usual kick, and shear steepens the curve."""
    result = largest_lyapunov(simulate("chirikov", 4000, random_state=1)[0])
    assert result.reason or result.interval[0] < 0.12 < result.interval[1]


def test_chaos_in_bands_is_no_driven_map():
    x = logistic(3.62)
    truth = np.log(np.abs(3.62 * (1 - 2 * x))).mean()
    assert largest_lyapunov(x).exponent == pytest.approx(truth, rel=0.15)


def test_hidden_variables_do_not_lower_the_exponent_of_a_map():
    """x[n] = 1.76 - x[n-2]**2 - 0.1 x[n-3] has the exponents 0.225, 0.188 and -2.716."""
    x = [0.1, 0.2, 0.3]
    for _ in range(4200):
        x.append(1.76 - x[-2] ** 2 - 0.1 * x[-3])
    assert largest_lyapunov(x[200:]).exponent == pytest.approx(0.225, rel=0.25)


@pytest.mark.parametrize("rates", [(3.0, 3.0, 3.0), (2.8, 3.3, 2.9, 3.0)])
def test_separate_populations_have_the_exponent_of_the_most_chaotic(rates):
    x = [np.random.default_rng(0).uniform(0.3, 1.5, len(rates))]
    for _ in range(1000):
        x.append(x[-1] * np.exp(rates * (1 - x[-1])))
    x = np.array(x)
    truth = np.log(np.abs((1 - rates * x[:-1]) * x[1:] / x[:-1])).mean(axis=0).max()
    assert largest_lyapunov(x.T).exponent == pytest.approx(truth, rel=0.1)


def test_chaotic_timing_gives_the_exponent_of_the_intervals():
    intervals = 60 + 25 * logistic(4, 300)
    result = largest_lyapunov(beats(intervals, np.random.default_rng(0)))
    assert result.sequence == "intervals"
    assert result.exponent == pytest.approx(np.log(2) / intervals.mean(), rel=0.2)


def test_a_bursting_neuron_is_right_or_refused():
    def neuron(x, y, z):
        return y - x**3 + 3 * x**2 - z + 3.2, 1 - 5 * x**2 - y, 0.006 * (4 * (x + 1.6) - z)

    x = simulate(neuron, 30_000, start=(0.3, 0, 3), dt=1.0, transient=3000)[0]
    for length in (3000, 30_000):
        result = largest_lyapunov(x[:length])
        assert result.reason or result.interval[0] < 0.0126 < result.interval[1] < 0.05


def test_the_spikes_of_coupled_bursters_do_not_inflate_the_exponent():
    def neuron(x, y, z, other):
        current = 3.25 + 0.05 * (other - x)
        return y - x**3 + 3 * x**2 - z + current, 1 - 5 * x**2 - y, 0.006 * (4 * (x + 1.6) - z)

    def pair(x, y, z, u, v, w):
        return *neuron(x, y, z, u), *neuron(u, v, w, x)

    states = simulate(pair, 6000, start=(0.3, 0, 3, -1, -5, 3.2), dt=1.0, transient=3000)
    result = largest_lyapunov(states)
    assert result.reason or result.interval[0] < 0.012  # the exponent of the equations


def test_dead_and_copied_channels_change_nothing():
    x, y = simulate("henon", 1000)
    expected = lyapunov_spectrum([x, y]).exponents
    assert_allclose(lyapunov_spectrum([0 * x, x, 1 - 2 * x, y]).exponents, expected)


@pytest.mark.parametrize(("size", "width"), [(8, 1), (-50, 1), (1e6, 1), (30, 10)])
def test_a_glitch_hardly_changes_the_exponent(size, width):
    x = lorenz()[::15].copy()
    expected = largest_lyapunov(x).exponent
    x[1000 : 1000 + width] += size * x.std()
    assert largest_lyapunov(x).exponent == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize(("length", "count"), [(150, 3), (30_000, 25)])
def test_glitches_are_found_in_short_and_in_long_series(length, count):
    is_glitch = np.arange(length) % (length // count) == 20
    assert np.array_equal(find_glitches(noise(length) + 30 * is_glitch), is_glitch)


def test_regular_spikes_are_no_glitches():
    assert not find_glitches(0.01 * noise(9000) + (np.arange(9000) % 400 == 7)).any()


@pytest.mark.parametrize("dimension", [1, 2])
def test_a_spectrum_in_too_few_coordinates_is_refused(dimension):
    x = simulate("lorenz", 3000, random_state=0)[0]
    assert "too few coordinates" in lyapunov_spectrum(x, dimension=dimension).reason


def test_the_intervals_of_a_spectrum_allow_for_spurious_exponents():
    """The exponents sum to minus the friction, and the phase of the drive has one of zero."""

    def duffing(x, v, t):
        return v, x - x**3 - 0.25 * v + 0.4 * np.cos(t)

    spectrum = lyapunov_spectrum(simulate(duffing, 4000, start=(1, 0), dt=0.25), 0.25)
    assert len(spectrum.exponents) > 3
    assert spectrum.intervals[2, 0] < -0.25 - spectrum.exponents[0] < spectrum.intervals[2, 1]
    assert spectrum.kaplan_yorke_interval[0] < 2.39 < spectrum.kaplan_yorke_interval[1]


def test_a_model_that_misses_the_folds_gives_no_spectrum():
    """Its second exponent would be -0.09, and the two must sum to -0.3."""

    def duffing(x, v, t):
        return v, x - x**3 - 0.3 * v + 0.5 * np.cos(1.2 * t)

    strobed = simulate(duffing, 600, start=(1, 0), dt=2 * np.pi / 1.2, transient=50)
    assert "too rough" in lyapunov_spectrum(strobed).reason


def test_a_recording_gives_the_unit():
    x = logistic(4)
    assert largest_lyapunov(Recording(x[None], 0.5, ["x"])).exponent == 2 * float(
        largest_lyapunov(x)
    )
