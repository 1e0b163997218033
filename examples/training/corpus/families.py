"""All families under one interface, and which of them the model never sees."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from examples.training.corpus import noise_driven
from examples.training.corpus.events import EVENTS
from examples.training.corpus.lookalikes import FORCED, LARGE
from examples.training.corpus.models import CASCADES, DELAYED, FLOWS, MAPS
from examples.training.corpus.neurons import NEURONS
from examples.training.corpus.pulse_trains import PULSE_TRAINS, STEADY_TRAINS
from examples.training.corpus.random_systems import RANDOM_EQUATIONS
from examples.training.corpus.regular import PERIODIC, QUASIPERIODIC
from examples.training.corpus.stochastic import PROCESSES
from examples.training.corpus.systems import CATALOGUE
from examples.training.corpus.transient import CHANGING, TRANSIENT
from sklchaos._core.series import Floats

Labelled = Iterator[tuple[Floats, str]]
# Takes a generator, the lengths wanted, and the samples a cycle wanted.
Family = Callable[[Generator, Floats, Floats], Labelled]

# Fixed before any feature was designed. They serve the benchmark and nothing else.
HELD_OUT = (
    "lorenz", "hadley", "thomas", "windmi", "sprott_g", "sprott_k", "sprott_q", "colpitts",
    "duffing_two_well", "shaw_van_der_pol", "coupled_van_der_pol", "ikeda_delay",
    "generalized_henon", "sine", "tinkerbell", "lozi", "predator_prey", "two_waveforms",
    "freitas", "kicked_sine_map", "random_walk", "garch", "arma_sensor", "threshold_ar",
    "excitable", "multiresonant", "fading_waveform",
)  # fmt: skip
# Signals that imitate chaos, and chaos that imitates noise. They serve the benchmark, whose page
# says which of them guided the design.
HELD_OUT_LOOKALIKES = (
    "late_pulses", "knocks", "wandering_chord", "morris_lecar", "forced_ricker", "forced_henon",
    "ginzburg_landau", "ikeda_delay+long",
    "limping_steps", "refractory_spikes", "gearbox", "bowed_string", "sodium_potassium",
    "rulkov_at_rest", "forced_gauss_map", "forced_neuron_map", "forced_pendulum",
    "forced_diode_circuit",
)  # fmt: skip
# The kinds of signal that users meet most, which get more series.
COMMON = (
    "independent", "resonant", "filtered", "random_spectrum", "waveform", "jittered_waveform",
    "tones", "torus", "ringing", "steady_heart", "unsteady_heart", "ectopic_heart",
)  # fmt: skip


def _one_by_one(
    make: Callable[..., Floats], label: str, rng: Generator, lengths: Floats, samplings: Floats
) -> Labelled:
    for length, cycle in zip(lengths, samplings, strict=True):
        yield make(rng, int(length), cycle), label


def _side_by_side(
    make: Callable[..., Floats], rng: Generator, lengths: Floats, samplings: Floats
) -> Labelled:
    label = "periodic" if make in noise_driven.CYCLES else "stochastic"
    # Flows are never interpolated, which would make their noise smooth.
    strides = np.ones(len(lengths), dtype=int)
    if make in noise_driven.FLOWS:
        strides = np.clip(np.round(noise_driven.STEPS / samplings), 1, 30_000 // lengths).astype(
            int
        )
    if make in NEURONS:
        strides = np.clip(rng.integers(1, 5, len(lengths)), 1, 10_000 // lengths).astype(int)
    columns = make(rng, int(np.max(lengths * strides)), len(lengths))
    for x, length, stride in zip(columns.T, lengths, strides, strict=True):
        yield x[::stride][: int(length)], label


EQUATIONS = CATALOGUE | DELAYED | FLOWS | MAPS | CASCADES | FORCED | LARGE
CLOSED_FORMS = {
    "periodic": PERIODIC + STEADY_TRAINS,
    "quasiperiodic": QUASIPERIODIC,
    "stochastic": PROCESSES + EVENTS + PULSE_TRAINS,
    "transient": TRANSIENT,
    "changing": CHANGING,
}
FAMILIES: dict[str, Family] = {
    **EQUATIONS,
    **RANDOM_EQUATIONS,
    **{
        make.__name__: partial(_one_by_one, make, label)
        for label, makes in CLOSED_FORMS.items()
        for make in makes
    },
    **{
        make.__name__: partial(_side_by_side, make)
        for make in (*noise_driven.MAPS, *noise_driven.FLOWS, *NEURONS)
    },
}
TRAINING = tuple(name for name in FAMILIES if name not in HELD_OUT + HELD_OUT_LOOKALIKES)


def series_wanted(family: str) -> int:
    """How many training series to ask of a family; one with few kinds of orbit gives fewer."""
    if family in COMMON or family in CASCADES:
        return 2000
    if family in EQUATIONS:
        return 660
    return 1300 if family in RANDOM_EQUATIONS else 1000
