//! Timing the steps of the dense join.

use super::packer::Packer;
use super::sheet::{Block, Sheets, chunk};
use super::walk::{Credit, Sink, walk};
use super::{Adder, Multiplier, Pass, SheetCache, Stripe};
use crate::checkerboard::cpu::calibrate::{Price, Specimen, time};
use crate::checkerboard::cpu::counts::{Counts, DIGIT_BITS};
use crate::checkerboard::cpu::entries::Entries;
use crate::checkerboard::cpu::plan::{BUNDLE_LENGTHS, DenseBranch};
use crate::checkerboard::cpu::table::{Table, TableLayout};
use crate::checkerboard::prices::JoinPrices;
use crate::checkerboard::role::{ByRole, Role};
use crate::simd::{MAX_WORDS, Vector};

/// Adds up the steps of a join, and leaves out its leaves.
#[derive(Clone, Copy, Default)]
struct Steps {
    blocks: usize,
    entries: usize,
    bundles: usize,
    leaves: usize,
}

impl<V> Sink<V> for Steps {
    #[inline(always)]
    fn take(&mut self, _: &Entries, branch: &DenseBranch, _: &Block, _: &[V]) {
        let recipes = branch.stored.recipes();
        self.blocks += 1;
        self.entries += recipes.squares.len() + recipes.products.as_flattened().len();
        for (class, length) in BUNDLE_LENGTHS.into_iter().enumerate() {
            self.bundles += branch.bundles(class).len() / (1 + length);
            self.leaves += branch.bundles(class).len() / (1 + length) * length;
        }
    }
}

/// Tests the leaves, and credits nothing.
struct Uncredited<V>(V);

impl<V: Vector> Credit<V> for Uncredited<V> {
    #[inline(always)]
    fn credit(&mut self, _: usize, counts: V) {
        self.0 = self.0.xor(counts);
    }
}

impl<V: Vector> Sink<V> for Uncredited<V> {
    #[inline(always)]
    fn take(&mut self, entries: &Entries, branch: &DenseBranch, _: &Block, _: &[V]) {
        let mut own = Self(self.0);
        walk(entries, branch, &mut own);
        *self = own;
    }
}

/// Does the whole join, and returns the sink.
fn join<V: Vector, S: Sink<V>>(specimen: &mut Specimen, cache: &mut SheetCache<V>, role: Role, sink: S) -> S {
    let Specimen { join, plan, list, scratch, odd_rows, .. } = specimen;
    let stripe = Stripe { join, role, odd_rows: *odd_rows, groups: &join.lanes.groups[..list.groups.len()] };
    let mut passes = [Pass::new(plan, stripe.groups.len(), sink)];
    cache.join(&stripe, &mut passes, scratch, &|| Ok(())).expect("nothing stops it");
    let [pass] = passes;
    pass.sink
}

/// The nanoseconds of a whole join whose sheets are packed already.
fn time_join<V: Vector, S: Sink<V>>(specimen: &mut Specimen, role: Role, sink: S) -> f64 {
    let (mut cache, mut sink) = (SheetCache::new(), Some(sink));
    time(|| sink = sink.take().map(|sink| std::hint::black_box(join(specimen, &mut cache, role, sink))))
}

pub(in crate::checkerboard::cpu) fn calibrate<V: Vector>(
    specimen: &mut Specimen,
    assumed: &ByRole<JoinPrices>,
) -> Vec<Price> {
    let (shape, price) = (specimen.join.shape(specimen.key), |step, assumed_cycles, nanoseconds| Price {
        step,
        assumed_cycles,
        nanoseconds,
    });
    let [light, heavy] =
        Role::BOTH.map(|role| join(specimen, &mut SheetCache::<V>::new(), role, Steps::default()));

    let filled = time_join::<V, _>(specimen, Role::Heavy, Steps::default());
    let [light_tested, tested] = Role::BOTH.map(|role| time_join(specimen, role, Uncredited(V::splat(0))));
    let mut counts = Counts::<V>::new(DIGIT_BITS);
    counts.start(shape.walked, 0..shape.lanes);
    let added = time_join(specimen, Role::Light, Adder(&mut counts));
    let layout = TableLayout::new::<V>(shape, shape.lanes.next_multiple_of(MAX_WORDS));
    let mut vectors = vec![V::splat(0); layout.vectors::<V>()];
    let table = Table::new(&mut vectors, layout, &specimen.join, specimen.key);
    let multiplied = time_join::<V, _>(specimen, Role::Heavy, Multiplier::new(&table, 0));
    // With no leaves and no recipes, only the start of each block is left.
    let mut empty = specimen.plan.dense.iter().map(|branch| DenseBranch::empty(branch.stored.pins)).collect();
    std::mem::swap(&mut specimen.plan.dense, &mut empty);
    let started = time_join::<V, _>(specimen, Role::Heavy, Multiplier::new(&table, 0));

    let mut packer = Packer::default();
    let mut time_packing = |avoid: u64, pins: &[u64]| {
        packer.restart().filter::<V>(&specimen.list, avoid);
        time(|| packer.pack::<V, { chunk(Role::Heavy) }>(pins, Sheets::<V>::BLOCK).masks().len())
    };
    let (taken_up, filtered) = (time_packing(u64::MAX, &[]), time_packing(0, &[u64::MAX]));
    let (packed, mut sheets) =
        (packer.pack::<V, { chunk(Role::Heavy) }>(&[], Sheets::<V>::BLOCK), Sheets::<V>::new());
    let transposed =
        time(|| (sheets.clear(), sheets.push(packed, specimen.join.lanes.quarter.planes(), Role::Heavy)));

    let (assumed_light, assumed) = (assumed.light, assumed.heavy);
    vec![
        price("testing a leaf", assumed.leaf, (tested - filled) / heavy.leaves as f64),
        price("filling an entry", assumed.entry, filled / heavy.entries as f64),
        price(
            "crediting a light bundle",
            assumed_light.credit,
            (added - light_tested) / light.bundles as f64,
        ),
        price("crediting a heavy bundle", assumed.credit, (multiplied - tested) / heavy.bundles as f64),
        price("starting a branch", assumed.branch, started / heavy.blocks as f64),
        price("taking up a group", assumed.group, taken_up / shape.lanes as f64),
        price(
            "filtering a placement",
            assumed.filtering,
            (filtered - taken_up) / specimen.list.masks.len() as f64,
        ),
        price("transposing a placement", assumed.transposing, transposed / packed.masks().len() as f64),
    ]
}
