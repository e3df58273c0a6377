//! `check`, through the library and the command line.

mod common;

use std::fs;
use std::io::{Read, Seek, Write};
use std::path::Path;

use common::{Ran, naive, queens, run};
use proptest::prelude::*;
use queens::{Cancel, Check, Error, Fault, Flaw, MAX_NAMED_FAULTS, Puzzle, Report, Square};

const TEXT_FORMATS: [&str; 4] = ["board", "json", "jsonl", "columns"];

fn piped(arguments: &str, input: &str) -> Ran {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).and_then(|()| file.rewind()).unwrap();
    run(queens(arguments).stdin(file))
}

fn report(check: Check, text: &str) -> Report {
    check.read("text", text.as_bytes()).unwrap().finish().unwrap()
}

/// Boards as pairs, which show their base and cannot be taken for a grid of 0 and 1.
fn as_pairs<'a>(boards: impl IntoIterator<Item = &'a Vec<u32>>) -> String {
    let pairs = |board: &Vec<u32>| format!("{:?}\n", board.iter().enumerate().collect::<Vec<_>>());
    boards.into_iter().map(pairs).collect()
}

#[track_caller]
fn assert_faults(ran: Ran, expected: &[&str]) {
    assert_eq!((ran.code, ran.stdout.lines().collect::<Vec<_>>()), (Some(1), expected.to_vec()), "{ran:?}");
}

#[test]
fn every_text_format_reads_back_at_every_size() {
    for (n, count) in [1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724].into_iter().enumerate() {
        for format in TEXT_FORMATS {
            let text = run(&mut queens(&format!("list {n} --format {format}"))).ok();
            let sized = report(Check::new().size(n).all(true), &text);
            assert_eq!((sized.is_valid(), sized.n, sized.boards), (true, n, count), "{format}");
            if n > 0 && count > 0 || (n, format) == (0, "json") {
                assert_eq!(report(Check::new().all(true), &text), sized, "{format}");
            }
        }
    }
}

#[test]
fn each_flaw_is_named_with_its_board() {
    let boards = "1 3 0 2\n0 2 1 3\n\n2 0 3 0\n\n.Q..\n...Q\nQ..Q\n....\n\n.Q..\n....\nQ...\n..Q.\n";
    let expected = [
        "standard input, board 2 (line 2): the queens at 1,2 and 2,1 share a diagonal",
        "standard input, board 3 (line 4): the queens at 1,0 and 3,0 share a column",
        "standard input, board 4 (line 6): the queens at 2,0 and 2,3 share a row",
        "standard input, board 5 (line 11): row 1 has no queen",
        "not ok: 5 boards of n = 4, 4 wrong",
    ];
    assert_faults(piped("check", boards), &expected);
}

#[test]
fn all_names_what_is_repeated_and_missing() {
    let expected = [
        "standard input, board 3 (line 3): repeats board 1 (line 1): 4 2 0 5 3 1",
        "missing: 2 5 1 4 0 3",
        "missing: 3 0 4 1 5 2",
        "not ok: 3 boards of n = 6, 1 repeated, 2 missing",
    ];
    let boards = "5 3 1 6 4 2\n2 4 6 1 3 5\n5 3 1 6 4 2\n";
    assert_faults(piped("check --all", boards), &expected);
    assert_eq!(piped("check", boards).ok(), "ok: 3 boards of n = 6, no faults\n");
}

#[test]
fn json_is_one_object() {
    let ran = piped("check --all --json", "1 3 0 2\n1 3 0 2\n0 2 1 3\n");
    let object: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((ran.code, ran.stdout.lines().count()), (Some(1), 1));
    let fields = ["valid", "n", "boards", "wrong", "repeated"].map(|name| object[name].to_string());
    assert_eq!(fields, ["false", "4", "3", "1", "1"]);
    assert_eq!(object["faults"][0]["queens"].to_string(), "[[1,2],[2,1]]");
    assert_eq!(object["faults"][1]["first"]["line"], 1);
    assert_eq!(object["faults"][2]["columns"].to_string(), "[2,0,3,1]");
}

