//! Cutting a job's units into pieces. Checkpoints rely on all of this.
//!
//! A piece is a band of a family's even rows with a stretch of its odd rows. A *tier* is the units of a piece
//! that have one set of odd rows. A piece's steps are its pairs of even and odd rows, a tier after another.

use std::ops::Range;

use super::family::{Family, Units};
use super::motion::Motions;
use super::quarter::Set;

const PIECES_AIMED_AT: usize = 16_384;

pub(super) struct Band {
    pub(super) family: usize,
    /// Among the family's.
    pub(super) even_rows: Range<usize>,
    pub(super) pieces: Range<usize>,
}

pub(super) struct Stretch {
    pub(super) band: usize,
    /// Among the family's.
    pub(super) odd_rows: Range<usize>,
}

pub(super) struct Cut {
    pub(super) families: Vec<Family>,
    pub(super) bands: Vec<Band>,
    /// One for each piece.
    pub(super) stretches: Vec<Stretch>,
}

impl Cut {
    pub(super) fn new(families: Vec<Family>) -> Self {
        let (mut bands, mut widths) = (Vec::new(), Vec::new());
        for (number, family) in families.iter().enumerate() {
            for even_rows in family.bands() {
                widths.push(family.width(family.widest(&family.even_rows[even_rows.clone()])));
                bands.push(Band { family: number, even_rows, pieces: 0..0 });
            }
        }
        let tiers = widths.iter().sum::<usize>().div_ceil(PIECES_AIMED_AT).max(1);
        let mut stretches = Vec::new();
        for (number, (band, width)) in bands.iter_mut().zip(widths).enumerate() {
            let first = stretches.len();
            let odd_rows = (0..width).step_by(tiers).map(|start| start..width.min(start + tiers));
            stretches.extend(odd_rows.map(|odd_rows| Stretch { band: number, odd_rows }));
            band.pieces = first..stretches.len();
        }
        Self { families, bands, stretches }
    }

    pub(super) fn band(&self, piece: usize) -> &Band {
        &self.bands[self.stretches[piece].band]
    }

    pub(super) fn family(&self, piece: usize) -> &Family {
        &self.families[self.band(piece).family]
    }

    pub(super) fn even_rows(&self, piece: usize) -> &[Set] {
        &self.family(piece).even_rows[self.band(piece).even_rows.clone()]
    }

    pub(super) fn odd_rows(&self, piece: usize) -> &[Set] {
        &self.family(piece).odd_rows[self.stretches[piece].odd_rows.clone()]
    }

    /// The steps in each of a piece's tiers.
    pub(super) fn height(&self, piece: usize) -> usize {
        self.band(piece).even_rows.len()
    }

    /// What shards are cut by: one more than a piece's cells.
    pub(super) fn size(&self, piece: usize) -> u64 {
        let family = self.family(piece);
        // The checkerboard method leaves out the units that are too crowded, so its rule for those is frozen.
        let counts = |even, odd| match family.units {
            Units::Checkerboard(_) => family.is_needed(even, odd),
            Units::Slide(_) => family.members(even, odd) != Motions::NONE,
        };
        let cells = |&even: &Set| {
            let units = self.odd_rows(piece).iter().filter(|&&odd| counts(even, odd)).count();
            units as u64 * family.cells.shape(family.key(even)).cells() as u64
        };
        1 + self.even_rows(piece).iter().map(cells).sum::<u64>()
    }

    /// See [`Pieces::definition`](crate::run::Pieces::definition).
    pub(super) fn definition(&self) -> Vec<u32> {
        let sets = self.families.iter().flat_map(|family| family.even_rows.iter().chain(&family.odd_rows));
        let bounds = self.stretches.iter().flat_map(|Stretch { band, odd_rows }| {
            let even_rows = &self.bands[*band].even_rows;
            [even_rows.start, even_rows.end, odd_rows.start, odd_rows.end].map(|bound| bound as u32)
        });
        sets.copied().chain(bounds).collect()
    }
}
