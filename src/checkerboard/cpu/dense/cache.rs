//! Taking units through a dense join together, so that each sheet is packed once for all of them.
//!
//! ```text
//! for each stem:                       all of a branch's pins but the last two
//!     for each unit:
//!         for each of its branches with that stem:
//!             pack the branch's sheet, unless an earlier unit did
//!             walk its blocks
//! ```
//!
//! A unit at a time, a large board's sheets would take hundreds of megabytes. A sheet at a time, no unit's table
//! would stay in the cache. A stem has about a hundred sheets, whatever the number of pins.

use std::collections::HashMap;
use std::ops::Range;

use super::packer::Packer;
use super::sheet::{Sheets, chunk};
use super::walk::Sink;
use crate::checkerboard::backend::Check;
use crate::checkerboard::cpu::entries::Entries;
use crate::checkerboard::cpu::plan::{CpuPlan, DenseBranch};
use crate::checkerboard::join::Join;
use crate::checkerboard::list::ListBuilder;
use crate::checkerboard::pins::Pins;
use crate::checkerboard::quarter::Set;
use crate::checkerboard::role::Role;
use crate::checkerboard::side::Group;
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

/// The lane placements that go into some sheets, which number these groups from 0.
pub(in crate::checkerboard::cpu) struct Stripe<'a> {
    pub(in crate::checkerboard::cpu) join: &'a Join,
    pub(in crate::checkerboard::cpu) role: Role,
    pub(in crate::checkerboard::cpu) odd_rows: Set,
    pub(in crate::checkerboard::cpu) groups: &'a [Group],
}

/// One unit's way through a stripe.
pub(in crate::checkerboard::cpu) struct Pass<'a, S> {
    pinned_rows: &'a [usize],
    /// Those that are still to be walked.
    branches: &'a [DenseBranch],
    /// How many of the stripe's groups the unit needs, or more if it needs all.
    wanted: usize,
    pub(in crate::checkerboard::cpu) sink: S,
}

impl<'a, S> Pass<'a, S> {
    pub(in crate::checkerboard::cpu) fn new(plan: &'a CpuPlan, wanted: usize, sink: S) -> Self {
        Self { pinned_rows: &plan.pinned_rows, branches: &plan.dense, wanted, sink }
    }

    /// A plan's stems come in decreasing order.
    fn next_stem(&self) -> Option<Pins> {
        self.branches.first().map(|branch| branch.stored.pins.stem())
    }
}

/// The sheets of one stem, packed when first needed. They stay for a later call that has the same one.
pub(in crate::checkerboard::cpu) struct SheetCache<V> {
    packer: Packer,
    sheets: Sheets<V>,
    /// What the sheets are of.
    lanes: Option<(Role, Set)>,
    groups: Vec<Group>,
    pinned_rows: Vec<usize>,
    stem: Pins,
    /// The blocks of each.
    packed: HashMap<Pins, Range<usize>>,
}

impl<V: Vector> SheetCache<V> {
    pub(in crate::checkerboard::cpu) fn new() -> Self {
        Self {
            packer: Packer::default(),
            sheets: Sheets::new(),
            lanes: None,
            groups: Vec::new(),
            pinned_rows: Vec::new(),
            stem: Pins::default(),
            packed: HashMap::new(),
        }
    }

    /// Moves on to a batch, which may be of another family.
    pub(in crate::checkerboard::cpu) fn restart(&mut self) {
        self.lanes = None;
    }

    /// Takes every branch of each pass through the blocks of its sheet that have a wanted group.
    pub(in crate::checkerboard::cpu) fn join(
        &mut self,
        stripe: &Stripe,
        passes: &mut [Pass<impl Sink<V>>],
        Scratch { builder, entries }: &mut Scratch,
        check: Check,
    ) -> Result<()> {
        // Units with the same pinned rows are neighbours, so their sheets will seldom be needed again.
        for alike in passes.chunk_by_mut(|a, b| a.pinned_rows == b.pinned_rows) {
            while let Some(stem) = alike.iter().filter_map(Pass::next_stem).max() {
                self.move_to(stripe, alike[0].pinned_rows, stem, builder);
                for pass in &mut *alike {
                    while pass.next_stem() == Some(stem) {
                        check()?;
                        let sheet = self.sheet(stripe, pass.branches[0].stored.pins);
                        self.walk_branch(sheet, pass, entries);
                    }
                }
            }
        }
        Ok(())
    }

    fn move_to(&mut self, stripe: &Stripe, pinned_rows: &[usize], stem: Pins, builder: &mut ListBuilder) {
        let Stripe { join, role, odd_rows, groups } = *stripe;
        if self.lanes != Some((role, odd_rows)) || self.groups != groups {
            builder.build::<V>(&join.lanes, odd_rows, groups, 0, self.packer.restart());
            self.lanes = Some((role, odd_rows));
            groups.clone_into(&mut self.groups);
        } else if self.pinned_rows == pinned_rows && self.stem == stem {
            return;
        }
        pinned_rows.clone_into(&mut self.pinned_rows);
        self.stem = stem;
        self.packed.clear();
        self.sheets.clear();
    }

    /// The blocks of the sheet for these pins.
    fn sheet(&mut self, &Stripe { join, role, .. }: &Stripe, pins: Pins) -> Range<usize> {
        let pack = || {
            let masks = pins.masks(&join.walked.quarter);
            let packed = match role {
                Role::Light => self.packer.pack::<V, { chunk(Role::Light) }>(&masks, Sheets::<V>::BLOCK),
                Role::Heavy => self.packer.pack::<V, { chunk(Role::Heavy) }>(&masks, Sheets::<V>::BLOCK),
            };
            self.sheets.push(packed, join.lanes.quarter.planes(), role)
        };
        self.packed.entry(pins).or_insert_with(pack).clone()
    }

    /// Takes the next branch off `pass`, and through the wanted blocks of its `sheet`.
    fn walk_branch(&self, sheet: Range<usize>, pass: &mut Pass<impl Sink<V>>, entries: &mut Entries) {
        let branch = pass.branches.split_off_first().expect("a pass with a stem has a branch");
        let (Sheets { blocks, vectors, .. }, wanted) = (&self.sheets, pass.wanted);
        V::enabled(
            #[inline(always)]
            || {
                for block in blocks[sheet].iter().take_while(|block| block.first_groups[0] < wanted) {
                    let planes = vectors[block.planes..].first_chunk().expect("a block has room after it");
                    entries.fill(branch.stored.recipes(), planes);
                    // Sheets outgrow the nearest caches, and planes are read in no order that hardware foresees.
                    prefetch(&vectors[block.shuffles.end..], block.shuffles.end - block.planes);
                    pass.sink.take(entries, branch, block, &vectors[block.shuffles.clone()]);
                }
            },
        );
    }
}
