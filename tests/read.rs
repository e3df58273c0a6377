//! The board reader: the forms that it takes, what it refuses, and its limits.

mod common;

use std::io::{self, Read};

use queens::{Base, BoardReader, Puzzle, Square, Symbols, read_square};

/// The board that most forms below spell. No symmetry maps it to itself, so a mirrored reading shows.
const FIVE: [u32; 5] = [0, 2, 4, 1, 3];

fn filled(columns: &[u32]) -> Puzzle {
    Puzzle::new(columns.len()).unwrap().with_queens((0..).zip(columns.iter().copied())).unwrap()
}

fn read(text: &str, n: Option<usize>) -> Result<Puzzle, String> {
    BoardReader::new().size(n).puzzle(text.as_bytes()).map_err(|error| error.to_string())
}

fn read_with(reader: BoardReader, text: &str) -> Result<Puzzle, String> {
    reader.puzzle(text.as_bytes()).map_err(|error| error.to_string())
}

fn marked(symbols: &str) -> BoardReader {
    BoardReader::new().symbols(symbols.parse::<Symbols>().unwrap())
}

fn puzzle(n: usize, queens: &[(u32, u32)], blocked: &[(u32, u32)]) -> Result<Puzzle, String> {
    Ok(Puzzle::new(n).unwrap().with_queens(queens.to_vec()).unwrap().with_blocked(blocked.to_vec()).unwrap())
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
        "0.000e+00 2.000e+00 4.000e+00 1.000e+00 3.000e+00",
        "[np.int64(0), np.int64(2), np.int32(4), np.uint8(1), np.float64(3.0)]",
        "q = array1d(1..5, [1, 3, 5, 2, 4]);",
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
    assert_refused(read("2 2 1 3", None), 1, "--base 0 or --base 1");
    assert_refused(read("[[0, 2], [3, 3]]", None), 1, "give the size");
    assert_refused(read("a1 c4", None), 1, "give the size");
    assert_refused(read(r#"{"size": 8, "queens": [[0, 0]]}"#, None), 1, "give the size");
    assert_refused(read("Blocked squares:\n0,1\n2,2", Some(4)), 2, "blocked squares");
    assert_refused(read("col,row\n0,1\n2,2", Some(4)), 2, "column first");
    assert_refused(read("----\n----\nQ---\n----\n----", None), 1, "a rule or an empty row");
    assert_refused(read("0 1 0 0 0 0 0 1 1 0 0 0 0 0 1 0", None), 1, "1 row of 16");
    assert_refused(stream(" Q\n   Q\nQ\n  Q".as_bytes(), None), 3, "empty squares left out");
}

#[test]
fn squares_are_queens_only_with_no_label_or_that_of_queens() {
    let two = [(4, 1), (0, 2)];
    for squares in ["b4 c8", "(4,1) (0,2)", "[[4, 1], [0, 2]]", "\n4 1\n0 2", "\n\nb4\nc8"] {
        for label in ["", "queens:", "Queen =", "# QUEENS\n", "My puzzle\nqueens:"] {
            let text = format!("n = 8\n{label} {squares}");
            assert_eq!(read(&text, None), puzzle(8, &two, &[]), "{text}");
        }
        for label in ["walls:", "gesperrt =", "no queens:", "Стены\n", "x:", "walls\nn = 8\n", "row,col\n"]
        {
            let text = format!("n = 8\n{label} {squares}");
            assert!(read(&text, None).unwrap_err().contains("--queen-file or --block-file"), "{text}");
            let reader = BoardReader::new();
            assert_eq!(reader.block_file(text.as_bytes()).ok(), puzzle(8, &[], &two).ok(), "{text}");
            assert_eq!(reader.queen_file(text.as_bytes()).ok(), puzzle(8, &two, &[]).ok(), "{text}");
        }
    }
    let json = r#"{"n": 8, "name": "mine", "init": [[4, 1], [0, 2]], "level": "easy"}"#;
    assert_eq!(read(json, None), puzzle(8, &two, &[]));
    for text in [
        r#"{"n": 4, "removed": [[0, 0]]}"#,
        "n = 4\n(0,1) (2,2) are walls",
        "n = 4\na1 b3\nThese are walls.",
        "n = 4\nw(0,1). w(2,2).",
        "n = 4\nqueens: a1\nwalls: b3",
        "holes: a1 b2 c3 d4",
        "holes: (0,0)",
    ] {
        assert!(read(text, None).unwrap_err().contains("--block-file"), "{text}");
    }
}

#[test]
fn a_file_of_squares_holds_one_kind() {
    let blocked =
        |text: &str| BoardReader::new().size(4).block_file(text.as_bytes()).map_err(|it| it.to_string());
    let crowded = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1)];
    assert_eq!(blocked("(0,0) (0,1) (0,2) (1,0)\n\n(1,1)"), puzzle(4, &[], &crowded));
    assert_eq!(blocked("b4 d3 a2 c1"), puzzle(4, &[], &[(0, 1), (1, 3), (2, 0), (3, 2)]));
    assert_refused(blocked(""), 1, "no board");
    assert_refused(blocked("NaN,1\n0,2"), 1, "may name a square");
    assert_refused(blocked("a1\nb3x"), 2, "may name a square");
    assert_refused(blocked("queens: a1\nwalls: b3"), 2, "split the file");
    assert_refused(blocked("queens: b4 d3\nwalls: a2 c1"), 2, "split the file");
    assert_refused(blocked("0 1 2 3"), 1, "--board");
    assert_refused(blocked("see the picture"), 1, "no board");
    assert!(BoardReader::new().queen_file("#.\n..".as_bytes()).is_err());
}

