//! The arguments that describe a puzzle.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use queens::{Base, BoardReader, Error, Puzzle, Result, Square, Symbols};

use super::Console;
use super::options::{is_standard_stream, named};

#[derive(clap::Args)]
pub(super) struct PuzzleArgs {
    /// Fix a queen on a square: 2,5 is row and column, always from 0, and b4 is chess notation. Repeatable
    #[arg(long, value_name = "SQ")]
    queen: Vec<String>,
    /// Keep queens off a square. Repeatable
    #[arg(long, value_name = "SQ")]
    block: Vec<String>,
    #[command(flatten)]
    files: BoardFiles,
}

/// The files of a puzzle, and what board files mean.
#[derive(clap::Args)]
pub(super) struct BoardFiles {
    /// Read a puzzle from a file, or from stdin for -: a grid of Q, . and #, squares, FEN or CSPLib
    #[arg(long, value_name = "FILE")]
    board: Option<PathBuf>,
    /// Fix a queen on each square that a file lists. Repeatable
    #[arg(long, value_name = "FILE")]
    queen_file: Vec<PathBuf>,
    /// Keep queens off each square that a file lists. Repeatable
    #[arg(long, value_name = "FILE")]
    block_file: Vec<PathBuf>,
    /// What numbers count from, in board files and in columns, csv and npy; in a puzzle, the one below is a free row
    #[arg(long, value_name = "B", value_parser = named::<Base>())]
    pub(super) base: Option<Base>,
    /// A grid's marks for a queen, a blocked square and an empty one, such as 'Q#.'
    #[arg(long, value_name = "MARKS", allow_hyphen_values = true)]
    pub(super) symbols: Option<Symbols>,
    /// Use only the first D excluded diagonals of a CSPLib file [default: all]
    #[arg(long, value_name = "D", requires = "board")]
    diagonals: Option<usize>,
}

impl PuzzleArgs {
    /// The puzzle, of size `n` where that was given.
    pub(super) fn load(&self, n: Option<usize>, console: &Console) -> Result<Puzzle> {
        self.load_to_write(n, false, console)
    }

    /// Like [`PuzzleArgs::load`], for a command whose output `--base` applies to, if that `is_numeric`.
    pub(super) fn load_to_write(
        &self,
        n: Option<usize>,
        is_numeric: bool,
        console: &Console,
    ) -> Result<Puzzle> {
        let has_file = self.file().is_some();
        if !has_file && self.files.symbols.is_some() {
            return Err(Error::Invalid("--symbols describes a board file, but none is named".into()));
        }
        if !has_file && !is_numeric && self.base().is_some() {
            return Err(Error::Invalid(
                "--base is for a board file and for the formats columns, csv and npy, but none is used"
                    .into(),
            ));
        }
        let puzzle = match (self.files.read(n)?, n) {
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

    pub(super) fn base(&self) -> Option<Base> {
        self.files.base
    }

    /// The first of the puzzle's files.
    pub(super) fn file(&self) -> Option<&Path> {
        self.files.paths().next()
    }

    pub(super) fn files(&self) -> Vec<&Path> {
        self.files.paths().collect()
    }
}

impl BoardFiles {
    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.board.iter().chain(&self.queen_file).chain(&self.block_file).map(PathBuf::as_path)
    }

    /// The puzzle that the files make together. Without `n`, the first must show the size.
    pub(super) fn read(&self, n: Option<usize>) -> Result<Option<Puzzle>> {
        require_one_stdin(self.paths())?;
        let reader = BoardReader::new().size(n).base(self.base).symbols(self.symbols);
        let read_board = |path| read_file(path, |input| reader.diagonals(self.diagonals).puzzle(input));
        let mut puzzle = self.board.as_deref().map(read_board).transpose()?;
        for (paths, are_queens) in [(&self.queen_file, true), (&self.block_file, false)] {
            for path in paths {
                let reader = reader.size(puzzle.as_ref().map(Puzzle::size).or(n));
                let more = read_file(path, |input| {
                    if are_queens { reader.queen_file(input) } else { reader.block_file(input) }
                })?;
                puzzle = Some(match puzzle {
                    Some(puzzle) => {
                        puzzle.with_queens(more.queens().to_vec())?.with_blocked(more.blocked().to_vec())?
                    }
                    None => more,
                });
            }
        }
        Ok(puzzle)
    }
}

pub(super) fn require_one_stdin<'a>(paths: impl Iterator<Item = &'a Path>) -> Result<()> {
    if paths.filter(|path| is_standard_stream(path)).count() > 1 {
        return Err(Error::Invalid("standard input can be read only once; put the rest in files".into()));
    }
    Ok(())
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
