//! Cutting a colour's join down to the two rectangles of stand-ins, and the folds that make up for the rest.

use super::rectangle::Rectangle;
use crate::checkerboard::fold::{Fold, Link};
use crate::checkerboard::join::Join;
use crate::checkerboard::motion::{Motion, Motions};
use crate::checkerboard::quarter::Set;
use crate::checkerboard::role::Role;
use crate::checkerboard::side::Side;

/// The joins that stand in for `whole`, whose colour has this role.
///
/// A light join's fold copies each count to all the cells that it stands in for. A heavy join's fold gives
/// each of its cells the sum of the light counts of all those.
pub(super) fn stand_ins(whole: &Join, role: Role) -> Vec<Join> {
    // The lanes lead, since leaving out half of their groups costs nothing. Walked groups share entries.
    let rectangles = Rectangle::both(whole.lanes.quarter.n, whole.lanes.quarter.columns);
    let (walked_numbers, lane_numbers) = (Numbers::of(&whole.walked), Numbers::of(&whole.lanes));
    let join = |rectangle: Rectangle| {
        let walked = whole.walked.keeping(|columns| rectangle.has_other(columns));
        let lanes = whole.lanes.keeping(|columns| rectangle.has_lead(columns));
        let mut fold = match role {
            Role::Light => Fold::new(whole.walked.groups.len(), whole.lanes.groups.len()),
            Role::Heavy => Fold::new(lanes.groups.len(), walked.groups.len()),
        };
        for motion in Motions::ALL.iter() {
            let lane_links = lane_numbers.links(&lanes, role, motion, |lead| rectangle.motions(lead));
            let walked_links = walked_numbers.links(&walked, role, motion, |_| Motions::ALL);
            match role {
                Role::Light => fold.link(&walked_links, &lane_links),
                Role::Heavy => fold.link(&lane_links, &walked_links),
            }
        }
        Join { walked, lanes, fold: Some(fold) }
    };
    let joins = rectangles.into_iter().map(join);
    joins.filter(|join| !join.walked.groups.is_empty() && !join.lanes.groups.is_empty()).collect()
}

/// The number of each group of a whole side, by its columns.
struct Numbers(Vec<u16>);

impl Numbers {
    fn of(whole: &Side) -> Self {
        let mut numbers = vec![u16::MAX; 1 << whole.quarter.columns.count(whole.quarter.n)];
        (0..).zip(whole.columns()).for_each(|(number, columns)| numbers[columns as usize] = number);
        Self(numbers)
    }

    /// Links each group of `part` with the group that `motion` takes it to, if that is `allowed`.
    fn links(&self, part: &Side, role: Role, motion: Motion, allowed: impl Fn(Set) -> Motions) -> Vec<Link> {
        let link = |(stand_in, columns)| {
            let moved = motion.apply(part.quarter.n, part.quarter.columns, columns)?;
            let image = self.0[moved as usize];
            allowed(columns).contains(motion).then_some(match role {
                Role::Light => Link { target: image, source: stand_in },
                Role::Heavy => Link { target: stand_in, source: image },
            })
        };
        (0..).zip(part.columns()).filter_map(link).collect()
    }
}
