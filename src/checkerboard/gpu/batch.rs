//! Gathering sheets and joins into one upload and one launch.

use std::time::{Duration, Instant};

use bytemuck::{Pod, Zeroable};

use super::card::{Buffer, Kernel, Queue, WARP};
use super::program::{Branch, Program};
use crate::checkerboard::packer::Packed;
use crate::checkerboard::planes::{MAX_PLANES, transpose};
use crate::error::Result;
use crate::run::lock;
use crate::simd::Vector;

/// The placements in a chunk, and in a block of a sheet.
pub(super) const CHUNK: usize = 32;
pub(super) const BLOCK: usize = CHUNK * WARP;
/// The shared memory that an entry takes.
pub(super) const ENTRY_BYTES: usize = 4 * WARP;
/// A launch of fewer blocks of threads than this would leave a large card idle.
const ENOUGH_BLOCKS: usize = 4096;

/// kernels.cu has the same struct.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Join {
    quads: u64,
    sheet: u64,
    table: u64,
    quad_count: u32,
    square_count: u32,
    product_count: u32,
    blocks: u32,
    planes: u32,
    lane_groups: u32,
    weight: u32,
    unused: u32,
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

/// A sheet in the batch.
#[derive(Clone, Copy)]
pub(super) struct Sheet {
    offset: u64,
    blocks: u32,
    planes: u32,
}

/// A unit's place on the card.
pub(super) struct Unit<'a> {
    /// The offset of its cells in either table, in bytes.
    pub(super) offset: u64,
    /// The light colour's walked and lane groups, and their weights one after the other.
    pub(super) shape: [usize; 2],
    pub(super) weights: &'a [u32],
    pub(super) weight: u16,
}

pub(super) struct Batch {
    pub(super) queue: Queue,
    words: Vec<u32>,
    /// Each with whether its quads are in `words`. Until the upload, addresses in `words` are offsets.
    joins: Vec<(Join, bool)>,
    most_entries: usize,
    uploaded: Buffer,
    /// The light colour's counts, which are zero between units, and the same weighted and transposed.
    tables: [Buffer; 2],
    totals: Buffer,
    /// If kept, the time spent in kernels, which then have the card to themselves.
    pub(super) busy: Option<Duration>,
}

