//! Launching branches against their sheets, and reading back the heavy colour's sums.

use bytemuck::{Pod, Zeroable, cast_slice};

use super::card::{Kernel, WARP};
use super::plan::{GpuPlan, Header, SHARES};
use super::queue::{Buffer, Grid, Queue};
use super::sheets::Sheet;
use super::tables::Matrix;
use crate::checkerboard::role::Role;
use crate::error::{Error, Result};

/// The shared memory that an entry takes.
pub(super) const ENTRY_BYTES: usize = 4 * WARP;
/// A launch of fewer blocks of threads than this would leave a large card idle.
const ENOUGH_BLOCKS: usize = 4096;
/// Fewer warps in a block would each have too many entries to fill.
const FEWEST_WARPS: usize = 8;

/// What the kernels leave for the host.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Results {
    /// For each warp of a block, its lanes' sums of low halves and of high halves. A launch has fewer than
    /// 2^30 blocks of sheets times units, so none overflows.
    totals: [[[u64; WARP]; 2]; SHARES],
    /// Not zero if a cell has outgrown its word.
    overflow: u64,
}

const RESULT_WORDS: usize = size_of::<Results>() / size_of::<u32>();

/// kernels.cu has the same struct.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Order {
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

/// One unit's part in a join.
pub(super) struct UnitJoin<'a> {
    pub(super) plan: &'a GpuPlan,
    /// Where the plan is, unless the card had no room to keep it.
    pub(super) address: Option<u64>,
    /// A row for each walked group.
    pub(super) table: Matrix,
    pub(super) weight: u16,
}

/// One of its branches.
#[derive(Clone, Copy)]
pub(super) struct UnitBranch<'a> {
    pub(super) unit: &'a UnitJoin<'a>,
    pub(super) header: &'a Header,
    /// The number of its sheet.
    pub(super) sheet: usize,
}

impl<'a> UnitBranch<'a> {
    /// The words that must be uploaded with it.
    fn travelling(self) -> Option<&'a [u32]> {
        self.unit.address.is_none().then(|| &self.unit.plan.words[self.header.words.clone()])
    }

    /// What it takes on the card, besides its sheet.
    pub(super) fn bytes(self) -> usize {
        size_of::<Order>() + self.travelling().map_or(0, size_of_val)
    }
}

#[derive(Default)]
pub(super) struct Joins {
    orders: Buffer,
    travelling: Buffer,
    /// Zero between launches.
    results: Buffer,
}

impl Joins {
    /// Where a kernel is to say that a cell overflowed. The next heavy launch then fails.
    pub(super) fn overflow_address(&mut self, queue: &Queue) -> Result<u64> {
        queue.reserve_zeroes(&mut self.results, RESULT_WORDS)?;
        Ok(self.results.address + std::mem::offset_of!(Results, overflow) as u64)
    }

    /// Takes each branch through its sheet. Returns the sum for the heavy colour, and 0 for the light one.
    pub(super) fn launch(
        &mut self,
        queue: &mut Queue,
        role: Role,
        branches: &[(UnitBranch, Sheet)],
    ) -> Result<u128> {
        let Some(longest) = branches.iter().map(|(_, sheet)| sheet.blocks as usize).max() else {
            return Ok(0);
        };
        let travelling = branches.iter().filter_map(|(branch, _)| branch.travelling());
        let mut travelled = queue.upload(travelling, &mut self.travelling)?.into_iter();
        let orders: Vec<_> = (branches.iter())
            .map(|&(UnitBranch { unit, header, .. }, sheet)| Order {
                branch: match unit.address {
                    Some(address) => address + (size_of::<u32>() * header.words.start) as u64,
                    None => travelled.next().expect("the branch was just uploaded"),
                },
                sheet: sheet.address,
                table: unit.table.address,
                squares: header.squares,
                triple_quads: header.triple_quads,
                lane_groups: unit.table.columns as u16,
                weight: unit.weight,
                cuts_at: header.cuts_at,
                squares_at: header.squares_at,
                blocks: sheet.blocks,
                planes: sheet.planes,
            })
            .collect();
        queue.reserve_zeroes(&mut self.results, RESULT_WORDS)?;
        let argument = [queue.upload([cast_slice(&orders)], &mut self.orders)?[0], self.results.address];

        // Where shared memory lets only a few blocks run at once, each needs more warps to hide waiting.
        let shared_bytes =
            ENTRY_BYTES * branches.iter().map(|(branch, _)| branch.header.entries()).fold(0, usize::max);
        let at_once = (queue.card().shared_bytes / shared_bytes).max(1);
        let grid = Grid {
            blocks: [orders.len(), ENOUGH_BLOCKS.div_ceil(orders.len()).min(longest), 1],
            warps: (queue.card().resident_warps / at_once).next_power_of_two().clamp(FEWEST_WARPS, SHARES),
            shared_bytes,
        };
        let kernel = if role == Role::Light { Kernel::JoinLight } else { Kernel::JoinHeavy };
        // SAFETY: the orders lead to sheets just packed, to tables that are laid out for their plans, and to
        // branches that were just uploaded or that the batch keeps on the card.
        unsafe { queue.launch(kernel, &grid, &argument) }?;
        if role == Role::Light { Ok(0) } else { self.take_sum(queue) }
    }

    fn take_sum(&mut self, queue: &Queue) -> Result<u128> {
        let mut results = Results::zeroed();
        queue.download(&self.results, bytemuck::cast_slice_mut(std::slice::from_mut(&mut results)))?;
        queue.clear(&self.results, RESULT_WORDS)?;
        if results.overflow != 0 {
            return Err(Error::Device(
                "a count has outgrown the GPU's 32-bit tables; go on with --device cpu".into(),
            ));
        }
        let sum = |lanes: &[u64; WARP]| lanes.iter().copied().map(u128::from).sum::<u128>();
        Ok(results.totals.iter().map(|[low, high]| sum(low) + (sum(high) << 32)).sum())
    }
}
