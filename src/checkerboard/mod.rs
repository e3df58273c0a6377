//! The checkerboard count, which never visits a solution. docs/checkerboard.md explains it, and its words.
//!
//! Queens on black and on white squares can clash only along rows and columns. So for each way to share
//! those out, the two colours are counted apart and the counts are multiplied.
//!
//! - What is to be computed: a `family`, made by `symmetry` for the checkerboard method or by `slide`. It has
//!   a `join` or two for each `role`, with a `side` on each of two `quarter`s, and perhaps a `fold`.
//! - How a join is done: start with `join`. `planner` and `pins` prepare its walked side, and `list` its lanes.
//!   `model` chooses the pins, from `odds` and `prices`.
//! - Who does it: a `backend`, which is `cpu` or `gpu`.
//! - How it is shared out: `cut` makes the pieces, `tile`, `layout` and `slices` the tasks, and `engine` counts them.

mod backend;
mod cpu;
mod cut;
mod engine;
mod family;
mod fold;
#[cfg_attr(not(feature = "gpu"), path = "no_gpu.rs")]
mod gpu;
mod join;
mod layout;
mod list;
mod model;
mod motion;
mod odds;
mod pins;
mod planner;
mod prices;
mod quarter;
mod role;
mod shared;
mod side;
mod slices;
mod slide;
mod spread;
mod symmetry;
#[cfg(test)]
mod tests;
mod tile;

use std::sync::Arc;

pub use cpu::{Price, measure_prices};
pub(crate) use gpu::{Card, default_workers, open as open_cards};

use crate::board::OpenSquares;
use crate::error::Result;
use crate::run::Job;
use crate::simd::{Instructions, Kernel, Vector};
use cpu::Cpu;
use engine::Checkerboard;
use family::Family;
use layout::Layout;
use model::Costs;
use prices::Prices;

/// What a count runs on, and how.
#[derive(Clone, Copy)]
pub(crate) struct Options<'a> {
    /// Whether to count by slides, which needs an empty board.
    pub(crate) slides: bool,
    pub(crate) instructions: Instructions,
    /// None for the processor.
    pub(crate) cards: &'a [Arc<Card>],
    /// The most threads that will feed those.
    pub(crate) workers: usize,
    /// Whether to pin one more queen than is fastest, which reaches the same values in another way.
    pub(crate) adds_pin: bool,
}

/// The pieces of a board from n = 2.
pub(crate) fn job(board: &OpenSquares, options: Options) -> Result<Job> {
    struct Build<'a> {
        families: Vec<Family>,
        options: Options<'a>,
    }

    impl Kernel for Build<'_> {
        type Output = Result<Job>;

        fn run<V: Vector>(self) -> Result<Job> {
            let Options { cards, workers, adds_pin, .. } = self.options;
            let lay_out = |prices: &Prices| {
                let mut layout = Layout::new(self.families, prices);
                layout.costs.iter_mut().filter(|_| adds_pin).for_each(Costs::add_pin);
                layout
            };
            if cards.is_empty() {
                return Ok(Job::new(Checkerboard {
                    backend: Cpu::<V>::new(),
                    layout: lay_out(&cpu::prices::<V>()),
                }));
            }
            gpu::job::<V>(cards, workers, lay_out)
        }
    }

    let families = if options.slides { slide::families(board) } else { symmetry::families(board) };
    options.instructions.run(Build { families, options })
}

/// About what one core takes by the checkerboard method, with 512-bit vectors.
pub(crate) fn expected_seconds(board: &OpenSquares) -> f64 {
    // Where this is near to backtracking, the sparse join makes no difference worth the time to price it.
    let prices = Prices { sparse: None, ..cpu::PRICES };
    if board.n < 2 { 0.0 } else { layout::expected_seconds(&symmetry::families(board), &prices) }
}