#[test]
fn what_is_passed_over_is_told() {
    let text = "Run 7\n1 3 0 2\n-------\n\npiece 1 goes in file 1\nSolution 2: 2 0 3 1\n";
    let ran = piped("check --quiet --json", text);
    assert_eq!(ran.stderr, "passed over 2 lines; the first is standard input, line 1: \"Run 7\"\n");
    let object: serde_json::Value = serde_json::from_str(&ran.ok()).unwrap();
    let first = &object["first_passed_over"];
    assert_eq!(
        (&object["passed_over"], &first["line"], &first["text"]),
        (&2.into(), &1.into(), &"Run 7".into())
    );
    assert_eq!(piped("check", "n = 4\n1 3 0 2\n").stderr, "");
}

#[test]
fn a_last_number_is_a_total_that_all_compares() {
    piped("check", "1 3 0 2\n39029188884\n").ok();
    piped("check --all", "1 3 0 2\n2 0 3 1\n2\n").ok();
    let wrong = "standard input, line 3: the total is 3, but the number of solutions is 2";
    assert_faults(
        piped("check --all", "1 3 0 2\n2 0 3 1\n3\n"),
        &[wrong, "not ok: 2 boards of n = 4, 1 wrong total"],
    );
    let short = ["missing: 2 0 3 1", "not ok: 1 board of n = 4, 1 missing"];
    assert_faults(piped("check --all", "1 3 0 2\n2\n"), &short);
}

#[test]
fn an_unused_first_slot_gets_a_hint() {
    for arguments in ["check --all", "check --size 4", "check --base 1"] {
        let ran = piped(arguments, "[0, 2, 4, 1, 3]\n[0, 3, 1, 4, 2]\n");
        assert!(ran.code != Some(0) && ran.stderr.contains("leading 0"), "{ran:?}");
    }
}

#[test]
fn each_judges_every_file_by_itself() {
    let folder = tempfile::tempdir().unwrap();
    let files =
        [("good", "1 3 0 2\n2 0 3 1"), ("five", "0 2 4 1 3"), ("torn", "[1, 3"), ("wrong", "0 2 1 3")];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let check = |arguments: &str| run(queens(&format!("check {arguments}")).current_dir(&folder));

    let verdicts = "good: ok: 2 boards of n = 4, no faults\nfive: ok: 1 board of n = 5, no faults\n";
    assert_eq!(check("--each good five").ok(), verdicts);
    assert_eq!(check("--each wrong good").code, Some(1));
    let ran = check("--each --json torn absent wrong good");
    let objects = ran.stdout.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let found: Vec<_> =
        objects.map(|it| format!("{} {} {}", it["file"], it["valid"], it["error"].is_string())).collect();
    assert_eq!(
        found,
        ["\"torn\" false true", "\"absent\" false true", "\"wrong\" false false", "\"good\" true false"]
    );
    assert_eq!(ran.code, Some(2));
    for arguments in ["--json torn", "--json --board torn good"] {
        let ran = check(arguments);
        assert!(
            ran.code == Some(2) && ran.stdout.starts_with(r#"{"valid":false,"error":"torn, line 1"#),
            "{ran:?}"
        );
    }
}

#[test]
fn an_option_set_after_a_read_does_not_hide_its_faults() {
    let outcome = Check::new().read("text", "0 2 1 3".as_bytes()).unwrap().all(true).finish();
    assert!(matches!(outcome, Err(Error::Invalid(reason)) if reason.contains("before")));
}

#[test]
fn options_say_what_a_puzzles_files_mean() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("walls", "n = 8\nwalls: b4 c6"),
        ("pair", "2 3"),
        ("list", "0 0 0 6 0 0 0"),
        ("stars", "*..\n...\n..."),
    ];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let command = |arguments: &str| run(queens(arguments).current_dir(&folder));

    assert_eq!(command("count --block-file walls").ok(), "81\n");
    assert_eq!(command("count --queen-file walls").ok(), "1\n");
    assert_eq!(command("count --base 1 --board list").ok(), "6\n");
    assert_eq!(command("count --symbols Q*. --board stars").ok(), "0\n");
    let by_options = command("list 8 --queen 1,2 --block b4 --block c6").ok();
    assert_eq!(command("list 8 --base 1 --queen-file pair --block-file walls").ok(), by_options);
    command("count --board walls").refused("--queen-file or --block-file");
    command("count 8 --base 1").refused("none is used");
    command("count --queen-file - --block-file -").refused("only once");
    command("solve 8 --base 0 --queen-file pair --block-file walls -o walls").refused("also an input");
}

