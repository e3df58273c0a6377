//! The checkerboard count, which never visits a solution. docs/checkerboard.md explains it.
//!
//! Queens on black and on white squares can clash only along rows and columns. So for each way to share
//! those out, the two colours are counted apart and the counts are multiplied.
//!
//! - The mathematics: `quarter`, `symmetry`, `side`, `spread` and `family`.
//! - The work: `layout` cuts it into pieces, `model` prices them, and `engine` runs them.
//! - The two sides of a join: `list` for the lanes, and `plan` for the walked side.
//! - The inner loops: `cpu` and `gpu`.

mod cpu;
mod engine;
mod family;
mod gpu;
mod layout;
mod list;
mod model;
mod plan;
mod quarter;
mod shared;
mod side;
mod spread;
mod symmetry;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(crate) use gpu::{Card, default_workers, open as open_cards};

use crate::board::OpenSquares;
use crate::error::Result;
use crate::run::Job;
use crate::simd::{Instructions, Kernel, Vector};
use cpu::Cpu;
use engine::Checkerboard;
use family::Family;
use gpu::Gpu;
use layout::Layout;

/// What a count runs on, and how.
#[derive(Clone, Copy)]
pub(crate) struct Options<'a> {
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
            let mut layout =
                Layout::new(self.families, if cards.is_empty() { &cpu::PRICES } else { &gpu::PRICES });
            if adds_pin {
                layout.add_pin();
            }
            if cards.is_empty() {
                return Ok(Job::new(Checkerboard { backend: Cpu::<V>::new(), layout }));
            }
            let backend = Gpu::<V>::new(cards.to_vec(), workers, &layout.families)?;
            Ok(Job::new(Checkerboard { backend, layout }))
        }
    }

    options.instructions.run(Build { families: Family::all(board), options })
}

/// About what one core takes, with 512-bit vectors.
pub(crate) fn expected_seconds(board: &OpenSquares) -> f64 {
    if board.n < 2 { 0.0 } else { layout::expected_seconds(&Family::all(board), &cpu::PRICES) }
}
