//! The ways to find a solution.

/// How [`Solve`](crate::Solve) looks for a solution.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[strum(serialize_all = "lowercase")]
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
