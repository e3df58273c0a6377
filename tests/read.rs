//! The board reader: the forms that it takes, what it refuses, and its limits.

mod common;

use std::io::{self, Read};

use queens::{BoardReader, Puzzle, Square, read_square};

/// The board that most forms below spell. No symmetry maps it to itself, so a mirrored reading shows.
const FIVE: [u32; 5] = [0, 2, 4, 1, 3];

fn filled(columns: &[u32]) -> Puzzle {
    Puzzle::new(columns.len()).unwrap().with_queens((0..).zip(columns.iter().copied())).unwrap()
}

fn read(text: &str, n: Option<usize>) -> Result<Puzzle, String> {
    BoardReader::new().size(n).puzzle(text.as_bytes()).map_err(|error| error.to_string())
}

fn stream(input: impl Read, n: Option<usize>) -> Result<Vec<Vec<u32>>, String> {
    let columns = |board: queens::Board| board.queens().map(|queen| queen.column).collect();
    let boards = BoardReader::new().size(n).boards(input);
    boards.map(|board| board.map(columns).map_err(|error| error.to_string())).collect()
}

#[track_caller]
fn assert_refused(result: Result<impl std::fmt::Debug, String>, line: u64, cause: &str) {
    let message = result.expect_err(cause);
    assert!(message.starts_with(&format!("line {line}: ")) && message.contains(cause), "{message}");
}

/// A grid of `FIVE`, with `row` given each row's index and its squares joined by `between`.
fn grid(queen: &str, empty: &str, between: &str, row: impl Fn(usize, String) -> String) -> String {
    let squares = |at| (0..5).map(|column| if column == at { queen } else { empty }).collect::<Vec<_>>();
    FIVE.iter().enumerate().map(|(index, &at)| row(index, squares(at).join(between)) + "\n").collect()
}

fn plain(queen: &str, empty: &str, between: &str) -> String {
    grid(queen, empty, between, |_, row| row)
}

