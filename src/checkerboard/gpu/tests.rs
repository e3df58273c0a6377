//! The ignored tests need a driver. scripts/gpu-test.sh runs them on a card, and those named `small`
//! on an emulated one too.

use std::sync::Arc;

use super::program::{Program, SHARES};
use super::{BATCH_BYTES, Card, Gpu, OVERSHOOT, PRICES, default_workers, open};
use crate::board::{OpenSquares, Puzzle};
use crate::checkerboard::cpu::Cpu;
use crate::checkerboard::engine::{Backend, Checkerboard, unit_value};
use crate::checkerboard::family::Family;
use crate::checkerboard::layout::{Layout, largest};
use crate::checkerboard::model::pinning;
use crate::checkerboard::plan::{Draft, Planner};
use crate::checkerboard::tests::placements;
use crate::run::Job;
use crate::simd::{Kernel, Simd, Vector};

fn families(n: usize) -> Vec<Family> {
    Family::all(&OpenSquares::new(&Puzzle::new(n).unwrap()).unwrap())
}

/// Card 0, claiming no more than this much memory, and shared memory a block.
fn card(memory: usize, shared_bytes: usize) -> Arc<Card> {
    let mut card = Arc::into_inner(open(&[0]).unwrap().remove(0)).unwrap();
    (card.memory, card.shared_bytes) = (card.memory.min(memory), card.shared_bytes.min(shared_bytes));
    card.into()
}

/// Reads a program as the kernels do, into the diagonals of each group's leaves.
struct Decode;

impl Kernel for Decode {
    type Output = ();

    fn run<V: Vector>(self) {
        const LANE_GROUPS: usize = 7;

        let family = families(22).swap_remove(2);
        let (side, even) = (&family.light.walked, *family.even_rows.iter().max().unwrap());
        let ((rows, pins), groups) = (pinning(side, even, 0), side.groups_for(even));
        assert!(groups > SHARES && pins == 0);
        let mut program = Program::default();
        let push = |draft: &Draft| program.push(draft, 0, LANE_GROUPS);
        Planner::default().plan::<V>(side, (&rows, pins), (groups, 1), push);

        let [branch] = &program.branches[..] else { panic!("with no pins there is one branch") };
        let (words, pairs) = (&program.words, program.words.as_chunks::<2>().0);
        let mut entries = vec![0u64];
        for planes in &words[branch.squares_at as usize..][..branch.squares.into()] {
            entries.push(1 << ((planes & 0xffff) / 32 - 1) | 1 << ((planes >> 16) / 32 - 1));
        }
        for triple in &words[..4 * usize::from(branch.triple_quads)] {
            entries.push(
                triple.to_le_bytes()[..3].iter().fold(0, |all, &square| all | entries[usize::from(square)]),
            );
        }
        assert_eq!(entries.len(), branch.entries());

        let mut found = vec![Vec::new(); groups];
        for share in pairs[branch.cuts_at as usize..][..=SHARES].windows(2) {
            let mut start = share[0][1];
            for &[row, end] in &pairs[share[0][0] as usize..share[1][0] as usize] {
                let leaves = words[4 * start as usize..4 * end as usize].iter().filter(|&&leaf| leaf != 0);
                let masks =
                    leaves.map(|&leaf| entries[leaf as usize & 0xffff] | entries[leaf as usize >> 16]);
                found[row as usize / LANE_GROUPS].extend(masks);
                start = end;
            }
        }
        for (mut found, columns) in found.into_iter().zip(side.columns()) {
            found.sort_unstable();
            assert_eq!(found, placements(&side.quarter, side.rows(even), columns));
        }
    }
}

#[test]
fn a_program_holds_every_placement_under_its_group() {
    Simd::Auto.instructions().unwrap().run(Decode);
}

/// Compares the value of every piece.
struct Pieces(usize, Arc<Card>);

impl Kernel for Pieces {
    type Output = ();

