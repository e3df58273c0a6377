//! Listings: their order, formats, windows and outputs.

#[path = "list/as_data.rs"]
mod as_data;
mod common;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use common::{known, naive, puzzles, queens, run, seeded};
use proptest::prelude::*;
use queens::{Error, Format, List, Puzzle, Simd};

const FORMATS: [Format; 4] = [Format::Board, Format::Json, Format::Jsonl, Format::Columns];

fn empty(n: usize) -> List {
    List::new(Puzzle::new(n).unwrap())
}

fn text(list: &List, format: Format) -> String {
    let mut bytes = Vec::new();
    list.write(format, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn boards(list: &List) -> Vec<Vec<u32>> {
    list.iter().unwrap().map(|solution| solution.columns().to_vec()).collect()
}

/// The text of `boards`, without the library's formatting.
fn expected_text(boards: &[Vec<u32>], format: Format) -> String {
    let rows = |board: &Vec<u32>| -> Vec<String> {
        board
            .iter()
            .map(|&queen| {
                (0..board.len() as u32).map(|column| if column == queen { 'Q' } else { '.' }).collect()
            })
            .collect()
    };
    let each = |text: &dyn Fn(&Vec<u32>) -> String| boards.iter().map(text).collect::<Vec<_>>();
    let json = each(&|board| serde_json::to_string(&rows(board)).unwrap());
    match format {
        Format::Board => each(&|board| rows(board).into_iter().map(|row| row + "\n").collect()).join("\n"),
        Format::Json => format!("[{}]\n", json.join(",")),
        Format::Jsonl => json.into_iter().map(|line| line + "\n").collect(),
        _ => each(&|board| board.iter().map(u32::to_string).collect::<Vec<_>>().join(" ") + "\n").concat(),
    }
}

#[test]
fn the_smallest_boards_as_json() {
    let json = [0, 1, 2, 3, 4].map(|n| run(&mut queens(&format!("list {n} --format json"))).ok());
    let four = "[[\".Q..\",\"...Q\",\"Q...\",\"..Q.\"],[\"..Q.\",\"Q...\",\"...Q\",\".Q..\"]]\n";
    assert_eq!(json, ["[[]]\n", "[[\"Q\"]]\n", "[]\n", "[]\n", four]);
}

#[test]
fn every_path_split_and_thread_count_writes_the_naive_solvers_bytes() {
    for n in [0, 1, 3, 5, 8, 11] {
        let expected = naive(&Puzzle::new(n).unwrap());
        for (format, simd) in
            FORMATS.into_iter().flat_map(|format| Simd::available().map(move |simd| (format, simd)))
        {
            let expected = expected_text(&expected, format);
            for (threads, rows) in [
                (None, None),
                (Some(1), Some(1)),
                (Some(2), Some(2)),
                (Some(5), Some(4)),
                (Some(3), Some(40)),
            ] {
                let found = text(&empty(n).simd(simd).threads(threads).split_rows(rows), format);
                assert!(
                    found == expected,
                    "n = {n}, {format:?}, {simd:?}, {threads:?} threads, split {rows:?}"
                );
            }
        }
    }
}

#[test]
fn a_listing_of_many_batches_is_whole_and_in_order() {
    let all = boards(&empty(14).threads(3));
    assert_eq!(all.len().to_string(), known(14, "all"));
    assert!(all.is_sorted_by(|a, b| a < b));
    let is_solution = |board: &Vec<u32>| {
        (0..14).all(|a| (0..a).all(|b| ![0, a - b].contains(&(board[a].abs_diff(board[b]) as usize))))
    };
    assert!(all.iter().all(is_solution));
    let expected = expected_text(&all, Format::Columns);
    for simd in Simd::available() {
        assert!(text(&empty(14).simd(simd).threads(4), Format::Columns) == expected, "{simd:?}");
    }
}

#[test]
fn the_first_solutions_of_large_boards() {
    for n in (4..=29).chain([31]) {
        assert_eq!(text(&empty(n).limit(1), Format::Columns).trim(), known(n, "first"), "n = {n}");
    }
    // Rows of 31 and 32 squares take the widest copies.
    for n in [31, 32] {
        let first: Vec<u32> = known(n, "first").split(' ').map(|column| column.parse().unwrap()).collect();
        let list =
            List::new(Puzzle::new(n).unwrap().with_queens((0..16).zip(first.clone())).unwrap()).limit(1);
        FORMATS.into_iter().for_each(|format| {
            assert_eq!(text(&list, format), expected_text(std::slice::from_ref(&first), format))
        });
    }
}

#[test]
fn unique_lists_the_first_of_each_class() {
    let class = |board: &Vec<u32>| {
        let n = board.len() as u32;
        let turn = |board: &Vec<u32>| {
            Some(
                (0..n)
                    .map(|row| n - 1 - board.iter().position(|&column| column == row).unwrap() as u32)
                    .collect(),
            )
        };
        let turns = std::iter::successors(Some(board.clone()), turn).take(4);
        turns
            .flat_map(|image: Vec<u32>| [image.iter().rev().copied().collect(), image])
            .collect::<BTreeSet<Vec<u32>>>()
    };
    for n in 0..=10 {
        let firsts: Vec<_> = naive(&Puzzle::new(n).unwrap())
            .into_iter()
            .filter(|board| class(board).first() == Some(board))
            .collect();
        for rows in [1, 2, 3, 40] {
            assert_eq!(boards(&empty(n).unique(true).split_rows(rows)), firsts, "n = {n}");
        }
    }
    let mut sizes: Vec<_> = boards(&empty(8).unique(true)).iter().map(|board| class(board).len()).collect();
    sizes.sort_unstable();
    assert_eq!(sizes, [4, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8]);
    let fifteen = boards(&empty(15).unique(true));
    assert_eq!(fifteen.len().to_string(), known(15, "unique"));
    assert_eq!(boards(&empty(15).unique(true).skip(100_000).limit(3)), fifteen[100_000..100_003]);
}

#[test]
fn a_jump_lands_where_the_listing_would() {
    let puzzle =
        Puzzle::new(15).unwrap().with_queens([(7, 3)]).unwrap().with_blocked([(0, 0), (1, 9)]).unwrap();
    for list in [empty(14), List::new(puzzle), empty(11).split_rows(6)] {
        let all = boards(&list);
        let first_block = all.partition_point(|board| board[0] == all[0][0]);
        for skip in [
            255,
            256,
            1000,
            first_block - 1,
            first_block,
            all.len() / 2,
            all.len() - 1,
            all.len(),
            all.len() + 1,
        ] {
            let expected: Vec<_> = all.iter().skip(skip).take(3).cloned().collect();
            assert_eq!(boards(&list.clone().skip(skip as u128).limit(3)), expected, "skip {skip}");
        }
        assert_eq!(text(&list.skip(u128::MAX).limit(u128::MAX), Format::Json), "[]\n");
    }
    // The last solution is the mirror image of the first.
    let last = boards(&empty(17).skip(known(17, "all").parse::<u128>().unwrap() - 1));
    let mirrored: Vec<_> =
        known(17, "first").split(' ').map(|column| 16 - column.parse::<u32>().unwrap()).collect();
    assert_eq!(last, [mirrored]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn windows_of_puzzles_agree_with_the_naive_solver(
        puzzle in puzzles(9), skip in 0..6usize, limit in prop::option::of(0..20usize), rows in 1..10usize, format in 0..4usize,
    ) {
        let expected: Vec<_> = naive(&puzzle).into_iter().skip(skip).take(limit.unwrap_or(usize::MAX)).collect();
        for simd in Simd::available() {
            let list = List::new(puzzle.clone()).simd(simd).split_rows(rows).skip(skip as u128).limit(limit.map(|limit| limit as u128));
            prop_assert_eq!(&boards(&list), &expected);
            prop_assert_eq!(text(&list, FORMATS[format]), expected_text(&expected, FORMATS[format]));
        }
    }
}

#[test]
fn the_iterator_works_inside_a_pool_of_one_thread() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let (count, first) =
        pool.install(|| (queens::solutions(13).unwrap().count(), queens::solutions(24).unwrap().next()));
    assert_eq!(count.to_string(), known(13, "all"));
    assert_eq!(
        first.unwrap().columns().iter().map(u32::to_string).collect::<Vec<_>>().join(" "),
        known(24, "first")
    );
}

#[test]
fn a_writer_that_fails_or_panics_stops_every_worker() {
    struct Faulty<'a>(&'a AtomicBool, bool);

    impl Write for Faulty<'_> {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            assert!(!self.0.swap(true, Ordering::SeqCst), "nothing is written after a failure");
            if self.1 {
                std::panic::resume_unwind(Box::new(()))
            } else {
                Err(io::ErrorKind::StorageFull.into())
            }
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let write = |panics| empty(20).threads(4).write(Format::Columns, Faulty(&AtomicBool::new(false), panics));
    assert!(matches!(write(false), Err(Error::Io { .. })));
    assert!(std::panic::catch_unwind(|| write(true)).is_err());
}

#[test]
fn bad_arguments_get_one_line() {
    for (arguments, cause) in [
        ("list 33", "limit of 32"),
        ("list 8 --skip -1", "from 0 up"),
        ("list 8 --format xml", "columns"),
        ("list 8 --unique --block 0,0", "empty board"),
        ("list 10 --format svg", "at most 500"),
        ("list 8 -o no/such/folder/file", "cannot write no/such/folder/file"),
        ("list 8 -o .", "cannot write ."),
    ] {
        run(&mut queens(arguments)).refused(cause);
    }
}
