//! The pieces stay as checkpoints know them, and tiles do not show in them.

use super::{METHODS, Method, by_checkerboard, by_slides};
use crate::checkerboard::cpu::{Cpu, PRICES};
use crate::checkerboard::engine::Checkerboard;
use crate::checkerboard::layout::Layout;
use crate::run::{Job, Shard, digest};
use crate::simd::{Kernel, Simd, Vector};

/// The number of pieces, and a digest of one shard's.
fn fingerprint(method: Method, n: usize) -> String {
    let layout = Layout::new(method(n), &PRICES);
    let units = |piece| (piece, (layout.cut.even_rows(piece), layout.cut.odd_rows(piece)));
    let shard: Vec<_> = Shard::new(3, 7).unwrap().select(&layout.pieces).into_iter().map(units).collect();
    format!("{} {}", layout.pieces.len(), &digest(&shard)[..12])
}

/// Checkpoints number pieces and shards by this cut. The sample files guard it on small boards, where a
/// family is one band and a piece has one set of odd rows.
#[test]
fn the_pieces_of_large_boards_are_those_of_format_1() {
    assert_eq!(
        [20, 21, 24, 27, 28].map(|n| fingerprint(by_checkerboard, n)),
        [
            "1620 793aac3b1de1",
            "3168 0639ffeb056c",
            "11354 e8c2ac2d1cba",
            "16247 cc7c27d24646",
            "16867 4999bf12aaf1"
        ]
    );
}

#[test]
fn the_pieces_of_slides_are_those_of_format_2() {
    assert_eq!(
        [20, 23, 24, 26].map(|n| fingerprint(by_slides, n)),
        ["1272 c345170c6a68", "15964 042f1ad85cb6", "9721 1617ae28f187", "15644 33a5a26667d5"]
    );
}

/// The value of each piece, with tiles of at most this height.
struct Tiled(Method, usize);

impl Kernel for Tiled {
    type Output = Vec<u128>;

    fn run<V: Vector>(self) -> Vec<u128> {
        let layout = Layout::with_tiles(self.0(14), &PRICES, |_, _, rows| {
            (0..rows.len()).step_by(self.1).map(|start| start..rows.len().min(start + self.1)).collect()
        });
        let engine = Checkerboard { layout, backend: Cpu::<V>::new() };
        Job::new(engine).values(3).into_values().collect()
    }
}

#[test]
fn tiles_change_no_piece() {
    for method in METHODS {
        let [whole, tiled] =
            [1000, 3].map(|tallest| Simd::Auto.instructions().unwrap().run(Tiled(method, tallest)));
        assert_eq!(whole.iter().sum::<u128>(), 365_596);
        assert_eq!(whole, tiled);
    }
}
