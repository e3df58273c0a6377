//! Tight puzzles, through every job. A search from the top row would take hours on some of these.

use std::fs;

use proptest::prelude::*;
use queens::CountMethod::{Auto, Backtrack, Checkerboard, Constraint};
use queens::{BoardReader, Check, Count, Format, List, Puzzle, Shard, Solution, Solve, Square};
use rayon::prelude::*;

use crate::common::{queens, run, seeded};
use crate::total;

fn sample(name: &str) -> Puzzle {
    let path = format!("{}/tests/data/puzzles/{name}.txt", env!("CARGO_MANIFEST_DIR"));
    BoardReader::new().puzzle(fs::File::open(path).unwrap()).unwrap()
}

fn images(puzzle: &Puzzle) -> impl Iterator<Item = Puzzle> {
    let last = puzzle.size() as u32 - 1;
    (0..8).map(move |image| {
        let turn = |&Square { row, column }: &Square| {
            let (row, column) = if image & 4 == 0 { (row, column) } else { (column, row) };
            (
                if image & 2 == 0 { row } else { last - row },
                if image & 1 == 0 { column } else { last - column },
            )
        };
        let empty = Puzzle::new(puzzle.size()).unwrap();
        empty
            .with_queens(puzzle.queens().iter().map(turn))
            .unwrap()
            .with_blocked(puzzle.blocked().iter().map(turn))
            .unwrap()
    })
}

/// Puzzles with a solution, in which all but `loose` of the rows, anywhere, have at most three open squares.
fn tight_puzzles(sizes: std::ops::RangeInclusive<u32>, loose: usize) -> impl Strategy<Value = Puzzle> {
    sizes.prop_flat_map(move |n| {
        let rows = prop::sample::subsequence(Vec::from_iter(0..n), n as usize - loose);
        let others = prop::collection::vec([0..n, 0..n], n as usize);
        (any::<u64>(), rows, others, 0..8usize).prop_map(move |(seed, rows, others, image)| {
            let empty = Puzzle::new(n as usize).unwrap();
            let planted = Solve::new(empty.clone()).seed(seed).run().unwrap().unwrap();
            let is_open = |&(row, column): &(u32, u32)| {
                planted.columns()[row as usize] == column || others[row as usize].contains(&column)
            };
            let squares = rows.into_iter().flat_map(|row| (0..n).map(move |column| (row, column)));
            images(&empty.with_blocked(squares.filter(|square| !is_open(square))).unwrap())
                .nth(image)
                .unwrap()
        })
    })
}

/// The listing, once it is seen to be solutions in canonical order, and as many as are counted.
fn listing(puzzle: &Puzzle, threads: usize) -> Vec<Solution> {
    let solutions: Vec<_> = List::new(puzzle.clone()).threads(threads).iter().unwrap().collect();
    assert!(solutions.is_sorted_by(|a, b| a < b));
    assert!(solutions.iter().all(|solution| solution.check(puzzle).is_ok()));
    assert_eq!(solutions.len() as u128, total(&Count::new(puzzle.clone())));
    solutions
}

#[test]
fn every_image_of_a_tight_puzzle_is_counted_and_listed() {
    for (name, expected) in [
        ("no-room-in-last-rows", 0),
        ("forced-lower-half", 138_222),
        ("forced-columns", 3934),
        ("sparse-lower-half", 35_114),
    ] {
        for (image, puzzle) in images(&sample(name)).enumerate() {
            assert_eq!(listing(&puzzle, 1 + image % 2).len(), expected, "{name}, image {image}");
            assert_eq!(Solve::new(puzzle).run().unwrap().is_some(), expected > 0);
        }
    }
}

#[test]
fn the_first_board_comes_whatever_the_last_rows_need() {
    let first = |puzzle: Puzzle| List::new(puzzle).iter().unwrap().next().unwrap();
    let fixed = Puzzle::new(24).unwrap().with_queens([(23, 0)]).unwrap();
    assert_eq!(first(sample("forced-last-row")), first(fixed));

    // The last three rows need columns 0 to 4 but for two, which the first rows take if they look no further.
    let needs = (21..24).flat_map(|row| (5..24).map(move |column| (row, column)));
    let puzzle = Puzzle::new(24).unwrap().with_blocked(needs).unwrap();
    assert!(first(puzzle.clone()).check(&puzzle).is_ok());
}

