//! `Solve` and `queens solve`.

mod common;

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::Duration;
use std::{env, thread};

use common::{naive, puzzles, queens, run, seeded};
use proptest::prelude::*;
use queens::SolveMethod::{Auto, Backtrack, Constraint, Construct, Genetic, Repair};
use queens::{BoardReader, Cancel, Error, Format, List, Puzzle, Solve, SolveMethod, Square};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use strum::VariantArray;

fn empty(n: usize) -> Puzzle {
    Puzzle::new(n).unwrap()
}

fn squares(n: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..n).flat_map(move |row| (0..n).map(move |column| (row, column)))
}

/// Runs a search that must succeed, and checks its board with none of the library's code.
#[track_caller]
fn solved(puzzle: &Puzzle, options: impl FnOnce(Solve) -> Solve) -> Vec<u32> {
    let board = options(Solve::new(puzzle.clone())).run().unwrap().expect("a solution").columns().to_vec();
    for slope in [-1, 0, 1] {
        let lines: HashSet<i64> = (0..).zip(&board).map(|(row, &at)| i64::from(at) + slope * row).collect();
        assert_eq!((lines.len(), board.len()), (puzzle.size(), puzzle.size()));
    }
    let has_queen = |square: &Square| board[square.row as usize] == square.column;
    assert!(board.iter().all(|&column| (column as usize) < board.len()));
    assert!(puzzle.queens().iter().all(has_queen) && !puzzle.blocked().iter().any(has_queen));
    board
}

/// A puzzle with a hidden solution, and about `decoys` more open squares in each row.
fn planted(n: u32, decoys: u32, seed: u64) -> Puzzle {
    let hidden = solved(&empty(n as usize), |solve| solve.seed(seed));
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let blocked =
        squares(n).filter(|&(row, at)| random.next_u32() % n >= decoys && hidden[row as usize] != at);
    empty(n as usize).with_blocked(blocked).unwrap()
}

