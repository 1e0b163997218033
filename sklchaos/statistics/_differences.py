"""The result of ``find_differences``."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from sklchaos._core.checks import check_choice, check_integer
from sklchaos.statistics._checks import LINEAR
from sklchaos.statistics._report import write_report
from sklchaos.statistics._study import LEVEL
from sklchaos.statistics._wording import counted, listed, p_text

MOST_PRINTED = 10


@dataclass(frozen=True, repr=False, eq=False)
class Differences:
    """What :func:`find_differences` found. Print it to read the findings and the notes.

    Attributes
    ----------
    table : DataFrame
        A row for each subject and condition, and a column for each measure and channel.
    tests : DataFrame
        A row for each column and comparison, the strongest first. :doc:`/guide/differences` lists
        its columns.
    checks : DataFrame
        A row for each repeat of a finding, indexed by its row in ``tests``. It has the ``check``
        and its ``variant``, the ``effect`` and ``p_value``, the ``share`` of the original
        difference that is left, and whether the finding ``holds``.
    methods : str
        A paragraph with the settings that were used, and below it the references.
    notes : list of str
        What to know before trusting the tests, such as a covariate that differs between the groups.
    detectable : Series
        For each comparison, the effect that would be found four times in five.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.statistics import find_differences
    >>> table = np.random.default_rng(0).normal(size=(20, 3))
    >>> y, subjects = ["pre", "post"] * 10, np.arange(20) // 2
    >>> result = find_differences(table, y, groups=subjects, features="passthrough")
    >>> result.table.shape, len(result.tests), len(result.findings)
    ((20, 3), 3, 0)
    """

    table: pd.DataFrame
    tests: pd.DataFrame
    checks: pd.DataFrame
    methods: str
    notes: list[str]
    detectable: pd.Series
    _subjects: str
    _words: dict[str, tuple[str, str]]

    @property
    def findings(self) -> pd.DataFrame:
        """The rows of ``tests`` whose corrected p-value is at most 0.05."""
        return self.tests[self.tests["p_corrected"] <= LEVEL]

    def __repr__(self) -> str:
        shown = self.findings.head(MOST_PRINTED)
        lines = [f"{n}. {self._sentence(row)}" for n, row in enumerate(shown.itertuples(), 1)]
        if more := len(self.findings) - len(shown):
            lines.append(f"The other {more:,} are in .findings.")
        return "\n".join([self._summary(), *lines, *(f"Note: {note}" for note in self.notes)])

    def plot(self, n_tests: int = 20, *, ax: Any = None) -> Any:
        """Draw the effects of the strongest tests with their intervals.

        Parameters
        ----------
        n_tests : int, default=20
            How many to draw.
        ax : matplotlib.axes.Axes, optional
            Where to draw. The default is a new figure.

        Returns
        -------
        EffectsDisplay
            With ``ax_`` and ``figure_``.
        """
        from sklchaos.plotting import EffectsDisplay

        return EffectsDisplay(self._strongest(check_integer("n_tests", n_tests)), LEVEL).plot(ax)

    def plot_subjects(self, columns: str | list[str] | None = None, *, ax: Any = None) -> Any:
        """Draw each subject's values, with a line through those of one subject.

        Parameters
        ----------
        columns : str or list of str, optional
            Columns of ``table``. The default is the strongest of each of four measures.
        ax : sequence of matplotlib.axes.Axes, optional
            One for each column. The default is a new figure.

        Returns
        -------
        ExplanationDisplay
            With ``ax_`` and ``figure_``.
        """
        from sklchaos.plotting import ExplanationDisplay

        columns = self._leading_columns() if columns is None else columns
        columns = [columns] if isinstance(columns, str) else list(columns)
        for column in columns:
            check_choice("column", column, list(self.table), "Take one of .table.columns.")
        cells = self.table.index.to_frame(index=False)
        conditions = cells.iloc[:, 1:]
        if is_number := len((numbers := conditions.select_dtypes(float)).columns) > 0:
            target = pd.Index(numbers.iloc[:, 0])
        else:
            labels = conditions.astype(str).agg("\n".join, axis=1)
            target = pd.CategoricalIndex(
                labels, labels[conditions.sort_values(list(conditions)).index].unique()
            )
        values = self.table[columns].set_axis(target)
        return ExplanationDisplay(values, columns, is_number, subjects=cells["subject"]).plot(ax)

    def plot_scalp(
        self, measure: str | None = None, comparison: str | None = None, *, ax: Any = None
    ) -> Any:
        """Draw one measure's effects on the head. It needs MNE, and electrodes of the 10-05 system.

        Parameters
        ----------
        measure, comparison : str, optional
            Entries of those columns of ``tests``. The default is the strongest.
        ax : matplotlib.axes.Axes, optional
            Where to draw. The default is a new figure.

        Returns
        -------
        ScalpDisplay
            With ``ax_`` and ``figure_``.
        """
        from sklchaos.plotting import ScalpDisplay

        tests = self._strongest()
        for key, wanted in [("measure", measure), ("comparison", comparison)]:
            wanted = tests[key].iloc[0] if wanted is None else wanted
            check_choice(key, wanted, tests[key].unique())
            tests = tests[tests[key] == wanted]
        return ScalpDisplay(tests, LEVEL).plot(ax)

    def to_html(self, path: str | PathLike[str]) -> None:
        """Write one file with the findings, the pictures, the methods and the tables.

        Parameters
        ----------
        path : str or path
            Where to write. The page loads nothing else and holds no script.
        """
        Path(path).write_text(write_report(self), encoding="utf-8")

    def _strongest(self, count: int | None = None) -> pd.DataFrame:
        return self.tests.dropna(subset="p_value").iloc[:count]

    def _leading_columns(self) -> list[str]:
        return self._strongest().drop_duplicates("measure")["column"].head(4).tolist()

    def _summary(self) -> str:
        basis = f"{counted(self.tests['p_value'].count(), 'test')} on {self._subjects}"
        if len(self.findings):
            return f"{counted(len(self.findings), 'finding')} among {basis}."
        names = self.tests.groupby("comparison")["effect_name"].first()
        missed = (
            f"{names[name]} = {size:.2g} for {name}"
            for name, size in self.detectable.dropna().items()
        )
        return f"No finding among {basis}. Effects up to {listed(missed)} could have been missed."

    def _sentence(self, test: Any) -> str:
        words = self._words[test.comparison][int(test.effect < 0)]
        numbers = f"{test.effect_name} = {test.effect:.2f}, "
        numbers += f"95% interval {test.low:.2f} to {test.high:.2f}"
        parts = [f"{test.column} {words} ({numbers}; corrected {p_text(test.p_corrected)})."]
        own = self.checks[self.checks.index == test.Index]
        if len(held := own.loc[own["check"] == "settings", "holds"]):
            parts.append(f"It holds in {held.sum()} of {len(held)} other settings.")
        if len(outliers := own[own["check"] == "outliers"]):
            failed = outliers.loc[~outliers["holds"], "variant"]
            parts.append(
                f"It fails {listed(failed)}." if len(failed) else "It holds without outliers."
            )
        if not pd.isna(test.beyond_spectrum) and LINEAR not in own["variant"].tolist():
            is_beyond = test.beyond_spectrum
            parts.append(
                "It goes beyond the spectrum." if is_beyond else "The spectrum may explain it."
            )
        return " ".join(parts)
