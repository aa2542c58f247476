//! Why a host is not being crawled, and what its operator can do.

use adab_policy::{Rule, Step, host_of};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

/// A host that is stopped or cannot be crawled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostProblem {
    /// The host.
    pub host: String,
    /// The rule that its URLs get, or `None` where it has stopped answering and they stay queued.
    pub rule: Option<Rule>,
    /// The URL that caused it.
    pub url: String,
    /// What happened there.
    pub evidence: String,
    /// When a resume will try again.
    pub retry_at: Option<Timestamp>,
    /// The step at which the request failed, if it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_at: Option<Step>,
}

impl HostProblem {
    /// A problem with no time to try again.
    pub fn new(url: &Url, rule: impl Into<Option<Rule>>, evidence: String) -> Self {
        Self {
            host: host_of(url).to_owned(),
            rule: rule.into(),
            url: url.to_string(),
            evidence,
            retry_at: None,
            failed_at: None,
        }
    }

    /// What the operator can do.
    pub fn advice(&self) -> String {
        let again = self
            .retry_at
            .map(|time| {
                format!(
                    "The same command tries again after {}.",
                    time.strftime("%Y-%m-%d %H:%M UTC")
                )
            })
            .unwrap_or_default();
        match self.rule {
            Some(Rule::Challenge) => "adab never solves challenges. Ask the owner to admit your User-Agent, then crawl again with --refresh.".into(),
            Some(Rule::Payment) => "The site charges for crawling. Ask its owner for terms.".into(),
            Some(Rule::Unauthorized | Rule::LoginWall) => "adab never logs in. Ask the owner for access, or leave that URL out with --exclude and add --refresh.".into(),
            Some(Rule::Forbidden) => "Ask the owner for permission. If only that URL is closed, leave it out with --exclude and add --refresh.".into(),
            Some(Rule::RateLimited) => "Come back later with a longer --delay and --refresh.".into(),
            Some(Rule::WaitTooLong) => "Come back with --refresh once that time has passed, or ask the owner for a shorter wait.".into(),
            Some(Rule::Address) => "If the network is yours, open it with --allow-network.".into(),
            Some(_) if self.failed_at == Some(Step::Tls) => format!("For a private certificate add --ca-file; for a site without TLS give an http:// URL. {again}"),
            Some(_) if self.failed_at == Some(Step::Dns) => format!("Check the name's spelling and your network. {again}"),
            Some(_) => format!("Without robots.txt nothing may be fetched. {again}"),
            None => "It has stopped answering. Its URLs stay queued, and the same command tries again.".into(),
        }
    }
}
