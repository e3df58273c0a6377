//! One join's sheets for one set of odd rows, packed when first needed and kept for the next unit.

use std::collections::HashMap;
use std::ops::Range;

use super::packer::Packer;
use super::sheet::{Sheets, chunk};
use super::walk::Sink;
use crate::checkerboard::backend::Check;
use crate::checkerboard::cpu::entries::Entries;
use crate::checkerboard::cpu::plan::CpuPlan;
use crate::checkerboard::join::Join;
use crate::checkerboard::list::ListBuilder;
use crate::checkerboard::pins::Pins;
use crate::checkerboard::quarter::Set;
use crate::checkerboard::role::Role;
use crate::error::Result;
use crate::simd::{Vector, prefetch};

/// What all of a worker's joins use in turn.
pub(in crate::checkerboard::cpu) struct Scratch {
    pub(in crate::checkerboard::cpu) builder: ListBuilder,
    pub(in crate::checkerboard::cpu) entries: Box<Entries>,
}

impl Scratch {
    pub(in crate::checkerboard::cpu) fn new() -> Self {
        Self { builder: ListBuilder::default(), entries: bytemuck::zeroed_box() }
    }
}

/// Some lane groups.
pub(in crate::checkerboard::cpu) struct Stripe {
    /// Those that go into the sheets, for all the units of a batch. Sheets number them from 0.
    pub(in crate::checkerboard::cpu) packed: Range<usize>,
    /// How many of those the unit in hand needs, or more if it needs all.
    pub(in crate::checkerboard::cpu) wanted: usize,
}

pub(in crate::checkerboard::cpu) struct SheetCache<V> {
    role: Role,
    /// Sheets past this many bytes are packed again for each unit.
    budget: usize,
    odd_rows: Set,
    packer: Packer,
    sheets: Sheets<V>,
    /// What the sheets are of.
    groups: Range<usize>,
    pinned_rows: Vec<usize>,
    /// The blocks of each sheet that is kept, and the number of those blocks.
    kept: HashMap<Pins, Range<usize>>,
    kept_blocks: usize,
}

impl<V: Vector> SheetCache<V> {
    pub(in crate::checkerboard::cpu) fn new(role: Role) -> Self {
        Self {
            role,
            budget: 0,
            odd_rows: 0,
            packer: Packer::default(),
            sheets: Sheets::new(),
            groups: 0..0,
            pinned_rows: Vec::new(),
            kept: HashMap::new(),
            kept_blocks: 0,
        }
    }

    /// Moves on to other rows, of whose sheets it may keep `budget` bytes.
    pub(in crate::checkerboard::cpu) fn restart(&mut self, odd_rows: Set, budget: usize) {
        if budget < self.budget && budget < size_of_val(&self.sheets.vectors[..]) {
            self.sheets = Sheets::new();
        }
        (self.odd_rows, self.budget) = (odd_rows, budget);
        self.drop_list();
    }

    /// Makes it ready for another join.
    pub(in crate::checkerboard::cpu) fn drop_list(&mut self) {
        self.groups = 0..0;
    }

    /// Takes every branch of `plan` through the blocks of its sheet that have a wanted group.
    pub(in crate::checkerboard::cpu) fn join(
        &mut self,
        join: &Join,
        plan: &CpuPlan,
        stripe: &Stripe,
        Scratch { builder, entries }: &mut Scratch,
        check: Check,
        sink: &mut impl Sink<V>,
    ) -> Result<()> {
        if self.groups != stripe.packed {
            self.groups = stripe.packed.clone();
            builder.build::<V>(&join.lanes, self.odd_rows, stripe.packed.clone(), self.packer.restart());
            self.forget();
        }
        // Units with the same pinned rows are neighbours, so these sheets will seldom be needed again.
        if self.pinned_rows != plan.pinned_rows {
            self.pinned_rows.clone_from(&plan.pinned_rows);
            self.forget();
        }
        for branch in &plan.dense {
            check()?;
            let sheet = self.sheet(join, branch.stored.pins);
            let Sheets { blocks, vectors, .. } = &self.sheets;
            V::enabled(
                #[inline(always)]
                || {
                    for block in
                        blocks[sheet].iter().take_while(|block| block.first_groups[0] < stripe.wanted)
                    {
                        let planes =
                            vectors[block.planes..].first_chunk().expect("a block has room after it");
                        entries.fill(branch.stored.recipes(), planes);
                        // Sheets outgrow the caches, and planes are read in no order that hardware foresees.
                        prefetch(&vectors[block.shuffles.end..], block.shuffles.end - block.planes);
                        sink.take(entries, branch, block, &vectors[block.shuffles.clone()]);
                    }
                },
            );
        }
        Ok(())
    }

    /// The blocks of the sheet for these pins.
    fn sheet(&mut self, join: &Join, pins: Pins) -> Range<usize> {
        if let Some(blocks) = self.kept.get(&pins) {
            return blocks.clone();
        }
        self.sheets.truncate(self.kept_blocks);
        let masks = pins.masks(&join.walked.quarter);
        let packed = match self.role {
            Role::Light => self.packer.pack::<V, { chunk(Role::Light) }>(&masks, Sheets::<V>::BLOCK),
            Role::Heavy => self.packer.pack::<V, { chunk(Role::Heavy) }>(&masks, Sheets::<V>::BLOCK),
        };
        let blocks = self.sheets.push(packed, join.lanes.quarter.planes(), self.role);
        if self.sheets.bytes() <= self.budget {
            self.kept.insert(pins, blocks.clone());
            self.kept_blocks = blocks.end;
        }
        blocks
    }

    fn forget(&mut self) {
        self.kept.clear();
        self.kept_blocks = 0;
    }
}
