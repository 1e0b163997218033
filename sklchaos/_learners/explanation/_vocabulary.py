"""What each column of the bank is called in plain words."""

import re
from functools import lru_cache
from typing import NamedTuple

# How easily a reader can picture a property. Among columns that say the same, the plainest wins.
PLAIN, FAIR, TECHNICAL = 1.0, 0.9, 0.75

RHYTHM = "share of power in the rhythm"

_PART = r"_part(?P<part>\d+)of(?P<of>\d+)"
# The first pattern that matches the start of a name gives its phrase. Pairs have the most names.
_PHRASES = [
    (r"coupling_ch(?P<a>\d+)_ch(?P<b>\d+)_correlation", "correlation", PLAIN),
    (r"coupling_ch(?P<a>\d+)_ch(?P<b>\d+)_diff1", "correlation of the changes", 0.97),
    (r"coupling_ch(?P<a>\d+)_ch(?P<b>\d+)_envelope", "correlation of the bursts", 0.97),
    (r"coupling_ch(?P<a>\d+)_ch(?P<b>\d+)_lead", "lead of the first over the second", 0.97),
    (r"amplitude_mean", "mean level", PLAIN),
    (r"amplitude_log_std", "standard deviation", PLAIN),
    (r"amplitude_p(?:96|99|100)_", "level of the peaks", FAIR),
    (r"amplitude_p(?:0|1|4)_", "level of the troughs", FAIR),
    (r"amplitude_p(?P<p>\d+)", "level of percentile {p}", TECHNICAL),
    (r"amplitude_diff1_log_(?:mean_size|width60)", "size of the fluctuations", 0.97),
    (r"amplitude_diff1", "size of the fluctuations", FAIR),
    (r"amplitude_diff2", "size of the changes in slope", FAIR),
    (r"distribution_skewness", "skewness of the values", PLAIN),
    (r"distribution_log_kurtosis", "kurtosis of the values", PLAIN),
    (r"distribution_evenness", "evenness of the values (few spikes)", FAIR),
    (r"distribution_positive", "share of time above the mean", FAIR),
    (r"distribution_p(?P<p>\d+)", "percentile {p} of the standardised values", TECHNICAL),
    (r"increments_diff1_log_(?:mean_size|rms)", "relative size of the fluctuations", FAIR),
    (r"increments_diff2_log_(?:mean_size|rms)", "relative size of the changes in slope", FAIR),
    (r"increments_diff1_skewness", "steepness of the rises over the falls", PLAIN),
    (r"increments_diff1_positive", "share of time spent rising", FAIR),
    (r"increments_diff1_negative", "share of time spent falling", FAIR),
    (r"increments_diff\d_log_kurtosis", "abruptness of the changes (kurtosis)", FAIR),
    (r"increments_diff\d_evenness", "evenness of the changes (few jumps)", FAIR),
    (r"increments_diff2", "one-sidedness of the bends", TECHNICAL),
    (r"increments_\w+_p(?P<p>\d+)", "percentile {p} of the changes", TECHNICAL),
    (r"ordinal_(?:\w+_)?entropy", "irregularity (permutation entropy)", PLAIN),
    (r"ordinal_(?:\w+_)?complexity", "statistical complexity", FAIR),
    (r"ordinal", "frequency of one order of four values", TECHNICAL),
    (r"symbols_(?P<a>[a-z]+)_then_(?P<b>[a-z]+)", "frequency of a {a} and then a {b}", TECHNICAL),
    (r"symbols", "frequency of one local shape", TECHNICAL),
    (r"recurrence_det", "determinism of the recurrence plot", FAIR),
    (r"recurrence_lam", "laminarity of the recurrence plot", FAIR),
    (r"recurrence_(?P<m>[a-z]+)", "{m} of the recurrence plot", TECHNICAL),
    (r"spectrum_log_peak_period", "period of the main rhythm", PLAIN),
    (r"spectrum_entropy", "irregularity (spectral entropy)", PLAIN),
    (r"spectrum_log_edge50", "median frequency", PLAIN),
    (r"spectrum_log_edge(?P<p>\d+)", "frequency below which {p}% of the power lies", FAIR),
    (r"spectrum_log_power_period(?P<period>[\d.]+)", RHYTHM, 1.1),
    (r"spectrum_log_power_band(?P<band>\d+)of(?P<of>\d+)", RHYTHM, 1.1),
    (r"spectrum_contrast_band(?P<band>\d+)of(?P<of>\d+)", "height of the spectral line", FAIR),
    (r"spectrum_autocorrelation_lag(?P<lag>\d+)", "autocorrelation", PLAIN),
    (r"spectrum_diff1_autocorrelation_lag(?P<lag>\d+)", "autocorrelation of the changes", FAIR),
    (r"prediction_log_error", "unpredictability (error of a linear forecast)", FAIR),
    (r"prediction_coefficient(?P<k>\d)", "autoregressive coefficient {k}", TECHNICAL),
    (r"envelope_log_modulation_over(?P<lag>\d+)", "burstiness", FAIR),
    (r"envelope_log_peak_period", "period of the bursts", FAIR),
    (r"envelope_log_power_period(?P<period>[\d.]+)", "share of power in the bursts' rhythm", FAIR),
    (r"envelope_autocorrelation_lag(?P<lag>\d+)", "persistence of the bursts", FAIR),
    (r"envelope_entropy", "irregularity of the bursts", FAIR),
    (r"envelope", "frequency of the bursts", TECHNICAL),
    (rf"(?:course_mean|outline){_PART}", "relative level", PLAIN),
    (rf"course_max{_PART}", "relative height of the peak", FAIR),
    (rf"course_min{_PART}", "relative level of the trough", FAIR),
    (rf"course_log_activity{_PART}", "relative size of the fluctuations", FAIR),
    (rf"course_rise{_PART}", "largest rise", FAIR),
    (rf"course_fall{_PART}", "gentleness of the largest fall", TECHNICAL),
    (r"shapes", "distance from one local shape", TECHNICAL),
    (r"entropy_(?:diff1_)?lempel_ziv", "irregularity (Lempel-Ziv complexity)", FAIR),
    (r"entropy_approximate", "irregularity (approximate entropy)", PLAIN),
    (r"entropy_persistence", "regularity (share of matches that last)", FAIR),
    (r"fractal_log_fluctuation", "relative size of the detrended fluctuations", FAIR),
    (r"fractal", "multifractality", TECHNICAL),
]


