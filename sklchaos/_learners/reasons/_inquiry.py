"""Asking a model about one recording after another, and putting its answers into words."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sklchaos._core.batch import Batch
from sklchaos._core.series import Floats, Indices
from sklchaos._learners.bank_table import PART_VALUES, Answers, BankTable
from sklchaos._learners.explanation import name_columns
from sklchaos._learners.reasons._moments import LEAST_SAMPLES, Trial, trace_channel
from sklchaos._learners.reasons._reasons import ANSWERS, FINDINGS, MOMENTS, PROFILE, Reasons
from sklchaos._learners.reasons._swaps import swap_shares
from sklchaos._learners.table import Problem, Table, cell_means
from sklchaos.features._bank import mean_of_defined

ASPECTS = {
    "amplitude": "size and level",
    "distribution": "distribution of values",
    "increments": "rises and falls",
    "ordinal": "order of values",
    "symbols": "local patterns",
    "recurrence": "recurrences",
    "spectrum": "rhythms",
    "prediction": "predictability",
    "envelope": "bursts",
    "course": "course in time",
    "shapes": "local shapes",
    "outline": "outline",
    "entropy": "irregularity",
    "fractal": "scaling",
    "coupling": "coupling",
    "covariates": "covariate",
}
# So many channels at most are traced through time, if they have this part of the largest share.
MAX_TRACED, TRACED_SHARE = 3, 0.25
# A moment decides if the answer loses this share of its lead, and so many times what is usual.
DECISIVE_SHARE, DECISIVE_RATIO = 0.25, 4
LEAST_SHARE = 0.01
# Effects are shares of the lead, but of this much at least. A slight lead is lost to any change.
LEAST_LEAD = 0.3
# An example is picked from so many columns, with this power of their plainness as a weight.
N_CANDIDATES, PLAINNESS_POWER = 100, 4


class Question(NamedTuple):
    """Why this answer, and not the rival?"""

    answer: Any
    text: str
    rival_name: str
    weights: Floats  # turn the model's scores into the answer's lead
    rival: Table  # a typical row
    direction: Table  # in which training rows move from the rival towards the answer


def typical_rows(problem: Problem, table: Table) -> Any:
    """The mean row of each class, or of the lower and the upper half of the numbers."""
    cells = problem.target.codes
    if problem.target.is_number:
        cells = (problem.target.vectors[cells, 0] > 0).astype(np.intp)
    return cell_means(table, cells).astype(np.float16)


def find_reasons(
    model: BankTable,
    recordings: Batch,
    score: Callable[[Table], Floats],
    n_outputs: int,
    ask: Callable[[Answers], Question],
    n_findings: int,
) -> Reasons:
    """``ask`` turns the answers for one recording into the question to pursue."""
    layout, every = _Layout(model), model._scores(recordings, score, n_outputs)
    tables: tuple[list[list[Any]], ...] = [], [], [], []
    answers, findings, moments, profile = tables
    for row in range(len(recordings)):
        own = Answers(*(each[row : row + 1] for each in every))
        if not own.familiar[0]:
            why = "too short" if np.isnan(own.scores[0, 0]) else "unlike the training recordings"
            answers.append([row, None, False, f"no answer, since it is {why}."])
            continue
        inquiry = _Inquiry(model, layout, recordings.take([row]), score, ask(own), own.scores[0])
        findings += [[row, *finding] for finding in islice(inquiry.findings(), n_findings)]
        traces = sorted(inquiry.traces(), key=lambda trace: -trace.best.effect)
        for trace in traces:
            moments.append([row, trace.channel, *layout.timed(trace.best), trace.is_decisive])
            profile += [[row, trace.channel, *layout.timed(trial)] for trial in trace.profile]
        text = f"{inquiry.question.text}. {layout.when(traces)}".strip()
        if own.discord[0] > model._notable_discord:
            text += " This is an average over parts that get very different answers."
        answers.append([row, inquiry.question.answer, True, text])
    frames = (
        pd.DataFrame(rows, columns=names)
        for rows, names in zip(tables, (ANSWERS, FINDINGS, MOMENTS, PROFILE), strict=True)
    )
    return Reasons(*frames, recordings, layout.names, layout.dt)  # type: ignore[call-arg, arg-type]


class _Trace(NamedTuple):
    channel: str
    best: Trial
    profile: list[Trial]

    @property
    def is_decisive(self) -> bool:
        usual = np.median([max(trial.effect, 0) for trial in self.profile])
        return bool(self.best.effect >= max(DECISIVE_SHARE, DECISIVE_RATIO * usual))


class _Layout:
    """The model's columns in groups: first by source, then by family."""

    def __init__(self, model: BankTable) -> None:
        self.columns, self.description = model._describe_columns(), model.description_
        self.names, self.dt = list(model.features_._channel_names()), self.description.dt
        self.dt = None if self.dt == 1 else self.dt
        sources, families = model._channel_numbers(), self.columns["family"].to_numpy(object)
        is_covariate = families == "covariates"
        sources[is_covariate] = -2 - np.arange(is_covariate.sum())
        if model._covariances is not None:
            _, first, second = model._covariances.layout()
            sources = np.r_[sources, np.where(first == second, first, -1)]
            families = np.r_[families, np.where(first == second, "spectrum", "coupling")]
        self.families = pd.Series(families)
        self.sources: dict[Any, Any] = self.families.groupby(sources).indices

    def by_family(self, source: int) -> dict[Any, Indices]:
        own = self.families.iloc[self.sources[source]]
        return {
            family: self.sources[source][rows] for family, rows in own.groupby(own).indices.items()
        }

    def timed(self, trial: Trial) -> tuple[float, float, float]:
        return trial.start * (self.dt or 1), trial.stop * (self.dt or 1), trial.effect

    def when(self, traces: list[_Trace]) -> str:
        unit, form = ("s", ".6g") if self.dt else ("samples", "d")
        places = [
            f"{trace.channel} from {start:{form}} to {end:{form}} {unit}"
            for trace in traces
            if trace.is_decisive
            for start, end, _ in [self.timed(trace.best)]
        ]
        if places:
            return f"It rests on {' and on '.join(places)}."
        return "No single moment decides." * bool(traces)


