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
use crate::run::Engine;
use crate::simd::{Instructions, Kernel, Vector};
use cpu::Cpu;
use engine::Checkerboard;
use family::Family;
use gpu::Gpu;
use layout::Layout;

/// The engine for a board from n = 2. With `cards`, it runs on those, fed by so many `workers`.
pub(crate) fn engine(
    board: &OpenSquares,
    instructions: Instructions,
    cards: &[Arc<Card>],
    workers: usize,
) -> Result<Box<dyn Engine>> {
    struct Build<'a>(Vec<Family>, &'a [Arc<Card>], usize);

    impl Kernel for Build<'_> {
        type Output = Result<Box<dyn Engine>>;

        fn run<V: Vector>(self) -> Self::Output {
            let Self(families, cards, workers) = self;
            if cards.is_empty() {
                return Ok(Box::new(Checkerboard {
                    backend: Cpu::<V>::new(),
                    layout: Layout::new(families, &cpu::PRICES),
                }));
            }
            let backend = Gpu::<V>::new(cards.to_vec(), workers, &families)?;
            Ok(Box::new(Checkerboard { backend, layout: Layout::new(families, &gpu::PRICES) }))
        }
    }

    instructions.run(Build(Family::all(board), cards, workers))
}

/// About what one core takes, with 512-bit vectors.
pub(crate) fn expected_seconds(board: &OpenSquares) -> f64 {
    if board.n < 2 { 0.0 } else { layout::expected_seconds(&Family::all(board), &cpu::PRICES) }
}
