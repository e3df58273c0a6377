//! The ignored tests need a driver. scripts/gpu-test.sh runs them on a card, and those named `small`
//! on an emulated one too.

use std::sync::Arc;

use super::plan::{GpuPlan, SHARES};
use super::{
    Card, Gpu, LAUNCH_BYTES, OVERSHOOT, PRICES, budget, cells_fit, most_table_bytes, open, workers_for,
};
use crate::checkerboard::backend::{Backend, Batch};
use crate::checkerboard::cpu::{self, Cpu};
use crate::checkerboard::engine::Checkerboard;
use crate::checkerboard::layout::Layout;
use crate::checkerboard::model::Costs;
use crate::checkerboard::pins::Pinning;
use crate::checkerboard::planner::{PlanRequest, Planner};
use crate::checkerboard::tests::{
    METHODS, Method, by_checkerboard, by_slides, cpu_costs, on_cpu, placements, unit_of_size, unit_value,
};
use crate::error::Result;
use crate::run::Job;
use crate::simd::{Kernel, Simd, Vector};

/// Card 0, claiming no more than this much memory, and shared memory a block.
fn card(memory: usize, shared_bytes: usize) -> Arc<Card> {
    let mut card = Arc::into_inner(open(&[0]).unwrap().remove(0)).unwrap();
    (card.memory, card.shared_bytes) = (card.memory.min(memory), card.shared_bytes.min(shared_bytes));
    card.into()
}

fn run<K: Kernel>(kernel: K) -> K::Output {
    Simd::Auto.instructions().unwrap().run(kernel)
}

/// Reads a plan as the kernels do, into the diagonals of each group's leaves.
struct Decode;

impl Kernel for Decode {
    type Output = ();