#[test]
fn a_first_pair_that_may_be_a_header_is_refused_under_any_option() {
    let text = "7 2\n2 5\n4 1";
    for reader in [BoardReader::new(), BoardReader::new().size(7).base(Base::One)] {
        let input = text.as_bytes();
        for outcome in [reader.puzzle(input), reader.queen_file(input), reader.block_file(input)] {
            assert_refused(outcome.map_err(|error| error.to_string()), 1, "may be a header");
        }
    }
    assert_eq!(read("2 5\n7 2\n4 1", Some(7)), puzzle(7, &[(1, 4), (6, 1), (3, 0)], &[]));
}

#[test]
fn a_puzzles_remark_that_may_name_a_square_is_refused() {
    let empty = ".....\n".repeat(5);
    for remark in
        ["queen at a1", "# Qb2 is fixed", "row 2, column 3 is blocked", "x=0 y=4", "wall r2c3", "not 1-4"]
    {
        assert_refused(read(&format!("{empty}{remark}"), None), 6, "may name a square");
        assert_refused(read(&format!("{remark}\n{empty}"), None), 1, "may name a square");
    }
    assert_refused(read("n = 8\nb4 c6 # walls", None), 2, "may name a square");
    let record = format!("{empty}[{{\n\"row\": 1,\n\"column\": 2\n}}]");
    assert_refused(read(&record, None), 7, "may name a square");
    for remark in
        ["Puzzle 3 (5x5)", "5 queens, level 2", "A 5 by 5 board", "saved 2027-01-02", "v2.1", "1 of 60"]
    {
        assert_eq!(read(&format!("{remark}\n{empty}"), None), puzzle(5, &[], &[]), "{remark}");
    }
}

#[test]
fn the_number_below_the_base_is_a_free_row() {
    let (from_zero, from_one) = (BoardReader::new().base(Base::Zero), BoardReader::new().base(Base::One));
    assert_eq!(read("[-1, -1, 3, -1, 0]", None), puzzle(5, &[(2, 3), (4, 0)], &[]));
    assert_eq!(read("-1\n2\n-1\n-1", None), puzzle(4, &[(1, 2)], &[]));
    for (list, queens) in
        [("0 0 4 0 1", &[(2, 3), (4, 0)][..]), ("0,1,0,0,0", &[(1, 0)]), ("00300", &[(2, 2)])]
    {
        assert_refused(read(list, None), 1, "--base 1");
        assert_eq!(read_with(from_one, list), puzzle(5, queens, &[]), "{list}");
    }
    assert_refused(read("2 4 0 3", None), 1, "--base 1");
    assert_refused(read_with(from_one, "2 -1 1 3"), 1, "-1 is off");
    assert_refused(read_with(from_zero, "2 4 1 3"), 1, "4 is off");
    assert_refused(read("(0,1) (-1,2)", Some(4)), 1, "-1 is off");
    assert_eq!(read_with(from_zero.size(8), "[[4, 1]]"), puzzle(8, &[(4, 1)], &[]));
    assert_eq!(read_with(from_one.size(8), "[[4, 1]]"), puzzle(8, &[(3, 0)], &[]));
}

