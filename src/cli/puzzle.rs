//! The arguments that describe a puzzle.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use queens::{BoardReader, Error, Puzzle, Result, Square};

use super::Console;
use super::options::is_standard_stream;

#[derive(clap::Args)]
pub(super) struct PuzzleArgs {
    #[command(flatten)]
    board: BoardFile,
    /// Fix a queen on a square: 2,5 is row and column from 0, and b4 is chess notation. Repeatable
    #[arg(long, value_name = "SQ")]
    queen: Vec<String>,
    /// Keep queens off a square. Repeatable
    #[arg(long, value_name = "SQ")]
    block: Vec<String>,
}

#[derive(clap::Args)]
pub(super) struct BoardFile {
    /// Read a puzzle from a file, or from stdin for -: a grid of Q, . and #, squares, FEN or CSPLib
    #[arg(long, value_name = "FILE")]
    board: Option<PathBuf>,
    /// Use only the first D excluded diagonals of a CSPLib file [default: all]
    #[arg(long, value_name = "D", requires = "board")]
    diagonals: Option<usize>,
}

impl PuzzleArgs {
    /// The puzzle, of size `n` where that was given.
    pub(super) fn load(&self, n: Option<usize>, console: &Console) -> Result<Puzzle> {
        let puzzle = match (self.board.read(n)?, n) {
            (Some(puzzle), _) => puzzle,
            (None, Some(n)) => Puzzle::new(n)?,
            (None, None) => {
                return Err(Error::Invalid("give a board size, such as 8, or a puzzle with --board".into()));
            }
        };
        let n = puzzle.size();
        let squares = |texts: &[String]| -> Result<Vec<Square>> {
            texts.iter().map(|text| queens::read_square(text, n)).collect()
        };
        let puzzle = puzzle.with_queens(squares(&self.queen)?)?.with_blocked(squares(&self.block)?)?;
        explain_contradiction(&puzzle, console);
        Ok(puzzle)
    }

    /// The file named by `--board`.
    pub(super) fn file(&self) -> Option<&Path> {
        self.board.path()
    }
}

impl BoardFile {
    pub(super) fn path(&self) -> Option<&Path> {
        self.board.as_deref()
    }

    pub(super) fn read(&self, n: Option<usize>) -> Result<Option<Puzzle>> {
        let reader = BoardReader::new().size(n).diagonals(self.diagonals);
        self.path().map(|path| read_file(path, |input| reader.puzzle(input))).transpose()
    }
}

pub(super) fn explain_contradiction(puzzle: &Puzzle, console: &Console) {
    if let Some(reason) = puzzle.contradiction() {
        console.note(format_args!("the puzzle has no solution: {reason}"));
    }
}

/// What messages call a file.
pub(super) fn name_of(path: &Path) -> String {
    if is_standard_stream(path) { "standard input".into() } else { path.display().to_string() }
}

/// Runs `read` on a file, or on stdin for `-`, and names the file in its errors.
pub(super) fn read_file<T>(path: &Path, read: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
    let name = name_of(path);
    let unreadable = Error::io(format!("read {name}"));
    let result = match is_standard_stream(path) {
        true => read(&mut io::stdin().lock()),
        false => File::open(path).map_err(Error::io("open")).and_then(|mut file| read(&mut file)),
    };
    result.map_err(|error| match error {
        Error::Io { source, .. } => unreadable(source),
        Error::Unreadable { .. } => Error::Invalid(format!("{name}, {error}")),
        other => other,
    })
}