    fn run<V: Vector>(self) {
        let layout = || Layout::new(families(self.0), &PRICES);
        let backend = Gpu::<V>::new(vec![self.1.clone(), self.1], 2, &layout().families).unwrap();
        let on_gpu = Job::new(Checkerboard { layout: layout(), backend }).values(2);
        let on_cpu = Job::new(Checkerboard { layout: layout(), backend: Cpu::<V>::new() }).values(2);
        assert!(on_cpu.values().any(|&value| value > 0));
        assert_eq!(on_gpu, on_cpu);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn small_pieces_match_the_processor_on_every_vector_path() {
    for simd in Simd::available() {
        simd.instructions().unwrap().run(Pieces(11, card(usize::MAX, usize::MAX)));
    }
}

#[test]
#[ignore = "needs a GPU"]
fn small_limits_change_no_piece() {
    // Room for only a few units and sheets at once, and for only 128 entries.
    let cramped = card(3 * OVERSHOOT + 90_000, 16 << 10);
    // With the budget for plans spent, they travel with each batch.
    cramped.plan_bytes.store(cramped.plan_budget(), std::sync::atomic::Ordering::Relaxed);
    Simd::Auto.instructions().unwrap().run(Pieces(14, cramped));
}

struct HasRoomFor28(Vec<Arc<Card>>, usize);

impl Kernel for HasRoomFor28 {
    type Output = bool;

    fn run<V: Vector>(self) -> bool {
        Gpu::<V>::new(self.0, self.1, &families(28)).is_ok()
    }
}

#[test]
#[ignore = "needs a GPU"]
fn small_cards_get_no_more_workers_than_n_28_has_room_for() {
    for (memory, queues, cores, workers) in [
        (7_000_000_000, 1, 64, 16),
        (7_000_000_000, 1, 1, 2),
        (3_500_000_000, 1, 64, 10),
        (3_500_000_000, 2, 64, 10),
        (350_000_000, 1, 64, 1),
    ] {
        let queues = vec![card(memory, usize::MAX); queues];
        assert_eq!(default_workers(&queues, cores), workers, "{memory} bytes");
        assert!(Simd::Auto.instructions().unwrap().run(HasRoomFor28(queues, workers)), "{memory} bytes");
    }
}

#[test]
#[ignore = "needs a GPU"]
fn large_pieces_match_the_processor_on_a_modest_card() {
    Simd::Auto.instructions().unwrap().run(Pieces(21, card(8_000_000_000, 48 << 10)));
}

/// Compares a unit from each family of n = 18, with its weights shifted up and its batches this small.
struct Strained {
    shift: u32,
    batch_bytes: usize,
}

impl Kernel for Strained {
    type Output = ();

    fn run<V: Vector>(self) {
        let layout = Layout::new(families(18), &PRICES);
        let gpu = Gpu::<V>::new(open(&[0]).unwrap(), 1, &layout.families).unwrap();
        let (mut worker, check, mut sum) = (gpu.worker(0, false).unwrap(), || Ok(()), 0);
        worker.budget.batch_bytes = self.batch_bytes;
        for (family, costs) in layout.families.iter().zip(&layout.costs) {
            let even = largest(&family.even_rows);
            let odd = *family.odd_rows.iter().find(|&&odd| family.unit_weight(even, odd) > 0).unwrap();
            let expected = unit_value(&Cpu::<V>::new(), 0, (family, costs), [even, odd], &check).unwrap();
            let mut row = gpu.row(&mut worker, family, costs, even);
            row.weights.iter_mut().for_each(|weight| *weight <<= self.shift);
            let found = gpu.units(&mut worker, family, &[(even, &row)], odd, &check).unwrap();
            assert_eq!(found, expected << self.shift);
            sum += expected;
        }
        assert!(sum > 0);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn small_units_lose_no_bits_of_a_sum_past_32() {
    Simd::Auto.instructions().unwrap().run(Strained { shift: 24, batch_bytes: BATCH_BYTES });
}

#[test]
#[ignore = "needs a GPU"]
fn small_units_are_the_same_in_many_stripes_and_batches() {
    Simd::Auto.instructions().unwrap().run(Strained { shift: 0, batch_bytes: 10_000 });
}

/// Compares a unit of about so many cells from each family of large boards.
struct Units {
    sizes: &'static [usize],
    cells: usize,
    /// More crowded families are left out.
    most_queens: usize,
    card: Arc<Card>,
}

impl Kernel for Units {
    type Output = ();

    fn run<V: Vector>(self) {
        for &n in self.sizes {
            let layout = Layout::new(families(n), &PRICES);
            let gpu = Gpu::<V>::new(vec![self.card.clone()], 1, &layout.families).unwrap();
            let mut sum = 0;
            for (family, costs) in layout
                .families
                .iter()
                .zip(&layout.costs)
                .filter(|(family, _)| family.heavy.walked.queens <= self.most_queens)
            {
                let size = |&even: &u32| family.shape(even).iter().product::<usize>().abs_diff(self.cells);
                let even = family.even_rows.iter().copied().min_by_key(size).unwrap();
                let odd: Vec<_> =
                    family.odd_rows.iter().filter(|&&odd| family.unit_weight(even, odd) > 0).collect();
                let (unit, check) = ([even, *odd[odd.len() / 2]], || Ok(()));
                let expected = unit_value(&Cpu::<V>::new(), 0, (family, costs), unit, &check).unwrap();
                assert_eq!(
                    unit_value(&gpu, 0, (family, costs), unit, &check).unwrap(),
                    expected,
                    "n = {n}, {unit:?}"
                );
                sum += expected;
            }
            assert!(sum > 0, "n = {n}");
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn small_units_of_large_boards_match_the_processor() {
    let card = card(8_000_000_000, 48 << 10);
    Simd::Auto.instructions().unwrap().run(Units {
        sizes: &[25, 26, 27, 28],
        cells: 2_000,
        most_queens: 8,
        card,
    });
}

#[test]
#[ignore = "needs a GPU"]
fn small_units_of_the_widest_board_match_the_processor() {
    let card = card(usize::MAX, usize::MAX);
    Simd::Auto.instructions().unwrap().run(Units { sizes: &[32], cells: 2_000, most_queens: 8, card });
}

#[test]
#[ignore = "needs a GPU"]
fn large_units_of_large_boards_match_the_processor() {
    for card in [card(usize::MAX, usize::MAX), card(8_000_000_000, 48 << 10)] {
        Simd::Auto.instructions().unwrap().run(Units {
            sizes: &[25, 26, 27, 28],
            cells: 10_000_000,
            most_queens: 10,
            card,
        });
    }
}
