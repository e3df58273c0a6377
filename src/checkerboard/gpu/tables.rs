//! The tables that carry the light colour's counts to the heavy one: folding them, and weighing them.

use bytemuck::{Pod, Zeroable, cast_slice};

use super::card::{Kernel, WARP};
use super::queue::{Buffer, Grid, Queue};
use crate::checkerboard::fold::Fold;
use crate::error::Result;

/// The warps in a block of threads. `weigh` gives a block a square of cells, and `fold` a row to each warp.
const WARPS: usize = 8;

/// One unit's table on the card, a row after another.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Matrix {
    pub(super) address: u64,
    pub(super) rows: u32,
    pub(super) columns: u32,
}

impl Matrix {
    /// Tables with these rows and columns, one after another in `buffer`.
    pub(super) fn lay_out(buffer: &Buffer, sizes: impl Iterator<Item = [usize; 2]>) -> Vec<Self> {
        let mut address = buffer.address;
        let next = |[rows, columns]: [usize; 2]| {
            let matrix = Self { address, rows: rows as u32, columns: columns as u32 };
            address += (size_of::<u32>() * matrix.cells()) as u64;
            matrix
        };
        sizes.map(next).collect()
    }

    pub(super) fn cells(&self) -> usize {
        self.rows as usize * self.columns as usize
    }
}

/// kernels.cu has the same struct.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Folding {
    source: Matrix,
    target: Matrix,
}

/// kernels.cu has the same struct.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Weighing {
    counts: Matrix,
    weighted: u64,
    /// Where its weights are among those of all units, in words.
    weights_at: u32,
    weight_shift: u32,
}

#[derive(Default)]
pub(super) struct Transfers {
    /// The self-check shifts the weights up by this, so that a small unit has the sums of a large one.
    pub(super) weight_shift: u32,
    orders: Buffer,
}

impl Transfers {
    /// Adds each unit's source to its target.
    pub(super) fn fold(
        &mut self,
        queue: &mut Queue,
        fold: &Fold,
        sources: &[Matrix],
        targets: &[Matrix],
    ) -> Result<()> {
        let Some([columns, rows]) = extent(targets) else { return Ok(()) };
        let (mut starts, mut terms) = (vec![0], Vec::new());
        for row in &fold.terms[..rows] {
            terms.extend(
                row.iter().flat_map(|term| [u32::from(term.row), u32::from(term.map) * columns as u32]),
            );
            starts.push(terms.len() as u32 / 2);
        }
        let maps: Vec<_> =
            fold.column_maps.iter().flat_map(|map| &map[..columns]).copied().map(u32::from).collect();
        let foldings: Vec<_> =
            sources.iter().zip(targets).map(|(&source, &target)| Folding { source, target }).collect();
        let argument = queue.upload([cast_slice(&foldings), &starts[..], &terms, &maps], &mut self.orders)?;
        let blocks = [columns.div_ceil(WARP), rows.div_ceil(WARPS), targets.len()];
        // SAFETY: all four were just uploaded. A cell's sources are in its own orbits, which its unit has whole.
        unsafe { queue.launch(Kernel::Fold, &Grid { blocks, warps: WARPS, shared_bytes: 0 }, &argument) }
    }

    /// Transposes each unit's counts into its weighted table, and leaves them zero. A unit's `weights` are those
    /// of its rows and then its columns. A cell that outgrows its word sets the one at `overflow`.
    pub(super) fn weigh(
        &mut self,
        queue: &mut Queue,
        counts: &[Matrix],
        weights: &[u32],
        weighted: &[Matrix],
        overflow: u64,
    ) -> Result<()> {
        let Some([columns, rows]) = extent(counts) else { return Ok(()) };
        let (mut weighings, mut weights_at) = (Vec::new(), 0);
        for (&counts, weighted) in counts.iter().zip(weighted) {
            weighings.push(Weighing {
                counts,
                weighted: weighted.address,
                weights_at,
                weight_shift: self.weight_shift,
            });
            weights_at += counts.rows + counts.columns;
        }
        assert_eq!(weights_at as usize, weights.len());
        let mut argument = queue.upload([cast_slice(&weighings), weights], &mut self.orders)?;
        argument.push(overflow);
        let blocks = [columns.div_ceil(WARP), rows.div_ceil(WARP), counts.len()];
        let grid = Grid { blocks, warps: WARPS, shared_bytes: size_of::<u32>() * WARP * (WARP + 1) };
        // SAFETY: the orders and weights were just uploaded, and both tables of a unit have as many cells.
        unsafe { queue.launch(Kernel::Weigh, &grid, &argument) }
    }
}

/// The most columns and the most rows of any table, unless there are no cells.
fn extent(tables: &[Matrix]) -> Option<[usize; 2]> {
    let most = |size: fn(&Matrix) -> u32| tables.iter().map(size).max().filter(|&most| most > 0);
    Some([most(|table| table.columns)? as usize, most(|table| table.rows)? as usize])
}