#[test]
fn all_with_one_board_of_a_large_size_names_a_few_and_stops() {
    let board: Vec<u32> = (1..22).step_by(2).chain((0..22).step_by(2)).collect();
    let found = report(Check::new().all(true), &format!("{board:?}"));
    assert_eq!((found.wrong, found.faults.len(), found.more_missing), (0, MAX_NAMED_FAULTS, true));
    piped("check --all --size 33", "").refused("limit");
}

#[test]
fn a_large_board_is_checked_to_its_last_row() {
    let n = 300_000;
    let mut board: Vec<u32> = (1..n).step_by(2).chain((0..n).step_by(2)).collect();
    assert!(report(Check::new(), &format!("{board:?}")).is_valid());
    board[n as usize - 1] = 1;
    let found = report(Check::new(), &format!("{board:?}"));
    let clash = Flaw::Clash(Square::new(0, 1), Square::new(n - 1, 1));
    assert!(matches!(found.faults[..], [Fault::Wrong { flaw, .. }] if flaw == clash), "{found:?}");
}

#[test]
fn files_are_one_list_and_are_held_to_the_puzzle() {
    let folder = tempfile::tempdir().unwrap();
    let files = [("a", "1 3 0 2"), ("b", "3 1 4 2"), ("five", "0 2 4 1 3"), ("empty", "")];
    let puzzles = [("fixed", "..Q.\n....\n....\n...."), ("blocked", "....\n#...\n....\n....")];
    files.iter().chain(&puzzles).for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let check = |arguments: &str| run(queens(&format!("check {arguments}")).current_dir(&folder));

    assert_eq!(check("--all b a").ok(), "ok: 2 boards of n = 4, every solution exactly once\n");
    check("--all --board fixed b").ok();
    let verdict = "not ok: 2 boards of n = 4, 1 wrong";
    assert_faults(
        check("--board fixed a b"),
        &["a, board 1 (line 1): the puzzle's queen at 0,2 is not there", verdict],
    );
    let blocked = "b, board 1 (line 1): the queen at 1,0 stands on a blocked square";
    assert_faults(check("--board blocked a b"), &[blocked, verdict]);
    check("a five").refused("five, line 1: here n = 5, but n = 4");
    check("--board fixed five").refused("five, line 1");
    check("--board fixed --size 5 five").refused("fixed, line 1");
    check("a empty").refused("empty holds no board");
    check("a absent").refused("cannot read absent");
    check("--board -").refused("only once");
}

#[test]
fn no_board_is_an_error_unless_there_is_no_solution() {
    for arguments in ["check", "check --all", "check --size 3", "check --all --size 4"] {
        piped(arguments, "No solutions.\n").refused("no board");
    }
    piped("check --all --size 3", "No solutions.\n").ok();
}

#[test]
fn puzzle_options_add_to_the_file() {
    let list = "list --format columns --board -";
    let corner = "#....\n.....\n.....\n.....\n.....\n";
    assert_eq!(piped(&format!("{list} --queen c3 --block 0,1"), corner).ok(), "3 0 2 4 1\n");
    let clash = piped("count --board - --queen a5", corner);
    assert!(clash.stderr.contains("the fixed queen at 0,0 stands on a blocked square"), "{clash:?}");
    assert_eq!(clash.ok(), "0\n");
    piped("count 6 --board -", corner).refused("standard input, line 1: here n = 5, but n = 6");
    piped("count 8 --queen 8,0", "").refused("off the 8 by 8 board");
}

