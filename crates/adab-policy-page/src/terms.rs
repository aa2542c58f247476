//! What a crawler promises, read off the settings and the constants that it runs by.
//!
//! The field docs are also the descriptions in the JSON Schema.

use std::collections::BTreeMap;
use std::time::Duration;

use adab_crawl::Options;
use adab_policy::{
    BACK_OFF, DOCUMENT_LIFE, LONGEST_WAIT, MAX_REDIRECTS, PaceSettings, Policy, Purpose, Rule,
    Verdicts,
};
use ipnet::IpNet;
use schemars::JsonSchema;
use serde::Serialize;
use url::Url;

use crate::Operator;
use crate::opt_outs::{Goal, OptOut};

/// Everything that a new version of the policy is issued for.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(super) struct Terms {
    /// Who runs the crawler.
    pub operator: Option<String>,
    /// The operator's own description of the crawl.
    pub about: Option<String>,
    /// The same in Arabic.
    pub about_ar: Option<String>,
    /// A URL or an e-mail address for questions, complaints and removal.
    pub contact: String,
    /// The name that robots.txt and robots tags address the crawler by.
    pub token: String,
    /// The User-Agent of every request.
    pub user_agent: String,
    /// What the content is for: train, search or ai-input.
    #[schemars(with = "String")]
    pub purpose: Purpose,
    /// Whether pages are rendered, so that their scripts, styles and data are requested too.
    pub renders_pages: bool,
    /// How robots.txt is read.
    pub robots_txt: RobotsTerms,
    /// How fast the crawler goes.
    pub pace: PaceTerms,
    /// How much it takes.
    pub limits: LimitTerms,
    /// Each rule, and its decision for each purpose. Where several apply, the most restrictive wins.
    pub rules: Vec<RuleTerms>,
    /// Lines that a site can put in its robots.txt, and what they do.
    pub opt_outs: Vec<OptOut>,
    /// The addresses that requests come from, as the operator states them.
    pub prefixes: Vec<Prefix>,
    /// The domain that those addresses' reverse DNS names end in, as the operator states it.
    pub reverse_dns: Option<String>,
    /// Where the keys are that requests are signed with, by Web Bot Auth.
    pub key_directory: Option<String>,
    /// The ids of those keys, the one in use first.
    pub key_ids: Vec<String>,
    /// The crawler's source code.
    pub source_url: Option<String>,
    /// The table that traces each promise to its tests.
    pub trace_url: Option<String>,
    /// The licence of this file and of the pages' text, as an SPDX expression.
    pub license: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(super) struct RobotsTerms {
    /// The groups that are obeyed, in order, where none names the token. The last resort is `*`.
    pub fallback_tokens: Vec<String>,
    /// Where no group names the token, a Disallow for one of these is a refusal of training.
    pub ai_crawlers: Vec<String>,
    /// The file is asked for once in this time, and no older copy is used.
    pub lifetime_seconds: u64,
    /// How much of the file is read.
    pub max_bytes: usize,
    /// The most redirects that are followed, for this file or a page.
    pub max_redirects: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(super) struct PaceTerms {
    /// The least time from a public host's answer to its next request.
    pub delay_seconds: f64,
    /// The same for the bulk hosts, and while listed files are downloaded.
    pub bulk_delay_seconds: f64,
    /// The hosts that the operator has declared to be bulk or API hosts.
    pub bulk_hosts: Vec<String>,
    /// The same for hosts that the operator has declared as its own, where it has and that is less.
    pub own_host_delay_seconds: Option<f64>,
    /// The most requests in flight to names that share one address.
    pub requests_per_address: usize,
    /// The waits after consecutive 429 or 503 answers without a Retry-After. One more stops the host.
    pub back_off_seconds: Vec<u64>,
    /// A longer Retry-After or Crawl-delay stops the host.
    pub longest_wait_seconds: u64,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(super) struct LimitTerms {
    /// A larger page is not kept. Listed files have no such limit.
    pub max_page_bytes: usize,
    /// The most pages that are reached by links on one host in a run. Seeds and sitemap entries don't count.
    pub max_host_pages: u64,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(super) struct RuleTerms {
    /// Its name in the crawler's log.
    #[schemars(with = "String")]
    pub rule: Rule,
    /// What it means.
    pub meaning: &'static str,
    /// By purpose, the most restrictive decision that it can give: stopped, skip, index_only or fetch.
    pub uses: BTreeMap<String, String>,
}

/// A network, in the form that crawlers' published address lists have.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(super) enum Prefix {
    #[serde(rename = "ipv4Prefix")]
    V4(String),
    #[serde(rename = "ipv6Prefix")]
    V6(String),
}

impl Terms {
    pub(super) fn of(options: &Options, policy: &Policy, operator: &Operator) -> Self {
        let Policy { identity, pace, limits, .. } = policy;
        let seconds = |delay: Duration| delay.as_secs_f64();
        // No host has an empty name, so this is the delay of one that the operator has said nothing about.
        let usual = pace.delay_for("", false);
        let own = pace.own_hosts.iter().map(|host| pace.delay_for(host, false)).min();
        let rule = |&rule: &Rule| RuleTerms {
            rule,
            meaning: rule.meaning(),
            uses: uses(&Verdicts::of(rule)),
        };
        let prefix = |network: &IpNet| match network.trunc() {
            IpNet::V4(network) => Prefix::V4(network.to_string()),
            IpNet::V6(network) => Prefix::V6(network.to_string()),
        };
        let trace_in_source = || {
            let repository = operator.source_url.as_ref()?.as_str().trim_end_matches('/');
            Some(format!("{}/blob/HEAD/docs/trace.md", repository.trim_end_matches(".git")))
        };
        Self {
            operator: operator.name.clone(),
            about: operator.about.clone(),
            about_ar: operator.about_ar.clone(),
            contact: identity.contact().unwrap_or_default().to_owned(),
            token: identity.token().to_owned(),
            user_agent: identity.user_agent().to_owned(),
            purpose: policy.purpose,
            renders_pages: options.render,
            robots_txt: RobotsTerms {
                fallback_tokens: policy.fallback_tokens.clone(),
                ai_crawlers: policy.ai_crawlers.clone(),
                lifetime_seconds: DOCUMENT_LIFE.as_secs(),
                max_bytes: adab_robots::MAX_BYTES,
                max_redirects: MAX_REDIRECTS,
            },
            pace: PaceTerms {
                delay_seconds: seconds(usual),
                bulk_delay_seconds: seconds(
                    PaceSettings { all_bulk: true, ..pace.clone() }.delay_for("", false),
                ),
                bulk_hosts: pace.bulk_hosts.iter().cloned().collect(),
                own_host_delay_seconds: own.filter(|&own| own < usual).map(seconds),
                requests_per_address: options.per_address,
                back_off_seconds: BACK_OFF.iter().map(Duration::as_secs).collect(),
                longest_wait_seconds: LONGEST_WAIT.as_secs(),
            },
            limits: LimitTerms {
                max_page_bytes: limits.max_page_size,
                max_host_pages: limits.max_host_pages,
            },
            rules: Rule::ALL.iter().map(rule).collect(),
            opt_outs: Goal::ALL.into_iter().map(|goal| OptOut::tried(goal, policy)).collect(),
            prefixes: operator.address_ranges.iter().map(prefix).collect(),
            reverse_dns: operator.reverse_dns.clone(),
            key_directory: None,
            key_ids: Vec::new(),
            source_url: operator.source_url.as_ref().map(Url::to_string),
            trace_url: operator.trace_url.as_ref().map(Url::to_string).or_else(trace_in_source),
            license: operator
                .license
                .clone()
                .unwrap_or_else(|| env!("CARGO_PKG_LICENSE").to_owned()),
        }
    }
}

impl Prefix {
    pub(super) fn network(&self) -> &str {
        let (Self::V4(network) | Self::V6(network)) = self;
        network
    }
}

pub(super) fn uses(verdicts: &Verdicts) -> BTreeMap<String, String> {
    let decision =
        |&purpose: &Purpose| (purpose.to_string(), verdicts.get(purpose).decision.to_string());
    Purpose::ALL.iter().map(decision).collect()
}
