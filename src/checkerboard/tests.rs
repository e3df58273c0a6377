//! Units and cells against their definitions.

use super::cpu::{self, Cpu, Limits};
use super::engine::{Backend, unit_value};
use super::family::Family;
use super::layout::Layout;
use super::model::Prices;
use super::quarter::{Quarter, Set};
use super::side::Colour;
use crate::board::{OpenSquares, Puzzle, bits};
use crate::run::{Shard, digest};
use crate::simd::{Kernel, Simd, Vector};

fn layout(puzzle: &Puzzle) -> Layout {
    Layout::new(Family::all(&OpenSquares::new(puzzle).unwrap()), &cpu::PRICES)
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

/// A unit's value, by trying every pair of placements in every cell.
fn by_definition(family: &Family, [even, odd]: [Set; 2]) -> u128 {
    let counts = |Colour { walked, lanes }: &Colour| -> Vec<Vec<u128>> {
        let [walked, lanes] = [(walked, even), (lanes, odd)].map(|(side, rows)| {
            let groups = side.columns().take(side.groups_for(even));
            groups.map(|columns| placements(&side.quarter, side.rows(rows), columns)).collect::<Vec<_>>()
        });
        let pairs =
            |a: &[u64], b: &[u64]| a.iter().map(|a| b.iter().filter(|&b| a & b == 0).count() as u128).sum();
        walked.iter().map(|a| lanes.iter().map(|b| pairs(a, b)).collect()).collect()
    };
    let (light, heavy, mut sum) = (counts(&family.light), counts(&family.heavy), 0);
    for (i, first) in family.light.walked.weights(family.symmetry, even).enumerate() {
        for (j, second) in family.light.lanes.weights(family.symmetry, even).enumerate() {
            sum += u128::from(first.min(second)) * light[i][j] * heavy[j][i];
        }
    }
    sum * u128::from(family.symmetry.unit_weight(even, odd))
}

/// The units of a board that have a value, in order, with a processor whose limits may be lowered.
struct Units(usize, Limits);

impl Kernel for Units {
    type Output = Vec<[u128; 4]>;

    fn run<V: Vector>(self) -> Self::Output {
        let (layout, mut cpu, mut values) =
            (layout(&Puzzle::new(self.0).unwrap()), Cpu::<V>::new(), Vec::new());
        cpu.limits = self.1;
        let mut worker = cpu.worker(0, false).unwrap();
        for (family, costs) in layout.families.iter().zip(&layout.costs) {
            let rows: Vec<_> = family
                .even_rows
                .iter()
                .map(|&even| (even, cpu.row(&mut worker, family, costs, even)))
                .collect();
            for &odd in &family.odd_rows {
                let rows = rows.iter().map(|(even, row)| (*even, row));
                let rows: Vec<_> = rows.filter(|row| family.unit_weight(row.0, odd) > 0).collect();
                let mut value = |rows: &[_]| cpu.units(&mut worker, family, rows, odd, &|| Ok(())).unwrap();
                let each: Vec<_> = rows
                    .iter()
                    .map(|&row| [self.0 as u128, row.0.into(), odd.into(), value(&[row])])
                    .collect();
                assert_eq!(
                    value(&rows),
                    each.iter().map(|unit| unit[3]).sum(),
                    "units share sheets and tables"
                );
                values.extend(each.into_iter().filter(|unit| unit[3] > 0));
            }
        }
        values.sort_unstable();
        values
    }
}

#[test]
fn units_have_their_reference_values() {
    let lines = include_str!("../../tests/data/unit-values.tsv")
        .lines()
        .filter(|line| line.starts_with(char::is_numeric));
    let expected: Vec<Vec<u128>> =
        lines.map(|line| line.split('\t').map(|field| field.parse().unwrap()).collect()).collect();
    for simd in Simd::available() {
        let found = [9, 10].map(|n| simd.instructions().unwrap().run(Units(n, Cpu::<()>::new().limits)));
        assert_eq!(expected, found.concat(), "{simd:?}");
    }
}

#[test]
fn carries_stripes_and_unkept_sheets_change_no_unit() {
    let cramped =
        Limits { digit_bits: 1, prices: Prices { kept_sheets: 5e3, stripe_cells: 1, ..cpu::PRICES } };
    for n in [15, 16] {
        let expected = Simd::Auto.instructions().unwrap().run(Units(n, Cpu::<()>::new().limits));
        for simd in Simd::available() {
            assert!(simd.instructions().unwrap().run(Units(n, cramped)) == expected, "n = {n}, {simd:?}");
        }
    }
}

/// Compares a unit of a few hundred cells from each family that has at most so many queens a quarter.
struct Sampled(Puzzle, usize);

impl Kernel for Sampled {
    type Output = ();

    fn run<V: Vector>(self) {
        let (layout, mut sum) = (layout(&self.0), 0);
        for (family, costs) in layout
            .families
            .iter()
            .zip(&layout.costs)
            .filter(|(family, _)| family.heavy.walked.queens <= self.1)
        {
            let size = |&even: &Set| family.shape(even).iter().product::<usize>().abs_diff(200);
            let even = family.even_rows.iter().copied().min_by_key(size).unwrap();
            // Units that the second moments rule out are compared too, since they must be worth nothing.
            let odd = family
                .odd_rows
                .iter()
                .copied()
                .rfind(|&odd| family.symmetry.unit_weight(even, odd) > 0)
                .unwrap();
            let found = unit_value(&Cpu::<V>::new(), 0, (family, costs), [even, odd], &|| Ok(())).unwrap();
            assert_eq!(
                found,
                by_definition(family, [even, odd]),
                "n = {}, unit {even}, {odd}",
                self.0.size()
            );
            sum += found;
        }
        assert!(sum > 0, "n = {}", self.0.size());
    }
}

#[test]
fn units_of_large_boards_match_their_definition() {
    for (n, queens) in [(24, 7), (26, 7), (28, 7)] {
        Simd::Auto.instructions().unwrap().run(Sampled(Puzzle::new(n).unwrap(), queens));
    }
}

/// Checkpoints number pieces and shards by this layout. The sample files guard it on small boards, where a
/// family is one tile and a piece has one set of odd rows.
#[test]
fn the_pieces_of_large_boards_are_those_of_format_1() {
    let found = [20, 21, 24, 27, 28].map(|n| {
        let layout = layout(&Puzzle::new(n).unwrap());
        let units = |piece| (layout.tile(layout.piece(piece).0).2, layout.piece(piece).1);
        let shard: Vec<_> = Shard::new(3, 7)
            .unwrap()
            .select(&layout.pieces)
            .into_iter()
            .map(|piece| (piece, units(piece)))
            .collect();
        format!("{} {}", layout.pieces.len(), &digest(&shard)[..12])
    });
    assert_eq!(
        found,
        [
            "1620 793aac3b1de1",
            "3168 0639ffeb056c",
            "11354 e8c2ac2d1cba",
            "16247 cc7c27d24646",
            "16867 4999bf12aaf1"
        ]
    );
}