/// Compares a method with all of a puzzle's solutions. Only a local search may give up, and only with none.
fn agrees(puzzle: &Puzzle, method: SolveMethod, solutions: &[Vec<u32>]) {
    match Solve::new(puzzle.clone()).method(method).run() {
        Ok(Some(board)) if method == Backtrack => assert_eq!(board.columns(), solutions[0]),
        Ok(Some(board)) => assert!(solutions.contains(&board.columns().to_vec())),
        Ok(None) => assert!(solutions.is_empty(), "{method:?} missed a solution"),
        Err(Error::GaveUp(_)) if matches!(method, Repair | Genetic) && solutions.is_empty() => {}
        Err(error) => panic!("{method:?}: {error}"),
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_search_agrees_with_the_naive_solver(puzzle in puzzles(8)) {
        let solutions = naive(&puzzle);
        for method in [Auto, Backtrack, Constraint, Repair, Genetic] {
            agrees(&puzzle, method, &solutions);
        }
    }

    #[test]
    fn the_last_rows_of_a_large_board_agree_with_the_naive_solver(
        n in prop::sample::select(vec![32, 33, 64, 65, 128, 129, 200]),
        seed in 0..1000_u64,
        blocked in prop::collection::vec((1..=6_u32, 1..=6_u32), 0..6),
    ) {
        let board = solved(&empty(n as usize), |solve| solve.seed(seed));
        let blocked = blocked.iter().map(|(row, other)| (n - row, board[(n - other) as usize]));
        let puzzle = empty(n as usize).with_queens((0..n - 6).zip(board.clone()))?.with_blocked(blocked)?;
        let solutions = naive(&puzzle);
        for method in [Auto, Constraint, Repair] {
            agrees(&puzzle, method, &solutions);
        }
    }
}

#[test]
fn every_method_handles_the_smallest_boards() {
    for (n, &method) in (0..=6).flat_map(|n| SolveMethod::VARIANTS.iter().map(move |entry| (n, entry))) {
        agrees(&empty(n), method, &naive(&empty(n)));
    }
}

#[test]
fn empty_boards_are_solved_at_every_size() {
    for (method, largest, large) in
        [(Construct, 600, 100_004), (Repair, 300, 100_000), (Constraint, 200, 700), (Genetic, 60, 1000)]
    {
        for n in (4..=largest).chain([large]) {
            solved(&empty(n), |solve| solve.method(method));
        }
    }
}

#[test]
fn a_seed_gives_one_board_on_any_threads() {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let tight = (0..4).flat_map(|seed| [(planted(48, 6, seed), Constraint), (planted(48, 6, seed), Auto)]);
    let loose = [Auto, Constraint, Repair, Genetic].map(|method| (planted(140, 60, 0), method));
    for (puzzle, method) in tight.chain(loose) {
        for seed in [None, Some(5)] {
            let on = |threads| solved(&puzzle, |solve| solve.method(method).seed(seed).threads(threads));
            let board = on(Some(1));
            assert_eq!([on(Some(2)), on(Some(7)), one_thread.install(|| on(None))], [&board[..]; 3]);
        }
    }
}

#[test]
fn seeds_vary_the_board() {
    for method in [Auto, Constraint, Repair, Genetic] {
        let board = |seed| solved(&empty(40), |solve| solve.method(method).seed(seed));
        assert_eq!((0..10).map(board).collect::<HashSet<_>>().len(), 10);
    }
}

#[test]
fn auto_completes_large_puzzles() {
    let n = 20_000;
    let one_square_left = (0..n).filter(|&row| row != 4000).map(|row| (row, 77));
    let loose = empty(n as usize).with_blocked(one_square_left).unwrap().with_queens([(9, 9)]).unwrap();
    let board = solved(&loose, |solve| solve);
    for gap in [2, 100, 2000] {
        let kept = (0..n).zip(board.clone()).filter(|(row, _)| row % gap != 0);
        solved(&empty(n as usize).with_queens(kept).unwrap(), |solve| solve);
    }
}

#[test]
fn simple_reasons_are_seen_on_boards_too_large_to_search() {
    let blocked = |n: u32, rule: &dyn Fn(u32, u32) -> bool| {
        empty(n as usize).with_blocked(squares(n).filter(|&(row, column)| rule(row, column))).unwrap()
    };
    for puzzle in [
        empty(100_000).with_blocked((0..100_000).map(|column| (99_999, column))).unwrap(),
        empty(100_000)
            .with_blocked((1..100_000).map(|row| (row, 50)))
            .unwrap()
            .with_queens([(0, 3)])
            .unwrap(),
        // Forty rows share 39 columns.
        blocked(200, &|row, column| row % 5 == 0 && (column % 5 != 0 || column == 0)),
        // The diagonals that are left lie too far from the centre.
        blocked(200, &|row, column| row.abs_diff(column) < 45 || (row + column).abs_diff(199) < 45),
    ] {
        for method in [Auto, Constraint] {
            assert_eq!(Solve::new(puzzle.clone()).method(method).run().unwrap(), None);
        }
    }
}

/// Searches that would each run far longer than any test.
fn endless() -> [Solve; 6] {
    // Twenty rows share 19 diagonals, which only a search finds out.
    let is_blocked = |&(row, at): &(u32, u32)| (6..26).contains(&row) && !(22..41).contains(&(row + at));
    let doomed = empty(32).with_blocked(squares(32).filter(is_blocked)).unwrap();
    let tight = planted(400, 8, 0);
    [
        Solve::new(empty(1_000_000_000)),
        Solve::new(doomed).method(Backtrack),
        Solve::new(tight.clone()).method(Constraint),
        Solve::new(tight.clone()).method(Repair),
        Solve::new(tight.clone()).method(Genetic),
        Solve::new(tight),
    ]
}

#[test]
fn every_method_gives_up_at_a_timeout() {
    for solve in endless() {
        let outcome = solve.timeout(Duration::from_millis(30)).write(Format::Columns, Vec::new());
        assert!(matches!(&outcome, Err(Error::GaveUp(why)) if why.contains("timed out")), "{outcome:?}");
    }
}

#[test]
fn every_method_can_be_cancelled() {
    for (solve, timeout) in endless().iter().flat_map(|solve| [(solve, None), (solve, Some(Duration::MAX))]) {
        let cancel = Cancel::new();
        let solve = solve.clone().timeout(timeout).cancel(cancel.clone());
        let running = thread::spawn(move || solve.write(Format::Columns, Vec::new()));
        thread::sleep(Duration::from_millis(20));
        cancel.cancel();
        assert!(matches!(running.join().unwrap(), Err(Error::Cancelled)));
    }
}

#[test]
fn the_text_is_that_of_a_list_of_one_board_or_none() {
    for (n, &format) in [0, 1, 3, 11].iter().flat_map(|&n| Format::VARIANTS.iter().map(move |f| (n, f))) {
        let (mut text, mut listed) = (Vec::new(), Vec::new());
        Solve::new(empty(n)).method(Backtrack).write(format, &mut text).unwrap();
        List::new(empty(n)).limit(1).write(format, &mut listed).unwrap();
        assert_eq!(text, listed, "{n} {format:?}");
    }
}

#[test]
fn the_command_draws_small_boards_and_lists_large_ones() {
    assert_eq!(run(&mut queens("solve 4")).ok(), ".Q..\n...Q\nQ...\n..Q.\n");
    assert_eq!(run(&mut queens("solve 64")).ok().lines().count(), 64);
    for n in [65, 50_000] {
        let text = run(&mut queens(&format!("solve {n}"))).ok();
        let columns: Vec<u32> = text.trim_end().split(' ').map(|column| column.parse().unwrap()).collect();
        assert_eq!(columns, solved(&empty(n), |solve| solve));
    }
}

#[test]
fn the_exit_code_tells_a_proof_from_giving_up() {
    for (arguments, code, cause) in [
        ("solve 3", 1, "no solution"),
        ("solve 3 --seed 1", 1, "no solution"),
        ("solve 4 --queen 0,0", 1, "no solution"),
        ("solve 9 --queen 0,0 --queen 4,4 --method repair", 1, "attack each other"),
        ("solve 3 --queen 1,1 --method genetic", 1, "row 0"),
        ("solve 3 --method repair", 3, "gave up"),
        ("solve 2 --method genetic", 3, "gave up"),
        ("solve 1000000 --method constraint --timeout 20ms", 3, "timed out"),
    ] {
        let ran = run(&mut queens(arguments));
        assert_eq!((ran.code, ran.stdout.as_str()), (Some(code), ""), "{arguments}: {ran:?}");
        assert!(ran.stderr.contains(cause) && ran.stderr.lines().count() == 1, "{arguments}: {ran:?}");
    }
}

#[test]
fn giving_up_leaves_the_output_file_alone() {
    let folder = tempfile::tempdir().unwrap();
    let in_folder = |arguments| run(queens(arguments).current_dir(&folder));
    assert_eq!(in_folder("solve 4 --format columns -o board.txt").ok(), "");
    assert_eq!(in_folder("solve 3 --method repair -o board.txt").code, Some(3));
    in_folder("solve --board board.txt -o board.txt").refused("also an input");
    assert_eq!(fs::read_to_string(folder.path().join("board.txt")).unwrap(), "1 3 0 2\n");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn options_that_cannot_be_honoured_are_refused() {
    for (arguments, cause) in [
        ("solve", "board size"),
        ("solve 1000000001", "limit"),
        ("solve 8 --method construct --block 0,0", "only empty boards"),
        ("solve 8 --method construct --seed 1", "seed"),
        ("solve 8 --method backtrack --seed 1", "seed"),
        ("solve 33 --method backtrack", "limit of 32"),
        ("solve 10001 --format json", "columns"),
        ("solve 1000000000 --method genetic", "memory"),
        ("solve 8 --threads 5000", "limit"),
        ("solve 8 --seed -1", "whole number"),
        ("solve 8 --timeout 0", "above zero"),
        ("solve 8 --timeout soon", "30s"),
    ] {
        run(&mut queens(arguments)).refused(cause);
    }
}

/// `answers.tsv` in the folder has a heading, then rows of a file, its diagonals to use, and `yes` or `no`.
#[test]
#[ignore = "needs CSPLib's instances in the folder named by QUEENS_CSPLIB"]
fn csplib_instances_get_their_published_answers() {
    let folder = PathBuf::from(env::var_os("QUEENS_CSPLIB").expect("QUEENS_CSPLIB should name a folder"));
    let answers = fs::read_to_string(folder.join("answers.tsv")).unwrap();
    assert!(answers.lines().count() > 1);
    for line in answers.lines().skip(1) {
        let [file, diagonals, answer] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let reader = BoardReader::new().diagonals(diagonals.parse().ok());
        let puzzle = reader.puzzle(File::open(folder.join(file)).unwrap()).unwrap();
        for method in [Auto, Constraint] {
            match answer {
                "yes" => drop(solved(&puzzle, |solve| solve.method(method))),
                _ => assert_eq!(Solve::new(puzzle.clone()).method(method).run().unwrap(), None, "{line}"),
            }
        }
    }
}
