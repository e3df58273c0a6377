//! The dense join, which counts safe pairs by chunk and never visits one.
//!
//! `cache` has the loop over branches and blocks. `packer`, `planes` and `sheet` make the blocks, `walk` tests
//! the leaves against one, and `adder` or `multiplier` credits what it finds.

mod adder;
mod cache;
mod calibrate;
mod multiplier;
mod packer;
mod planes;
mod sheet;
mod walk;

pub(super) use adder::Adder;
pub(super) use cache::{Pass, Scratch, SheetCache, Stripe};
pub(super) use calibrate::calibrate;
pub(super) use multiplier::Multiplier;
pub(super) use sheet::chunk;
