"""The report that ``diagnose`` returns, and how it prints."""

import html
import math
import textwrap
from dataclasses import dataclass, field
from typing import Any

from sklchaos._core.series import Floats
from sklchaos.diagnosis._events import Events
from sklchaos.diagnosis._regimes import Regime
from sklchaos.measures import LyapunovResult

NULLS = {"iaaft": "linear noise", "pseudo_periodic": "a noisy cycle"}
# A longer list of regimes or channels is cut short in print.
MAX_LISTED = 8
# Smaller errors of the fitted model may be its own.
NOTABLE_SHOCKS = 0.1
NOT_RULED_OUT = {
    "chaotic": "a kind of noise that the model has never seen",
    "periodic": "chaos that is weaker than the noise, or slower than the record",
    "quasiperiodic": "a very long period, or chaos that is too weak or slow to show",
    "stochastic": "chaos with many degrees of freedom, or sampled too slowly to show its rule",
    "transient": "any kind of motion once the series has settled",
}


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """What :func:`diagnose` found. It prints as a few lines, and shows as a table in a notebook.

    Attributes
    ----------
    label : str
        ``"chaotic"``, ``"periodic"``, ``"quasiperiodic"``, ``"stochastic"``, ``"transient"``
        (decaying or growing) or ``"inconclusive"``.
    reason : str or None
        Why the diagnosis is inconclusive, or None if it is not.
    probabilities : dict of str to float
        The calibrated probability of each of the first five labels. They are equal where the
        series tells nothing.
    noise_level : float
        The estimated measurement noise, as a share of the clean signal's standard deviation.
        NaN for a stochastic series, in which noise and signal are not distinct.
    lyapunov : LyapunovResult or None
        The largest exponent with its interval, the divergence curve, and the embedding
        (``dimension``, ``delay``). None for a constant or very short series.
    zero_one : float
        The 0-1 statistic: near 0 for regular motion, near 1 for chaos and for noise.
    surrogate_pvalues : dict of str to float
        Against linear noise (``"iaaft"``) and a noisy cycle (``"pseudo_periodic"``). With 19
        surrogates each, 0.05 is the smallest possible.
    series : ndarray
        What the evidence was computed on: the input standardised and freed of drift; a long one
        also thinned if oversampled, and cut to its middle.
    dt : float
        The sampling interval of ``series``.
    input_dt : float
        That of the input.
    events : Events or None
        The beats, steps or spikes, if the series is one waveform over and over. Those of a long
        series are from its middle.
    regimes : list of Regime
        The stretches between the changes that :func:`~sklchaos.find_changes` finds, each with a
        verdict. Empty if there is no change.
    channels : dict
        The verdict on each of several channels, by name or index. Empty for one channel.
    evidence_channel : str, int or None
        The channel that the evidence and ``series`` are from, if there are several.
    n_glitches : int
        How many stray samples, far outside the range of the rest, were bridged first.

    Examples
    --------
    >>> from sklchaos import diagnose
    >>> diagnose([1.0, 2.0, 3.0])
    Inconclusive. The series is too short: it has 3 samples, and needs 100.
    """

    label: str
    reason: str | None
    probabilities: dict[str, float]
    noise_level: float
    series: Floats
    dt: float
    lyapunov: LyapunovResult | None = None
    zero_one: float = math.nan
    surrogate_pvalues: dict[str, float] = field(default_factory=dict)
    input_dt: float = 1.0
    events: Events | None = None
    regimes: list[Regime] = field(default_factory=list)
    channels: dict[Any, str] = field(default_factory=dict)
    evidence_channel: Any = None
    n_glitches: int = 0

    def plot(self) -> Any:
        """Draw the series, the attractor, the recurrence plot and the divergence curve.

        Returns
        -------
        DiagnosisDisplay
            With ``figure_`` and ``axes_``.
        """
        from sklchaos.plotting import DiagnosisDisplay

        return DiagnosisDisplay(self).plot()

    @property
    def headline(self) -> str:
        """The verdict in one line."""
        if self.reason:
            return f"Inconclusive. {self.reason}"
        probability = _percent(self.probabilities[self.label])
        return f"{self.label.capitalize()}, with probability {probability}."

    def __repr__(self) -> str:
        rows = (
            textwrap.fill(text, 100, initial_indent=f"  {name:<19}", subsequent_indent=" " * 21)
            for name, text in self._rows()
        )
        return "\n".join([self.headline, *rows])

    def _repr_html_(self) -> str:
        cells = '<tr><th style="text-align:left">{}</th><td style="text-align:left">{}</td></tr>'
        rows = "".join(cells.format(name, html.escape(text)) for name, text in self._rows())
        return f"<p><strong>{html.escape(self.headline)}</strong></p><table>{rows}</table>"

    def _rows(self) -> list[tuple[str, str]]:
        if (fit := self.lyapunov) is None:
            return []
        ranked = sorted(self.probabilities.items(), key=lambda item: -item[1])
        low, high = fit.interval
        exponent = f"{fit.exponent:.3g} ({low:.3g} to {high:.3g}) per unit of time"
        if fit.sequence:
            exponent += f", from the events' {fit.sequence}"
        tests = (
            f"p = {_number(p)} against {NULLS[name]}" for name, p in self.surrogate_pvalues.items()
        )
        dt = self.input_dt
        regimes = [f"{r.start * dt:.7g} to {r.stop * dt:.7g} {r.label}" for r in self.regimes]
        likely = (f"{label} {_percent(p)}" for label, p in ranked if p >= 0.005)
        rows = [
            ("Probabilities", ", ".join(likely)),
            ("Embedding", f"dimension {fit.dimension}, delay {fit.delay}"),
            ("Lyapunov exponent", f"none. {fit.reason}" if fit.reason else exponent),
            ("0-1 statistic", _number(self.zero_one)),
            ("Surrogates", ", ".join(tests)),
            ("Noise level", _number(self.noise_level, "about {:.0%}")),
            ("Dynamic noise", self._describe_shocks(fit)),
            ("Events", str(self.events or "")),
            ("Regimes", _listed(regimes)),
            ("Channels", self._describe_channels()),
            ("Glitches", f"{self.n_glitches} stray sample(s) bridged" if self.n_glitches else ""),
            ("Not ruled out", self._caveat()),
        ]
        return [(name, text) for name, text in rows if text]

    def _describe_shocks(self, fit: LyapunovResult) -> str:
        shocks = f"about {fit.dynamic_noise:.0%} a step"
        if fit.interval[1] < 0:
            return f"{shocks}. Noise drives the system, and its rule damps each shock."
        if fit.dynamic_noise > NOTABLE_SHOCKS:
            return f"{shocks}. Noise drives the system too, or it has more variables than show."
        return ""

    def _describe_channels(self) -> str:
        listed = _listed([f"{name} {label}" for name, label in self.channels.items()])
        return listed and f"{listed}. The evidence is from channel {self.evidence_channel}."

    def _caveat(self) -> str:
        caveat = NOT_RULED_OUT.get(self.label, "")
        if self.label == "chaotic" and self.lyapunov and self.lyapunov.reason:
            return f"{caveat}; no exponent confirms the verdict"
        if caveat and self.events and not self.events.labels and self.label != "chaotic":
            return f"chaos in the timing or size of the events; {caveat}"
        return caveat


def _listed(items: list[str]) -> str:
    rest = len(items) - MAX_LISTED
    return ", ".join(items[:MAX_LISTED]) + (f" and {rest} more" if rest > 0 else "")


def _percent(probability: float) -> str:
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"


def _number(value: float, form: str = "{:.2f}") -> str:
    return "undefined" if math.isnan(value) else form.format(value)
