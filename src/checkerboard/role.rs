//! What each of the two colours does in a unit.

use std::ops::Index;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// The colour with fewer queens, or either on a tie. Its counts are stored in a table.
    Light,
    /// The other colour. Its counts are multiplied by that table as they are found, and never stored.
    Heavy,
}

impl Role {
    pub(super) const BOTH: [Self; 2] = [Self::Light, Self::Heavy];
}

/// One thing for each colour.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ByRole<T> {
    pub(super) light: T,
    pub(super) heavy: T,
}

impl<T> ByRole<T> {
    pub(super) fn from_fn(mut make: impl FnMut(Role) -> T) -> Self {
        Self { light: make(Role::Light), heavy: make(Role::Heavy) }
    }
}

impl<T> Index<Role> for ByRole<T> {
    type Output = T;

    fn index(&self, role: Role) -> &T {
        match role {
            Role::Light => &self.light,
            Role::Heavy => &self.heavy,
        }
    }
}
