//! How far links may lead.

use serde::{Deserialize, Serialize};

/// How far from a seed its links and sitemap entries may lead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    /// The seed's host, under the seed's folder
    #[default]
    Prefix,
    /// The seed's host
    Host,
    /// The seed's registrable domain, with its subdomains
    Domain,
    /// Anywhere
    Any,
}

/// A host and path, each of whose folders is a place.
pub(crate) struct Places(pub(crate) String);

impl Places {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.match_indices('/').map(|(slash, _)| &self.0[..=slash])
    }
}