#[test]
fn an_observers_last_call_says_that_the_check_is_done() {
    let (sender, shares) = std::sync::mpsc::channel();
    let check = Check::new().expected_bytes(7).progress(move |progress| sender.send(progress.done).unwrap());
    assert!(report(check, "1 3 0 2").is_valid());
    assert_eq!(shares.try_iter().last(), Some(1.0));
}

#[test]
fn cancelling_stops_an_endless_board() {
    struct CancelsWhenRead(Cancel);
    impl Read for CancelsWhenRead {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.cancel();
            b"999999999 ".as_slice().read(buffer)
        }
    }
    let cancel = Cancel::new();
    let outcome = Check::new().cancel(cancel.clone()).read("endless", CancelsWhenRead(cancel));
    assert!(matches!(outcome, Err(Error::Cancelled)));
}

proptest! {
    #![proptest_config(common::seeded(100))]

    #[test]
    fn a_board_passes_only_if_the_naive_solver_finds_it(puzzle in common::puzzles(6), seed: u64) {
        let n = puzzle.size();
        let mut boards = naive(&Puzzle::new(n).unwrap());
        boards.push((0..n).map(|row| (seed >> (8 * row)) as u32 % n as u32).collect());
        let solutions = naive(&puzzle);
        for board in &boards {
            let found = report(Check::new().puzzle(puzzle.clone()), &as_pairs([board]));
            prop_assert_eq!(found.is_valid(), solutions.contains(board), "{:?}", board);
        }
    }

    #[test]
    fn all_takes_any_order_and_notices_any_one_missing(puzzle in common::puzzles(8), turn: usize) {
        let mut solutions = naive(&puzzle);
        let all = || Check::new().puzzle(puzzle.clone()).all(true);
        let check = |boards: &[Vec<u32>]| report(all(), &as_pairs(boards));
        let turn = turn % solutions.len().max(1);
        solutions.rotate_left(turn);
        prop_assert!(check(&solutions).is_valid());
        if let [left_out, rest @ ..] = &solutions[..] && !rest.is_empty() {
            let faults = check(rest).faults;
            prop_assert!(matches!(&faults[..], [Fault::Missing(found)] if found.columns() == left_out));
        }
    }

    #[test]
    fn a_puzzles_listing_reads_back(puzzle in common::puzzles(9), format in 0..TEXT_FORMATS.len()) {
        let mut command = queens(&format!("list {} --format {}", puzzle.size(), TEXT_FORMATS[format]));
        command.args(puzzle.queens().iter().map(|square| format!("--queen={square}")));
        command.args(puzzle.blocked().iter().map(|square| format!("--block={square}")));
        let text = run(&mut command).ok();
        let columns = |board: queens::Board| board.queens().map(|queen| queen.column).collect::<Vec<_>>();
        let boards = queens::BoardReader::new().boards(text.as_bytes()).map(|board| columns(board.unwrap()));
        prop_assert_eq!(boards.collect::<Vec<_>>(), naive(&puzzle));
    }
}

/// Runs a folder of samples. Its `expected.tsv` has a header, then for each file its name, the command that
/// it is appended to, the exit code, and for code 0 the output of a `count` or a `list`.
#[test]
#[ignore = "needs QUEENS_SAMPLES to name a folder of boards with an expected.tsv"]
fn a_folder_of_samples_gives_its_expected_results() {
    let folder = std::env::var_os("QUEENS_SAMPLES").expect("QUEENS_SAMPLES names the folder");
    let table = fs::read_to_string(Path::new(&folder).join("expected.tsv")).unwrap();
    assert!(table.lines().count() > 1, "expected.tsv has no rows");
    for row in table.lines().skip(1) {
        let [file, command, code, output] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let ran = run(queens(command).arg(file).current_dir(&folder));
        assert_eq!(ran.code, code.parse().ok(), "{row}: {ran:?}");
        if code == "0" && !output.is_empty() {
            assert_eq!(ran.stdout.trim_end(), output, "{row}");
        }
    }
}
