"""Count, list, solve and check N-Queens boards, fast.

>>> import fastqueens as fq
>>> fq.count(12)
14200
>>> fq.boards(4)[0]
['.Q..', '...Q', 'Q...', '..Q.']

A solution is the column of each row's queen, top row first. Rows and columns count from 0.
Canonical order is the lexicographic order of those lists.

The functions share these arguments:

queens, blocked
    Pairs (row, column) on which a queen must stand, and on which none may.
threads
    The default is every core that the process may use, or RAYON_NUM_THREADS.
progress
    A function that takes the share done, from 0 to 1, or a tqdm bar. It is called on the calling
    thread, about ten times a second and after each batch, and with 1 at the end. If it raises,
    the job stops.

Every function releases the GIL. Bad input raises ValueError or TypeError.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import repeat, takewhile
from typing import TYPE_CHECKING, SupportsIndex

from . import _native
from ._native import GaveUp
from ._progress import Progress, callback

# NumPy is imported where it is used, since that takes longer than most counts and commands.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from ._native import _Pair

__all__ = ["GaveUp", "batches", "boards", "count", "is_solution", "solutions", "solve"]
__version__: str = _native.VERSION


def count(
    n: SupportsIndex,
    *,
    queens: Iterable[_Pair] = (),
    blocked: Iterable[_Pair] = (),
    unique: bool = False,
    threads: SupportsIndex | None = None,
    progress: Progress = None,
) -> int:
    """Return the number of solutions on an n by n board, for n up to 32.

    n = 20 takes seconds, and each step up takes five to eight times as long. With `unique`, the
    turns and reflections of a solution count once. `help(fastqueens)` has the other arguments.

    >>> count(8), count(8, unique=True), count(10, queens=[(0, 3)])
    (92, 12, 93)
    """
    return _native.count(_native.Puzzle(n, queens, blocked), unique, threads, callback(progress))


def solutions(
    n: SupportsIndex,
    *,
    queens: Iterable[_Pair] = (),
    blocked: Iterable[_Pair] = (),
    unique: bool = False,
    skip: SupportsIndex = 0,
    limit: SupportsIndex | None = None,
    shard: _Pair | None = None,
    threads: SupportsIndex | None = None,
    progress: Progress = None,
) -> NDArray[np.uint8]:
    """Return the solutions in canonical order, as a uint8 array of shape (solutions, n).

    `unique` keeps the first of the turns and reflections of each. `shard=(i, k)` keeps part i of
    k, from 0. `skip` and `limit` then leave out the first so many, and stop after so many.
    `help(fastqueens)` has the other arguments.

    Raises MemoryError, before listing any, if they would not fit; `batches` always fits.

    >>> solutions(6, limit=2)
    array([[1, 3, 5, 0, 2, 4],
           [2, 5, 1, 4, 0, 3]], dtype=uint8)
    """
    puzzle = _native.Puzzle(n, queens, blocked)
    listing = _native.Listing(puzzle, unique, skip, limit, shard, threads, callback(progress))
    array = _take(listing, listing.count_to_store(listing.n))
    listing.report_done()
    return array


def batches(
    n: SupportsIndex,
    *,
    size: SupportsIndex = 1_000_000,
    queens: Iterable[_Pair] = (),
    blocked: Iterable[_Pair] = (),
    unique: bool = False,
    skip: SupportsIndex = 0,
    limit: SupportsIndex | None = None,
    shard: _Pair | None = None,
    threads: SupportsIndex | None = None,
    progress: Progress = None,
) -> Iterator[NDArray[np.uint8]]:
    """Yield the array of `solutions` in parts of `size` boards; the last may be shorter.

    Each is a new array, found when it is asked for, so memory stays bounded.

    >>> [batch.shape for batch in batches(8, size=40)]
    [(40, 8), (40, 8), (12, 8)]
    """
    puzzle = _native.Puzzle(n, queens, blocked)
    listing = _native.Listing(puzzle, unique, skip, limit, shard, threads, callback(progress))
    return _batches(listing, _native.batch_size(size))


def boards(
    n: SupportsIndex,
    *,
    queens: Iterable[_Pair] = (),
    blocked: Iterable[_Pair] = (),
    unique: bool = False,
    skip: SupportsIndex = 0,
    limit: SupportsIndex | None = None,
    shard: _Pair | None = None,
    threads: SupportsIndex | None = None,
    progress: Progress = None,
) -> list[list[str]]:
    """Return the boards of `solutions`, each as a list of its rows of "Q" and ".".

    >>> boards(4)
    [['.Q..', '...Q', 'Q...', '..Q.'], ['..Q.', 'Q...', '...Q', '.Q..']]
    """
    import numpy as np

    puzzle = _native.Puzzle(n, queens, blocked)
    listing = _native.Listing(puzzle, unique, skip, limit, shard, threads, callback(progress))
    # Boards share their rows, so each costs a list of n pointers and a place in the result.
    listing.count_to_store(80 + 8 * listing.n)
    rows = np.array([("." * left + "Q").ljust(listing.n, ".") for left in range(listing.n)], object)
    return [board for batch in _batches(listing, 100_000) for board in rows[batch].tolist()]


def solve(
    n: SupportsIndex,
    *,
    queens: Iterable[_Pair] = (),
    blocked: Iterable[_Pair] = (),
    seed: SupportsIndex | None = None,
    timeout: float | None = None,
    threads: SupportsIndex | None = None,
    progress: Progress = None,
) -> NDArray[np.uint32] | None:
    """Return one solution as a uint32 array of columns, or None if there is none. n may be 10**9.

    A seed varies the board, and gives the same one on any machine, but seeds do not draw uniformly
    from the solutions. After `timeout` seconds it raises GaveUp, which is a TimeoutError.
    `help(fastqueens)` has the other arguments.

    >>> solve(4).tolist(), solve(3)
    ([1, 3, 0, 2], None)
    """
    # The native half would panic if NumPy could not be imported.
    import numpy  # noqa: F401

    puzzle = _native.Puzzle(n, queens, blocked)
    return _native.solve(puzzle, seed, timeout, threads, callback(progress))


def is_solution(
    columns: ArrayLike, *, queens: Iterable[_Pair] = (), blocked: Iterable[_Pair] = ()
) -> bool:
    """Return whether these columns, from 0, solve the board whose size is their number.

    >>> is_solution([1, 3, 0, 2]), is_solution([2, 4, 1, 3])
    (True, False)
    """
    import numpy as np

    array = np.asarray(columns)
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"columns must be whole numbers, such as [1, 3, 0, 2], not {columns!r:.60}")
    if array.ndim != 1:
        raise ValueError(f"columns must be one board's, of shape (n,), not {array.shape}")
    puzzle = _native.Puzzle(len(array), queens, blocked)
    if array.size and not 0 <= array.min() <= array.max() < len(array):
        return False
    return _native.is_solution(np.require(array, np.uint32, ["C", "A"]), puzzle)


def _take(listing: _native.Listing, most: int) -> NDArray[np.uint8]:
    import numpy as np

    array = np.empty((most, listing.n), np.uint8)
    found = listing.fill(array)
    return array if found == most else array[:found].copy()


def _batches(listing: _native.Listing, size: int) -> Iterator[NDArray[np.uint8]]:
    def take(most: int) -> NDArray[np.uint8]:
        batch = _take(listing, most)
        if len(batch) == 0:
            listing.report_done()
        return batch

    # Not a generator, which after an exception would end as if it were complete.
    return takewhile(len, map(take, repeat(size)))
