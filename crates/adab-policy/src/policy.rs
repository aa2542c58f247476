//! The settings that decisions depend on. A crawl records them, so that it can be replayed.

use std::net::IpAddr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use crate::{Identity, Limits, PaceSettings, Purpose, is_public};

/// The crawlers whose ban is taken as a refusal of training, unless the operator lists others (U7).
pub const AI_CRAWLERS: [&str; 5] =
    ["GPTBot", "CCBot", "ClaudeBot", "Google-Extended", "Applebot-Extended"];

/// Everything about a crawler that bears on a decision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Policy {
    /// The token, contact and User-Agent.
    pub identity: Identity,
    /// Groups to obey, in order, where none names the token (R1).
    pub fallback_tokens: Vec<String>,
    /// See [`AI_CRAWLERS`].
    pub ai_crawlers: Vec<String>,
    /// Which verdict is the decision.
    pub purpose: Purpose,
    /// The gaps between requests.
    pub pace: PaceSettings,
    /// Networks that may be contacted although they are not public (I6).
    pub allowed_networks: Vec<IpNet>,
    /// Size and trap limits.
    pub limits: Limits,
    /// Whether this is an owner's audit, where a refusal is a finding and not a stop (I7).
    pub audit: bool,
    /// The revision of `docs/policy.md` that the crawl kept. A crawl is never held to a later promise.
    #[serde(default = "first_revision")]
    pub revision: u32,
    /// The id of the key that signs the requests and the log, if one does (I8, I9).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signing_key_id: Option<String>,
}

/// Release 0.1.0 recorded no revision.
fn first_revision() -> u32 {
    1
}

impl Policy {
    /// The revision of the policy that this release keeps.
    pub const REVISION: u32 = 2;

    /// The default policy for a crawler.
    pub fn new(identity: Identity) -> Self {
        Self {
            identity,
            fallback_tokens: Vec::new(),
            ai_crawlers: AI_CRAWLERS.map(String::from).into(),
            purpose: Purpose::default(),
            pace: PaceSettings::default(),
            allowed_networks: Vec::new(),
            limits: Limits::default(),
            audit: false,
            revision: Self::REVISION,
            signing_key_id: None,
        }
    }

    /// Whether a connection to this address may be opened (I6).
    pub fn may_contact(&self, address: IpAddr) -> bool {
        let address = address.to_canonical();
        is_public(address) || self.allowed_networks.iter().any(|network| network.contains(&address))
    }
}
