//! One colour's sheets for one set of odd rows, packed when first needed and kept for the next unit.

use std::collections::HashMap;
use std::ops::Range;

use super::join::Entries;
use super::packer::Packer;
use super::program::{Branch, Program};
use super::sheet::{Block, Role, Sheets};
use crate::checkerboard::engine::Check;
use crate::checkerboard::list::List;
use crate::checkerboard::plan::pin_masks;
use crate::checkerboard::side::Colour;
use crate::error::Result;
use crate::simd::{Vector, prefetch};

pub(super) struct Lanes<V> {
    role: Role,
    /// Sheets past this many bytes are packed again for each unit.
    budget: usize,
    list: List,
    /// The groups of the list that the packer and the sheets have. They number those from 0.
    stripe: Range<usize>,
    packer: Packer,
    sheets: Sheets<V>,
    pin_rows: Vec<usize>,
    /// The blocks of each sheet that is kept, by its pins' columns, and the number of those blocks.
    kept: HashMap<u64, Range<usize>>,
    kept_blocks: usize,
}

impl<V: Vector> Lanes<V> {
    pub(super) fn new(role: Role, budget: usize) -> Self {
        let (list, stripe, packer, pin_rows, kept, kept_blocks) = Default::default();
        Self { role, budget, list, stripe, packer, sheets: Sheets::new(), pin_rows, kept, kept_blocks }
    }

    /// The list, to be filled anew.
    pub(super) fn restart(&mut self) -> &mut List {
        self.stripe = 0..0;
        &mut self.list
    }

    /// For every branch, and every block of `stripe` with one of the first `groups`, fills `entries` and
    /// calls `walk`, which also gets the sources of the block's shuffles.
    #[inline(always)]
    pub(super) fn join(
        &mut self,
        (colour, program): (&Colour, &Program),
        (stripe, groups): (&Range<usize>, usize),
        entries: &mut Entries,
        check: Check,
        mut walk: impl FnMut(&Entries, &Branch, &Block, &[V]),
    ) -> Result<()> {
        if self.stripe != *stripe {
            self.stripe = stripe.clone();
            self.packer.restart().copy(&self.list, stripe.clone());
            self.forget();
        }
        let groups = groups - stripe.start;
        if self.pin_rows != program.pin_rows {
            self.pin_rows.clone_from(&program.pin_rows);
            self.forget();
        }
        for branch in &program.branches {
            check()?;
            let sheet = self.sheet(colour, branch.pin_columns);
            let Sheets { blocks, vectors, .. } = &self.sheets;
            V::enabled(
                #[inline(always)]
                || {
                    for block in blocks[sheet].iter().take_while(|block| block.first_groups[0] < groups) {
                        let planes =
                            vectors[block.planes..].first_chunk().expect("a block has room after it");
                        entries.fill(&program.pairs, branch, planes);
                        // Sheets outgrow the caches, and planes are read in no order that hardware foresees.
                        prefetch(&vectors[block.shuffles.end..], block.shuffles.end - block.planes);
                        walk(entries, branch, block, &vectors[block.shuffles.clone()]);
                    }
                },
            );
        }
        Ok(())
    }

    /// The blocks of the sheet for these pins.
    fn sheet(&mut self, colour: &Colour, pin_columns: u64) -> Range<usize> {
        if let Some(blocks) = self.kept.get(&pin_columns) {
            return blocks.clone();
        }
        self.sheets.truncate(self.kept_blocks);
        let pins = pin_masks(&colour.walked.quarter, &self.pin_rows, pin_columns);
        let packed = match self.role {
            Role::Light => self.packer.pack::<V, { Role::Light.chunk() }>(&pins, Sheets::<V>::BLOCK),
            Role::Heavy => self.packer.pack::<V, { Role::Heavy.chunk() }>(&pins, Sheets::<V>::BLOCK),
        };
        let blocks = self.sheets.push(packed, 2 * colour.lanes.quarter.n, self.role);
        if self.sheets.bytes() <= self.budget {
            self.kept.insert(pin_columns, blocks.clone());
            self.kept_blocks = blocks.end;
        }
        blocks
    }

    fn forget(&mut self) {
        self.kept.clear();
        self.kept_blocks = 0;
    }
}