fn forms_of_five() -> Vec<String> {
    let mut forms = [
        "0 2 4 1 3",
        "1,3,5,2,4",
        "0\t2\t4\t1\t3",
        "\"1\";\"3\";\"5\";\"2\";\"4\"",
        "[0, 2, 4, 1, 3]",
        "(1, 3, 5, 2, 4)",
        "[0. 2. 4.\n 1. 3.]",
        "[\n  0,\n  2,\n  4,\n  1,\n  3\n]",
        "0\n2\n4\n1\n3",
        "13524",
        "02413",
        "q = [1, 3, 5, 2, 4];\n----------\n% time: 0.02 s",
        "Solution 1: 0 2 4 1 3\nSeed: 20270102",
        "Solution: 13524",
        "1. 0 2 4 1 3",
        "1) [0, 2, 4, 1, 3] (0.01 s)",
        "2027-01-02 10:31:38\n0 2 4 1 3",
        "[info] searching (run 2, seed 7)\n0 2 4 1 3",
        "5\n0 2 4 1 3",
        "0 2 4 1 3\n1",
        r#"{"n": 5, "queens": [0, 2, 4, 1, 3]}"#,
        "[[0, 0], [1, 2], [2, 4], [3, 1], [4, 3]]",
        "(5,4) (1,1) (2,3)\n(3,5) (4,2)",
        "row,column\n0,0\n1,2\n\n2,4\n3,1\n4,3",
        "q(1,1). q(2,3). q(3,5). q(4,2). q(5,4).",
        "a5 c4 e3 b2 d1",
        "Qa5, Qc4, Qe3, Qb2, Qd1",
        "[\"A5\", \"C4\", \"E3\", \"B2\", \"D1\"]",
        "a5\nc4\ne3\nb2\nd1",
        "Q4/2Q2/4Q/1Q3/3Q1",
        "Q4/2q2/4Q/1Q3/3Q1 w - - 0 1",
        "Q.... ..Q.. ....Q .Q... ...Q.",
        "Q..../..Q../....Q/.Q.../...Q.",
        "['Q....', '..Q..', '....Q', '.Q...', '...Q.']",
        r#"[["10000","00100","00001","01000","00010"]]"#,
    ]
    .map(String::from)
    .to_vec();
    for (queen, empty) in [("Q", "."), ("q", "_"), ("Q", "-"), ("1", "0"), ("♛", "·"), ("Q", "x"), ("Q", "*")]
    {
        forms.extend(["", " ", ",", "\t", " | "].map(|between| plain(queen, empty, between)));
    }
    forms.extend([",", ";", "\t"].map(|between| plain("Q", "", between)));
    let rule = "  +---+---+---+---+---+";
    let boxed = grid("Q", " ", " | ", |index, row| format!("{} | {row} |\n{rule}", 5 - index));
    forms.extend([
        format!("    a   b   c   d   e\n{rule}\n{boxed}"),
        format!("┌─────┐\n{}└─────┘", grid("♕", ".", "", |_, row| format!("│{row}│"))),
        format!("  0 1 2 3 4\n{}", grid("Q", ".", " ", |index, row| format!("{index} {row}"))),
        format!("{}  1 2 3 4 5", grid("Q", ".", " ", |index, row| format!("{0} {row} {0}", index + 1))),
        format!(",0,1,2,3,4\n{}", grid("Q", "", ",", |index, row| format!("{index},{row}"))),
        format!("My board,,,,\n,,,,\n{},,,,\n", plain("Q", "", ",")),
        format!("# Five queens (run 2)\n\n-----\n{}-----\nDone.", plain("Q", "-", "")),
        format!("5\n{}", plain("1", "0", "")),
        format!("[{}]", grid("1.", "0.", " ", |_, row| format!(" [{row}]"))),
        format!("[{}]", grid("'Q'", "' '", ", ", |_, row| format!("\t[{row}],"))),
        grid("1", "0", " | ", |index, row| format!("{} | {row} |", index + 1)),
        grid("1", "0", ", ", |_, row| format!("{{{row}}},")),
        grid("[Q]", "[ ]", "", |_, row| row),
        grid("Q", ".", " ", |index, row| format!("Row {index}: {row}")),
        grid("Q", ".", "", |_, row| row + "\n"),
        plain("1", "", ";"),
    ]);
    forms
}

#[test]
fn every_form_gives_the_same_board() {
    for form in forms_of_five() {
        for n in [None, Some(5)] {
            assert_eq!(read(&form, n), Ok(filled(&FIVE)), "with size {n:?}:\n{form}");
        }
    }
}

/// Hands over one byte at a time, as a slow pipe may.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(1).read(buffer)
    }
}

#[test]
fn line_ends_and_encodings_change_nothing() {
    for form in forms_of_five() {
        let marked = format!("\u{feff}{}", form.replace('\n', "\r\n"));
        let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
        let old_mac = form.replace('\n', "\r").into_bytes();
        for bytes in [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), marked.clone().into(), old_mac] {
            assert_eq!(stream(Trickle(&bytes), None), Ok(vec![FIVE.to_vec()]), "{form}");
        }
    }
}

#[test]
fn partial_boards_keep_their_empty_rows_and_blocked_squares() {
    let queen = Puzzle::new(4).unwrap().with_queens([(2, 0)]).unwrap();
    let forms =
        ["....\n....\nQ...\n....", "----\n----\nQ---\n----", ",,,\n,,,\nQ,,,\n,,,", "4/4/Q3/4", "n = 4\na2"];
    for form in forms.into_iter().chain(["Title\n_ _ _ _\n\n_ _ _ _\n\nQ _ _ _\n\n_ _ _ _", "N=4\n(2, 0)"]) {
        assert_eq!(read(form, None), Ok(queen.clone()), "{form}");
    }
    assert_eq!(read("2,0", Some(4)), Ok(queen.clone()));
    assert_eq!(
        read("# # . .\n. . . .\nQ . . .\n. . . .", None),
        Ok(queen.with_blocked([(0, 0), (0, 1)]).unwrap())
    );
    assert_eq!(read("---\n---\n---", None), Ok(Puzzle::new(3).unwrap()));
}

