"""The methods paragraph of a paper, from the settings that were really used."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from sklchaos._core.batch import Batch
from sklchaos._core.descriptions.description import is_named, rate_of
from sklchaos._version import __version__
from sklchaos.statistics import _alterations, _checks
from sklchaos.statistics._branches import Branch
from sklchaos.statistics._catalogue import frozen, measures_of
from sklchaos.statistics._references import REFERENCES
from sklchaos.statistics._study import Study
from sklchaos.statistics._variables import is_number
from sklchaos.statistics._wording import counted, listed

_TESTS = {
    "d": "Groups were compared with Welch's t-test, and the effect is Cohen's d.",
    "d_z": (
        "Changes within subjects were tested with the paired t-test, and the effect is the mean "
        "change over its standard deviation (d_z)."
    ),
    "r": "The slope on the target was tested, and the effect is the correlation r.",
}


def write_methods(
    study: Study,
    branches: list[Branch],
    tests: pd.DataFrame,
    checks: pd.DataFrame,
    n_permutations: int,
    by_holm: Any,
) -> str:
    """One paragraph, and below it a line for each work that it cites."""
    sentences = [
        *_data(study, branches[0].source if branches else None),
        *_measures(branches),
        *_tests(study, tests),
        _correction(study, int(tests["p_value"].count()), n_permutations, by_holm),
        *_repeats(checks),
        f"All was computed with sklchaos {__version__}.",
    ]
    paragraph = " ".join(sentences)
    return "\n".join(
        [paragraph, "", *(full for short, full in REFERENCES.items() if short in paragraph)]
    )


def describe_subjects(study: Study) -> str:
    """Such as ``30 subjects (15 control, 15 patient)``."""
    cells, parts = study.index.to_frame(index=False), []
    for name, values in study.conditions.items():
        if is_number(values):
            parts.append(f"{name} from {values.min():.4g} to {values.max():.4g}")
        else:
            counts = cells.groupby(name, observed=True)["subject"].nunique()
            parts.append(", ".join(f"{label}: {count:,}" for label, count in counts.items()))
    is_paired = all(comparison.contrast.is_within for comparison in study.comparisons)
    pairing = ", each compared with itself" * is_paired
    return f"{len(study.subjects):,} subjects ({'; '.join(parts)}){pairing}"


def _data(study: Study, recordings: Batch | None) -> Iterator[str]:
    yield f"We analysed {len(study.rows):,} recordings of {describe_subjects(study)}."
    if recordings is None:
        return
    known, lengths = recordings.description, recordings.shapes[:, 2]
    names = f" ({listed(known.channel_names or (), most=32)})" * is_named(known.channel_names)
    span = " to ".join(f"{n:,}" for n in np.unique([lengths.min(), lengths.max()]))
    rate = f" at {rate_of(known.dt)}" if known.dt and not known.events else ""
    channels = counted(recordings.n_channels, "channel")
    span = f"{'windows of ' * recordings.windowed}{span} {'events' if known.events else 'samples'}"
    yield f"Each had {channels}{names} and {span}{rate}."


def _measures(branches: list[Branch]) -> Iterator[str]:
    """A sentence for each way of preparing the series."""
    sentences: dict[tuple[str, str], list[str]] = {}
    for branch in branches:
        before = [words for _, step in branch.steps[:-1] for words in _step(step)]
        limits = [f"{n:,} {unit}" for unit, n in branch.limits._asdict().items() if n]
        start = f"After {listed(before, most=99)}, we" if before else "We"
        start += f" kept at most the middle {listed(limits)} and" * bool(limits) + " computed"
        start += ", for each channel," * (branch.is_per_channel and branch.series.n_channels > 1)
        is_pooled = branch.series.windowed and hasattr(branch.last, "pooling")
        end = f", and took the {_value(branch.last.pooling)} over the windows" if is_pooled else ""
        sentences.setdefault((start, end), []).extend(_step(branch.last))
    for (start, end), phrases in sentences.items():
        yield f"{start} {listed(phrases, most=99)}{end}."


def _step(step: Any) -> list[str]:
    if isinstance(step, Pipeline) or hasattr(step, "transformer_list"):
        parts = getattr(step, "steps", None) or step.transformer_list
        return [words for _, part in parts if hasattr(part, "fit") for words in _step(part)]
    values, phrases = frozen(step).get_params(deep=False), []
    # These say in full what a name or a number stands for.
    learnt = (name for name in ("bands", "scales", "slope_range") if hasattr(step, f"{name}_"))
    values |= {name: getattr(step, f"{name}_") for name in learnt}
    for words, names, source in measures_of(step):
        settings = ", ".join(
            _setting(name, values) for name in names or () if values[name] is not None
        )
        details = "; ".join(filter(None, [source, settings]))
        phrases.append(f"{words} ({details})" if details else words)
    return phrases


def _setting(name: str, values: dict[str, Any]) -> str:
    if isinstance(values[name], str) and values[name] == "auto":
        return (
            "dither if coarsely quantised" if name == "dither" else f"{name} chosen for each series"
        )
    is_relative = name == "radius" and values.get("normalize", True)
    return f"{name.replace('_', ' ')} {_value(values[name])}{' standard deviations' * is_relative}"


def _value(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"[{', '.join(f'{name} {_value(each)}' for name, each in value.items())}]"
    if isinstance(value, list | tuple | range | np.ndarray):
        return f"[{', '.join(map(_value, value))}]"
    return f"{value:.6g}" if isinstance(value, float) else getattr(value, "__name__", str(value))


def _tests(study: Study, tests: pd.DataFrame) -> Iterator[str]:
    if len(study.rows) > len(study.index):
        yield "The recordings of a subject under one condition were averaged."
    if tests["is_widened"].any():
        yield (
            "Where one side of a comparison had fewer recordings a subject, the variance of the "
            "long tail that it lacked beside the other side's recordings was added to the error."
        )
    names = listed((comparison.name for comparison in study.comparisons), most=12)
    yield f"The comparisons were {names}, with the subject as the unit."
    if len(study.conditions.columns) > 1:
        yield (
            "Each factor was tested on the unweighted mean over the levels of the other, in the "
            "subjects who had the conditions compared."
        )
    contrasts = [comparison.contrast for comparison in study.comparisons]
    for name in dict.fromkeys(contrast.effect_name for contrast in contrasts):
        yield _TESTS[name]
    if len(study.covariates.columns):
        kinds = [
            f"{name} ({'linear' if is_number(values) else f'{values.nunique()} categories'})"
            for name, values in study.covariates.items()
        ]
        yield (
            f"Tests and effects were adjusted for {listed(kinds, most=99)} by regression"
            + ", where a covariate that is constant within subjects drops out of their changes"
            * any(contrast.is_within for contrast in contrasts)
            + "."
        )
    if len(study.covariates.columns) or any(contrast.is_slope for contrast in contrasts):
        yield "Standard errors allow for unequal variances (HC2; Bell and McCaffrey, 2002)."
    yield "P-values and intervals allow for the skew of clearly skewed measures (Johnson, 1978)."
    yield "Effects have 95% intervals (Donner and Zou, 2012), which are not corrected."


def _correction(study: Study, n_tests: int, n_permutations: int, by_holm: Any) -> str:
    start = f"Two-sided p-values were corrected over {counted(n_tests, 'test')}"
    holm = "by Holm's method (Holm, 1979), as the subjects were too few to permute"
    if by_holm.all():
        return f"{start} {holm}."
    draws = "random changes of sign, and as many bootstrap draws if many measures were skewed"
    if not all(comparison.contrast.is_within for comparison in study.comparisons):
        draws = (
            "changes of sign and as many permutations, or bootstrap draws at each group's spread "
            "where those differed or changes were skewed, taking the larger p-value"
        )
    return (
        f"{start} by the step-down maximum (Westfall and Young, 1993) of the subjects' residuals "
        f"(Freedman and Lane, 1983), with {n_permutations:,} {draws}."
        + f" For {by_holm.sum():,} of them it was {holm}."
        * bool(by_holm.any())
    )


def _repeats(checks: pd.DataFrame) -> Iterator[str]:
    if checks.empty:
        return
    yield (
        "Each finding (corrected p ≤ 0.05) was tested again, and taken to hold if it kept its sign "
        "with an uncorrected p ≤ 0.05."
    )
    settings = checks.loc[checks["check"] == "settings", "variant"].unique()
    if len(settings):
        yield f"The settings tried were {listed((f'({each})' for each in settings), most=40)}."
    if (checks["variant"] == "without outlying samples").any():
        low, high = _alterations.CORE
        yield (
            f"Samples beyond percentiles {low:g} and {high:g} by more than {_alterations.REACH:g} "
            "times their distance were replaced by linear interpolation."
        )
    if (checks["check"] == "outliers").any():
        yield (
            f"In another repeat, subjects over {_checks.FAR:g} scaled median absolute deviations "
            "from their group were left out, as were those with outlying covariates."
        )
    if checks["variant"].str.startswith("less surrogates").any():
        yield (
            f"From each measure we subtracted its mean over {_alterations.N_DRAWS} surrogates "
            "(Schreiber and Schmitz, 2000) of the series with its ends joined, once for Fourier "
            "and once for amplitude-adjusted surrogates. A difference was beyond the spectrum if "
            f"it held both times, with {_checks.UNEXPLAINED:.0%} of its size or more."
        )