#[test]
fn a_listing_in_many_legs_is_the_empty_boards_without_what_is_blocked() {
    let blocked = (9..14)
        .flat_map(|row| (0..14).filter(move |column| (column + 2 * row) % 7 > 3).map(move |it| (row, it)));
    let puzzle = Puzzle::new(14).unwrap().with_blocked(blocked).unwrap();
    let expected: Vec<_> =
        queens::solutions(14).unwrap().filter(|board| board.check(&puzzle).is_ok()).collect();
    assert!(listing(&puzzle, 2) == expected);
}

#[test]
fn the_images_of_a_puzzle_are_one_job() {
    let folder = tempfile::tempdir().unwrap();
    let puzzle = Puzzle::new(15).unwrap().with_queens([(13, 4)]).unwrap().with_blocked([(0, 1)]).unwrap();
    for method in [Auto, Backtrack, Checkerboard, Constraint] {
        let digest = |(image, puzzle)| {
            let path = folder.path().join(format!("{method}-{image}.json"));
            Count::new(puzzle).method(method).checkpoint(&path).run().unwrap();
            let file: serde_json::Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
            assert!(file["content"]["cut"]["rule"]["image"].is_u64(), "{file}");
            file["content"]["cut"]["digest"].as_str().unwrap().to_owned()
        };
        let digests: Vec<_> = images(&puzzle).enumerate().map(digest).collect();
        assert!(digests.iter().all(|digest| *digest == digests[0]), "{method}");
    }
}

#[test]
fn the_missing_shards_of_a_format_1_puzzle_can_be_made_as_merge_says() {
    let folder = tempfile::tempdir().unwrap();
    let old = include_str!("../data/puzzles/backtrack-15-puzzle-shard-0-of-2.json");
    fs::write(folder.path().join("old.json"), old).unwrap();
    let command = |arguments: &str| run(queens(arguments).current_dir(&folder));
    let count = "count 15 --queen 14,3 --block 0,0";

    for method in ["backtrack", "constraint"] {
        command(&format!("{count} --method {method} --shard 1/2 --checkpoint {method}.json")).ok();
        command(&format!("merge {method}.json old.json")).refused("--skip-done old.json");
        command(&format!("merge old.json {method}.json")).refused("--skip-done old.json");
    }
    command(&format!("{count} --shard 1/2 --checkpoint missing.json --skip-done old.json")).ok();
    command(&format!("{count} --shard 0/2 --checkpoint old.json")).ok();
    assert_eq!(command("merge missing.json old.json").ok(), "152633\n");
    command("audit constraint.json").ok();
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn the_methods_agree_on_tight_puzzles(puzzle in tight_puzzles(14..=18, 9)) {
        let count = Count::new(puzzle);
        let totals = [Auto, Backtrack, Checkerboard, Constraint].map(|method| total(&count.clone().method(method)));
        prop_assert!(totals[0] > 0 && totals == [totals[0]; 4]);
    }

    #[test]
    fn every_way_to_list_a_tight_puzzle_agrees(puzzle in tight_puzzles(20..=32, 11), skip: prop::sample::Index) {
        let (all, list) = (listing(&puzzle, 3), List::new(puzzle.clone()));
        prop_assert!(list.par_iter().unwrap().collect::<Vec<_>>() == all);
        let shards = (0..3).flat_map(|index| list.clone().shard(Shard::new(index, 3).unwrap()).iter().unwrap());
        prop_assert!(shards.eq(all.iter().cloned()));
        let skip = skip.index(all.len());
        let window = list.clone().skip(skip as u128).limit(5).iter().unwrap();
        prop_assert!(window.eq(all.iter().skip(skip).take(5).cloned()));

        let mut text = Vec::new();
        list.write(Format::Columns, &mut text).unwrap();
        let report = Check::new().puzzle(puzzle).all(true).read("listed", &text[..]).unwrap().finish().unwrap();
        prop_assert!(report.is_valid() && report.boards == all.len() as u64);
    }
}