#[test]
fn streams_are_cut_into_the_right_boards() {
    let both = vec![vec![1, 3, 0, 2], vec![2, 0, 3, 1]];
    for text in [
        ".Q..\n...Q\nQ...\n..Q.\n..Q.\nQ...\n...Q\n.Q..",
        "1\n.Q..\n...Q\nQ...\n..Q.\n2\n..Q.\nQ...\n...Q\n.Q..",
        ",Q,,\n,,,Q\nQ,,,\n,,Q,\n,,,\n,,Q,\nQ,,,\n,,,Q\n,Q,,",
        "2\n2 4 1 3\n3 1 4 2",
        "[2 4 1 3 ] [3 1 4 2 ]",
        "2413\n3142\n2",
        "1\n3\n0\n2\n\n2\n0\n3\n1",
        "0 1\n1 3\n2 0\n3 2\n\n0 2\n1 0\n2 3\n3 1",
        "(0,1) (1,3) (2,0) (3,2)\n(0,2) (1,0) (2,3) (3,1)",
        "[[[0,1],[1,3],[2,0],[3,2]],[[0,2],[1,0],[2,3],[3,1]]]",
        "b4 d3 a2 c1\nc4 a3 d2 b1",
        "1 3 0 2\n2Q1/Q3/3Q/1Q2",
    ] {
        assert_eq!(stream(text.as_bytes(), None), Ok(both.clone()), "{text}");
    }
}

#[test]
fn lists_that_look_like_labels_or_rows_are_boards_when_no_grid_claims_them() {
    let boards = stream("0 0 0 0\n0 1 2 3\n0 1 0 0".as_bytes(), None);
    assert_eq!(boards, Ok(vec![vec![0, 0, 0, 0], vec![0, 1, 2, 3], vec![0, 1, 0, 0]]));
    assert_eq!(stream("0 1".as_bytes(), None), Ok(vec![vec![0, 1]]));
}

#[test]
fn a_later_board_shows_the_base_of_an_earlier_one() {
    assert_eq!(stream("2 2 1 3\n2 4 1 3".as_bytes(), None).unwrap()[0], [1, 1, 0, 2]);
    assert_eq!(stream("2 2 1 3\n1 3 0 2".as_bytes(), None).unwrap()[0], [2, 2, 1, 3]);
}