impl Batch {
    pub(super) fn new(queue: Queue, is_timed: bool) -> Self {
        let (words, joins, most_entries, uploaded, tables, totals) = Default::default();
        Self {
            queue,
            words,
            joins,
            most_entries,
            uploaded,
            tables,
            totals,
            busy: is_timed.then(Duration::default),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + self.joins.len() * size_of::<Join>()
    }

    /// Makes room for units with this many cells in all, and sets the total to zero.
    pub(super) fn start(&mut self, cells: usize) -> Result<()> {
        self.tables.iter_mut().try_for_each(|table| self.queue.reserve(table, cells))?;
        self.queue.upload(&[0; 4 * WARP], &mut self.totals)
    }

    /// The sum of the heavy joins since the start.
    pub(super) fn total(&self) -> Result<u128> {
        let words = self.queue.download(&self.totals)?;
        Ok(words
            .iter()
            .zip([0, 32, 64, 96].into_iter().cycle())
            .map(|(&word, shift)| u128::from(word) << shift)
            .sum())
    }

    pub(super) fn add_sheet<V: Vector>(&mut self, packed: &Packed, planes: usize) -> Sheet {
        let (offset, blocks) = (size_of_val(&self.words[..]) as u64, packed.masks().len() / BLOCK);
        for (masks, groups) in packed.masks().chunks(BLOCK).zip(packed.groups().chunks(WARP)) {
            let start = self.words.len();
            self.words.extend(groups.iter().map(|&group| u32::from(group)));
            self.words.resize(start + (1 + planes) * WARP, u32::MAX);
            let block = &mut self.words[start + WARP..];
            V::enabled(
                #[inline(always)]
                || {
                    let mut vectors = [V::splat(0); MAX_PLANES];
                    for (part, masks) in masks.chunks(CHUNK * V::LANES).enumerate() {
                        transpose(masks, planes, false, &mut vectors);
                        for (plane, vector) in block.chunks_mut(WARP).zip(&vectors) {
                            vector.store(&mut plane[part * V::LANES..]);
                        }
                    }
                },
            );
        }
        Sheet { offset, blocks: blocks as u32, planes: planes as u32 }
    }

    /// `resident` is the address of the program, if it is on the card already.
    pub(super) fn add_join(
        &mut self,
        role: usize,
        unit: &Unit,
        sheet: Sheet,
        (program, branch): (&Program, &Branch),
        resident: Option<u64>,
    ) {
        let quads = resident
            .map_or(size_of_val(&self.words[..]) as u64, |address| address + 4 * branch.words.start as u64);
        if resident.is_none() {
            self.words.extend_from_slice(&program.words[branch.words.clone()]);
        }
        self.most_entries = self.most_entries.max(branch.entries());
        let join = Join {
            quads,
            sheet: sheet.offset,
            table: self.tables[role].address + unit.offset,
            quad_count: branch.quads,
            square_count: branch.squares,
            product_count: branch.products,
            blocks: sheet.blocks,
            planes: sheet.planes,
            lane_groups: unit.shape[1 - role] as u32,
            weight: unit.weight.into(),
            unused: 0,
        };
        self.joins.push((join, resident.is_none()));
    }

    /// Runs the joins that were added, which all have this role, and empties the batch.
    pub(super) fn run_joins(&mut self, role: usize) -> Result<()> {
        let Some(longest) = self.joins.iter().map(|(join, _)| join.blocks as usize).max() else {
            return Ok(());
        };
        let mut joins = std::mem::take(&mut self.joins);
        // One unit's joins then run together, while its table is in the cache.
        joins.sort_by_key(|(join, _)| join.table);
        let address = self.upload(joins.iter().copied(), |(mut join, has_quads), base| {
            join.sheet += base;
            join.quads += if has_quads { base } else { 0 };
            join
        })?;

        // Where shared memory lets only a few blocks run at once, each needs more warps to hide waiting.
        let shared_bytes = std::mem::take(&mut self.most_entries) * ENTRY_BYTES;
        let warps = (64 * shared_bytes / self.queue.card.shared_bytes).next_power_of_two().clamp(8, 32);
        let grid = [joins.len(), ENOUGH_BLOCKS.div_ceil(joins.len()).min(longest), 1];
        let shared_bytes = shared_bytes.max(16 * WARP * warps);
        match role {
            0 => self.launch(Kernel::JoinLight, grid, warps, shared_bytes, &[address]),
            _ => self.launch(Kernel::JoinHeavy, grid, warps, shared_bytes, &[address, self.totals.address]),
        }
    }

    /// Moves the light colour's counts to where the heavy colour reads them.
    pub(super) fn weigh(&mut self, units: &[Unit]) -> Result<()> {
        let mut weighings = Vec::new();
        for unit in units {
            let [counts, weighted] = [0, 1].map(|table| self.tables[table].address + unit.offset);
            let (weights, [rows, columns]) =
                (size_of_val(&self.words[..]) as u64, unit.shape.map(|groups| groups as u32));
            weighings.push(Weighing { counts, weighted, weights, rows, columns });
            self.words.extend_from_slice(unit.weights);
        }
        let address = self
            .upload(weighings.into_iter(), |unit, base| Weighing { weights: base + unit.weights, ..unit })?;
        let squares =
            |side: usize| units.iter().map(|unit| unit.shape[side].div_ceil(WARP)).max().unwrap_or(0);
        self.launch(
            Kernel::Weigh,
            [squares(1), squares(0), units.len()],
            8,
            4 * WARP * (WARP + 1),
            &[address],
        )
    }

    /// Uploads the words and then `items`, which `place` is given the words' address for. Returns the items'.
    fn upload<I, T: Pod>(
        &mut self,
        items: impl ExactSizeIterator<Item = I>,
        place: impl Fn(I, u64) -> T,
    ) -> Result<u64> {
        let start = self.words.len().next_multiple_of(4);
        self.words.resize(start, 0);
        // Growing in steps of a mebiword keeps allocations rare.
        self.queue.reserve(
            &mut self.uploaded,
            (start + items.len() * size_of::<T>() / 4).next_multiple_of(1 << 20),
        )?;
        for item in items {
            self.words.extend_from_slice(bytemuck::cast_slice(&[place(item, self.uploaded.address)]));
        }
        self.queue.upload(&self.words, &mut self.uploaded)?;
        self.words.clear();
        Ok(self.uploaded.address + 4 * start as u64)
    }

    fn launch(
        &mut self,
        kernel: Kernel,
        grid: [usize; 3],
        warps: usize,
        shared_bytes: usize,
        arguments: &[u64],
    ) -> Result<()> {
        let _turn = self.busy.map(|_| lock(&self.queue.card.turn));
        let started = Instant::now();
        // SAFETY: the arguments lead to what was just uploaded, to tables that `start` sized for the
        // units, and to programs that their rows keep on the card.
        unsafe { self.queue.launch(kernel, grid, warps, shared_bytes, arguments) }?;
        self.busy = self.busy.map(|busy| busy + started.elapsed());
        Ok(())
    }
}
