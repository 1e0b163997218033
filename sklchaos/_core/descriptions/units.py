"""Physical units of signals, as files spell them, and the factor from one to another."""

import re
import unicodedata
from functools import lru_cache
from itertools import product

_PREFIXES = {
    "f": 1e-15, "p": 1e-12, "n": 1e-9, "u": 1e-6, "m": 1e-3, "c": 1e-2, "h": 1e2, "k": 1e3,
    "femto": 1e-15, "pico": 1e-12, "nano": 1e-9, "micro": 1e-6, "milli": 1e-3, "centi": 1e-2,
    "kilo": 1e3, "U": 1e-6, "K": 1e3, "M": 1e6,
}  # fmt: skip
# Each symbol's size, in the unit that it converts through.
_SYMBOLS = {
    **{symbol: (symbol, 1.0) for symbol in ("V", "A", "T", "m", "s", "N", "Pa", "W", "Hz", "S")},
    **{symbol: (symbol, 1.0) for symbol in ("ohm", "l", "rad", "m/s", "m/s2", "T/m", "l/s")},
    "rad/s": ("rad/s", 1.0),
    "deg": ("rad", 0.017453292519943295),
    "deg/s": ("rad/s", 0.017453292519943295),
    "g": ("m/s2", 9.80665),  # in a signal this is standard gravity, as accelerometers report
    "min": ("s", 60.0),
    "bar": ("Pa", 1e5),
    "mmHg": ("Pa", 133.322387415),
    "cmH2O": ("Pa", 98.0665),
    "psi": ("Pa", 6894.757293168),
}
_SPELLINGS = {
    "v": "V", "volt": "V", "volts": "V", "amp": "A", "ampere": "A", "tesla": "T", "meter": "m",
    "metre": "m", "meters": "m", "metres": "m", "sec": "s", "second": "s", "seconds": "s",
    "pa": "Pa", "hz": "Hz", "ω": "ohm", "ohm": "ohm", "ohms": "ohm", "mmhg": "mmHg",
    "cmh2o": "cmH2O", "°": "deg", "degree": "deg", "degrees": "deg", "°/s": "deg/s", "dps": "deg/s",
    "m/s/s": "m/s2", "l": "l",
}  # fmt: skip
# Units that are known as such, and convert to no other.
_OTHER_UNITS = re.compile(
    r"(?i)%|(°|º|deg) ?[CF]|K|bpm|rpm|dB|a\.? ?u\.?|adu|lsb|counts?|kg|N ?m|h|m?l/min|km/h"
)
_UNSTATED = {"", "?", "-", "n/a", "na", "none", "unknown", "nan"}


def stated_unit(unit: str | None) -> str | None:
    """The unit without surrounding space, or None where a file leaves it open."""
    text = "" if unit is None else str(unit).strip()
    return None if text.lower() in _UNSTATED and text != "nA" else text


def unit_factor(unit: str, new_unit: str) -> float | None:
    """What turns values in ``unit`` into ``new_unit``; None if they are of different kinds."""
    (kind, size), (new_kind, new_size) = _parse(unit), _parse(new_unit)
    # Rounding keeps powers of ten exact: 1e-3 / 1e-6 is not 1000.
    return float(f"{size / new_size:.14g}") if kind == new_kind else None


@lru_cache(4096)
def is_unit(text: str) -> bool:
    """Whether the text is a physical unit. L is more often the left side than a litre."""
    return text != "L" and (_parse(text)[0] in _SYMBOLS or bool(_OTHER_UNITS.fullmatch(text)))


@lru_cache(4096)
def split_unit(header: str) -> tuple[str, str | None]:
    """``"EEG (uV)"`` as its name and unit. Brackets that hold no known unit stay in the name.

    The name ``eeg_uV`` stays whole, and has a unit too.
    """
    for form in r"(.*[^\s_])[\s_]*[(\[（]([^()\[\]]+)[)\]）]\s*", r"(.+) (?:in|/) (\S+)":
        if (match := re.fullmatch(form, header[:200])) and is_unit(match[2].strip()):
            return match[1], match[2].strip()
    # After an underscore, one letter is more often an axis or a side than a unit.
    ending = re.fullmatch(r".+[_ /]([µμumk][vV]|[pnµμum]A|V|mm|cm|ms|k?Pa|mm[hH]g|deg|rad)", header)
    return header, ending[1] if ending else None


def _parse(unit: str) -> tuple[str, float]:
    """The unit that this one converts through, and its size there. Unknown ones stand alone."""
    text = re.sub(r"[\s^*]", "", unicodedata.normalize("NFKC", unit)).replace("μ", "u")
    # Old EDF headers are all capitals, and no signal is in megavolts.
    text = "mV" if text == "MV" else text
    # Symbols come before loose spellings, or pA would be a pascal.
    for is_loose, (prefix, factor) in product((False, True), [("", 1.0), *_PREFIXES.items()]):
        head, rest = text[: len(prefix)], text[len(prefix) :]
        symbol = rest if rest in _SYMBOLS else is_loose and _SPELLINGS.get(rest.lower())
        is_mass = symbol == "g" and prefix not in ("", "m")
        if symbol and not is_mass and (head.lower() if len(prefix) > 1 else head) == prefix:
            kind, size = _SYMBOLS[symbol]
            return kind, factor * size
    return f"?{text.lower()}", 1.0
