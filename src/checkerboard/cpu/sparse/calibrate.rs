//! Timing the steps of the sparse join.

use super::sheet::SparseSheet;
use super::sift::Sieve;
use crate::checkerboard::cpu::calibrate::{Price, Specimen, time};
use crate::checkerboard::cpu::table::{Table, TableLayout};
use crate::checkerboard::prices::JoinPrices;
use crate::simd::{MAX_WORDS, Vector};

pub(in crate::checkerboard::cpu) fn calibrate<V: Vector>(
    specimen: &mut Specimen,
    assumed: &JoinPrices,
) -> [Price; 2] {
    let Specimen { join, key, plan, list, scratch, .. } = specimen;
    let entries = &mut scratch.entries;
    let (shape, mut sheet, mut sieve) = (join.shape(*key), SparseSheet::<V>::new(), Sieve::default());
    sheet.restart(list);
    // Each of these pins leaves nothing to transpose, and differs from the one before.
    let filtered = time(|| [u64::MAX, u64::MAX - 1].map(|pin| sheet.pack(&[pin])));

    let layout = TableLayout::new::<V>(shape, shape.lanes.next_multiple_of(MAX_WORDS));
    let mut vectors = vec![V::splat(0); layout.vectors::<V>()];
    let table = Table::new(&mut vectors, layout, join, *key);
    let (mut tested, mut leaves) = (0.0, 0);
    for branch in &plan.sparse {
        sheet.pack(&branch.stored.pins.masks(&join.walked.quarter));
        let Some(block) = sheet.blocks().next() else { continue };
        V::enabled(
            #[inline(always)]
            || entries.fill(branch.stored.recipes(), block.planes),
        );
        leaves += branch.groups.len();
        tested += time(|| {
            V::enabled(
                #[inline(always)]
                || sieve.find(entries, branch, block.groups, &table),
            );
            sieve.take_sum(&table)
        });
    }
    [
        Price {
            step: "sparse: testing a leaf, with its safe pairs",
            assumed_cycles: assumed.leaf,
            nanoseconds: tested / leaves as f64,
        },
        Price {
            step: "sparse: filtering a placement",
            assumed_cycles: assumed.filtering,
            nanoseconds: filtered / 2.0 / list.masks.len() as f64,
        },
    ]
}
