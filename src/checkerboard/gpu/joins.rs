//! Running joins against sheets, and the tables that carry the light colour's counts to the heavy one.

use bytemuck::{Pod, Zeroable, cast_slice};

use super::card::{Buffer, Kernel, Queue, WARP};
use super::program::{Branch, Program, SHARES};
use super::sheets::Sheet;
use crate::error::Result;

/// The shared memory that an entry takes.
pub(super) const ENTRY_BYTES: usize = 4 * WARP;
/// A launch of fewer blocks of threads than this would leave a large card idle.
const ENOUGH_BLOCKS: usize = 4096;
/// The most warps that a multiprocessor holds.
const RESIDENT_WARPS: usize = 64;

/// For each warp of a block, its lanes' sums of low halves and of high halves. A launch has fewer than
/// 2^30 blocks of sheets times units, so none overflows.
type Totals = [[[u64; WARP]; 2]; SHARES];

/// kernels.cu has the same struct.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Join {
    branch: u64,
    sheet: u64,
    table: u64,
    squares: u16,
    triple_quads: u16,
    lane_groups: u16,
    weight: u16,
    cuts_at: u32,
    squares_at: u32,
    blocks: u32,
    planes: u32,
}

/// kernels.cu has the same struct.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Weighing {
    counts: u64,
    weighted: u64,
    weights: u64,
    rows: u32,
    columns: u32,
}

/// A unit on the card. Pairs are for the light colour and the heavy one.
pub(super) struct Unit<'a> {
    pub(super) programs: &'a [Program; 2],
    /// Where each program is, unless the card had no room to keep it.
    pub(super) addresses: [Option<u64>; 2],
    /// The offset of its cells in either table, in bytes.
    pub(super) offset: u64,
    /// The light colour's walked and lane groups, and their weights one after the other.
    pub(super) shape: [usize; 2],
    pub(super) weights: &'a [u32],
    pub(super) weight: u16,
}

impl Unit<'_> {
    /// The words that must be uploaded with each join of a branch.
    fn travelling(&self, role: usize, branch: &Branch) -> Option<&[u32]> {
        self.addresses[role].is_none().then(|| &self.programs[role].words[branch.words.clone()])
    }

    /// What a join of a branch takes on the card, besides its sheet.
    pub(super) fn join_bytes(&self, role: usize, branch: &Branch) -> usize {
        size_of::<Join>() + self.travelling(role, branch).map_or(0, size_of_val)
    }
}

#[derive(Default)]
pub(super) struct Joins {
    /// The light colour's counts, which are zero between units, and the same weighted and transposed.
    tables: [Buffer; 2],
    /// A launch's `Join`s or `Weighing`s, and the branches or weights that those point to.
    orders: Buffer,
    data: Buffer,
}

impl Joins {
    /// Makes room for units with this many cells in all.
    pub(super) fn reserve(&mut self, queue: &Queue, cells: usize) -> Result<()> {
        if queue.reserve(&mut self.tables[0], cells)? {
            queue.clear(&mut self.tables[0])?;
        }
        queue.reserve(&mut self.tables[1], cells).map(drop)
    }

    /// Runs each branch against its sheet. Returns the sum for the heavy colour, and 0 for the light one.
    pub(super) fn run(
        &mut self,
        queue: &mut Queue,
        role: usize,
        branches: &[(&Unit, &Branch, Sheet)],
    ) -> Result<u128> {
        let Some(longest) = branches.iter().map(|(.., sheet)| sheet.blocks as usize).max() else {
            return Ok(0);
        };
        let travelling = branches.iter().filter_map(|(unit, branch, _)| unit.travelling(role, branch));
        let mut travelled = queue.upload(travelling, &mut self.data)?.into_iter();
        let joins: Vec<_> = (branches.iter())
            .map(|&(unit, branch, sheet)| Join {
                branch: match unit.addresses[role] {
                    Some(address) => address + 4 * branch.words.start as u64,
                    None => travelled.next().expect("the branch was just uploaded"),
                },
                sheet: sheet.address,
                table: self.tables[role].address + unit.offset,
                squares: branch.squares,
                triple_quads: branch.triple_quads,
                lane_groups: unit.shape[1 - role] as u16,
                weight: unit.weight,
                cuts_at: branch.cuts_at,
                squares_at: branch.squares_at,
                blocks: sheet.blocks,
                planes: sheet.planes,
            })
            .collect();
        let mut totals = Totals::zeroed();
        let totals_words: &mut [u32] = bytemuck::cast_slice_mut(&mut totals);
        let addresses = queue.upload([&*totals_words, cast_slice(&joins)], &mut self.orders)?;

        // Where shared memory lets only a few blocks run at once, each needs more warps to hide waiting.
        let shared_bytes =
            ENTRY_BYTES * branches.iter().map(|(_, branch, _)| branch.entries()).fold(0, usize::max);
        let at_once = (queue.card.shared_bytes / shared_bytes).max(1);
        let warps = (RESIDENT_WARPS / at_once).next_power_of_two().clamp(8, SHARES);
        let grid = [joins.len(), ENOUGH_BLOCKS.div_ceil(joins.len()).min(longest), 1];
        let kernel = [Kernel::JoinLight, Kernel::JoinHeavy][role];
        // SAFETY: the joins lead to sheets just packed, to tables that `reserve` sized for the units, and to
        // branches that were just uploaded or that their rows keep on the card.
        unsafe { queue.launch(kernel, grid, warps, shared_bytes, [addresses[1], addresses[0]]) }?;
        if role == 1 {
            queue.download(&self.orders, totals_words)?;
        }
        let sum = |lanes: &[u64; WARP]| lanes.iter().copied().map(u128::from).sum::<u128>();
        Ok(totals.iter().map(|[low, high]| sum(low) + (sum(high) << 32)).sum())
    }

    /// Moves the light colour's counts to where the heavy colour reads them.
    pub(super) fn weigh(&mut self, queue: &mut Queue, units: &[Unit]) -> Result<()> {
        let weights = queue.upload(units.iter().map(|unit| unit.weights), &mut self.data)?;
        let weighings: Vec<_> = (units.iter().zip(weights))
            .map(|(unit, weights)| {
                let [counts, weighted] = self.tables.each_ref().map(|table| table.address + unit.offset);
                let [rows, columns] = unit.shape.map(|groups| groups as u32);
                Weighing { counts, weighted, weights, rows, columns }
            })
            .collect();
        let address = queue.upload([cast_slice(&weighings)], &mut self.orders)?[0];
        let squares =
            |side: usize| units.iter().map(|unit| unit.shape[side].div_ceil(WARP)).fold(0, usize::max);
        let grid = [squares(1), squares(0), units.len()];
        // SAFETY: the weights were just uploaded, and `reserve` sized the tables for the units.
        unsafe { queue.launch(Kernel::Weigh, grid, 8, 4 * WARP * (WARP + 1), [address]) }
    }
}
