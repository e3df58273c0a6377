from collections.abc import Callable, Iterable, Sequence
from typing import Any, Final, SupportsIndex, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "VERSION",
    "GaveUp",
    "Listing",
    "Puzzle",
    "batch_size",
    "command",
    "count",
    "is_solution",
    "solve",
]

_Pair: TypeAlias = Sequence[SupportsIndex] | NDArray[np.integer[Any]]
_Callback: TypeAlias = Callable[[float], object] | None

VERSION: Final[str]

class GaveUp(TimeoutError): ...

@final
class Puzzle:
    def __new__(
        cls, n: SupportsIndex, queens: Iterable[_Pair], blocked: Iterable[_Pair]
    ) -> Puzzle: ...

@final
class Listing:
    def __new__(
        cls,
        puzzle: Puzzle,
        unique: bool,
        skip: SupportsIndex,
        limit: SupportsIndex | None,
        shard: _Pair | None,
        threads: SupportsIndex | None,
        progress: _Callback,
    ) -> Listing: ...
    @property
    def n(self) -> int: ...
    def count_to_store(self, bytes_a_board: int) -> int: ...
    def fill(self, array: NDArray[np.uint8]) -> int: ...
    def report_done(self) -> None: ...

def count(
    puzzle: Puzzle, unique: bool, threads: SupportsIndex | None, progress: _Callback
) -> int: ...
def solve(
    puzzle: Puzzle,
    seed: SupportsIndex | None,
    timeout: float | None,
    threads: SupportsIndex | None,
    progress: _Callback,
) -> NDArray[np.uint32] | None: ...
def is_solution(columns: NDArray[np.uint32], puzzle: Puzzle) -> bool: ...
def batch_size(size: SupportsIndex) -> int: ...
def command(arguments: list[str]) -> int: ...
