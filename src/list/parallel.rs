//! A listing as a rayon iterator.

use rayon::iter::ParallelIterator;
use rayon::iter::plumbing::{Folder, Reducer, UnindexedConsumer};

use super::batch::{Finder, Found};
use super::legs::{Attempt, Way};
use super::sorted::Runner;
use crate::backtrack::{Lister, Node, Prefix};
use crate::board::Solution;
use crate::run::Pool;

/// The time for one leg of a puzzle. Each thread holds the solutions of one.
const LEG_SECONDS: f64 = 20e-3;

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
        self.drive(&self.roots, self.finder.board.is_symmetric, consumer)
    }
}

impl ParSolutions {
    /// Halves `roots` all the way down to siblings that can be listed. Rayon's own producers stop splitting
    /// after a few levels, which on so uneven a tree would leave the last worker alone with a large part.
    ///
    /// In a puzzle, siblings are listed as one leg where they can be, until one is to go `by_rows`.
    fn drive<C: UnindexedConsumer<Solution>>(
        &self,
        roots: &[Prefix],
        mut by_rows: bool,
        consumer: C,
    ) -> C::Result {
        if consumer.full() {
            return consumer.into_folder().complete();
        }
        if roots.iter().all(|root| root.depth() >= self.depth) {
            return self
                .feed([self.finder.find(&mut Lister::new(self.finder.instructions), roots)], consumer);
        }
        if !by_rows && roots.iter().all(|root| root.is_sibling_of(&roots[0])) {
            let runner = Runner { pool: &Pool::Callers, check: &|| Ok(()) };
            match self.finder.attempt(roots, LEG_SECONDS, runner, |_| {}).expect("nothing stops it") {
                Attempt::Taken(Way::ByRows, _) => by_rows = true,
                Attempt::Taken(Way::Sorted(keys), _) => {
                    return self.feed(keys.chunks(1024).map(|keys| self.finder.unpack(keys)), consumer);
                }
                Attempt::TooLong(_) => {}
            }
        }
        if let [root] = roots {
            let children: Vec<_> = root.children(&self.finder.board).filter(Prefix::is_live).collect();
            return self.drive(&children, by_rows, consumer);
        }
        let (first, rest) = roots.split_at(roots.len() / 2);
        let (reducer, left) = (consumer.to_reducer(), consumer.split_off_left());
        let (left, right) =
            rayon::join(|| self.drive(first, by_rows, left), || self.drive(rest, by_rows, consumer));
        reducer.reduce(left, right)
    }

    fn feed<C: UnindexedConsumer<Solution>>(
        &self,
        batches: impl IntoIterator<Item = Found>,
        consumer: C,
    ) -> C::Result {
        let mut folder = consumer.into_folder();
        for found in batches {
            for (root, tails) in found.within(0..found.len()) {
                if !folder.full() {
                    folder = folder.consume_iter(tails.iter().map(|&tail| self.finder.solution(root, tail)));
                }
            }
        }
        folder.complete()
    }
}