class Property(NamedTuple):
    phrase: str
    plainness: float
    is_log: bool = False
    pair: tuple[int, int] | None = None
    lag: float | None = None  # in samples, where the name has a finer one than its scale
    periods: tuple[float, float] | None = None  # in samples
    part: tuple[float, float] | None = None  # as shares of the recording


@lru_cache(maxsize=2**14)
def property_of(name: str) -> Property:
    """Describe a column of the bank, named without its channel."""
    matches = ((pattern.match(name), words, rank) for pattern, words, rank in _COMPILED)
    match, phrase, plainness = next((m, words, rank) for m, words, rank in matches if m)
    found = match.groupdict()
    described = Property(phrase.format(**found), plainness, "log_" in name or "contrast" in name)
    if name.startswith("coupling"):
        return described._replace(pair=(int(found["a"]), int(found["b"])))
    if "lag" in found:
        return described._replace(lag=int(found["lag"]))
    if "period" in found:
        per_octave = 3 if name.startswith("spectrum") else 6
        shortest = float(found["period"])
        return described._replace(periods=(shortest, shortest * 2 ** (1 / per_octave)))
    if "band" in found:
        band, count = int(found["band"]), int(found["of"])
        longest = 2 * count / (band - 1) if band > 1 else float("inf")
        return described._replace(periods=(2 * count / band, longest))
    if "part" in found:
        part, count = int(found["part"]), int(found["of"])
        return described._replace(part=((part - 1) / count, part / count))
    return described


_COMPILED = [(re.compile(pattern), phrase, plainness) for pattern, phrase, plainness in _PHRASES]