    fn run<V: Vector>(self) {
        const LANE_GROUPS: usize = 7;

        let family = by_checkerboard(22).swap_remove(2);
        let (side, even) = (&family.cells.walked, family.widest(&family.even_rows));
        let request =
            PlanRequest { side, pinning: Pinning::new(side, even, 0), groups: side.groups_up_to(even) };
        let mut found = vec![Vec::new(); request.groups];
        assert!(request.groups > SHARES);
        let plan = GpuPlan::new::<V>(&mut Planner::default(), request, LANE_GROUPS, usize::MAX);

        let [header] = &plan.headers[..] else { panic!("with no pins there is one branch") };
        let (words, pairs) = (&plan.words, plan.words.as_chunks::<2>().0);
        let mut entries = vec![0u64];
        for planes in &words[header.squares_at as usize..][..header.squares.into()] {
            entries.push(1 << ((planes & 0xffff) / 32 - 1) | 1 << ((planes >> 16) / 32 - 1));
        }
        for triple in &words[..4 * usize::from(header.triple_quads)] {
            entries.push(
                triple.to_le_bytes()[..3].iter().fold(0, |all, &square| all | entries[usize::from(square)]),
            );
        }
        assert_eq!(entries.len(), header.entries());

        for share in pairs[header.cuts_at as usize..][..=SHARES].windows(2) {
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
fn a_plan_holds_every_placement_under_its_group() {
    run(Decode);
}

#[test]
fn cards_get_no_more_workers_than_n_28_has_room_for() {
    let needed = METHODS.map(|method| most_table_bytes(&method(28))).into_iter().max().unwrap();
    for (memory, queues, cores, workers) in [
        (7_000_000_000, 1, 64, 16),
        (7_000_000_000, 1, 1, 2),
        (3_500_000_000, 1, 64, 10),
        (3_500_000_000, 2, 64, 10),
        (350_000_000, 1, 64, 1),
    ] {
        assert_eq!(workers_for(memory / queues, queues, cores), workers, "{memory} bytes");
        assert!(budget(memory - memory / 3, workers).table_bytes > needed, "{memory} bytes");
    }
}

#[test]
fn light_cells_fit_their_words_but_for_slides_at_n_32() {
    let fit = |method: Method, n| method(n).iter().all(cells_fit);
    assert!(fit(by_checkerboard, 32) && fit(by_slides, 30) && fit(by_slides, 31) && !fit(by_slides, 32));
}

/// Compares the value of every piece.
struct Pieces(Method, usize, Arc<Card>);

impl Kernel for Pieces {
    type Output = ();

    fn run<V: Vector>(self) {
        let Self(method, n, card) = self;
        let backend = Gpu::<V>::new(vec![card.clone(), card], 2, &method(n)).unwrap();
        let on_gpu = Job::new(Checkerboard { layout: Layout::new(method(n), &PRICES), backend }).values(2);
        let layout = Layout::new(method(n), &cpu::PRICES);
        let on_cpu = Job::new(Checkerboard { layout, backend: Cpu::<V>::new() }).values(2);
        assert!(on_cpu.values().any(|&value| value > 0));
        assert_eq!(on_gpu, on_cpu);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn small_pieces_match_the_processor_on_every_vector_path() {
    for simd in Simd::available() {
        simd.instructions().unwrap().run(Pieces(by_checkerboard, 11, card(usize::MAX, usize::MAX)));
    }
}

#[test]
#[ignore = "needs a GPU"]
fn small_limits_change_no_piece() {
    for method in METHODS {
        // Room for only a few units and sheets at once, and for only 128 entries.
        let cramped = card(3 * OVERSHOOT + 90_000, 16 << 10);
        // With the budget for plans spent, they travel with each launch.
        cramped.plan_bytes.store(cramped.plan_budget(), std::sync::atomic::Ordering::Relaxed);
        run(Pieces(method, 14, cramped));
    }
}

#[test]
#[ignore = "needs a GPU"]
fn large_pieces_match_the_processor_on_a_modest_card() {
    for (method, n) in [(METHODS[0], 21), (METHODS[1], 20), (METHODS[1], 21)] {
        run(Pieces(method, n, card(8_000_000_000, 48 << 10)));
    }
}

/// Compares a unit from each family of n = 18, with its weights shifted up and its launches this small.
struct Strained {
    weight_shift: u32,
    launch_bytes: usize,
}

impl Kernel for Strained {
    type Output = Result<()>;

    fn run<V: Vector>(self) -> Result<()> {
        let families: Vec<_> = METHODS.iter().flat_map(|method| method(18)).collect();
        let gpu = Gpu::<V>::new(open(&[0])?, 1, &families)?;
        let (mut worker, mut sum) = (gpu.worker(0, false)?, 0);
        (worker.transfers.weight_shift, worker.budget.launch_bytes) = (self.weight_shift, self.launch_bytes);
        for family in &families {
            let Some(unit @ [even, odd]) = unit_of_size(family, usize::MAX) else { continue };
            let (expected, costs) =
                (on_cpu(Simd::Auto, family, &cpu_costs(family), unit), Costs::of(family, 64, &PRICES));
            let plans = gpu.plans(&mut worker, family, &costs, even);
            let found = gpu.units(&mut worker, &Batch::new(family, &costs, [&plans], odd), &|| Ok(()))?;
            assert_eq!(found, expected << self.weight_shift);
            sum += expected;
        }
        assert!(sum > 0);
        Ok(())
    }
}

#[test]
#[ignore = "needs a GPU"]
fn small_units_lose_no_bits_of_a_sum_past_32() {
    run(Strained { weight_shift: 21, launch_bytes: LAUNCH_BYTES }).unwrap();
}

#[test]
#[ignore = "needs a GPU"]
fn small_cells_that_outgrow_their_words_are_an_error() {
    let error = run(Strained { weight_shift: 29, launch_bytes: LAUNCH_BYTES }).unwrap_err();
    assert!(error.to_string().contains("32-bit"), "{error}");
}

#[test]
#[ignore = "needs a GPU"]
fn small_units_are_the_same_in_many_stripes_and_launches() {
    run(Strained { weight_shift: 0, launch_bytes: 10_000 }).unwrap();
}

/// Compares a unit of about so many cells from each family of large boards.
struct Units {
    method: Method,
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
            let (families, mut sum) = ((self.method)(n), 0);
            let gpu = Gpu::<V>::new(vec![self.card.clone()], 1, &families).unwrap();
            for family in
                families.iter().filter(|family| family.joins.heavy[0].walked.queens <= self.most_queens)
            {
                let Some(unit) = unit_of_size(family, self.cells) else { continue };
                let expected = on_cpu(Simd::Auto, family, &cpu_costs(family), unit);
                assert_eq!(
                    unit_value(&gpu, family, &Costs::of(family, 16, &PRICES), unit),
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
    run(Units { method: by_checkerboard, sizes: &[25, 26, 27, 28], cells: 2_000, most_queens: 8, card });
}

#[test]
#[ignore = "needs a GPU"]
fn small_units_of_the_widest_board_match_the_processor() {
    let card = card(usize::MAX, usize::MAX);
    run(Units { method: by_checkerboard, sizes: &[32], cells: 2_000, most_queens: 8, card });
}

#[test]
#[ignore = "needs a GPU"]
fn large_units_of_large_boards_match_the_processor() {
    for (method, card) in
        METHODS.into_iter().zip([card(8_000_000_000, 48 << 10), card(usize::MAX, usize::MAX)])
    {
        run(Units { method, sizes: &[25, 26, 27, 28], cells: 10_000_000, most_queens: 10, card });
    }
}
