//! A listing as a rayon iterator.

use rayon::iter::ParallelIterator;
use rayon::iter::plumbing::{Folder, Reducer, UnindexedConsumer};

use super::batch::Finder;
use crate::backtrack::{Lister, Prefix};
use crate::board::Solution;

/// The solutions of a [`List`](super::List) as a rayon [`ParallelIterator`].
///
/// Each solution is used on the thread that found it. `collect` and `find_first` keep canonical order.
#[derive(Clone, Debug)]
#[must_use]
pub struct ParSolutions {
    pub(super) finder: Finder,
    pub(super) roots: Vec<Prefix>,
    /// The depth of the subtrees that are listed.
    pub(super) depth: usize,
}

impl ParallelIterator for ParSolutions {
    type Item = Solution;

    fn drive_unindexed<C: UnindexedConsumer<Solution>>(self, consumer: C) -> C::Result {
        self.drive(&self.roots, consumer)
    }
}

impl ParSolutions {
    /// Halves `roots` all the way down to siblings that can be listed. Rayon's own producers stop splitting
    /// after a few levels, which on so uneven a tree would leave the last worker alone with a large part.
    fn drive<C: UnindexedConsumer<Solution>>(&self, roots: &[Prefix], consumer: C) -> C::Result {
        if consumer.full() {
            return consumer.into_folder().complete();
        }
        if roots.iter().all(|root| root.depth() >= self.depth) {
            let found = self.finder.find(&mut Lister::new(self.finder.instructions), roots);
            let mut folder = consumer.into_folder();
            for (root, tails) in found.within(0..found.len()) {
                if !folder.full() {
                    folder = folder.consume_iter(tails.iter().map(|&tail| self.finder.solution(root, tail)));
                }
            }
            return folder.complete();
        }
        if let [root] = roots {
            let children: Vec<_> = root.children(&self.finder.board).filter(Prefix::is_live).collect();
            return self.drive(&children, consumer);
        }
        let (first, rest) = roots.split_at(roots.len() / 2);
        let (reducer, left) = (consumer.to_reducer(), consumer.split_off_left());
        let (left, right) = rayon::join(|| self.drive(first, left), || self.drive(rest, consumer));
        reducer.reduce(left, right)
    }
}