#[test]
fn a_line_longer_than_a_piece_is_read_whole() {
    let columns: Vec<u32> = (0..400_000).rev().collect();
    let spaced = format!("{columns:?}").replace(',', "");
    for text in [format!("q = {columns:?};"), spaced[1..spaced.len() - 1].to_string()] {
        assert!(stream(text.as_bytes(), None) == Ok(vec![columns.clone()]));
    }
    let json = format!("[{}]", vec![r#"["Q....","..Q..","....Q",".Q...","...Q."]"#; 60_000].join(","));
    assert!(stream(json.as_bytes(), None) == Ok(vec![FIVE.to_vec(); 60_000]));
}

#[test]
fn a_guess_that_could_change_the_answer_is_refused() {
    for symbol in ["*", "x", "X", "o", "O"] {
        let cause = format!("{symbol} may mean a queen or a blocked square; write Q");
        for text in ["...\n.?.\n...", "Q..\n.?.\n...", "Q##\n???\n???"] {
            assert_refused(read(&text.replace('?', symbol), None), 2, &cause);
        }
    }
    assert_refused(read("Q..\n..1\n...", None), 2, "1 may mean");
    assert_refused(read("[[1, 2], [3, 3]]", Some(8)), 1, "from 0 or from 1");
    assert_refused(read("2 2 1 3", None), 1, "from 0 or from 1");
    assert_refused(read("[[0, 2], [3, 3]]", None), 1, "give the size");
    assert_refused(read("a1 c4", None), 1, "give the size");
    assert_refused(read("Blocked squares:\n0,1\n2,2", Some(4)), 2, "blocked squares");
    assert_refused(read("col,row\n0,1\n2,2", Some(4)), 2, "column first");
    assert_refused(read("----\n----\nQ---\n----\n----", None), 1, "a rule or an empty row");
    assert_refused(read("0 1 0 0 0 0 0 1 1 0 0 0 0 0 1 0", None), 1, "1 row of 16");
    assert_refused(stream(" Q\n   Q\nQ\n  Q".as_bytes(), None), 2, "empty squares left out");
}

#[test]
fn a_line_that_might_be_part_of_a_board_is_never_skipped() {
    for line in [
        "2 0 3 l",
        "2 0 three 1",
        "2 0 3 1 ok",
        "2 0 3 1: ok",
        "the second one found is 2 0 3 1",
        "% 2 0 3 1",
        "2 0 -1 1",
        "2,,3,1",
        "2-0-3-1",
        "2.5 0 3 1",
        "..Q. first",
        "..Z.",
        ".Q..  ..Q.",
        "2K1/Q3/3Q/1Q2",
        "c4 a3 d2 b",
        "c4, oops, d2",
        "[2, null, null, 1]",
        "[\"abcd\", \"efgh\"]",
        "(None, 2)",
        "FFTF",
        "False False True False",
    ] {
        assert_refused(stream(format!("1 3 0 2\n{line}\n").as_bytes(), None), 2, "cannot read");
    }
    assert_refused(stream("1 3 0 2\n2".as_bytes(), None), 2, "2 is not a board");
    assert_refused(stream("3\n1 3 0 2".as_bytes(), None), 1, "3 is not a board");
}

#[test]
fn bad_input_is_named_by_line_and_cause() {
    assert_refused(read("", None), 1, "no board");
    assert_refused(read("Title\r\n....\r\n...\r\n", None), 3, "3 squares, but the row on line 2 has 4");
    assert_refused(read("....\n....\n....", None), 1, "3 rows of 4");
    assert_refused(read("....\n....\n....\n----", None), 1, "3 rows of 4");
    assert_refused(stream("...\n...\n\n...\n...\n...".as_bytes(), None), 1, "2 rows of 3");
    assert_refused(stream("[[\"...\",\"...\"],\n[\"...\"]]".as_bytes(), None), 1, "2 rows of 3");
    assert_refused(read("\n1 3 0 2", Some(5)), 2, "n = 4, but n = 5");
    assert_refused(read("n = 5\n1 3 0 2", None), 2, "line 1 has n = 5");
    assert_refused(read("1 3 0 2\n2 0 3 1", None), 2, "second board");
    assert_refused(read("1 3 0 7", None), 1, "7 is off the 4 by 4 board");
    assert_refused(read("a1 e2", Some(4)), 1, "e2 is off");
    assert_refused(stream("1 3 0 2\n3 1 4 2".as_bytes(), None), 2, "line 1 counts from 0");
    assert_refused(read("\n[[1, 3, 0, 2],", None), 2, "never closed");
    assert_refused(read("Title\n\u{7f}ELF\0\0", None), 2, "binary");
}

/// One text, over and over.
struct Endless(std::iter::Cycle<std::str::Bytes<'static>>);

impl Read for Endless {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        buffer.fill_with(|| self.0.next().unwrap());
        Ok(buffer.len())
    }
}

#[test]
fn endless_input_is_refused_early() {
    let texts =
        ["\0", ".", "y\n", "\n", " ", "hello\n", "[", "[]", "1 ", ". ", "5\n", "0 1\n", "a1 ", "-\n", ","];
    for text in texts.into_iter().chain(["2 2 2 2\n", "Q\n", "7", "n = 8\n", "(1,2)"]) {
        let mut input = Endless(text.bytes().cycle()).take(16 << 20);
        assert!(stream(&mut input, None).is_err() && input.limit() > 0, "{text:?}");
    }
}

#[test]
fn a_huge_size_in_a_tiny_file_is_refused() {
    for text in [
        "n = 99999999999999999999999\n0 1",
        "letting n = 1000000001\nletting init = []",
        "n = 1000000000\ndiags = [[999999999, 1]]",
        "999999999/999999999/999999999/999999999",
        "1 2 99999999999",
    ] {
        assert!(read(text, None).unwrap_err().contains("limit"), "{text}");
    }
}

#[test]
fn csplib_families_are_read_with_their_own_bases() {
    let board = || Puzzle::new(4).unwrap();
    let completion = "language ESSENCE' 1.0\n$ two queens\nletting n be 4\nletting init = [[0, 1], [2, 0],]";
    assert_eq!(read(completion, None), Ok(board().with_queens([(0, 1), (2, 0)]).unwrap()));
    let blocked = "letting n = 4\nletting blocks = [[1,2],\n[4,3],\n]";
    assert_eq!(read(blocked, Some(4)), Ok(board().with_blocked([(0, 1), (3, 2)]).unwrap()));

    let text = "n =  4\nnumdiags =  2\ndiags =  [[1, 0], [5, 1]]\n";
    let first =
        |count| BoardReader::new().diagonals(count).puzzle(text.as_bytes()).map_err(|it| it.to_string());
    assert_eq!(first(0), Ok(board()));
    assert_eq!(first(1).unwrap().blocked(), [Square::new(0, 2), Square::new(1, 3)]);
    assert_eq!(read(text, None), Ok(board().with_blocked([(0, 2), (1, 3), (2, 3), (3, 2)]).unwrap()));
    assert_refused(first(3), 3, "the file has 2");
    assert!(BoardReader::new().diagonals(1).puzzle("1 3 0 2".as_bytes()).is_err());
}

#[test]
fn faulty_csplib_files_are_refused() {
    assert_refused(read("letting n = 4\nletting blocks = [[1,1],\n[0,2]]", None), 3, "counts from 1");
    assert_refused(read("letting n = 4\nletting init = [[1,4]]", None), 2, "counts from 0");
    assert_refused(read("letting n = 4\nletting init = [[1,2],", None), 2, "cut short");
    assert_refused(read("letting n = 4\nletting init = [[1,2,3],[0]]", None), 2, "pairs");
    assert_refused(read("letting n = 4\nletting init = [[-1,2]]", None), 2, "\"-1\"");
    assert_refused(read("letting n = 4\nletting init = []", Some(5)), 1, "n = 5");
    assert_refused(read("n = 4\nnumdiags = 2\ndiags = [[1, 0]]", None), 2, "lists 1");
    assert_refused(read("n = 4\ndiags = [[7, 0]]", None), 2, "no diagonal");
}

#[test]
fn a_square_is_a_pair_from_zero_or_chess_notation() {
    assert_eq!(read_square("2,5", 8).unwrap(), Square::new(2, 5));
    assert_eq!(read_square("b4", 10).unwrap(), Square::new(6, 1));
    for text in ["8,0", "a9", "i1", "a0", "2", "-1,2", "1,2,3", ""] {
        assert!(read_square(text, 8).is_err(), "{text}");
    }
}

proptest::proptest! {
    #![proptest_config(common::seeded(200))]

    #[test]
    fn a_puzzle_drawn_as_a_grid_reads_back(puzzle in common::puzzles(12), style in 0..4usize) {
        // Below that a row of 0 is a number or a pair, and a dash is a rule.
        proptest::prop_assume!(style == 0 || puzzle.size() > 2);
        let (empty, between) = [(".", ""), ("-", ""), ("_", " "), ("0", ",")][style];
        let n = puzzle.size() as u32;
        let symbol = |square| match (puzzle.queens().contains(&square), puzzle.is_blocked(square)) {
            (true, _) => "Q",
            (_, true) => "#",
            _ => empty,
        };
        let row = |row| (0..n).map(|column| symbol(Square::new(row, column))).collect::<Vec<_>>().join(between);
        let text = (0..n).map(row).collect::<Vec<_>>().join("\n");

        let found = read(&text, None).unwrap();
        assert_eq!((found.size(), found.queens()), (puzzle.size(), puzzle.queens()), "{text}");
        let visible = puzzle.blocked().iter().filter(|square| !puzzle.queens().contains(square));
        assert!(found.blocked().iter().eq(visible), "{text}");
    }
}
