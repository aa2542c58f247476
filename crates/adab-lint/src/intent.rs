//! What an owner wants.

use std::collections::BTreeMap;

use adab_bots::{Crawler, Role};

/// The purposes that an owner allows or blocks. The default states nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Intent(BTreeMap<Role, bool>);

/// A purpose was both allowed and blocked.
#[derive(Debug, thiserror::Error)]
#[error("{0} cannot be both allowed and blocked")]
pub struct Contradiction(pub Role);

impl Intent {
    /// From the purposes to allow and those to block.
    pub fn new(
        allow: impl IntoIterator<Item = Role>,
        block: impl IntoIterator<Item = Role>,
    ) -> Result<Self, Contradiction> {
        let mut stated: BTreeMap<Role, bool> =
            allow.into_iter().map(|purpose| (purpose, true)).collect();
        for purpose in block {
            if stated.insert(purpose, false) == Some(true) {
                return Err(Contradiction(purpose));
            }
        }
        Ok(Self(stated))
    }

    /// Whether the owner allows a purpose, if they said.
    pub fn allows(&self, purpose: Role) -> Option<bool> {
        self.0.get(&purpose).copied()
    }

    /// Whether the owner wants this crawler in, going by its main purpose.
    pub fn admits(&self, crawler: &Crawler) -> Option<bool> {
        if crawler.retired { None } else { self.allows(crawler.main_purpose()?) }
    }

    /// Whether nothing was stated.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
