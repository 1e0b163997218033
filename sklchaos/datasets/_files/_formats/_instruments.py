"""The settings that loggers and oscilloscopes write above or beside their samples."""

import re

from sklchaos.datasets._files._headers import seconds_per_unit

NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
# Rigol: "X,CH1,Start,Increment," above "Sequence,Volt,-6e-3,1e-5", and the rows are numbered.
RIGOL = re.compile(rf"(?i)X,(.+?),Start,Increment,*\nSequence,(.+?),{NUMBER},({NUMBER}),*\n")
# Later models: "CH1V,t0 =-6e-3, tInc = 1e-5,", and nothing but the samples below.
RIGOL_STEP = re.compile(rf"(?i)(.+?), *t0 ?= ?{NUMBER}s?, *tInc ?= ?({NUMBER})s?,*\n")
# Tektronix: the settings fill three columns of the first rows; time and voltage are the next two.
TEKTRONIX = re.compile(rf'"?Record Length"?,[^,\n]*,[^,\n]*, *{NUMBER},')
# Empatica's wristbands: a row with the start since 1970, and one with the rate.
WRISTBAND = re.compile(r"1\d{9}\.0+(?:, ?1\d{9}\.0+)*\n(\d{1,3})\.0+(?:, ?\1\.0+)*\n")
# "Sampling rate (Hz): 500", "fs = 1 kHz" or "Sample interval,1e-5", but not "1,000 Hz".
STATED = re.compile(
    r"(?i)(?:(?P<rate>sampl\w*[ _]?(?:rate|freq\w*)|(?-i:\b[fF]s)|\bsrate)"
    r"|sampl\w*[ _]?(?:interval|period)|^\W*(?:dt|interval))[\W_]*?(?P<before>k?Hz|[mµμun]?s)?\W*?"
    r"(?P<number>\d*\.?\d+(?:,(?!\d{3}\b)\d+)?(?:e[-+]?\d+)?)(?![.,]?\d)[ \t,;]*(?P<after>[\w/]*)"
)
OTHER_RATE = re.compile(r"(?i)(?<!heart )(?:rate|sampled (?:to|at))\W+(\d+(?:\.\d+)?) ?(k?)Hz")
TIME_UNIT = re.compile(r"(?i)\btime[ _]?units?\W+(\w+)")


def only_rate(lines: list[str], has_decimal_commas: bool) -> float | None:
    """The sampling rate that a title states, unless it has another, or 1.000 may be a thousand."""
    stating = [line for line in lines if _stated_rate(line)]
    rates = set(map(_stated_rate, stating))
    others = {float(n) * (1000 if k else 1) for line in lines for n, k in OTHER_RATE.findall(line)}
    is_grouped = has_decimal_commas and any(re.search(r"\d\.\d{3}\b", line) for line in stating)
    return rates.pop() if len(rates) == 1 and others <= rates and not is_grouped else None


def _stated_rate(line: str) -> float | None:
    """The sampling rate in hertz, if the line states it."""
    match = STATED.search(line[:200])
    if match is None:
        return None
    number, unit = float(match["number"].replace(",", ".")), match["before"] or match["after"]
    if match["rate"]:
        rate = number * {"": 1, "hz": 1, "sps": 1, "khz": 1e3}.get(unit.lower(), 0)
    else:
        # Only a fraction is in seconds beyond doubt.
        step = number * (seconds_per_unit(f"({unit})") or 0 if unit else number < 1)
        # A "sampling period" of 24 h is how long the sampling went on.
        rate = 1 / step if step and (step < 1 or "period" not in match[0].lower()) else 0
    return float(f"{rate:.12g}") if 0 < rate < 1e300 else None


def stated_start(text: str) -> float:
    """The seconds since 1970 that a wristband writes above its samples, or else 0."""
    return float(text[:10]) if WRISTBAND.match(text[:400]) else 0.0


def plain_export(text: str) -> str:
    """Rewrite an instrument's export as a plain table. Other text stays as it is."""
    head = text[:400]
    if match := RIGOL.match(head):
        names, units, step = match.groups()
        return (
            f"Sample interval: {step} s\nindex,{_with_units(names, units)}\n{text[match.end() :]}"
        )
    if match := RIGOL_STEP.match(head):
        return f"Sample interval: {match[2]} s\n{match[1]}\n" + re.sub(
            r"(?m),+$", "", text[match.end() :]
        )
    if match := WRISTBAND.match(head):
        return f"# fs = {match[1]} Hz\n\n{text[match.end() :]}"
    if TEKTRONIX.match(head):
        rows = [line.rstrip(", ").split(",") for line in text.splitlines()]
        settings = {row[0].strip('"'): row[1].strip('" ') for row in rows[:30] if len(row) > 1}
        if settings.get("Horizontal Units", "s") != "s" or max(map(len, rows)) > 5:
            raise ValueError("it holds a spectrum or several traces. Export one trace over time.")
        name = _with_units(settings.get("Source", "CH1"), settings.get("Vertical Units", "V"))
        return "\n".join([f"time (s),{name}", *(",".join(row[3:]) for row in rows)])
    return text


def _with_units(names: str, units: str) -> str:
    pairs = zip(names.split(","), units.split(","), strict=False)
    return ",".join(f"{name} ({unit})" for name, unit in pairs)
