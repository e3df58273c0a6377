//! Packing a list into sheets, on the card. Together they are many times larger than their list, and the
//! bus could not carry them.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice};

use super::card::{Kernel, WARP};
use super::queue::{Buffer, Grid, Queue};
use crate::checkerboard::list::List;
use crate::error::Result;

/// The placements in a chunk, and in a block of a sheet.
pub(super) const CHUNK: usize = 32;
pub(super) const BLOCK: usize = CHUNK * WARP;
/// The warps that share the packing of one sheet, and the sheets that a block of threads takes.
const PARTS: usize = 32;
const WARPS: usize = 8;

/// kernels.cu has the same struct.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Sifting {
    masks: u64,
    starts: u64,
    pins: u64,
    chunks: u64,
    blocks: u64,
    first_group: u32,
    groups: u32,
    sheets: u32,
    planes: u32,
}

/// A sheet on the card.
#[derive(Clone, Copy)]
pub(super) struct Sheet {
    pub(super) address: u64,
    pub(super) blocks: u32,
    pub(super) planes: u32,
}

#[derive(Default)]
pub(super) struct Sheets {
    sifting: Sifting,
    /// The chunks in each part of each sheet that was measured.
    sizes: Vec<[u32; PARTS]>,
    list: Buffer,
    chunks: Buffer,
    blocks: Buffer,
}

impl Sheets {
    /// Measures the sheets that each of `pins` makes of these groups of a list with so many `planes`.
    pub(super) fn measure(
        &mut self,
        queue: &mut Queue,
        list: &List,
        groups: Range<usize>,
        planes: usize,
        pins: &[u64],
    ) -> Result<()> {
        let (first_group, groups) = (groups.start as u32, &list.groups[groups]);
        let masks = groups[0].start..groups[groups.len() - 1].end;
        let starts = groups.iter().map(|group| group.start).chain([masks.end]);
        let starts: Vec<_> = starts.map(|start| (start - masks.start) as u32).collect();
        let parts = [cast_slice(&list.masks.as_slice()[masks]), &starts[..], cast_slice(pins)];
        let addresses = queue.upload(parts, &mut self.list)?;
        queue.reserve(&mut self.chunks, PARTS * pins.len())?;

        self.sifting = Sifting {
            masks: addresses[0],
            starts: addresses[1],
            pins: addresses[2],
            chunks: self.chunks.address,
            blocks: 0,
            first_group,
            groups: groups.len() as u32,
            sheets: pins.len() as u32,
            planes: planes as u32,
        };
        launch(queue, Kernel::Measure, &self.sifting)?;
        self.sizes.resize(pins.len(), [0; PARTS]);
        queue.download(&self.chunks, self.sizes.as_flattened_mut())
    }

    /// The size of a sheet that was measured.
    pub(super) fn bytes(&self, sheet: usize) -> usize {
        self.block_count(sheet) as usize * self.block_bytes()
    }

    fn block_count(&self, sheet: usize) -> u32 {
        self.sizes[sheet].iter().sum::<u32>().div_ceil(WARP as u32)
    }

    fn block_bytes(&self) -> usize {
        size_of::<u32>() * WARP * (1 + self.sifting.planes as usize)
    }

    /// Packs these of the sheets that were measured, in place of those packed before.
    pub(super) fn pack(&mut self, queue: &mut Queue, sheets: Range<usize>) -> Result<Vec<Sheet>> {
        let bytes: usize = sheets.clone().map(|sheet| self.bytes(sheet)).sum();
        queue.reserve(&mut self.blocks, bytes / size_of::<u32>())?;
        let (mut packed, mut first_chunks, mut block) = (Vec::new(), Vec::new(), 0);
        for sheet in sheets.clone() {
            let mut chunk = block * WARP as u32;
            for size in self.sizes[sheet] {
                first_chunks.push(chunk);
                chunk += size;
            }
            let address = self.blocks.address + u64::from(block) * self.block_bytes() as u64;
            let blocks = self.block_count(sheet);
            packed.push(Sheet { address, blocks, planes: self.sifting.planes });
            block += blocks;
        }
        let sifting = Sifting {
            pins: self.sifting.pins + (size_of::<u64>() * sheets.start) as u64,
            chunks: queue.upload([&first_chunks[..]], &mut self.chunks)?[0],
            blocks: self.blocks.address,
            sheets: sheets.len() as u32,
            ..self.sifting
        };
        launch(queue, Kernel::Pack, &sifting).map(|()| packed)
    }
}

fn launch(queue: &mut Queue, kernel: Kernel, sifting: &Sifting) -> Result<()> {
    let blocks = [(sifting.sheets as usize).div_ceil(WARPS), PARTS, 1];
    let grid = Grid { blocks, warps: WARPS, shared_bytes: 16 * WARP * WARPS };
    // SAFETY: the list was uploaded for these sheets, and `pack` has room for the chunks that `measure` found.
    unsafe { queue.launch(kernel, &grid, cast_slice(std::slice::from_ref(sifting))) }
}
