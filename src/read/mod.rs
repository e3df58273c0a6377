//! Reading boards from text.