class _Inquiry:
    """One recording, and what the model says of changed copies of it."""

    def __init__(
        self,
        model: BankTable,
        layout: _Layout,
        recording: Batch,
        score: Callable[[Table], Floats],
        question: Question,
        scores: Floats,
    ) -> None:
        self.model, self.layout, self.recording = model, layout, recording
        self.score, self.question, self.own_lead = score, question, float(scores @ question.weights)
        # The stretches that the answer left out must not serve as examples either.
        stretches = model._extent.cut(recording)[0]
        if len(stretches) > 1:
            stretches = stretches.take(model._scores(stretches, score, len(scores)).familiar)
        rows = model._measure(stretches, 2)
        self.values = mean_of_defined(rows, axis=0)
        self.row = model._scaler.transform(self.values[None])[0]

    def lead(self, table: Table) -> Floats:
        return self.score(table) @ self.question.weights

    @cached_property
    def shares(self) -> pd.Series:
        """Of each channel, of the pairs (-1) and of each covariate. The largest comes first."""
        groups = self.layout.sources
        shares = swap_shares(self.lead, self.row, self.question.rival, list(groups.values()))
        return pd.Series(shares, list(groups)).sort_values(ascending=False, kind="stable")

    def findings(self) -> Iterator[list[Any]]:
        """The findings by falling share. A source is looked into only when its turn may come."""
        pending: list[tuple[float, str, Indices]] = []
        for source, whole in [
            *self.shares[self.shares >= LEAST_SHARE].items(),
            (None, LEAST_SHARE),
        ]:
            pending.sort(key=lambda entry: entry[0])
            while pending and pending[-1][0] >= whole:
                yield self._finding(*pending.pop())
            if source is not None:
                groups = self.layout.by_family(source)
                parts = swap_shares(self.lead, self.row, self.question.rival, list(groups.values()))
                pending += zip((whole * parts).tolist(), groups, groups.values(), strict=True)

    def _finding(self, share: float, family: str, columns: Indices) -> list[Any]:
        """A family's share, with the plain column that shows best what it saw."""
        layout, (*_, rival_name, _, rival, direction) = self.layout, self.question
        columns = columns[columns < len(layout.columns)]
        if not len(columns):
            return [
                None,
                ASPECTS[family],
                share,
                *[np.nan] * 4,
                f"{ASPECTS[family]} ({share:.0%}).",
            ]
        support = (self.row[columns] - rival[columns]) * direction[columns]
        best = np.argsort(-support, kind="stable")[:N_CANDIDATES]
        words = name_columns(layout.columns.iloc[columns[best]], layout.description)
        pick = int(np.argmax(support[best] * words["plainness"].to_numpy() ** PLAINNESS_POWER))
        column, named = int(columns[best[pick]]), words.iloc[pick]
        values = self.values[column], self.model._scaler.restore(rival[column], column)
        value, usual = np.exp(values) if named["is_log"] else values
        text = (
            f"{named['channel']}, {ASPECTS[family]} ({share:.0%}): the {named['property']}"
            f"{named['when']} is {value:.3g}, against {usual:.3g} in {rival_name}."
        ).removeprefix("covariates, ")
        return [
            named["channel"],
            ASPECTS[family],
            share,
            named["property"],
            value,
            usual,
            named.name,
            text,
        ]

    def traces(self) -> Iterator[_Trace]:
        """The leading channels through time. Windows that were cut apart have no one time axis."""
        if self.recording.windowed:
            return
        over_rival = self.own_lead - self.lead(self.question.rival[None])[0]
        total = max(over_rival, abs(self.own_lead), LEAST_LEAD)
        signal = np.array(self.recording[0][0], np.float64)
        leading = self.shares[(self.shares.index >= 0) & (self.shares > 0)]
        for channel in leading[leading >= TRACED_SHARE * leading.max()].index[:MAX_TRACED]:
            # Spans that are marked bad stay so, and cover nothing.
            known = np.flatnonzero(~np.isnan(signal[channel]))
            if len(known) < LEAST_SAMPLES:
                continue
            losses = partial(self._losses, signal, channel, known, total)
            best, profile = trace_channel(signal[channel, known], losses)
            best, *profile = (
                Trial(int(known[start]), int(known[stop - 1]) + 1, effect)
                for start, stop, effect in [best, *profile]
            )
            yield _Trace(self.layout.names[channel], best, profile)

    def _losses(
        self, signal: Floats, channel: int, known: Indices, total: float, changed: Iterator[Floats]
    ) -> Floats:
        leads = []
        while some := list(islice(changed, max(PART_VALUES // signal.size, 1))):
            copies = np.tile(signal, (len(some), 1, 1, 1))
            copies[:, 0, channel, known] = some
            context = self.recording.context.take(np.zeros(len(some), np.intp))
            batch = Batch(copies, self.recording.rank, context)
            leads.append(self.model._scores(batch, lambda t: self.lead(t)[:, None], 1).scores[:, 0])
        return (self.own_lead - np.concatenate(leads)) / total
