"""The simulated data of three published studies."""

import numpy as np

from sklchaos._core.checks import check_integer, check_positive
from sklchaos._core.series import Floats
from sklchaos._core.windows import cut_windows, window_starts
from sklchaos.datasets._dataset import Dataset
from sklchaos.datasets._simulation import SYSTEMS, Seed, add_noise, check_size, run_in_parallel

HURST_EXPONENTS = (0.51, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.99)
RHOS = tuple(26 + step / 2 for step in range(9))

CASCADES = """Conservative binomial cascades with Beta(a, a) weights, in 11 Hurst classes.

After Bulakh, Kirichenko and Radivilova, "Classification of Multifractal Time Series by Decision
Tree Methods", CEUR Workshop Proceedings 2105. a = (4^H - 2) / (4 - 4^H), and each series sums
to 1. The values of H and the length are this library's choice.
"""
LORENZ_RHO = """The Lorenz system in nine classes, rho = 26, 26.5, ..., 30.

After the classification example of RecurrenceMicrostatesAnalysis.jl 0.3. Runs start in the unit
cube and are sampled every 0.2 time units, after a transient of 100 (this library's choice).
"""
SINUSOIDS = """Sliding windows of three noisy sinusoids.

On x = linspace(0, 500, 1000), the classes are sin(x), sin(0.05 x) + sin(0.3 pi x) and
sin(2 x) + sin(x). The groups are the five fifths of x, and the last is the test set. No window
crosses from one fifth into the next, so windows of different groups share no sample.
"""


def load_cascades(
    *, n_runs: int = 550, length: int = 512, noise: float = 0.0, random_state: Seed = None
) -> Dataset:
    """Simulate multifractal cascades in 11 Hurst classes. One run in eleven is for testing.

    Parameters
    ----------
    n_runs : int, default=550
        Runs of each class.
    length : int, default=512
        Values in a run: a power of two.
    noise : float, default=0.0
        Added white noise, as a share of each series' standard deviation.
    random_state : int or Generator, optional
        Seeds the simulation.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> from sklchaos.datasets import load_cascades
    >>> load_cascades(n_runs=2, random_state=0).X.shape
    (22, 512)
    """
    check_size(length, n_runs, len(HURST_EXPONENTS))
    if length < 2 or length & (length - 1):
        raise ValueError(f"A cascade's length must be a power of two, such as 512, got {length}.")
    rng = np.random.default_rng(random_state)
    X = np.concatenate([_cascades(hurst, n_runs, length, rng) for hurst in HURST_EXPONENTS])
    X = add_noise(X, noise, random_state=rng) if noise else X
    return _by_run(X, [f"H={hurst:.2f}" for hurst in HURST_EXPONENTS], 1 / 11, 1.0, CASCADES)


def _cascades(hurst: float, n_runs: int, length: int, rng: np.random.Generator) -> Floats:
    a = (4**hurst - 2) / (4 - 4**hurst)
    log_mass = np.zeros((n_runs, 1))
    while log_mass.shape[1] < length:
        # Gamma(a) is Gamma(a + 1) U^(1/a); for small a only its logarithm is representable.
        shape = (*log_mass.shape, 2)
        log_gamma = np.log(rng.gamma(a + 1, size=shape)) - rng.exponential(size=shape) / a
        log_weight = log_gamma - np.logaddexp(log_gamma[..., :1], log_gamma[..., 1:])
        log_mass = (log_mass[..., None] + log_weight).reshape(n_runs, -1)
    return np.exp(log_mass)


def load_lorenz_rho(
    *,
    n_runs: int = 500,
    length: int = 500,
    noise: float = 0.0,
    random_state: Seed = None,
    n_jobs: int | None = None,
) -> Dataset:
    """Simulate the Lorenz system at nine values of rho. One run in five is for testing.

    Parameters
    ----------
    n_runs : int, default=500
        Runs of each class.
    length : int, default=500
        Samples in each of a run's three channels.
    noise : float, default=0.0
        Added white noise, as a share of each series' standard deviation.
    random_state : int or Generator, optional
        Seeds the simulation.
    n_jobs : int, optional
        The number of joblib workers. It does not change the result.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> from sklchaos.datasets import load_lorenz_rho
    >>> load_lorenz_rho(n_runs=2, random_state=0).X.shape
    (18, 3, 500)
    """
    check_size(length, n_runs, 3 * len(RHOS))
    rng = np.random.default_rng(random_state)
    rho, dt = np.repeat(RHOS, n_runs), 0.2
    starts = rng.random((len(rho), 3))
    X = run_in_parallel(SYSTEMS["lorenz"], starts, length, dt, 500, {"rho": rho}, n_jobs)
    X = add_noise(X, noise, random_state=rng) if noise else X
    return _by_run(X, [f"rho={value:.1f}" for value in RHOS], 1 / 5, dt, LORENZ_RHO)


def _by_run(X: Floats, names: list[str], test_share: float, dt: float, about: str) -> Dataset:
    """Label independent runs that come class by class, and test on the last of each."""
    runs, per_class = np.arange(len(X)), len(X) // len(names)
    tested = runs % per_class >= per_class - max(1, round(per_class * test_share))
    split = (runs[~tested], runs[tested]) if per_class > 1 else None
    return Dataset(X, runs // per_class, runs, names, dt, about, runs, split)


def load_sinusoids(
    *, window: int = 10, step: int = 1, noise_std: float = 0.5, random_state: Seed = None
) -> Dataset:
    """Simulate windows of three noisy sinusoids. The last fifth of each is for testing.

    Parameters
    ----------
    window : int, default=10
        Samples in a row.
    step : int, default=1
        Samples from one window's start to the next.
    noise_std : float, default=0.5
        The standard deviation of the added noise, in the sinusoids' own unit.
    random_state : int or Generator, optional
        Seeds the simulation.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> from sklchaos.datasets import load_sinusoids
    >>> load_sinusoids(step=10, random_state=0).X.shape
    (300, 10)
    """
    check_integer("window", window, maximum=200)
    check_integer("step", step)
    x, dt = np.linspace(0, 500, 1000, retstep=True)
    classes = {
        "sin(x)": np.sin(x),
        "sin(0.05x) + sin(0.3 pi x)": np.sin(0.05 * x) + np.sin(0.3 * np.pi * x),
        "sin(2x) + sin(x)": np.sin(2 * x) + np.sin(x),
    }
    spread = noise_std and check_positive("noise_std", noise_std)
    series = np.random.default_rng(random_state).normal(list(classes.values()), spread)
    fifths = series.reshape(3, 5, 1, -1)
    windows = cut_windows(fifths, window_starts(fifths.shape[-1], window, step), window)
    y, fifth, _ = np.indices(windows.shape[:3]).reshape(3, -1)
    split = (np.flatnonzero(fifth < 4), np.flatnonzero(fifth == 4))
    X = np.array(windows).reshape(-1, window)
    return Dataset(X, y, fifth, list(classes), float(dt), SINUSOIDS, split=split)