#[test]
fn symbols_say_what_a_grid_means() {
    for marks in ["Q01", "Q10", "Q*.", "x.o", "120", "DW-", "♞■□", "#Q."] {
        let [queen, blocked, empty] = marks.chars().collect::<Vec<_>>()[..] else { panic!("{marks}") };
        for between in ["", " ", ","] {
            let cell = |it| [queen, blocked, empty]["Q#.".find(it).unwrap()].to_string();
            let row = |row: &str| row.chars().map(cell).collect::<Vec<_>>().join(between);
            let text = ["#Q.#", "....", "##..", "...."].map(row).join("\n");
            let expected = puzzle(4, &[(0, 1)], &[(0, 0), (0, 3), (2, 0), (2, 1)]);
            assert_eq!(read_with(marked(marks), &format!("4\n{text}")), expected, "{text}");
        }
    }
    assert_refused(read("1 1 0\n1 1 1\n0 1 1", None), 1, "--symbols Q01");
    assert_refused(read("....\n.@@.\n....\n....", None), 2, "--symbols");
    assert_refused(read_with(marked("Q*."), "...\n.#.\n..."), 2, "# is none of");
    for marks in ["", "Q#", "Q#..", "QQ.", "Qq.", "Q,."] {
        assert!(marks.parse::<Symbols>().is_err(), "{marks}");
    }
}

#[test]
fn in_an_answer_the_mark_that_stands_once_in_each_row_is_the_queen() {
    for marks in ["*.", "#.", "X-", "xo", "ox", "@_", "K+", "TF", "01", "■□", "🟥🟦"] {
        let [queen, empty] = [0, 1].map(|at| marks.chars().nth(at).unwrap().to_string());
        for between in ["", " ", ";"] {
            let text = plain(&queen, &empty, between).repeat(2);
            assert_eq!(stream(text.as_bytes(), None), Ok(vec![FIVE.to_vec(); 2]), "{text}");
        }
    }
    assert_eq!(stream(plain("8", "0", " ").as_bytes(), None), Ok(vec![FIVE.to_vec()]));
    assert_eq!(stream(plain("X", "", ",").as_bytes(), None), Ok(vec![FIVE.to_vec()]));
    assert_eq!(stream("**..\n....\n...*\n..*.".as_bytes(), None), Ok(vec![vec![0, 1, 3, 2]]));
    assert_refused(stream("xo..\n..xo\nox..\n..ox".as_bytes(), None), 1, "--symbols");
}

#[test]
fn a_table_of_answers_may_have_a_header_an_index_and_trailing_separators() {
    let both = Ok(vec![vec![1, 3, 0, 2], vec![2, 0, 3, 1]]);
    let (bare, indexed) = ("1,3,0,2\n2,0,3,1\n", "0,1,3,0,2\n1,2,0,3,1\n");
    let headers = ["0,1,2,3", "1,2,3,4", "q1,q2,q3,q4", "c0,c1,c2,c3", "Row 1,Row 2,Row 3,Row 4", "a,b,c,d"];
    let mut tables = vec![indexed.into(), "0,2,4,1,3\n1,3,1,4,2".into(), bare.replace('\n', ",,\n")];
    for header in headers {
        tables.extend([
            format!("{header}\n{bare}"),
            format!(",{header}\n{indexed}"),
            format!("id,{header}\n{indexed}"),
        ]);
    }
    tables.push("\"\",\"V1\",\"V2\",\"V3\",\"V4\"\n\"7\",2,4,1,3\n\"9\",3,1,4,2".into());
    tables.push(format!("# q0,q1,q2,q3\n{bare}"));
    tables.push(",Q,,,\n,,,Q,\nQ,,,,\n,,Q,,\n\n,,Q,,\nQ,,,,\n,,,Q,\n,Q,,,".into());
    tables.push(",0,1,2,3\n0,0,1,0,0\n1,0,0,0,1\n2,1,0,0,0\n3,0,0,1,0\n\n2Q1/Q3/3Q/1Q2".into());
    for table in tables {
        for (delimiter, n) in [(",", None), (";", Some(4)), ("\t", None)] {
            assert_eq!(stream(table.replace(',', delimiter).as_bytes(), n), both, "{table}");
        }
    }
    assert_eq!(stream("   0  1  2  3\n0  1  3  0  2\n1  2  0  3  1".as_bytes(), None), both);
    assert_eq!(stream("0 1 2 3\n1 3 0 2".as_bytes(), None).unwrap().len(), 2);
}

