"""What each transformer computes: its measures in words, their settings and their sources."""

from typing import Any, NamedTuple

from sklearn.base import clone

# Options that change how a value is computed or stored, and not what it is.
_PLUMBING = {"n_jobs", "memory", "verbose", "too_short", "backend", "measures", "copy"}


class Measure(NamedTuple):
    words: str
    settings: tuple[str, ...] | None  # None stands for all parameters of the transformer
    source: str | None = None


_TASK_FORCE = "Task Force, 1996"
_BEATS = Measure("the intervals between normal beats", ("tolerance",))
_TEMPLATES = ("dimension", "template_delay", "radius", "dither")
_PATTERNS = ("pattern_dimension", "delay", "ties")
# By the name of the class, and then by the entry of its ``measures_``.
_MEASURES: dict[str, dict[str, Measure]] = {
    "EntropyFeatures": {
        "sample": Measure("sample entropy", _TEMPLATES, "Richman and Moorman, 2000"),
        "approximate": Measure("approximate entropy", _TEMPLATES, "Pincus, 1991"),
        "multiscale": Measure("multiscale entropy", (*_TEMPLATES, "scales"), "Costa et al., 2002"),
        "permutation": Measure("permutation entropy", _PATTERNS, "Bandt and Pompe, 2002"),
        "complexity": Measure("statistical complexity", _PATTERNS, "Rosso et al., 2007"),
        "patterns": Measure("the shares of ordinal patterns", _PATTERNS, "Bandt and Pompe, 2002"),
        "spectral": Measure("spectral entropy", (), "Inouye et al., 1991"),
        "lempel_ziv": Measure("Lempel-Ziv complexity about the median", (), "Lempel and Ziv, 1976"),
        "fuzzy": Measure(
            "fuzzy entropy", (*_TEMPLATES[:3], "power", "scales"), "Chen et al., 2007"
        ),
        "dispersion": Measure(
            "dispersion entropy",
            (*_TEMPLATES[:2], "n_classes", "scales"),
            "Rostaghi and Azami, 2016",
        ),
        "weighted_permutation": Measure(
            "weighted permutation entropy",
            ("pattern_dimension", "ties", "scales"),
            "Fadlallah et al., 2013",
        ),
    },
    "HRVFeatures": {
        "time": Measure("the time-domain indices of heart-rate variability", (), _TASK_FORCE),
        "poincare": Measure("SD1 and SD2 of the Poincaré plot", ()),
        "frequency": Measure("the power at 0.04 to 0.15 and 0.15 to 0.4 Hz", (), _TASK_FORCE),
        "dfa": Measure(
            "fluctuation exponents over 4 to 16 and 16 to 64 beats", (), "Peng et al., 1994"
        ),
        "entropy": Measure(
            "sample and multiscale entropy",
            ("dimension", "radius", "scales", "dither"),
            "Costa et al., 2002",
        ),
        "rqa": Measure(
            "recurrence measures in 10 dimensions at a radius of √10 standard deviations",
            (),
            "Marwan et al., 2007",
        ),
        "faults": Measure("the shares of ectopic beats and of artefacts", ()),
    },
    "FractalFeatures": {
        "dfa": Measure("detrended fluctuation analysis", ("degree", "scales"), "Peng et al., 1994"),
        "multifractal": Measure(
            "multifractal detrended fluctuation analysis",
            ("q", "degree", "scales"),
            "Kantelhardt et al., 2002",
        ),
        "rescaled_range": Measure("the rescaled range", ("scales",), "Hurst, 1951"),
        "higuchi": Measure("the fractal dimension", ("max_delay",), "Higuchi, 1988"),
        "correlation": Measure(
            "the correlation dimension",
            ("dimension", "delay", "theiler"),
            "Grassberger and Procaccia, 1983",
        ),
    },
}
_WHOLE_CLASSES = {
    "BandpassFilter": Measure("a band-pass filter", None),
    "DeterminismFeatures": Measure(
        "determinism and laminarity of the recurrence plot",
        ("dimension", "delay", "recurrence_rate", "metric", "theiler", "normalize", "dither",
         "min_diagonal", "min_vertical", "border_lines"),
        "Marwan et al., 2007",
    ),
    "LevelFeatures": Measure("the mean and the standard deviation", ()),
    "RQAFeatures": Measure("recurrence quantification", None, "Marwan et al., 2007"),
    "Segmenter": Measure("cutting into windows", None),
    "SpectralFeatures": Measure(
        "the spectrum from detrended, half-overlapping Hann segments",
        ("bands", "resolution", "slope_range", "decibels"),
        "Welch, 1967",
    ),
}  # fmt: skip


def measures_of(fitted: Any) -> list[Measure]:
    """What a fitted step computes, each with the names of the parameters that matter to it."""
    name = type(fitted).__name__
    if name in _MEASURES:
        first = [_BEATS] if name == "HRVFeatures" and fitted.clean else []
        return first + [_MEASURES[name].get(key, Measure(key, ())) for key in fitted.measures_]
    measure = _WHOLE_CLASSES.get(name, Measure(name, None))
    if measure.settings is not None:
        return [measure]
    parameters = fitted.get_params(deep=False)
    return [measure._replace(settings=tuple(key for key in parameters if key not in _PLUMBING))]


def settings_of(fitted: Any) -> set[str]:
    """The parameters that the step's values depend on."""
    used = {name for measure in measures_of(fitted) for name in measure.settings or ()}
    return used | ({"pooling"} & set(fitted.get_params(deep=False)))


def frozen(fitted: Any) -> Any:
    """An unfitted copy in which each ``"auto"`` is what ``fit`` made of it."""
    learnt = {
        name: getattr(fitted, f"{name}_")
        for name, value in fitted.get_params(deep=False).items()
        if isinstance(value, str)
        and value == "auto"
        and getattr(fitted, f"{name}_", None) is not None
    }
    return clone(fitted).set_params(**learnt)
