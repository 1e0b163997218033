import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from sklchaos import Recording, measures
from sklchaos.features import UndefinedMeasureWarning
from sklchaos.features._coupling import CouplingFeatures
from sklchaos.measures import _coupling
from tests.measures.coupling.pairs import logistic_maps
from tests.signals import noise

X, Y = logistic_maps(0.1, length=300)
THREE = np.stack([X, noise(300), Y])


def test_columns_hold_the_measures_they_name():
    features = CouplingFeatures(n_surrogates=19).set_output(transform="pandas")
    row, embedding = features.fit_transform([THREE]).iloc[0], {"dimension": 3, "delay": 1}
    expected = {
        "ch0_to_ch2_cross_mapping": _coupling.cross_mapping(X, Y).value,
        "ch2_to_ch0_cross_mapping": _coupling.cross_mapping(Y, X).value,
        "ch0_to_ch2_transfer_entropy": _coupling.transfer_entropy(X, Y).value,
        "ch0_to_ch2_transfer_entropy_p_value": 0.05,
        "ch0_ch2_mutual_information": _coupling.mutual_information(X, Y).value,
        "ch0_ch2_phase_synchrony": _coupling.phase_synchrony(X, Y).value,
        "ch0_ch2_cross_det": measures.cross_rqa(X, Y, **embedding).det,
        "ch0_ch2_joint_rr": measures.joint_rqa(X, Y, **embedding).rr,
    }
    pd.testing.assert_series_equal(row[list(expected)], pd.Series(expected), check_names=False)


def test_a_classifier_learns_who_drives_whom():
    pairs = [np.array(logistic_maps(0.1, length=200 + seed, seed=seed)) for seed in range(12)]
    recordings = [pair[::-1] if row % 2 else pair for row, pair in enumerate(pairs)]
    model = make_pipeline(CouplingFeatures(measures="cross_mapping"), LogisticRegression())
    assert cross_val_score(model, recordings, np.arange(12) % 2, cv=2).min() == 1


def test_codes_are_compared_as_they_are():
    codes = np.random.default_rng(0).integers(4, size=400)
    features = CouplingFeatures(metric="categorical").set_output(transform="pandas")
    row = features.fit_transform([np.stack([codes, np.roll(codes, 3)])]).iloc[0]
    assert row[["ch0_ch1_profile_peak_lag", "ch0_ch1_profile_peak_rate"]].tolist() == [3, 1]
    assert row["ch0_ch1_cross_rr"] == pytest.approx(0.25, abs=0.01)


def test_pairs_are_picked_by_name_and_counted_once():
    features = CouplingFeatures(measures="phase_synchrony", pairs=[("y", "x"), (0, 2)])
    features.fit([Recording(THREE, 0.01, ["x", "noise", "y"])])
    assert features.get_feature_names_out().tolist() == ["y_x_phase_synchrony"]


def test_a_flat_channel_spoils_only_its_own_pairs():
    features = CouplingFeatures().set_output(transform="pandas")
    with pytest.warns(UndefinedMeasureWarning):
        row = features.fit_transform([np.stack([X, np.ones(300), Y])]).iloc[0]
    assert row.isna().tolist() == ["ch1" in name for name in row.index]


def test_the_delay_is_learnt_and_fits_the_shortest_recording():
    rhythm = np.sin(2 * np.pi * np.arange(4000) / 80 + np.array([[0], [1]]))
    assert CouplingFeatures().fit([rhythm]).delay_ in (10, 11)
    assert CouplingFeatures().fit([rhythm, rhythm, rhythm[:, :300]]).delay_ == 3


@pytest.mark.parametrize(
    ("settings", "recordings", "message"),
    [
        ({}, THREE, "each recording has 1 channel"),
        ({}, np.zeros((1, 101, 200)), "1 to 4,950 pairs"),
        ({"pairs": [(0, 3)]}, [THREE], "from 0 to 2"),
        ({"pairs": [(1, 1)]}, [THREE], "two different channels"),
        ({"pairs": (0, 1)}, [THREE], "two different channels"),
        ({"delay": 50}, [THREE], "390 are needed"),
    ],
)
def test_bad_input_is_refused_in_fit(settings, recordings, message):
    with pytest.raises(ValueError, match=message):
        CouplingFeatures(**settings).fit(recordings)
