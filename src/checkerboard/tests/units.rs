//! A unit's value is the same however it is computed.

use super::{
    METHODS, by_checkerboard, by_definition, by_slides, cpu_costs, on_cpu, placements, unit_of_size,
};
use crate::checkerboard::backend::{Backend, Batch};
use crate::checkerboard::cpu::{Cpu, PRICES};
use crate::checkerboard::family::Family;
use crate::checkerboard::model::Costs;
use crate::checkerboard::odds::Odds;
use crate::checkerboard::prices::{Packing, Prices};
use crate::simd::{Kernel, Simd, Vector};

/// How to compute the units of a small board.
#[derive(Clone, Copy)]
struct Way {
    digit_bits: Option<u32>,
    prices: Prices,
    more_pins: usize,
    packing: Packing,
    /// Only one in so many sets of odd rows is taken.
    step: usize,
}

const USUAL: Way = Way { digit_bits: None, prices: PRICES, more_pins: 0, packing: Packing::Dense, step: 1 };

/// The even rows, odd rows and value of each of a family's units that has a value, in order.
struct Units<'a>(&'a Family, Way);

impl Kernel for Units<'_> {
    type Output = Vec<[u128; 3]>;

    fn run<V: Vector>(self) -> Self::Output {
        let (Self(family, way), mut cpu, mut values) = (self, Cpu::<V>::new(), Vec::new());
        cpu.digit_bits = way.digit_bits.unwrap_or(cpu.digit_bits);
        let (mut worker, mut costs) = (cpu.worker(0, false).unwrap(), Costs::of(family, 64, &way.prices));
        (0..way.more_pins).for_each(|_| costs.add_pin());
        costs.joins.heavy.iter_mut().for_each(|join| join.packing = way.packing);
        let plans: Vec<_> =
            family.even_rows.iter().map(|&even| cpu.plans(&mut worker, family, &costs, even)).collect();
        for &odd in family.odd_rows.iter().step_by(way.step) {
            let mut value =
                |plans| cpu.units(&mut worker, &Batch::new(family, &costs, plans, odd), &|| Ok(())).unwrap();
            let each: Vec<_> = plans.chunks(1).map(&mut value).collect();
            assert_eq!(value(&plans), each.iter().sum(), "units share sheets and tables");
            let units = family.even_rows.iter().zip(each).filter(|&(_, value)| value > 0);
            values.extend(units.map(|(&even, value)| [even.into(), odd.into(), value]));
        }
        values
    }
}

fn units(simd: Simd, families: &[Family], way: Way) -> Vec<[u128; 3]> {
    let mut units: Vec<_> =
        families.iter().flat_map(|family| simd.instructions().unwrap().run(Units(family, way))).collect();
    units.sort_unstable();
    units
}

#[test]
fn units_have_their_reference_values() {
    let lines = include_str!("../../../tests/data/unit-values.tsv")
        .lines()
        .filter(|line| line.starts_with(char::is_numeric));
    let expected: Vec<Vec<u128>> =
        lines.map(|line| line.split('\t').map(|field| field.parse().unwrap()).collect()).collect();
    for simd in Simd::available() {
        let of_size = |n: usize| {
            units(simd, &by_checkerboard(n), USUAL)
                .into_iter()
                .map(move |unit| [&[n as u128][..], &unit].concat())
        };
        assert_eq!(expected, Vec::from_iter([9, 10].into_iter().flat_map(of_size)), "{simd:?}");
    }
}

