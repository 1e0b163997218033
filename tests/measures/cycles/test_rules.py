"""Each fault of a signal that a detector has a rule for, on a signal that has only that fault."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklchaos import find_cycles
from tests.measures.cycles.waves import ECG, PULSE, QRS, beat_times, bumps, knocks, matched, phases
from tests.signals import noise

BEATS = beat_times(100, 0.8, 0.02)
END = BEATS[-1] + 0.6


def near(cycles, time):
    return np.abs(cycles.times - time).argmin()


def running(cadence, arms, steps, third, start=30):
    """Pulses at 120 a minute, and from ``start`` on the lines of a runner's arms and steps."""
    times = beat_times(240, 0.5, 0.01)
    wave = bumps(times, PULSE, 64, 0.7)
    t = np.arange(len(wave)) / 64
    swing = np.pi * cadence * t
    motion = arms * np.sin(swing) + steps * np.sin(2 * swing + 1) + third * np.sin(3 * swing)
    return find_cycles(wave + np.clip((t - start) / 3, 0, 1) * motion, 1 / 64, kind="ppg"), times


@pytest.mark.parametrize("lines", [(0.3, 0.3, 0.1), (0.8, 0.4, 0.0), (0.2, 0.45, 0.1)])
def test_the_rate_is_followed_through_motion(lines):
    cycles, times = running(2.7, *lines)
    assert len(cycles) == pytest.approx(len(times), abs=3)


@pytest.mark.parametrize("lines", [(0.3, 1.2, 0.3), (0.5, 1.5, 0.4)])
def test_a_cadence_that_drowns_the_pulse_is_not_usable(lines):
    cycles, _ = running(2.3, *lines)
    assert not cycles.usable[cycles.times > 45].any()


def test_a_lost_and_a_bent_pulse():
    wave = bumps(np.delete(BEATS, 30), PULSE, 64)
    wave += bumps(BEATS[60:61], [(0.7, 0.17, 0.04)], 64, noise=0, end=len(wave) / 64)
    wave += bumps(
        BEATS[80:81],
        [(-1.5, 0.05, 0.04), (2.5, 0.2, 0.04), (-2, -0.2, 0.04)],
        64,
        noise=0,
        end=len(wave) / 64,
    )
    cycles = find_cycles(wave, 1 / 64)
    assert np.nanmax(cycles.intervals) < 0.9
    assert not cycles.typical[near(cycles, BEATS[60])]
    assert not cycles.usable[near(cycles, BEATS[80])]


def test_pulses_are_not_given_up_for_the_breathing():
    wave = bumps(BEATS, PULSE, 64)
    t = np.arange(len(wave)) / 64
    assert find_cycles(wave * (t < 55) + 2 * np.sin(1.5 * t), 1 / 64).kind == "ppg"


def test_knocks_that_ring_are_no_ecg():
    assert find_cycles(knocks(beat_times(60, 0.1), 8000, 300, 0.01), 1 / 8000).kind == "any"


def test_a_tone_whose_loudness_sways_keeps_its_own_cycles():
    t = np.arange(6000)
    cycles = find_cycles((1 + 0.4 * np.sin(t / 30)) * np.sin(t / 2))
    assert np.nanmedian(cycles.intervals) == pytest.approx(4 * np.pi, rel=0.01)


def test_a_slow_heart_with_long_waves():
    times = beat_times(40, 2.4)
    ecg = bumps(times, [*QRS, (0.5, 0.25, 0.035)], 128, 3, noise=0.03)
    assert matched(find_cycles(ecg, 1 / 128, kind="ecg").times, times)[:2] == (1, 1)


def test_a_lead_that_drops_out_is_no_interval():
    cycles = find_cycles(bumps(np.delete(BEATS, range(40, 46)), ECG, 250), 1 / 250)
    assert np.nanmax(cycles.intervals) < 0.9


def test_an_artefact_between_two_beats_and_a_slightly_wide_beat():
    ecg = bumps(np.delete(BEATS, 70), ECG, 250, end=END)
    ecg += bumps(BEATS[70:71], ECG, 250, 1.6, noise=0, end=END)
    ecg += bumps(BEATS[30:31] + 0.42, [(1.2, 0, 0.015), (-1.2, 0.04, 0.015)], 250, noise=0, end=END)
    cycles = find_cycles(ecg, 1 / 250)
    assert_array_equal(np.flatnonzero(~cycles.usable), [31])
    assert_array_equal(np.flatnonzero(~cycles.typical), [31, 71])


def test_single_missing_samples_cost_no_beats():
    ecg = bumps(BEATS, ECG, 250)
    ecg[::173] = np.nan
    assert find_cycles(ecg, 1 / 250).usable.all()


PHASE = phases(BEATS, 50)


def test_nothing_is_found_in_the_quiet_beside_a_bout():
    quiet = np.zeros(1000)
    x = np.concatenate([quiet, np.cos(PHASE[20:])] * 4 + [quiet])
    assert len(find_cycles(x + 0.05 * noise(len(x)), 0.02, kind="any")) == pytest.approx(
        400, abs=4
    )  # a cut cycle at the end of each


def test_a_skipped_and_a_wild_cycle_are_marked():
    x = bumps(np.delete(BEATS, 30), [(1, 0, 0.05)], 50, end=END)
    wild = slice(round(50 * BEATS[60]) - 20, round(50 * BEATS[60]) + 20)
    x[wild] = np.sign(np.arange(40) - 20)
    cycles = find_cycles(x, 0.02, kind="any")
    assert np.nanmax(cycles.intervals) < 1.1
    assert not cycles.typical[near(cycles, BEATS[60])]


def test_a_wave_beside_the_landmark_that_is_higher_for_once():
    x = bumps(BEATS, [(1, 0, 0.012)], 200, end=END)
    x += bumps(BEATS[50:51], [(1.6, 0.05, 0.008)], 200, noise=0, end=END)
    assert_allclose(np.diff(find_cycles(x, 0.005, kind="any").times), np.diff(BEATS), atol=0.01)
