//! The four half-size boards that rows and columns of each parity make.

use crate::board::{OpenSquares, bits};

/// Rows or columns of one parity. Bit i stands for index 2i, or for 2i + 1.
pub(super) type Set = u32;

/// The most rows or columns that a quarter has.
pub(super) const MAX_SIDE: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Parity {
    Even,
    Odd,
}

impl Parity {
    /// The number of rows of this parity on an n by n board.
    pub(super) fn count(self, n: usize) -> usize {
        (n + 1 - self as usize) / 2
    }

    pub(super) fn all(self, n: usize) -> Set {
        (1 << self.count(n)) - 1
    }

    pub(super) fn other(self) -> Self {
        if self == Self::Even { Self::Odd } else { Self::Even }
    }

    /// `set` back to front, among the lines of this parity.
    pub(super) fn reverse(self, n: usize, set: Set) -> Set {
        set.reverse_bits() >> (Set::BITS as usize - self.count(n))
    }

    /// Twice the offset of row `index` of this parity from the middle of the board.
    pub(super) fn offset(self, n: usize, index: usize) -> i32 {
        2 * (2 * index + self as usize) as i32 + 1 - n as i32
    }
}

/// The sets of `size` among the first `count` bits, in increasing order.
pub(super) fn sets_of(size: usize, count: usize) -> impl Iterator<Item = Set> + Clone {
    let next = |&set: &Set| {
        let carried = set + (set & set.wrapping_neg());
        (set != 0).then(|| carried | (carried ^ set) >> (set.trailing_zeros() + 2))
    };
    std::iter::successors(Some((1 << size) - 1), next).take_while(move |set| set >> count == 0)
}

/// Numbers sets of rows so that neighbours agree in the middle of the board, and so have the same pins.
/// The most central line is the highest bit.
pub(super) fn centre_first(n: usize, parity: Parity) -> impl Fn(Set) -> Set {
    let mut outward: Vec<_> = bits(parity.all(n)).collect();
    outward.sort_by_key(|&line| parity.offset(n, line).abs());
    move |set| outward.iter().fold(0, |number, line| number << 1 | set >> line & 1)
}

/// The squares with rows of one parity and columns of one parity. They all have one colour.
///
/// A colour has at most n diagonals of each direction, so a mask of diagonals has 2n bits: the falling
/// ones, then the rising ones. Along a row both numbers go up by one with each of the quarter's columns.
#[derive(Clone, Copy, Debug)]
pub(super) struct Quarter {
    pub(super) n: usize,
    pub(super) rows: Parity,
    pub(super) columns: Parity,
    /// The open columns of each row.
    pub(super) open: [Set; MAX_SIDE],
}

impl Quarter {
    pub(super) fn new(board: &OpenSquares, rows: Parity, columns: Parity) -> Self {
        let open = std::array::from_fn(|row| {
            let of_parity =
                bits(board.rows[2 * row + rows as usize]).filter(|column| column % 2 == columns as usize);
            of_parity.map(|column| 1 << (column / 2)).sum()
        });
        Self { n: board.n, rows, columns, open }
    }

    /// The bits in a mask, and so the planes in a block.
    pub(super) fn planes(&self) -> usize {
        2 * self.n
    }

    /// The numbers of the two diagonals through a square.
    #[inline]
    pub(super) fn diagonals(&self, row: usize, column: usize) -> [usize; 2] {
        let (row, column) = (2 * row + self.rows as usize, 2 * column + self.columns as usize);
        [(self.n + column - row) / 2, self.n + (row + column) / 2]
    }

    #[inline]
    pub(super) fn mask(&self, row: usize, column: usize) -> u64 {
        let [falling, rising] = self.diagonals(row, column);
        1 << falling | 1 << rising
    }

    /// The open columns of `row` that are on none of the diagonals in `mask`.
    #[inline]
    pub(super) fn safe_columns(&self, row: usize, mask: u64) -> Set {
        let [falling, rising] = self.diagonals(row, 0);
        self.open[row] & !((mask >> falling | mask >> rising) as Set)
    }

    /// The rows with an open square.
    pub(super) fn usable_rows(&self) -> Set {
        (0..MAX_SIDE).map(|row| Set::from(self.open[row] != 0) << row).sum()
    }

    /// The columns with an open square.
    pub(super) fn usable_columns(&self) -> Set {
        self.open.iter().fold(0, |all, row| all | row)
    }
}
