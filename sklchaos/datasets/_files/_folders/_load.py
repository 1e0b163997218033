"""A user's own files, or recordings, as a data set."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from os import PathLike
from os.path import commonpath
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import pandas as pd

from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.descriptions.sources import as_recording, is_from_mne
from sklchaos.datasets._dataset import Dataset
from sklchaos.datasets._files._folders._annotating import Annotator
from sklchaos.datasets._files._folders._assemble import assemble
from sklchaos.datasets._files._folders._channel_files import join_channels
from sklchaos.datasets._files._folders._facts import Name, Options, Row, leave_out
from sklchaos.datasets._files._folders._labels import Classes
from sklchaos.datasets._files._folders._study import Study
from sklchaos.datasets._files._options import Channels, ReadOptions
from sklchaos.datasets._files._read import as_source
from sklchaos.datasets._files._reading import Reading, first_few

Tabular: TypeAlias = str | PathLike[str] | pd.DataFrame


def load_files(
    path: Tabular,
    *,
    files: str | Sequence[str] | None = None,
    pattern: str | None = None,
    table: Tabular | bool | None = None,
    target: str | int | None = None,
    groups: str | int | None = None,
    covariates: str | Sequence[str] | None = None,
    classes: Classes = None,
    aliases: Mapping[str, str] | None = None,
    epoch: float | None = None,
    step: float | None = None,
    annotations: Tabular | bool | None = None,
    during: str | Sequence[str] | Mapping[str, Any] | None = None,
    background: str | None = None,
    min_share: float = 1.0,
    channels: Channels = None,
    lazy: bool | None = None,
    verbose: bool | None = None,
    **read_options: Any,
) -> Dataset:
    """Read a folder, a zip, or one file or DataFrame that holds many recordings.

    :meth:`ChaosDatasetLoader.scan` shows the label and the subject that each file gets. Where two
    readings are possible, the error names the option that decides. :doc:`/guide/files` has the
    layouts, and :doc:`/guide/epochs` the options from ``epoch`` to ``min_share``.

    Parameters
    ----------
    path : str, path or DataFrame
        A folder is usually laid out as ``label/file`` or ``label/subject/file``.
    files : str or list of str, optional
        Globs such as ``"*.edf"`` that choose the recordings.
    pattern : str, optional
        Finds the ``label``, ``group`` or ``channel`` in each path: a template such as
        ``"{label}_{group}_*"``, or a regular expression with ``(?P<label>...)``.
    table : path, DataFrame or False, optional
        A row for each file or subject, such as an edited scan. By default the folder's
        ``labels.csv`` or ``participants.tsv``, if it has one.
    target : str, int or False, optional
        The column with the labels or numeric targets, or the level of their folders, from 0.
        False loads the files without labels.
    groups : str or int, optional
        The column with the subjects, or the level of their folders. ``"file"`` says that each
        file is from another subject.
    covariates : str or list of str, optional
        Columns of the table that go with each recording, such as an age. Two words become 0 and
        1, in sorted order. ``"site=Oslo"`` is 1 for that category and 0 for the others.
    classes : list or mapping, optional
        The labels to keep, or ``{class: [labels]}``, or ``{label: class}``. Other labels are
        dropped, unless the mapping drops some by name, with None.
    aliases : mapping, optional
        The right spelling of a subject or a label that is written in two ways.
    epoch : float, optional
        Cut the recordings into rows of this many seconds, labelled from their annotations.
    step : float, optional
        Seconds from one epoch's start to the next. By default ``epoch``.
    annotations : glob, path, DataFrame or bool, optional
        The files that annotate one recording each, or one table of events. By default they are
        found by name. False gives each epoch the label of its file, and True its annotation.
    during : str, list or mapping, optional
        Cut epochs only during these annotations, from the start of each, and label them as their
        file is. ``{column: labels}`` chooses the column of a table of events too.
    background : str, optional
        The label of the time that no annotation covers. By default that time is dropped.
    min_share : float, default=1.0
        The share of an epoch that its label must cover.
    channels : "separate", str, int or list, optional
        The channels to keep. ``"separate"`` makes each channel a row.
    lazy : bool, optional
        Whether the samples stay on disk until they are used. By default they do above 512 MiB.
    verbose : bool, optional
        Show a progress bar. By default it appears if loading takes over a second.
    **read_options
        The options of :func:`read_recording`.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> import pandas as pd
    >>> from sklchaos.datasets import load_files
    >>> frame = pd.DataFrame(
    ...     {
    ...         "patient": ["ann"] * 3 + ["bob"] * 3,
    ...         "diagnosis": ["ill"] * 3 + ["well"] * 3,
    ...         "time (ms)": [0, 4, 8] * 2,
    ...         "pulse": [0.5, 0.1, 0.7, 0.2, 0.9, 0.4],
    ...     }
    ... )
    >>> data = load_files(frame)
    >>> data.X.shape, data.y.tolist(), data.groups.tolist(), data.dt
    ((2, 3), ['ill', 'well'], ['ann', 'bob'], 0.004)
    """
    options = Options(
        files=files, pattern=pattern, table=table, target=target, groups=groups, lazy=lazy,
        covariates=covariates, classes=classes, aliases=aliases, epoch=epoch, step=step,
        annotations=annotations, during=during, background=background, min_share=min_share,
        channels=channels, verbose=verbose, reading=ReadOptions(**read_options),
    )  # fmt: skip
    with _scanned(path, options) as study:
        # Nothing is read in vain if only the user can settle a doubt.
        if not study.doubts or study.may_learn_more():
            study.read()
        if study.doubts:
            raise ValueError(study.doubts[0])
        return _data_set(study)


def scan_files(path: Tabular, **given: Any) -> pd.DataFrame:
    """What :func:`load_files` would make of each file, with the same options."""
    own = {field.name: given.pop(field.name) for field in fields(Options) if field.name in given}
    with _scanned(path, replace(Options(**own), lazy=True, reading=ReadOptions(**given))) as study:
        if study.may_learn_more():
            study.read()
        for doubt in study.doubts:
            warnings.warn(f"{doubt} Or fill in this table, and pass it as table=.", stacklevel=3)
        return study.frame()


@contextmanager
def _scanned(path: Tabular, options: Options) -> Iterator[Study]:
    with TemporaryDirectory() as scratch:
        study = Study(as_source(path), options, Path(scratch))
        try:
            study.scan()
            yield study
        except ValueError as error:
            if study.is_alone or not study.table.names:
                raise
            head = study.frame().iloc[:5, :4].fillna("").to_string(index=False)
            raise ValueError(f"{error}\n\nThe first rows of loader.scan():\n{head}") from error


def _data_set(study: Study) -> Dataset:
    options, index, report, rows = study.options, study.index, study.report, study.rows
    for part, fact in index._asdict().items():
        for row, value in zip(rows, fact.values, strict=False):
            setattr(row, part, value)
    report |= {"labels": index.label.source, "groups": index.group.source}
    report["covariates"] = study.table.coding
    report["split"] = index.split.source if index.split else ""
    if study.is_annotated:
        titles = dict.fromkeys(title for title, _ in study.annotator.notes.values())
        report["labels"] = first_few(titles, 2) or "the recordings' annotations"
        unused = [study.table.label.source] if study.table.label.values else []
        leave_out(report, "unless target= chooses it, the", unused)
    elif options.background is not None:
        raise ValueError("background= needs annotations that label the epochs. Pass annotations=.")
    elif not index.label:
        if options.epoch and options.annotations is None and options.target is None:
            raise ValueError(
                "No annotations or labels were found for the epochs. Pass their file as "
                "annotations=, name a column with target=, or pass target=False for no labels."
            )
        report["labels"] = "none were found, so all rows have the name of their folder"
        shared = PurePath(commonpath([row.file.parent for row in rows])).name
        top = study.root.resolve().stem if isinstance(study.root, Path) else "frame"
        for row in rows:
            row.label = shared or top
    if study.channels:
        rows = join_channels(rows, study.wholes, study.channels, options)
    return assemble(rows, options, report, study.is_annotated)


def load_epochs(
    recordings: Any,
    epoch: float,
    *,
    step: float | None = None,
    annotations: Tabular | None = None,
    during: str | Sequence[str] | None = None,
    target: Sequence[Any] | None = None,
    groups: str | Sequence[Any] | None = None,
    classes: Classes = None,
    aliases: Mapping[str, str] | None = None,
    background: str | None = None,
    min_share: float = 1.0,
) -> Dataset:
    """Cut recordings that are already read into epochs, labelled from their annotations.

    An epoch is kept if one label covers ``min_share`` of it, and if it has no gap and no bad span.
    See :doc:`/guide/epochs`.

    Parameters
    ----------
    recordings : Recording, MNE's Raw, or a list of them
        Each needs its ``dt``.
    epoch, step : float
        The seconds that a row lasts, and those from one start to the next.
    annotations : path or DataFrame, optional
        A hypnogram, or a table with ``onset``, ``duration`` and ``label``, for one recording. By
        default each recording's own.
    during : str or list of str, optional
        Cut epochs only during these annotations, from the start of each.
    target : list, optional
        A label for each recording, which its epochs get in place of their annotation.
    groups : list or "file", optional
        The subject of each recording, by default its ``group``. ``"file"`` says that each is
        from another subject.
    classes, aliases, background, min_share : optional
        As for :func:`load_files`.

    Returns
    -------
    Dataset
        ``origins`` has the onset of each epoch.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> from sklchaos.datasets import Recording, load_epochs
    >>> recording = Recording(np.sin(np.arange(6000)), dt=0.01)
    >>> fits = pd.DataFrame({"onset": [25], "duration": [25], "label": ["seizure"]})
    >>> data = load_epochs(recording, 10, annotations=fits, background="calm")
    >>> data.y.tolist(), data.origins["onset"].tolist()
    (['calm', 'calm', 'seizure', 'seizure', 'calm'], [0.0, 10.0, 30.0, 40.0, 50.0])
    """
    labelling = {"classes": classes, "aliases": aliases, "background": background, "during": during}
    options = Options(epoch=epoch, step=step, min_share=min_share, **labelling)  # type: ignore[arg-type]
    is_one = isinstance(recordings, Recording) or is_from_mne(recordings)
    given = [as_recording(one) for one in ([recordings] if is_one else recordings)]
    if epoch is None or not given or not all(isinstance(one, Recording) for one in given):
        raise ValueError("load_epochs takes a Recording or a list of them, and epoch in seconds.")
    rows = [
        Row(
            Name(f"recording {i}"),
            Reading(one, one.channel_names, "the recording", file_dt=one.dt),
            one,
        )
        for i, one in enumerate(given)
    ]
    if isinstance(groups, str) and groups == "file":
        groups = [row.recording.file or row.name for row in rows]
    subjects = [one.group for one in given] if groups is None else groups
    for part, values in {"label": target, "group": subjects}.items():
        if values is not None and (isinstance(values, str) or len(values) != len(rows)):
            raise ValueError(
                f"target and groups need a value for each of {len(rows)} recording(s)."
            )
        for row, value in zip(rows, () if values is None else values, strict=False):
            setattr(row, part, None if value is None else str(value))
    if annotations is not None:
        annotator, source = (
            Annotator([row.file for row in rows], options, ReadOptions()),
            as_source(annotations),
        )
        annotator.pair({}, (str(source) if isinstance(source, Path) else "the annotations", source))
        rows = [annotator.annotate(row) for row in rows]
    if target is None and not any(row.has_annotations for row in rows):
        raise ValueError("The recordings have no annotations. Pass annotations= or target=.")
    report = {
        "labels": "the annotations" if target is None else "target=",
        "groups": "the recordings",
    }
    return assemble(rows, options, report | {"in": "memory"}, target is None)
