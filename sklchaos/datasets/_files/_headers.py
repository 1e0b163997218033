"""What the name of a column, a folder or an array says of its content."""

import re
import unicodedata
from functools import lru_cache

from sklchaos._core.descriptions.units import is_unit, unit_factor


def word_set(text: str) -> frozenset[str]:
    """The words of a text, as a vocabulary."""
    return frozenset(text.split())


SECONDS = {
    word: seconds
    for seconds, spellings in {
        1e-12: "ps psec picosecond",
        1e-9: "ns nsec nanos nanosec nanosecond",
        1e-6: "us usec micros microsec microsecond",
        1e-3: "ms msec millis millisec millisecond millisekunden",
        1.0: "s sec second sek sekunden seconde segundo",
        60.0: "min minute minuten minuto",
        3600.0: "h hr hour std stunden heure hora",
        86400.0: "d day tage jour",
    }.items()
    for spelling in spellings.split()
    for word in (spelling, spelling + "s")
}
# Times that count these have no length in seconds.
NO_SECONDS = word_set(
    "year years yr month months week weeks sample samples frame frames tick ticks"
)
TIME = word_set(
    "time times timer timestamp timestamps datetime date elapsed zeit zeitstempel uhrzeit datum "
    "temps tiempo fecha tijd"
)
# These mean time only in a column that rises: T may be a temperature.
MAYBE_TIME = word_set("t ts clock uptime stamp utc unix posix tempo tid czas")
BESIDE_TIME = word_set(
    "in since start stamp utc gmt unix posix epoch local relative rel absolute abs elapsed"
)
CALENDAR = word_set("year month day hour minute second")
ROW_NUMBER = word_set("n i k no nr id idx index sample samples frame row line point unnamed year")
COUNTER = word_set("counter count cnt seq nseq sequence packet pkt package tick ticks step")
NUMBERING = word_set("id ids no nr num number code name index idx identifier")
SUBJECT = word_set(
    "subject subj sub sbj patient pat pt participant person individual user volunteer proband "
    "speaker donor animal mouse rat pid sid subid subjid usubjid patid sujet paciente machine "
    "bearing specimen"
)
TRIAL = word_set(
    "trial run session recording record rec series segment repetition rep case instance"
)
LABEL = word_set("label labels class classes target klasse")
MAYBE_LABEL = word_set(
    "y diagnosis dx condition category activity state stage sleepstage status outcome disease "
    "gesture task fault rhythm type description annotation"
)
MARKER = word_set("event events marker markers trigger stim flag comment note notes group")
TRIGGER = word_set("trigger triggers trig trg dtrig ttl din")
MAYBE_TRIGGER = word_set("status marker markers mark mrk mk event events stim sti sync annotations")
CHANNEL = word_set(
    "channel chan ch sensor variable var signal axis lead electrode metric parameter"
)
RATE = re.compile(
    r"(fs|fsample|sr|srate|sfreq|sampl(e|ing)? ?(rate|freq|frequency)|abtastrate)"
    r"( in)?( hz)?|rate hz"
)

_BRACKETS = re.compile(r"(.*?)[\s_]*[(\[{]([^()\[\]{}]*)[)\]}]")


@lru_cache(4096)
def words(name: str) -> tuple[str, ...]:
    """The words and numbers of a name, in lower case: ``PatientID`` has two."""
    text = unicodedata.normalize("NFKC", name).replace("μ", "u")
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text)
    return tuple(re.findall(r"[^\W\d_]+|\d+", text.casefold()))


@lru_cache(4096)
def means(name: str, vocabulary: frozenset[str]) -> bool:
    """Whether the name is a word of the vocabulary, alone or with one such as ID or number."""
    parts = words(name)
    core = [word for word in parts if word not in NUMBERING] or list(parts)
    stems = [core[0].removesuffix(end) for end in ("", "s", *NUMBERING)] if len(core) == 1 else []
    return not vocabulary.isdisjoint(stems)


def ends_in(name: str, vocabulary: frozenset[str]) -> bool:
    """Like :func:`means`, after any other words: ``sleep stage``."""
    core = [word for word in words(name) if word not in NUMBERING]
    return means(name, vocabulary) or (bool(core) and core[-1] in vocabulary)


def is_trigger_name(name: str) -> bool:
    """Whether the name is that of a trigger channel, such as ``Status`` or ``Event marker 2``."""
    core = {word for word in words(name) if not word.isdigit()} - CHANNEL - NUMBERING
    core -= {"value", "int", "type"}
    return not TRIGGER.isdisjoint(core) or bool(core and core <= MAYBE_TRIGGER)


def is_rate_name(name: str) -> bool:
    """Whether the name is that of a sampling rate in hertz."""
    return RATE.fullmatch(" ".join(words(name))) is not None


def _outside_and_inside(header: str) -> tuple[tuple[str, ...], str]:
    header = unicodedata.normalize("NFKC", header)  # brackets may be of full width
    match = _BRACKETS.fullmatch(header[:200])
    outside, inside = match.groups() if match else (header, "")
    outside = re.sub(r"(?i)^(timestamp|time)(?=[mnμ]?s(ec\w*)?$)(?!s$)", r"\1 ", outside)
    return words(outside), inside


@lru_cache(4096)
def is_time_name(header: str) -> bool:
    """Whether the header can only mean time, so that a fault in its column is an error."""
    outside, _ = _outside_and_inside(header)
    known = TIME | BESIDE_TIME - {"start"} | NO_SECONDS | set(SECONDS)
    return not TIME.isdisjoint(outside) and known.issuperset(outside)


@lru_cache(4096)
def hints_at_time(header: str) -> bool:
    """Whether the header means time if its column rises."""
    outside, inside = _outside_and_inside(header)
    if is_unit(inside) and inside.lower() not in SECONDS and not unit_factor(inside, "s"):
        return False
    has_unit = any(word in SECONDS for word in (*outside[-1:], *words(inside)))
    has_word = not (TIME | MAYBE_TIME).isdisjoint(outside) or "time" in header.lower()
    return has_unit or has_word


@lru_cache(4096)
def seconds_per_unit(header: str) -> float | None:
    """The seconds in a time column's unit. None if it states none, and 0 for an unknown one."""
    outside, inside = _outside_and_inside(header)
    if inside and not BESIDE_TIME.issuperset(stated := words(inside)):
        rest = [word for word in stated if word not in BESIDE_TIME]
        # Anything more, as in "10 ms", or in "?s" for a micro sign that was lost, changes the unit.
        is_plain = len(rest) == 1 and re.fullmatch(r"[\w\s.,]+", inside)
        return SECONDS.get(rest[0], 0.0) if is_plain else 0.0
    for place, word in reversed(list(enumerate(outside))):
        if word in SECONDS:
            has_factor = place > 0 and outside[place - 1].startswith("10")
            return 0.0 if has_factor or "?" in header else SECONDS[word]
    return None if NO_SECONDS.isdisjoint(outside) else 0.0
