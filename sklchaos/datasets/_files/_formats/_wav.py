"""Sound and vibration in WAV files."""

from pathlib import Path

import numpy as np

from sklchaos._core.descriptions.recording import Recording, default_names
from sklchaos.datasets._files._formats._content import parsing, unpacked
from sklchaos.datasets._files._options import ReadOptions
from sklchaos.datasets._files._reading import Reading, channel_positions


def read_wav(path: Path, options: ReadOptions) -> Reading:
    """Read a WAV file. Full scale is 1 at every bit depth, so that files can be compared."""
    from scipy.io import wavfile

    source = unpacked(path, options.max_bytes)
    with parsing("a WAV file"), source.open("rb") if isinstance(source, Path) else source as file:
        # SciPy only warns of a file that was cut short.
        if (head := file.read(8))[:4] == b"RIFF" and int.from_bytes(head[4:], "little") > file.seek(
            0, 2
        ):
            raise ValueError("it ends too early")
        file.seek(0)
        rate, samples = wavfile.read(file)
    if not samples.size or rate <= 0:
        raise ValueError("it has no samples, or no rate.")
    names = default_names(samples.shape[1] if samples.ndim > 1 else 1)
    wanted = channel_positions(names, options.channels)
    with np.errstate(invalid="ignore"):
        signal = samples.reshape(len(samples), -1).T[wanted].astype(np.float64, order="C")
    if samples.dtype.kind in "iu":
        signal = signal / 2 ** (8 * samples.itemsize - 1) - (samples.dtype.kind == "u")
    recording = Recording(signal, 1 / rate, [names[channel] for channel in wanted])
    return Reading(recording, names, "the WAV header")
