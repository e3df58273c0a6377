//! The checkerboard count, which never visits a solution. docs/checkerboard.md explains it.
//!
//! Queens on black and on white squares can clash only along rows and columns. So for each way to share
//! those out, the two colours are counted apart and the counts are multiplied.
//!
//! - The mathematics: `quarter`, `symmetry`, `spread` and `family`.
//! - The work: `layout` cuts it into pieces, `model` prices them, and `engine` runs them.
//! - The two sides of a join: `list`, `packer` and `planes` for the lanes, and `plan` for the walked side.
//! - The inner loops: `cpu` and `gpu`.

mod cpu;
mod engine;
mod family;
mod layout;
mod list;
mod model;
mod packer;
mod plan;
mod planes;
mod quarter;
mod shared;
mod spread;
mod symmetry;

use crate::board::OpenSquares;
use crate::run::Engine;
use crate::simd::{Kernel, Path, Vector};
use cpu::Cpu;
use engine::Checkerboard;
use family::Family;
use layout::Layout;

/// The engine for a board from n = 2.
pub(crate) fn on_cpu(board: &OpenSquares, path: Path) -> Box<dyn Engine> {
    struct OnCpu(Layout);

    impl Kernel for OnCpu {
        type Output = Box<dyn Engine>;

        fn run<V: Vector>(self) -> Self::Output {
            Box::new(Checkerboard { layout: self.0, backend: Cpu::<V>::new() })
        }
    }

    path.run(OnCpu(Layout::new(Family::all(board), &cpu::PRICES)))
}

/// About what one core takes for a board from n = 2, with 512-bit vectors.
pub(crate) fn expected_seconds(board: &OpenSquares) -> f64 {
    layout::expected_seconds(&Family::all(board), &cpu::PRICES)
}
