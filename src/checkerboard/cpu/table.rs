//! A unit's weighted light counts, laid out as one heavy join meets them.

use super::counts::{Carries, Counts, DIGIT_BITS, row_words};
use super::plan::CpuPlan;
use crate::checkerboard::backend::Unit;
use crate::checkerboard::family::Family;
use crate::checkerboard::join::{Join, Shape};
use crate::checkerboard::side::{Group, Key, Side, cell_weight};
use crate::simd::{MAX_WORDS, Vector, transpose_words};

/// The largest word in a table, since words are multiplied with their signs.
pub(super) const MAX_CELL: usize = i16::MAX as usize;

/// The most bits that a digit of this family may have, so that it is still a table's word once it is weighted.
pub(super) fn widest_digit(family: &Family) -> u32 {
    let weight = |side: &Side| side.weights(Key::MAX).fold(2, u16::max);
    let weights =
        family.joins.heavy.iter().map(|join| cell_weight(weight(&join.walked), weight(&join.lanes)));
    ((MAX_CELL + 1) / usize::from(weights.fold(1, u16::max))).ilog2().min(DIGIT_BITS)
}

/// Where a table's cells are: by stripe of lane groups, then by walked group, then by lane group.
#[derive(Clone, Copy)]
pub(super) struct TableLayout {
    shape: Shape,
    /// The lane groups in a stripe, which are whole vectors.
    stripe_width: usize,
    /// The words from one walked group to the next, and from one stripe to the next.
    pub(super) row_words: usize,
    stripe_words: usize,
}

impl TableLayout {
    pub(super) fn new<V: Vector>(shape: Shape, stripe_width: usize) -> Self {
        debug_assert!(stripe_width.is_multiple_of(V::WORDS));
        let row_words = row_words::<V>(stripe_width);
        // Walked groups are written a square at a time, from wherever a light stripe starts.
        Self { shape, stripe_width, row_words, stripe_words: (shape.walked + V::WORDS) * row_words }
    }

    /// The vectors that the table takes. The last window overhangs.
    pub(super) fn vectors<V: Vector>(self) -> usize {
        self.shape.lanes.div_ceil(self.stripe_width) * self.stripe_words / V::WORDS + 1
    }

    #[inline(always)]
    fn position(self, walked: usize, lane: usize) -> usize {
        lane / self.stripe_width * self.stripe_words + walked * self.row_words + lane % self.stripe_width
    }
}

/// One digit of each light count, times its weight.
pub(super) struct Table<'a, V> {
    vectors: &'a mut [V],
    pub(super) layout: TableLayout,
    /// Of the walked groups and the lane groups, each padded with a vector of zeroes.
    walked_weights: Vec<u16>,
    lane_weights: Vec<u16>,
    /// By lane group and walked group.
    carries: Carries,
    /// What the digit in hand is worth, and the number of lane groups that have one.
    place_value: u128,
    pub(super) lane_groups: usize,
}

impl<'a, V: Vector> Table<'a, V> {
    /// For `join` in a unit with this key. `vectors` may hold anything.
    pub(super) fn new(vectors: &'a mut [V], layout: TableLayout, join: &Join, key: Key) -> Self {
        debug_assert_eq!((vectors.len(), join.shape(key)), (layout.vectors::<V>(), layout.shape));
        let [walked_weights, lane_weights] =
            [&join.walked, &join.lanes].map(|side| side.weights(key).chain([0; MAX_WORDS]).collect());
        let lane_groups = layout.shape.lanes;
        Self {
            vectors,
            layout,
            walked_weights,
            lane_weights,
            carries: Carries::new(),
            place_value: 1,
            lane_groups,
        }
    }

    /// The words from the first walked group's cell for this lane group on.
    #[inline(always)]
    pub(super) fn words_from(&self, lane: usize) -> &[u16] {
        &bytemuck::cast_slice(self.vectors)[self.layout.position(0, lane)..]
    }

