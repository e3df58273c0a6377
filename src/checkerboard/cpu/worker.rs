//! Taking one core through the units that share a set of odd rows.
//!
//! Crediting touches a table at random, and a large board's outgrows the caches. So the lane groups are
//! taken in stripes. All of the units then go through one stripe before the next, to share its sheets.

use std::ops::Range;

use super::counts::Counts;
use super::join::Entries;
use super::lanes::Lanes;
use super::sheet::Role;
use super::table::Table;
use super::{Limits, Row};
use crate::checkerboard::engine::Check;
use crate::checkerboard::family::Family;
use crate::checkerboard::list::ListBuilder;
use crate::checkerboard::plan::Planner;
use crate::checkerboard::quarter::Set;
use crate::error::Result;
use crate::simd::Vector;

pub(in crate::checkerboard) struct Worker<V> {
    pub(super) planner: Planner,
    limits: Limits,
    builder: ListBuilder,
    /// For the light colour, then the heavy one.
    lanes: [Lanes<V>; 2],
    entries: Box<Entries>,
    counts: Counts<V>,
    /// Room for the units' tables.
    tables: Vec<V>,
}

struct Unit<'a> {
    row: &'a Row,
    /// The light colour's walked and lane groups.
    shape: [usize; 2],
    weight: u128,
}

/// One colour's lane groups, cut into stripes.
#[derive(Clone, Copy)]
struct Stripes {
    groups: usize,
    width: usize,
}

impl Stripes {
    fn iter(self) -> impl Iterator<Item = Range<usize>> {
        (0..self.groups).step_by(self.width).map(move |start| start..self.groups.min(start + self.width))
    }
}

impl<V: Vector> Worker<V> {
    pub(super) fn new(limits: Limits) -> Self {
        let (planner, builder, tables) = Default::default();
        let lanes =
            [Role::Light, Role::Heavy].map(|role| Lanes::new(role, limits.prices.kept_sheets as usize));
        Self {
            planner,
            limits,
            builder,
            lanes,
            entries: bytemuck::zeroed_box(),
            counts: Counts::new(limits.digit_bits),
            tables,
        }
    }

    pub(super) fn units(
        &mut self,
        family: &Family,
        rows: &[(Set, &Row)],
        odd_rows: Set,
        check: Check,
    ) -> Result<u128> {
        let rows =
            rows.iter().filter(|row| row.1.programs.iter().all(|program| !program.branches.is_empty()));
        let Some([walked, lanes]) = rows.clone().map(|row| row.0).max().map(|even| family.shape(even)) else {
            return Ok(0);
        };
        let stripes = [[walked, lanes], [lanes, walked]]
            .map(|[walked, groups]| Stripes { groups, width: self.limits.prices.stripe(walked, groups) });
        for ((lanes, colour), stripes) in self.lanes.iter_mut().zip(family.colours()).zip(stripes) {
            self.builder.build::<V>(&colour.lanes, odd_rows, stripes.groups, lanes.restart());
        }

        let unit = |&(even, row)| Unit {
            row,
            shape: family.shape(even),
            weight: family.unit_weight(even, odd_rows).into(),
        };
        let units: Vec<_> = rows.map(unit).collect();
        // With one stripe the sheets last anyway, and one unit at a time keeps its table in the cache.
        let together =
            if stripes.iter().all(|stripes| stripes.groups <= stripes.width) { 1 } else { units.len() };
        units.chunks(together).map(|units| self.dot_products(family, units, stripes, check)).sum()
    }

    /// The sum of the values of `units`.
    fn dot_products(
        &mut self,
        family: &Family,
        units: &[Unit],
        stripes: [Stripes; 2],
        check: Check,
    ) -> Result<u128> {
        let Self { lanes: [light, heavy], entries, counts, tables: room, .. } = self;
        let length = |unit: &Unit| Table::<V>::length(unit.shape, stripes[1].width);
        let more = units.iter().map(length).sum::<usize>().saturating_sub(room.len());
        room.reserve_exact(more);
        room.resize(room.len() + more, V::splat(0));
        let mut room = &mut room[..];
        let mut tables: Vec<_> = (units.iter())
            .map(|unit| {
                let vectors = room.split_off_mut(..length(unit)).expect("there is room for all");
                (unit, Table::new(vectors, &unit.row.weights, unit.shape[1], stripes[1].width))
            })
            .collect();

        for stripe in stripes[0].iter() {
            for (unit, table) in tables.iter_mut().filter(|(unit, _)| stripe.start < unit.shape[1]) {
                let program = &unit.row.programs[0];
                counts.start(unit.shape[0], stripe.start..stripe.end.min(unit.shape[1]));
                light.join(
                    (&family.light, program),
                    (&stripe, unit.shape[1]),
                    entries,
                    check,
                    #[inline(always)]
                    |entries, branch, block, sources| {
                        let mut adder = counts.adder(block.first_groups[0], sources, &mut table.carries);
                        entries.walk(&program.pairs, branch, &mut adder);
                    },
                )?;
                table.weigh(counts);
            }
        }

        let (mut total, mut place) = (0, 1);
        while !tables.is_empty() {
            for stripe in stripes[1].iter() {
                for (unit, table) in tables.iter().filter(|(unit, _)| stripe.start < unit.shape[0]) {
                    let (program, mut sum) = (&unit.row.programs[1], 0);
                    heavy.join(
                        (&family.heavy, program),
                        (&stripe, unit.shape[0]),
                        entries,
                        check,
                        #[inline(always)]
                        |entries, branch, block, sources| {
                            let mut multiplier = table.multiplier(stripe.start, block.first_groups, sources);
                            entries.walk(&program.pairs, branch, &mut multiplier);
                            sum += u128::from(multiplier.total());
                        },
                    )?;
                    total += sum * place * unit.weight;
                }
            }
            tables.retain(|(_, table)| !table.carries.is_empty());
            tables.iter_mut().for_each(|(_, table)| table.next_digit(counts.digit_bits));
            place <<= counts.digit_bits;
        }
        Ok(total)
    }
}