#[test]
fn a_figure_is_not_taken_for_a_board_of_digits() {
    let grid = plain("Q", ".", "");
    for text in [
        format!("{grid}steps taken: 31004"),
        format!("{grid}seed = 31024"),
        format!("nodes: 31004\n{grid}"),
        format!("seed: 1234\n{grid}seed: 31024"),
        format!("{grid}31024"),
        "Solution 1: 13524\nsteps: 31024".into(),
    ] {
        assert_eq!(stream(text.as_bytes(), None), Ok(vec![FIVE.to_vec()]), "{text}");
    }
}

#[test]
fn two_boards_of_one_row_are_not_one_of_two() {
    for text in ["0\n0", "1\n\n1", "[[0], [0]]", "Q\n\nQ"] {
        for n in [None, Some(1)] {
            assert_eq!(stream(text.as_bytes(), n), Ok(vec![vec![0]; 2]), "{text}");
        }
    }
}

fn npy(kind: &str, shape: &str, numbers: &[u32]) -> Vec<u8> {
    let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({shape}), }}");
    let width: usize = kind[2..].parse().unwrap();
    let numbers = numbers.iter().flat_map(|&number| u64::from(number).to_le_bytes().into_iter().take(width));
    b"\x93NUMPY\x01\x00v\x00"
        .iter()
        .copied()
        .chain(format!("{header:117}\n").bytes())
        .chain(numbers)
        .collect()
}

#[test]
fn a_numpy_array_holds_a_board_in_each_row() {
    // Columns 10 and 13 are the bytes that end lines.
    let boards: Vec<Vec<u32>> =
        vec![(0..14).map(|row| (10 + 3 * row) % 14).collect(), (0..14).rev().collect()];
    for kind in ["|u1", "<u2", "<u4", "<i8"] {
        assert_eq!(stream(Trickle(&npy(kind, "2, 14", &boards.concat())), None), Ok(boards.clone()));
    }
    let read = |bytes: Vec<u8>| stream(&bytes[..], None);
    assert_eq!(read(npy("|u1", "4,", &[2, 4, 1, 3])), Ok(vec![vec![1, 3, 0, 2]]));
    assert_eq!(read(npy("|u1", "0, 3", &[])), Ok(vec![]));
    assert_refused(read(npy("|u1", "2, 4", &[1, 3, 0, 2, 2])), 2, "cut short");
    assert_refused(read(npy("|u1", "1, 4", &[1, 3, 0, 2, 2])), 2, "more follows");
    assert_refused(read(npy("<f8", "1, 1", &[0])), 1, "integers");
    assert_refused(read(npy(">u2", "1, 1", &[0])), 1, "little-endian");
    assert_refused(read(npy("|u1", "1, 1, 1", &[0])), 1, "shape");
    assert_refused(read(npy("|u1", "9999999999, 0", &[])), 1, "shape");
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
        "2 0 -2 1",
        "2,,3,1",
        "2-0-3-1",
        "2.5 0 3 1",
        "..Q. first",
        ".Q..  ..Q.",
        "2K1/Q3/3Q/1Q2",
        "c4 a3 d2 b",
        "c4, oops, d2",
        "[2, null, null, 1]",
        "[\"abcd\", \"efgh\"]",
        "(None, 2)",
        "False False True False",
    ] {
        assert_refused(stream(format!("1 3 0 2\n{line}\n").as_bytes(), None), 2, "cannot read");
    }
    for row in ["..Z.", "FFTF"] {
        assert_refused(stream(format!("1 3 0 2\n{row}\n").as_bytes(), None), 2, "1 row of 4");
    }
    assert_refused(read("1 3 0 2\n2", None), 2, "2 is not a board");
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
    assert_refused(
        read("letting n = 4\nletting blocks = [[1,1],\n[0,2]]", None),
        2,
        "[0, 2] is off the 4 by 4 board; blocks counts from 1",
    );
    assert_refused(read("letting n = 4\nletting init = [[1,4]]", None), 2, "counts from 0");
    assert_refused(read("letting n = 4\nletting init = [[1,2],", None), 2, "cut short");
    assert_refused(read("letting n = 4\nletting init = [[1,2,3],[0]]", None), 2, "pairs");
    assert_refused(read("letting n = 4\nletting init = [[-1,2]]", None), 2, "[[-1,2]]");
    assert_refused(read("letting n = 4\nletting init = []", Some(5)), 1, "n = 5");
    assert_refused(read("n = 4\nnumdiags = 2\ndiags = [[1, 0]]", None), 2, "lists 1");
    assert_refused(read("n = 4\ndiags = [[7, 0]]", None), 2, "no diagonal");
}

