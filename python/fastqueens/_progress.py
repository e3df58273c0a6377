"""What may be passed as `progress`."""

from collections.abc import Callable
from typing import Any, Protocol, TypeAlias, runtime_checkable


@runtime_checkable
class Bar(Protocol):
    """What is used of a tqdm bar."""

    n: Any
    total: Any

    def update(self, n: float, /) -> object: ...
    def reset(self, total: float, /) -> object: ...
    def refresh(self) -> object: ...


Progress: TypeAlias = Callable[[float], object] | Bar | None


def callback(progress: Progress) -> Callable[[float], object] | None:
    """Return a function that takes the share done."""
    if progress is None:
        return None
    # A bar's `update` wants steps, not shares, so it stands for the bar.
    owner = getattr(progress, "__self__", None)
    bar = owner if isinstance(owner, Bar) and progress == owner.update else progress
    if isinstance(bar, Bar):
        # Only `reset` gives a notebook's bar its length.
        if not bar.total or bar.n:
            bar.reset(bar.total or 100)
        return lambda done: _move(bar, done)
    if not callable(bar) or isinstance(bar, type):
        raise TypeError(f"progress must be a function or a bar such as tqdm(), not {progress!r}")
    return bar


def _move(bar: Bar, done: float) -> None:
    place = round(done * bar.total, 2 if bar.total < 100 else None)
    bar.update(place - bar.n)
    # Steps that are fractions do not add up exactly.
    bar.n = place
    if done == 1:
        bar.refresh()
