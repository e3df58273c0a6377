//! Stand-ins reach everything once, and give what the cells themselves would.

use std::collections::HashMap;

use super::HeavyColour;
use super::key::{Pattern, by_moment, by_ring};
use super::rectangle::Rectangle;
use crate::checkerboard::family::Family;
use crate::checkerboard::join::Join;
use crate::checkerboard::motion::Motions;
use crate::checkerboard::quarter::Parity::{Even, Odd};
use crate::checkerboard::role::ByRole;
use crate::checkerboard::side::Side;
use crate::checkerboard::tests::{by_definition, cpu_costs, empty_board, on_cpu};
use crate::simd::Simd;

#[test]
fn every_pair_of_sets_has_one_stand_in() {
    for (n, lead) in (2..=13).flat_map(|n| [(n, Even), (n, Odd)]) {
        let (leads, others, mut reached) =
            (1..=lead.all(n), 1..=lead.other().all(n), HashMap::<_, u32>::new());
        for rectangle in Rectangle::both(n, lead) {
            for own in leads.clone().filter(|&set| rectangle.has_lead(set)) {
                for other in others.clone().filter(|&set| rectangle.has_other(set)) {
                    let motions = rectangle.motions(own).iter();
                    let pairs =
                        motions.filter_map(|by| by.apply(n, lead, own).zip(by.apply(n, lead.other(), other)));
                    pairs.for_each(|pair| *reached.entry(pair).or_default() += 1);
                }
            }
        }
        for (own, other) in leads.flat_map(|own| others.clone().map(move |other| (own, other))) {
            let expected = u32::from(n % 2 == 0 || Pattern::of(own).leans_left());
            assert_eq!(
                reached.get(&(own, other)).copied().unwrap_or(0),
                expected,
                "n = {n}, {own:b}, {other:b}"
            );
        }
    }
}

#[test]
fn no_motion_changes_a_key() {
    let (n, all) = (16, Even.all(16));
    for (set, parity) in (1..all).flat_map(|set| [(set, Even), (set, Odd)]) {
        for moved in Motions::ALL.iter().filter_map(|motion| motion.apply(n, parity, set)) {
            assert_eq!(by_moment(moved), by_moment(set));
            assert_eq!([by_ring(moved, n / 2), by_ring(moved ^ all, n / 2)], [by_ring(set, n / 2); 2]);
        }
    }
}

/// A whole unit of a large board is beyond the definition, and the smallest are worth nothing. So this keeps
/// only a few orbits of a unit's columns.
fn compare_some_orbits(n: usize, queens: usize) {
    /// The cells of a side that are kept, or a few more.
    const GROUPS: usize = 6;

    let colour = HeavyColour { board: &empty_board(n), is_white: queens % 2 != n % 2, queens };
    let (all, whole) = (colour.family(), colour.whole_joins());
    let with_members =
        |even| all.odd_rows.iter().rfind(|&&odd| all.members(even, odd).len() > 1).map(|&odd| [even, odd]);
    let unit = all
        .even_rows
        .iter()
        .filter_map(|&even| with_members(even))
        .max_by_key(|unit| all.key(unit[0]))
        .unwrap();
    let trim = |side: &Side, skipped: usize| {
        let groups = &side.groups[..side.groups_up_to(all.key(unit[0])) - skipped];
        let orbits = groups[groups.len() - GROUPS].orbit..groups[groups.len() - 1].orbit + 1;
        Side { groups: side.groups[side.groups_in(&orbits)].to_vec(), ..*side }
    };
    let value = |skipped: usize| {
        let few = ByRole::from_fn(|role| Join {
            walked: trim(&whole[role].walked, skipped),
            lanes: trim(&whole[role].lanes, skipped),
            fold: None,
        });
        let family = Family { joins: colour.joins(&few), cells: few.light.clone(), ..colour.family() };
        let found = on_cpu(Simd::Auto, &family, &cpu_costs(&family), unit);
        assert_eq!(found, by_definition(&family, &few.heavy, unit), "n = {n}, {unit:?}");
        found
    };
    // Some orbits are worth nothing too, and would show little.
    assert!((0..12).any(|tries| value(tries * 3 * GROUPS) > 0), "n = {n}, {queens} queens");
}

#[test]
fn units_of_large_boards_match_their_definition() {
    [(23, 13), (24, 12), (24, 14), (25, 14), (26, 14)]
        .into_iter()
        .for_each(|(n, queens)| compare_some_orbits(n, queens));
}

#[test]
#[ignore = "takes a minute"]
fn units_of_n_26_to_30_match_their_definition() {
    for n in 26usize..=30 {
        (n.div_ceil(2)..=17)
            .filter(|queens| n % 2 == 1 || queens % 2 == 0)
            .for_each(|queens| compare_some_orbits(n, queens));
    }
}
