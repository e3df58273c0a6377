//! Listings as data: shards, arrays, counts of boards and parallel iterators.

use std::fs;
use std::io::{Cursor, Write};

use proptest::prelude::*;
use queens::{Base, Cancel, Error, Format, List, Puzzle, Shard, Solution};
use rayon::prelude::*;

use crate::common::{known, naive, puzzles, queens, run, seeded, shell};
use crate::{boards, empty, text};

fn shards(list: &List, count: u32) -> impl Iterator<Item = List> {
    (0..count).map(move |index| list.clone().shard(Shard::new(index, count).unwrap()))
}

fn in_parallel(list: &List) -> Vec<Vec<u32>> {
    list.par_iter().unwrap().map(Vec::from).collect()
}

/// The bytes that NumPy's own description of its format gives for `boards`.
fn npy(boards: &[Vec<u32>], n: usize, first: u8) -> Vec<u8> {
    let fields = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({}, {n}), }}", boards.len());
    let numbers: Vec<_> = boards.iter().flatten().map(|&column| column as u8 + first).collect();
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{fields:117}\n").as_bytes(), &numbers].concat()
}

/// Asserts that every way to count, store and write `list` gives `expected`.
#[track_caller]
fn assert_holds(list: &List, n: usize, expected: &[Vec<u32>]) {
    assert_eq!(list.count().unwrap(), expected.len() as u128);
    assert_eq!(list.count_to_store(n).unwrap(), expected.len());

    let (mut streamed, mut patched) = (Vec::new(), Cursor::new(Vec::new()));
    list.write(Format::Npy, &mut streamed).unwrap();
    assert!(streamed == npy(expected, n, 0));
    // A listing need not be the first or the last thing in its file.
    patched.write_all(b"before").unwrap();
    list.clone().base(Base::One).write_seekable(Format::Npy, &mut patched).unwrap();
    patched.write_all(b"after").unwrap();
    assert!(patched.into_inner() == [b"before", &npy(expected, n, 1)[..], b"after"].concat());

    let (mut solutions, mut filled, mut part) = (list.iter().unwrap(), Vec::new(), vec![0; 7 * n]);
    while let found @ 1.. = solutions.fill(&mut part).unwrap() {
        filled.extend(
            (0..found).map(|board| part[board * n..][..n].iter().map(|&c| c.into()).collect::<Vec<u32>>()),
        );
        filled.extend(solutions.next().map(Vec::from));
    }
    assert!(filled == expected);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_shards_of_a_puzzle_are_its_listing(puzzle in puzzles(9), count in 1..9u32, rows in 1..10usize) {
        let (expected, list) = (naive(&puzzle), List::new(puzzle));
        // Each shard is made with options of its own, as on different machines.
        let varied = shards(&list, count).zip(rows..).map(|(shard, rows)| shard.split_rows(rows).threads(1 + rows % 2));
        prop_assert_eq!(&varied.flat_map(|shard| boards(&shard)).collect::<Vec<_>>(), &expected);
        prop_assert_eq!(&shards(&list, count).flat_map(|shard| in_parallel(&shard)).collect::<Vec<_>>(), &expected);
    }

    #[test]
    fn a_window_of_a_puzzle_is_counted_and_stored(
        puzzle in puzzles(9), skip in 0..6usize, limit in prop::option::of(0..20usize),
    ) {
        let expected: Vec<_> = naive(&puzzle).into_iter().skip(skip).take(limit.unwrap_or(usize::MAX)).collect();
        let list = List::new(puzzle.clone()).skip(skip as u128).limit(limit.map(|limit| limit as u128));
        assert_holds(&list, puzzle.size(), &expected);
    }
}

#[test]
fn the_shards_of_empty_boards_join_and_take_windows() {
    for (n, count) in [(0, 3), (1, 2), (3, 2), (6, 300), (13, 7)] {
        for list in [empty(n), empty(n).unique(true)] {
            let parts: Vec<_> = shards(&list, count).map(|shard| boards(&shard)).collect();
            assert!(parts.concat() == boards(&list) && parts.concat() == in_parallel(&list), "n = {n}");
            assert_holds(&list, n, &parts.concat());
            for (shard, part) in shards(&list, count).zip(&parts).take(3) {
                assert_holds(&shard, n, part);
                let window: Vec<_> = part.iter().skip(600).take(700).cloned().collect();
                assert_holds(&shard.skip(600).limit(700), n, &window);
            }
        }
    }
}

#[test]
fn shards_are_of_like_size_and_a_large_boards_start_at_once() {
    let sizes: Vec<_> = shards(&empty(15), 8).map(|shard| shard.count().unwrap()).collect();
    let all: u128 = known(15, "all").parse().unwrap();
    assert_eq!(sizes.iter().sum::<u128>(), all);
    assert!(sizes.iter().all(|size| (all / 12..all / 6).contains(size)), "{sizes:?}");

    let first = |index| boards(&empty(24).shard(Shard::new(index, 1_000_000).unwrap()).limit(1));
    assert!([0, 500_000, 500_001, 999_999].map(first).is_sorted_by(|a, b| !a.is_empty() && a < b));
}