    /// Takes in counts whose rows are its lane groups, and whose columns are some of its walked groups. They
    /// must come from left to right, since each stripe overhangs the next. Leaves the counts cleared.
    pub(super) fn weigh(&mut self, counts: &mut Counts<V>) {
        debug_assert_eq!(counts.rows, self.layout.shape.lanes);
        self.carries.append(&mut counts.carries);
        let Self { layout, ref walked_weights, ref lane_weights, .. } = *self;
        let (walked_groups, from_row_words) = (counts.columns.clone(), counts.row_words());
        let (from, to): (_, &mut [u16]) = (counts.words_mut(), bytemuck::cast_slice_mut(self.vectors));
        V::enabled(
            #[inline(always)]
            || {
                for lane in (0..layout.shape.lanes).step_by(V::WORDS) {
                    let lane_weights = V::load(&lane_weights[lane..]);
                    for walked in walked_groups.clone().step_by(V::WORDS) {
                        let walked_weights = &walked_weights[walked..][..V::WORDS];
                        let from = &mut from[lane * from_row_words + walked - walked_groups.start..];
                        let to = &mut to[layout.position(walked, lane)..];
                        transpose_words(
                            #[inline(always)]
                            |index| {
                                let digits = V::load(&from[index * from_row_words..]);
                                V::splat(0).store(&mut from[index * from_row_words..]);
                                digits
                            },
                            #[inline(always)]
                            |index, digits| {
                                let weights = cell_weights(walked_weights[index], lane_weights);
                                digits.multiply_words(weights).store(&mut to[index * layout.row_words..]);
                            },
                        );
                    }
                }
                // A sheet may go on past this unit's groups, and its block reach two vectors past them.
                let end = layout.shape.lanes.next_multiple_of(V::WORDS);
                for lane in (end..end.next_multiple_of(layout.stripe_width)).step_by(V::WORDS).take(2) {
                    for walked in walked_groups.clone() {
                        V::splat(0).store(&mut to[layout.position(walked, lane)..]);
                    }
                }
            },
        );
    }

    /// Moves on to the next digit of every count, and returns those of `groups` that have one, if any does.
    ///
    /// They are few, so from now on the table has only their cells, side by side.
    pub(super) fn next_digit(&mut self, digit_bits: u32, groups: &[Group]) -> Option<Vec<Group>> {
        let mut lanes: Vec<_> = self.carries.keys().map(|&[lane, _]| lane).collect();
        lanes.dedup();
        if lanes.is_empty() {
            return None;
        }
        (self.place_value, self.lane_groups) = (self.place_value << digit_bits, lanes.len());
        let Self { vectors, layout, walked_weights, lane_weights, carries, .. } = self;
        let cells: &mut [u16] = bytemuck::cast_slice_mut(vectors);
        cells.fill(0);
        carries.retain(|&[lane, walked], carry| {
            let (digit, place) =
                ((*carry % (1 << digit_bits)) as u16, lanes.partition_point(|&other| other < lane));
            cells[layout.position(walked, place)] =
                digit * cell_weight(walked_weights[walked], lane_weights[lane]);
            *carry >>= digit_bits;
            *carry != 0
        });
        Some(lanes.into_iter().map(|lane| groups[lane]).collect())
    }
}

/// A unit's part in a heavy join: its counts from `plan` are multiplied by `table`, and their sum by `weight`.
pub(super) struct Factor<'a, V> {
    pub(super) plan: &'a CpuPlan,
    pub(super) table: &'a Table<'a, V>,
    pub(super) weight: u128,
}

impl<'a, V> Factor<'a, V> {
    /// For the digit that its table has in hand, unless the join has no leaf.
    pub(super) fn new(unit: &Unit<'a, CpuPlan>, join: usize, table: &'a Table<'a, V>) -> Option<Self> {
        Some(Self {
            plan: unit.heavy_plan(join)?,
            table,
            weight: u128::from(unit.weight) * table.place_value,
        })
    }
}

/// [`cell_weight`] for a vector of lane groups.
#[inline(always)]
fn cell_weights<V: Vector>(walked: u16, lanes: V) -> V {
    let rounded_up = lanes.multiply_words(V::splat_words(walked)).add(V::splat_words(1));
    rounded_up.shift_right(1).and(V::splat_words(u16::MAX >> 1))
}

#[cfg(test)]
mod tests {
    use super::widest_digit;
    use crate::checkerboard::tests::METHODS;

    #[test]
    fn digits_are_narrower_where_cells_weigh_four() {
        for (method, (n, bits)) in
            METHODS.into_iter().flat_map(|method| [(method, (16, 14)), (method, (17, 13))])
        {
            assert_eq!(method(n).iter().map(widest_digit).min(), Some(bits), "n = {n}");
        }
    }
}
