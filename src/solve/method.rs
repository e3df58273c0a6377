//! The ways to find a solution.

use crate::named::Named;

/// How [`Solve`](crate::Solve) looks for a solution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SolveMethod {
    /// `Construct` for an empty board with no seed; otherwise `Repair` and `Constraint` in turns.
    #[default]
    Auto,
    /// A closed formula. Takes neither a puzzle nor a seed.
    Construct,
    /// The first solution in canonical order, for n up to 32. Takes no seed.
    Backtrack,
    /// Complete search, on the row or column with the fewest open squares.
    Constraint,
    /// Min-conflicts local search. It may give up.
    Repair,
    /// A population of permutations, bred by selection, crossover and mutation. It may give up.
    Genetic,
}

impl Named for SolveMethod {
    const NAMES: &'static [(&'static str, Self)] = &[
        ("auto", Self::Auto),
        ("construct", Self::Construct),
        ("backtrack", Self::Backtrack),
        ("constraint", Self::Constraint),
        ("repair", Self::Repair),
        ("genetic", Self::Genetic),
    ];
}
