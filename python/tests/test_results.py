"""What the functions return, and what they refuse."""

import doctest
import io
from collections.abc import Callable
from itertools import permutations
from pathlib import Path
from typing import Any

import fastqueens as fq
import numpy as np
import pytest
from tqdm import tqdm

ROOT = Path(__file__).parents[2]


def naive(n: int) -> list[list[int]]:
    return [
        list(board)
        for board in permutations(range(n))
        if all(len({board[row] + slope * row for row in range(n)}) == n for slope in (1, -1))
    ]


def test_the_examples_in_the_docs_are_true() -> None:
    pages = [(ROOT / page).read_text(encoding="utf-8") for page in ["README.md", "docs/python.md"]]
    text = "".join(pages).replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, "the manual", None, 0)
    results = [doctest.testmod(fq), doctest.DocTestRunner().run(examples)]
    assert all(result.attempted > 0 and result.failed == 0 for result in results), results


@pytest.mark.parametrize("n", range(9))
def test_small_boards_agree_with_the_naive_solver(n: int) -> None:
    expected = naive(n)
    array = fq.solutions(n)
    assert array.dtype == np.uint8 and array.shape == (len(expected), n)
    assert array.tolist() == expected
    assert [board for batch in fq.batches(n, size=3) for board in batch.tolist()] == expected
    assert [[row.index("Q") for row in board] for board in fq.boards(n)] == expected
    assert fq.count(n) == len(expected)
    one = fq.solve(n, seed=1)
    assert expected == [] if one is None else one.tolist() in expected


def test_is_solution_judges_every_list() -> None:
    assert [list(board) for board in permutations(range(6)) if fq.is_solution(board)] == naive(6)
    assert fq.is_solution([]) and fq.is_solution(np.array([1, 9, 3, 9, 0, 9, 2], np.int8)[::2])
    for wrong in [[1, 3, 0, 4], [1, -1, 0, 2], [1, 3, 2**32, 2], [1, 3, 1, 3]]:
        assert not fq.is_solution(wrong)
    assert not fq.is_solution([1, 3, 0, 2], queens=[(0, 2)])
    assert not fq.is_solution([1, 3, 0, 2], blocked=[(3, 2)])


def test_options_select_from_the_whole_listing() -> None:
    whole = fq.solutions(13)
    assert whole.shape == (73712, 13)
    kept = whole[(whole[:, 4] == 3) & (whole[:, 0] != 1)]
    puzzle: dict[str, Any] = {"queens": np.array([[4, 3]]), "blocked": {(0, 1)}}
    assert np.array_equal(fq.solutions(np.int64(13), threads=3, **puzzle), kept)
    assert fq.count(13, **puzzle) == len(kept)
    assert np.array_equal(fq.solutions(13, skip=70_000, limit=5), whole[70_000:70_005])
    assert np.array_equal(fq.solutions(13, skip=70_000, limit=10**30), whole[70_000:])
    assert np.array_equal(np.vstack([fq.solutions(13, shard=(i, 3)) for i in range(3)]), whole)
    assert np.array_equal(np.vstack(list(fq.batches(13, size=9999))), whole)
    assert len(fq.solutions(13, unique=True)) == fq.count(13, unique=True) == 9233


def test_large_boards() -> None:
    board = fq.solve(10**6, seed=1, queens=[(0, 77)])
    assert board is not None and board[0] == 77 and fq.is_solution(board)
    assert fq.is_solution(fq.solutions(24, limit=1)[0])
    with pytest.raises(fq.GaveUp):
        fq.solve(10**7, seed=1, timeout=1e-6)


@pytest.mark.parametrize("function", [fq.solutions, fq.boards])
@pytest.mark.parametrize("n", [22, 27, 32])
def test_too_many_boards_are_refused_before_any_is_counted(
    function: Callable[[int], object], n: int
) -> None:
    with pytest.raises(MemoryError, match="batches"):
        function(n)


@pytest.mark.parametrize(
    ("function", "n", "options", "error", "cause"),
    [
        (fq.count, -1, {}, ValueError, "n must be from 0"),
        (fq.count, 33, {}, ValueError, "limit of 32"),
        (fq.batches, 33, {}, ValueError, "limit of 32"),
        (fq.solve, 10**50, {}, ValueError, "n must be from 0 to 1000000000"),
        (fq.count, 8.0, {}, TypeError, "n must be a whole number, not 8.0"),
        (fq.count, "8", {}, TypeError, "not '8'"),
        (fq.count, True, {}, TypeError, "not True"),
        (fq.count, 8, {"queens": (0, 3)}, TypeError, "each of queens must be a pair"),
        (fq.count, 8, {"queens": ["b4"]}, TypeError, "each of queens must be a pair"),
        (fq.count, 8, {"blocked": 3}, TypeError, "blocked must be a list"),
        (fq.count, 8, {"queens": [(8, 0)]}, ValueError, "off the 8 by 8 board"),
        (fq.count, 8, {"queens": [(0, -1)]}, ValueError, "column must be"),
        (fq.count, 8, {"threads": 0}, ValueError, "threads must be"),
        (fq.count, 8, {"threads": 10**6}, ValueError, "threads must be"),
        (fq.count, 8, {"progress": True}, TypeError, "progress must be"),
        (fq.batches, 8, {"unique": True, "queens": [(0, 0)]}, ValueError, "empty board"),
        (fq.batches, 8, {"size": 0}, ValueError, "size must be"),
        (fq.batches, 8, {"size": 1e6}, TypeError, "size must be a whole number"),
        (fq.count, 8, {"progress": tqdm}, TypeError, "such as tqdm"),
        (fq.solutions, 8, {"limit": -1}, ValueError, "limit must be"),
        (fq.solutions, 8, {"shard": (2, 2)}, ValueError, "the last is 1/2"),
        (fq.solve, 8, {"seed": -1}, ValueError, "seed must be"),
        (fq.solve, 8, {"timeout": float("nan")}, ValueError, "timeout must be"),
        (fq.is_solution, [1.5, 0], {}, TypeError, "whole numbers"),
        (fq.is_solution, [[1, 3, 0, 2]], {}, ValueError, "one board"),
    ],
)
def test_bad_input_names_its_cause(
    function: Callable[..., object],
    n: object,
    options: dict[str, object],
    error: type[Exception],
    cause: str,
) -> None:
    with pytest.raises(error, match=cause):
        function(n, **options)


@pytest.mark.parametrize("n", [8, 13])
@pytest.mark.parametrize("function", [fq.count, fq.solutions, fq.boards, fq.solve])
def test_progress_rises_to_one(function: Callable[..., object], n: int) -> None:
    shares: list[float] = []
    function(n, progress=shares.append)
    assert shares == sorted(shares) and shares[0] >= 0 and shares[-1] == 1


def test_a_tqdm_bar_fills_however_it_is_passed() -> None:
    with tqdm(file=io.StringIO()) as bar:
        fq.count(14, progress=bar)
        assert bar.n == bar.total == 100
    with tqdm(total=1, file=io.StringIO()) as bar:
        list(fq.batches(12, size=1000, progress=bar.update))
        assert bar.n == 1
