//! A plan in the form that the processor's inner loops read.

use super::entries::{Entries, Recipes};
use crate::checkerboard::pins::Pins;
use crate::checkerboard::planner::{Branch, Pair, PlanRequest, Planner};
use crate::checkerboard::prices::Packing;
use crate::simd::{Vector, prefetch};

/// A bundle is padded to one of these lengths, whose number here is its *class*. Loops of a fixed length have no
/// branch to mispredict. The price list's `padding` is what that adds on average.
pub(super) const BUNDLE_LENGTHS: [usize; 6] = [2, 4, 6, 8, 12, 16];
pub(super) const LONGEST_BUNDLE: usize = BUNDLE_LENGTHS[BUNDLE_LENGTHS.len() - 1];

const _: () = {
    let mut class = 0;
    while class < BUNDLE_LENGTHS.len() {
        assert!(BUNDLE_LENGTHS[class].is_multiple_of(2), "leaves are tested in twos");
        assert!(class == 0 || BUNDLE_LENGTHS[class - 1] < BUNDLE_LENGTHS[class], "lengths go up");
        class += 1;
    }
};

/// What pads a list of products or leaves: the empty entry, twice.
const PADDING: Pair = [0; 2];

/// Its branches are all dense, or all sparse.
pub(in crate::checkerboard) struct CpuPlan {
    pub(super) pinned_rows: Vec<usize>,
    pub(super) dense: Vec<DenseBranch>,
    pub(super) sparse: Vec<SparseBranch>,
}

impl CpuPlan {
    /// Nothing, if the request has no leaf.
    pub(super) fn new<V: Vector>(
        planner: &mut Planner,
        request: &PlanRequest,
        packing: Packing,
    ) -> Option<Self> {
        let (mut dense, mut sparse) = (Vec::new(), Vec::new());
        planner.plan::<V>(request, Entries::stride::<V>(), |branch| match packing {
            Packing::Dense => dense.push(DenseBranch::new(branch)),
            Packing::Sparse => sparse.push(SparseBranch::new(branch)),
        });
        let pinned_rows = request.pinning.pinned().to_vec();
        (dense.len() + sparse.len() > 0).then_some(Self { pinned_rows, dense, sparse })
    }
}

/// What both kinds of branch have. Its recipes and its leaves lie together, since they are read together.
pub(super) struct Stored {
    pub(super) pins: Pins,
    pairs: Box<[Pair]>,
    products_at: u32,
    leaves_at: u32,
}

impl Stored {
    /// With room for so many pairs of leaves, all padding.
    fn new(branch: &Branch, room: usize) -> Self {
        let products_at = branch.squares.len();
        let leaves_at = products_at + branch.products.len().next_multiple_of(2);
        let mut pairs = vec![PADDING; leaves_at + room].into_boxed_slice();
        pairs[..products_at].copy_from_slice(&branch.squares);
        pairs[products_at..][..branch.products.len()].copy_from_slice(&branch.products);
        Self { pins: branch.pins, pairs, products_at: products_at as u32, leaves_at: leaves_at as u32 }
    }

    #[inline(always)]
    pub(super) fn recipes(&self) -> Recipes<'_> {
        let (squares, products) = self.pairs[..self.leaves_at as usize].split_at(self.products_at as usize);
        Recipes { squares, products: products.as_chunks().0 }
    }

    /// With their padding, and in a dense branch with the head of each bundle.
    #[inline(always)]
    pub(super) fn leaves(&self) -> &[Pair] {
        &self.pairs[self.leaves_at as usize..]
    }

    fn leaves_mut(&mut self) -> &mut [Pair] {
        &mut self.pairs[self.leaves_at as usize..]
    }
}

/// Its leaves are in bundles, by length. A bundle is a head, which holds its group in a pair's place, and then its leaves.
pub(super) struct DenseBranch {
    pub(super) stored: Stored,
    /// Where the bundles of each length start among the leaves, and where the last ones end.
    bounds: [u32; BUNDLE_LENGTHS.len() + 1],
}

impl DenseBranch {
    pub(super) fn new(branch: &Branch) -> Self {
        let class = |leaves: &[Pair]| BUNDLE_LENGTHS.iter().filter(|&&length| length < leaves.len()).count();
        let pairs_in = |class: usize| 1 + BUNDLE_LENGTHS[class] as u32;
        let mut bounds = [0; BUNDLE_LENGTHS.len() + 1];
        branch.bundles(LONGEST_BUNDLE, |_, leaves| bounds[class(leaves) + 1] += pairs_in(class(leaves)));
        (1..bounds.len()).for_each(|class| bounds[class] += bounds[class - 1]);

        let mut stored = Stored::new(branch, bounds[BUNDLE_LENGTHS.len()] as usize);
        let (pairs, mut next) = (stored.leaves_mut(), bounds);
        branch.bundles(LONGEST_BUNDLE, |group, leaves| {
            let bundle = &mut pairs[next[class(leaves)] as usize..];
            bundle[0] = [group, 0];
            bundle[1..=leaves.len()].copy_from_slice(leaves);
            next[class(leaves)] += pairs_in(class(leaves));
        });
        debug_assert_eq!(next[..BUNDLE_LENGTHS.len()], bounds[1..]);
        Self { stored, bounds }
    }

    /// One with no entries and no leaves.
    pub(super) fn empty(pins: Pins) -> Self {
        let mut branch = Branch::default();
        branch.pins = pins;
        Self::new(&branch)
    }

    /// The bundles of `BUNDLE_LENGTHS[class]`.
    #[inline(always)]
    pub(super) fn bundles(&self, class: usize) -> &[Pair] {
        &self.stored.leaves()[self.bounds[class] as usize..self.bounds[class + 1] as usize]
    }
}

/// Its leaves are padded to a multiple of `SparseBranch::STEP`, and each has its group.
pub(super) struct SparseBranch {
    pub(super) stored: Stored,
    pub(super) groups: Box<[u16]>,
}

impl SparseBranch {
    /// The leaves that one turn of the inner loop tests.
    pub(super) const STEP: usize = 8;

    pub(super) fn new(branch: &Branch) -> Self {
        let mut stored = Stored::new(branch, branch.leaves.len().next_multiple_of(Self::STEP));
        stored.leaves_mut()[..branch.leaves.len()].copy_from_slice(&branch.leaves);
        let mut groups = Vec::with_capacity(branch.leaves.len());
        branch.bundles(usize::MAX, |group, leaves| groups.resize(groups.len() + leaves.len(), group));
        Self { stored, groups: groups.into() }
    }

    /// Hints that it will be read soon. Hardware takes over from the first few kilobytes.
    pub(super) fn prefetch(&self) {
        const AHEAD: usize = 1024;

        prefetch(&self.stored.pairs, AHEAD);
        prefetch(&self.groups, AHEAD);
    }
}
