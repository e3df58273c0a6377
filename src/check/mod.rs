//! Checking answers: each board on its own, and with `all` the whole set against the listing.

mod checker;
mod flaw;
mod report;
mod roster;

pub use checker::Check;
pub use report::{Fault, MAX_NAMED_FAULTS, Origin, PassedOver, Report, WrongTotal};