#[test]
fn cat_joins_shards() {
    for format in ["columns", "csv", "jsonl"] {
        let list = format!("list 10 --format {format}");
        let joined = run(&mut shell(&format!("for i in 0 1 2; do $Q {list} --shard $i/3; done"))).ok();
        assert!(joined == run(&mut queens(&list)).ok(), "{format}");
    }
}

#[test]
fn a_long_jump_lands_in_either_half_and_in_the_middle() {
    for n in [14, 15] {
        let mut all = vec![0; n * known(n, "all").parse::<usize>().unwrap()];
        empty(n).iter().unwrap().fill(&mut all).unwrap();
        let start_of = |top: usize| all.chunks(n).position(|board| usize::from(board[0]) == top).unwrap();
        let (middle, next) = (start_of(n / 2), start_of(n / 2 + 1));
        for skip in [start_of(5) + 333, middle - 1, middle, next - 1, next, start_of(n - 1) + 3333] {
            let mut two = vec![0; 2 * n];
            empty(n).skip(skip as u128).iter().unwrap().fill(&mut two).unwrap();
            assert_eq!(two, all[skip * n..][..2 * n], "n = {n}, skip {skip}");
        }
    }
}

#[test]
fn numbers_count_from_the_base() {
    assert_eq!(run(&mut queens("list 4 --format csv")).ok(), "1,3,0,2\n2,0,3,1\n");
    assert_eq!(run(&mut queens("solve 4 --format csv --base 1")).ok(), "2,4,1,3\n");
    // The last column takes one more digit.
    let ten = text(&empty(10).base(Base::One).limit(2), Format::Columns);
    assert_eq!(ten, "1 3 6 8 10 5 9 2 4 7\n1 3 6 9 7 10 4 2 5 8\n");
    assert_eq!(queens("solve 3 --format npy").output().unwrap().stdout, npy(&[], 3, 0));
    assert_eq!(queens("solve 4 --format npy").output().unwrap().stdout, npy(&[vec![1, 3, 0, 2]], 4, 0));
    for command in ["list 8 --base 1", "solve 8 --base 1 --format json", "count 8 --base 1"] {
        run(&mut queens(command)).refused("--base");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_cut_off_shard_is_a_whole_array_and_says_how_to_go_on() {
    let (folder, shard) = (tempfile::tempdir().unwrap(), empty(12).shard(Shard::new(1, 2).unwrap()));
    let script = "ulimit -f 20; $Q list 12 --shard 1/2 --format npy --base 1 -o out";
    let failed = run(shell(script).current_dir(&folder));
    let kept = (20 * 512 - 128) / 12;
    assert!(failed.code == Some(2) && failed.stderr.contains(&format!("--skip {kept} ")), "{failed:?}");
    assert!(fs::read(folder.path().join("out.partial")).unwrap() == npy(&boards(&shard)[..kept], 12, 1));
}

#[test]
fn a_parallel_iterator_stops_early_and_refuses_what_it_cannot_honour() {
    let first = queens::par_solutions(22).unwrap().find_first(|_| true);
    assert_eq!(first, queens::solutions(22).unwrap().next());
    assert!(queens::par_solutions(24).unwrap().any(|board| board.columns()[23] == 3));

    let list = empty(8);
    for refused in [
        list.clone().skip(1),
        list.clone().limit(1),
        list.clone().threads(2),
        list.clone().cancel(Cancel::new()),
        list.progress(|_| ()),
    ] {
        assert!(matches!(refused.par_iter(), Err(Error::Invalid(_))), "{refused:?}");
    }
}

#[test]
fn a_cancelled_listing_says_so() {
    let start = |cancel: &Cancel| List::new(Puzzle::new(18).unwrap()).cancel(cancel.clone());
    let cancel = Cancel::new();
    let (mut plain, mut checked) = (start(&cancel).iter().unwrap(), start(&cancel).try_iter().unwrap());
    assert!(plain.next().is_some() && checked.next().unwrap().is_ok());
    cancel.cancel();
    assert!(matches!(checked.by_ref().collect::<Result<Vec<Solution>, _>>(), Err(Error::Cancelled)));
    assert!(checked.next().is_none());
    plain.by_ref().for_each(drop);
    assert!(matches!(plain.fill(&mut [0; 18]), Err(Error::Cancelled)));
    assert!(matches!(plain.finish(), Err(Error::Cancelled)));

    // A cancel that comes after the last solution has lost nothing.
    let cancel = Cancel::new();
    let mut whole = empty(8).cancel(cancel.clone()).iter().unwrap();
    assert_eq!(whole.by_ref().count(), 92);
    cancel.cancel();
    whole.finish().unwrap();
}

#[test]
fn far_too_many_solutions_are_refused_without_being_counted() {
    let puzzle = Puzzle::new(28).unwrap().with_queens([(5, 5)]).unwrap();
    for list in
        [empty(24), empty(32).unique(true), List::new(puzzle), empty(26).shard(Shard::new(3, 9).unwrap())]
    {
        assert!(matches!(list.count_to_store(24), Err(Error::TooLarge(_))), "{list:?}");
    }
    assert_eq!(empty(24).limit(1000).count_to_store(24).unwrap(), 1000);
}
