//! Units and cells against their definitions, and what the tests of this module share.

mod pieces;
mod units;
mod worked_join;

use super::backend::{Backend, Batch};
use super::cpu::{self, Cpu};
use super::family::Family;
use super::join::Join;
use super::model::Costs;
use super::quarter::{Quarter, Set};
use super::side::cell_weight;
use super::{slide, symmetry};
use crate::board::{OpenSquares, Puzzle, bits};
use crate::simd::{Kernel, Simd, Vector};

/// The families of an empty board by one method.
pub(super) type Method = fn(usize) -> Vec<Family>;
pub(super) const METHODS: [Method; 2] = [by_checkerboard, by_slides];

pub(super) fn empty_board(n: usize) -> OpenSquares {
    OpenSquares::new(&Puzzle::new(n).unwrap()).unwrap()
}

pub(super) fn by_checkerboard(n: usize) -> Vec<Family> {
    symmetry::families(&empty_board(n))
}

pub(super) fn by_slides(n: usize) -> Vec<Family> {
    slide::families(&empty_board(n))
}

/// The masks of a quarter's placements on these rows and columns, by plain recursion, sorted.
pub(super) fn placements(quarter: &Quarter, rows: Set, columns: Set) -> Vec<u64> {
    let Some(row) = bits(rows).next() else { return vec![0] };
    let mut masks = Vec::new();
    for column in bits(columns & quarter.open[row]) {
        let (own, rest) =
            (quarter.mask(row, column), placements(quarter, rows ^ 1 << row, columns ^ 1 << column));
        masks.extend(rest.into_iter().filter(|mask| mask & own == 0).map(|mask| mask | own));
    }
    masks.sort_unstable();
    masks
}

/// A unit of `family` that is needed, and has about so many cells.
pub(super) fn unit_of_size(family: &Family, cells: usize) -> Option<[Set; 2]> {
    let mut even_rows = family.even_rows.clone();
    even_rows.sort_by_key(|&even| family.cells.shape(family.key(even)).cells().abs_diff(cells));
    let odd_rows = |even| family.odd_rows.iter().copied().rfind(|&odd| family.is_needed(even, odd));
    even_rows.into_iter().find_map(|even| Some([even, odd_rows(even)?]))
}

/// The value of one unit, on a new worker.
pub(super) fn unit_value<B: Backend>(
    backend: &B,
    family: &Family,
    costs: &Costs,
    [even, odd]: [Set; 2],
) -> u128 {
    let mut worker = backend.worker(0, false).unwrap();
    let plans = backend.plans(&mut worker, family, costs, even);
    backend.units(&mut worker, &Batch::new(family, costs, [&plans], odd), &|| Ok(())).unwrap()
}

/// The same on the processor, with these instructions.
pub(super) fn on_cpu(simd: Simd, family: &Family, costs: &Costs, unit: [Set; 2]) -> u128 {
    struct Value<'a>(&'a Family, &'a Costs, [Set; 2]);

    impl Kernel for Value<'_> {
        type Output = u128;

        fn run<V: Vector>(self) -> u128 {
            unit_value(&Cpu::<V>::new(), self.0, self.1, self.2)
        }
    }

    simd.instructions().unwrap().run(Value(family, costs, unit))
}

pub(super) fn cpu_costs(family: &Family) -> Costs {
    Costs::of(family, 1, &cpu::PRICES)
}

/// A unit's value, by trying every pair of placements in every cell of every member. It takes no plan, sheet,
/// fold or stand-in. `heavy` has the heavy colour's groups for all cells.
pub(super) fn by_definition(family: &Family, heavy: &Join, [even, odd]: [Set; 2]) -> u128 {
    let (key, mut sum) = (family.key(even), 0);
    for motion in family.members(even, odd).iter() {
        let counts = |join: &Join| -> Vec<Vec<u128>> {
            let [walked, lanes] = [(&join.walked, even), (&join.lanes, odd)].map(|(side, rows)| {
                let rows = side.rows(motion.apply(family.n(), side.quarter.rows, rows).unwrap());
                let groups = side.columns().take(side.groups_up_to(key));
                groups.map(|columns| placements(&side.quarter, rows, columns)).collect::<Vec<_>>()
            });
            let pairs = |a: &[u64], b: &[u64]| {
                a.iter().map(|a| b.iter().filter(|&b| a & b == 0).count() as u128).sum()
            };
            walked.iter().map(|a| lanes.iter().map(|b| pairs(a, b)).collect()).collect()
        };
        let (light_counts, heavy_counts) = (counts(&family.cells), counts(heavy));
        for (i, walked) in heavy.walked.weights(key).enumerate() {
            for (j, lanes) in heavy.lanes.weights(key).enumerate() {
                sum += u128::from(cell_weight(walked, lanes)) * heavy_counts[i][j] * light_counts[j][i];
            }
        }
    }
    sum * u128::from(family.weight(even, odd))
}