#[test]
fn carries_stripes_pins_and_packing_change_no_unit() {
    let some = Way { step: 19, ..USUAL };
    let cramped = Prices { kept_sheets: Some(5e3), stripe_cells: 1, ..PRICES };
    let ways = [
        // With one bit to a digit, nearly every count carries: as it is added up, and again as it is folded.
        Way { digit_bits: Some(1), prices: cramped, ..some },
        Way { digit_bits: Some(3), packing: Packing::Sparse, more_pins: 2, ..some },
        // These pins make several stems, and a sparse list for each first pin.
        Way { more_pins: 3, ..some },
        Way { packing: Packing::Sparse, more_pins: 4, ..some },
    ];
    for families in METHODS.into_iter().flat_map(|method| [15, 16].map(method)) {
        let expected = units(Simd::Auto, &families, some);
        assert!(expected.len() > 20);
        for (simd, way) in Simd::available().flat_map(|simd| ways.map(|way| (simd, way))) {
            assert!(
                units(simd, &families, way) == expected,
                "n = {}, {simd:?}, {:?}",
                families[0].n(),
                way.packing
            );
        }
    }
}

#[test]
fn a_slide_family_is_the_checkerboard_families_with_as_many_heavy_queens() {
    let heavy_queens = |family: &Family| family.joins.heavy[0].load().0;
    let sum =
        |families: &[Family]| units(Simd::Auto, families, USUAL).iter().map(|unit| unit[2]).sum::<u128>();
    for n in 2..=16 {
        let mut others = by_checkerboard(n);
        for family in by_slides(n) {
            let own: Vec<_> =
                others.extract_if(.., |other| heavy_queens(other) == heavy_queens(&family)).collect();
            assert_eq!(sum(&own), sum(&[family]), "n = {n}");
        }
        assert!(others.is_empty(), "n = {n}");
    }
}

#[test]
fn units_of_large_boards_match_their_definition() {
    for n in [24, 26, 28] {
        let mut sum = 0;
        for family in by_checkerboard(n).iter().filter(|family| family.joins.heavy[0].walked.queens <= 7) {
            let size = |&even: &u32| family.cells.shape(even).cells().abs_diff(200);
            let even = family.even_rows.iter().copied().min_by_key(size).unwrap();
            // Units that the second moments rule out are compared too, since they must be worth nothing.
            let unit = [even, family.odd_rows[family.width(even) - 1]];
            let found = on_cpu(Simd::Auto, family, &cpu_costs(family), unit);
            assert_eq!(found, by_definition(family, &family.joins.heavy[0], unit), "n = {n}, {unit:?}");
            sum += found;
        }
        assert!(sum > 0, "n = {n}");
    }
}

#[test]
#[ignore = "takes minutes"]
fn slide_units_of_n_26_to_30_agree_across_vector_paths_and_pins() {
    for n in 26..=30 {
        let mut sum = 0;
        for family in by_slides(n).iter().filter(|family| family.joins.heavy[0].load().0 <= 18) {
            let (unit, mut costs) = (unit_of_size(family, 100_000).unwrap(), cpu_costs(family));
            let expected = on_cpu(Simd::Auto, family, &costs, unit);
            costs.add_pin();
            for simd in Simd::available().skip(1) {
                assert_eq!(on_cpu(simd, family, &costs, unit), expected, "n = {n}, {unit:?}, {simd:?}");
            }
            sum += expected;
        }
        assert!(sum > 0, "n = {n}");
    }
}

#[test]
fn the_odds_are_within_a_third_of_real_groups() {
    for family in [20, 22, 24]
        .into_iter()
        .flat_map(by_checkerboard)
        .filter(|family| family.joins.heavy[0].lanes.queens <= 7)
    {
        let side = &family.joins.heavy[0].lanes;
        let samples = family.odd_rows.iter().step_by(7).zip(side.columns().cycle().step_by(53));
        let sizes: Vec<_> =
            samples.map(|(&odd, columns)| placements(&side.quarter, side.rows(odd), columns).len()).collect();
        let mean = sizes.iter().sum::<usize>() as f64 / sizes.len() as f64;
        let guess = Odds::of(side, family.odd_rows[0]).group_size();
        assert!((0.75..1.33).contains(&(guess / mean)), "n = {}: {guess} for {mean}", family.n());
    }
}
