"""How far windows lie from their nearest matches among others."""

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.jit import kernel
from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices

# References are compared this many at a time, which vectorises and stays in the cache.
CHUNK = 64
# A call of the kernel compares at most this many pairs, so that Ctrl-C need not wait.
PAIRS_A_CALL = 2**29


class References:
    """Windows, as the rows of ``states``, that others are matched with.

    Each belongs to one of several ``parts`` and lies at one of ``places``. A distance is that to
    the closest match in the ``rank``-th closest part. With a rank above 1, a rare shape is not
    excused by one twin.
    """

    def __init__(self, states: NDArray[np.float32], places: Indices, parts: Indices) -> None:
        # Shuffled chunks of the parts in turn find a close match early, if there is one.
        random, rows = np.random.default_rng(0), []
        for part in np.unique(parts):
            own = random.permutation(np.flatnonzero(parts == part))
            rows.append(np.resize(own, (-(-len(own) // CHUNK), CHUNK)))
        turns = np.concatenate([np.arange(len(own)) for own in rows])
        chunks = np.vstack(rows)[turns.argsort(kind="stable")]
        self.states = np.ascontiguousarray(states[chunks].swapaxes(1, 2))
        self.places, self.parts = places[chunks].astype(np.int32), parts[chunks[:, 0]]

    def distances(
        self,
        states: NDArray[np.float32],
        places: Indices,
        theiler: int,
        rank: int = 1,
        floor: float = 0.0,
    ) -> Floats:
        """Leave out matches within ``theiler`` of a window's place. None is below ``floor``.

        A search stops once it is below the floor, which most soon are.
        """
        states, places = np.ascontiguousarray(states), places.astype(np.int32)
        own = self.states, self.places, self.parts, theiler, rank, floor**2
        squares = np.empty(len(states))
        for rows in slices(len(states), PAIRS_A_CALL // self.places.size):
            _search(states[rows], places[rows], *own, squares[rows])
        return np.sqrt(squares)


@kernel
def _search(
    states: NDArray[np.float32],
    places: NDArray[np.int32],
    others: NDArray[np.float32],
    other_places: NDArray[np.int32],
    parts: Indices,
    theiler: int,
    rank: int,
    floor: float,
    out: Floats,
) -> None:
    sums, closest = np.empty(CHUNK, np.float32), np.empty(parts.max() + 1, np.float32)
    # Floats that are not negative sort as their bits do, and a minimum of integers vectorises.
    bits, closest_bits = sums.view(np.int32), closest.view(np.int32)
    reach = np.int32(theiler)
    for row in range(len(states)):
        closest[:] = np.inf
        place, n_below = places[row], 0
        for chunk in range(len(others)):
            part = parts[chunk]
            if closest[part] <= floor:
                continue
            for k in range(CHUNK):
                is_near = abs(np.int32(other_places[chunk, k] - place)) < reach
                sums[k] = np.float32(np.inf) if is_near else np.float32(0)
            for axis in range(0, states.shape[1], 4):
                a, b = states[row, axis], states[row, axis + 1]
                c, d = states[row, axis + 2], states[row, axis + 3]
                for k in range(CHUNK):
                    e, f = others[chunk, axis, k] - a, others[chunk, axis + 1, k] - b
                    g, h = others[chunk, axis + 2, k] - c, others[chunk, axis + 3, k] - d
                    sums[k] += (e * e + f * f) + (g * g + h * h)
            least = closest_bits[part]
            for k in range(CHUNK):
                least = min(least, bits[k])
            closest_bits[part] = least
            n_below += closest[part] <= floor
            if n_below == rank:
                break
        for _ in range(rank - 1):
            closest[closest.argmin()] = np.inf
        out[row] = max(closest.min(), floor)