#[test]
fn a_square_is_a_pair_from_zero_or_chess_notation() {
    assert_eq!(read_square("2,5", 8).unwrap(), Square::new(2, 5));
    assert_eq!(read_square("b4", 10).unwrap(), Square::new(6, 1));
    for text in ["Q4", "q4", "Qq4"] {
        assert_eq!(read_square(text, 17).unwrap(), Square::new(13, 16));
    }
    for text in ["8,0", "a9", "i1", "a0", "2", "-1,2", "1,2,3", ""] {
        assert!(read_square(text, 8).is_err(), "{text}");
    }
}

/// Reads `text` in every way. Each must end, with boards that are whole or with a message of one line.
fn assert_read_or_refused(text: &[u8], n: Option<usize>) {
    let reader = BoardReader::new().size(n);
    let assert_clear = |error: queens::Error| assert!(!error.to_string().contains('\n'), "{error}");
    for reader in [reader, reader.base(Base::One), marked("Q01").size(n)] {
        for outcome in [reader.puzzle(text), reader.queen_file(text), reader.block_file(text)] {
            match outcome {
                Ok(puzzle) => assert!(n.is_none_or(|n| n == puzzle.size())),
                Err(error) => assert_clear(error),
            }
        }
        for board in reader.boards(text).filter_map(|board| board.map_err(assert_clear).ok()) {
            assert!(board.queens().is_sorted());
            assert!(board.queens().all(|queen| (queen.row.max(queen.column) as usize) < board.size()));
        }
    }
}

const SCRAPS: &str = r"(?:[0-9]|[0-5] |[01],|-1|[Qq#.*x_-]|[,;:=|/\[\](){}\t\n\n ]|[a-e][1-5] |n = 4\n|np\.int8\(|1e9|♛|é|init = |diags = )";

proptest::proptest! {
    #![proptest_config(common::seeded(1000))]

    #[test]
    fn arbitrary_text_is_read_or_refused(
        scraps in proptest::collection::vec(SCRAPS, 0..24),
        bytes: Vec<u8>,
        n in proptest::option::of(0..6usize),
    ) {
        assert_read_or_refused(scraps.concat().as_bytes(), n);
        assert_read_or_refused(&bytes, n);
    }

    #[test]
    fn mangled_text_is_read_or_refused(
        form in proptest::sample::select(forms_of_five()),
        at: proptest::sample::Index,
        cut in 0..4usize,
        scrap in SCRAPS,
        n in proptest::option::of(5..6usize),
    ) {
        let (mut text, at) = (form.clone().into_bytes(), at.index(form.len()));
        text.splice(at..form.len().min(at + cut), scrap.bytes());
        assert_read_or_refused(&text, n);
    }

    #[test]
    fn a_square_in_a_remark_is_never_passed_over(
        form in proptest::sample::select(forms_of_five()),
        remark in "([a-z]{2,8}:? ){1,2}([a-e][1-5]|[0-4], ?[0-4]|\\([0-4],[0-4]\\))( [a-z]{2,8})?",
        is_above: bool,
    ) {
        let text = if is_above { format!("{remark}\n{form}") } else { format!("{form}\n{remark}") };
        assert!(read(&text, Some(5)).is_err(), "{text}");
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
