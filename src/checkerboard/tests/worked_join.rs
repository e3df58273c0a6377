//! The join that docs/checkerboard.md follows, with the real list and the real plan.

use super::empty_board;
use crate::checkerboard::list::{List, ListBuilder};
use crate::checkerboard::pins::{Pinning, Pins};
use crate::checkerboard::planner::{PlanRequest, Planner};
use crate::checkerboard::quarter::{Parity, Quarter, Set};
use crate::checkerboard::side::{Group, Side};
use crate::simd::{Kernel, Simd, Vector};

fn set(lines: [usize; 3]) -> Set {
    lines.iter().map(|line| 1 << (line / 2)).sum()
}

fn side(parity: Parity, groups: [[usize; 3]; 2]) -> Side {
    let groups = groups.map(|columns| Group { columns: set(columns), key: 0, orbit: 0, mirrors: 1 }).into();
    Side {
        quarter: Quarter::new(&empty_board(10), parity, parity),
        queens: 3,
        takes_other_rows: false,
        groups,
    }
}

/// The sizes of the sheet's groups, the branch's entries, and the counts by walked and lane group.
struct Worked;

impl Kernel for Worked {
    type Output = (Vec<usize>, usize, [[usize; 2]; 2]);

    fn run<V: Vector>(self) -> Self::Output {
        let (walked, lanes) =
            (side(Parity::Even, [[0, 6, 8], [2, 6, 8]]), side(Parity::Odd, [[1, 5, 9], [1, 7, 9]]));
        let (mut list, mut sheet, pin) =
            (List::default(), List::default(), Pins::default().with(4 / 2, 8 / 2));
        ListBuilder::default().build::<V>(&lanes, set([1, 7, 9]), &lanes.groups, 0, &mut list);
        assert_eq!(list.masks.len(), 6);
        sheet.filter::<V>(&list, pin.masks(&walked.quarter)[0]);

        let (mut entries, mut counts) = (vec![u64::MAX], [[0; 2]; 2]);
        let request =
            PlanRequest { side: &walked, pinning: Pinning::new(&walked, set([0, 4, 8]), 1), groups: 2 };
        Planner::default().plan::<V>(&request, 1, |branch| {
            if branch.pins != pin {
                return;
            }
            entries.extend(branch.squares.iter().map(|[falling, rising]| 1 << falling | 1 << rising));
            branch.bundles(2, |group, leaves| {
                for &[first, second] in leaves {
                    let leaf = entries[usize::from(first)] | entries[usize::from(second)];
                    for (count, own) in counts[usize::from(group)].iter_mut().zip(&sheet.groups) {
                        *count += sheet.masks.as_slice()[own.clone()]
                            .iter()
                            .filter(|&mask| mask & leaf == 0)
                            .count();
                    }
                }
            });
        });
        (sheet.groups.iter().map(|group| group.len()).collect(), entries.len() - 1, counts)
    }
}

#[test]
fn the_manuals_join_has_the_sheet_entries_and_counts_that_it_shows() {
    assert_eq!(Simd::Auto.instructions().unwrap().run(Worked), (vec![2, 2], 6, [[1, 1], [1, 0]]));
}
