//! What a release holds and omits, counted as it is written.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use adab_policy::{Decision, Rule};
use adab_refine::Personal;
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::LeftOut;
use super::annotations::Annotations;
use super::filter::NONE;
use super::licenses::OTHER;
use super::row::Row;

const TOP_DOMAINS: usize = 100;

/// What a release holds, and what it leaves out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    /// All rows.
    pub rows: u64,
    /// Rows with text.
    pub rows_with_text: u64,
    /// The length of that text, in UTF-8.
    pub text_bytes: u64,
    /// Its words.
    #[serde(default)]
    pub words: u64,
    /// Rows whose text is cut short.
    #[serde(default)]
    pub rows_truncated: u64,
    /// Rows whose download or media is copied.
    pub rows_with_file: u64,
    /// Rows without content, by the rule that withholds it.
    pub index_only: BTreeMap<Rule, u64>,
    /// Rows that may be used, by language.
    pub languages: BTreeMap<String, u64>,
    /// Rows that may be used, by licence: an SPDX identifier, `other` or `none`.
    pub licenses: BTreeMap<String, u64>,
    /// Rows of web pages, by their type.
    #[serde(default)]
    pub page_types: BTreeMap<String, u64>,
    /// How often each kind of personal data was masked.
    #[serde(default)]
    pub masked: BTreeMap<Personal, u64>,
    /// How many registered domains the rows come from.
    pub domains: u64,
    /// The hundred of them with the most text.
    pub top_domains: Vec<Domain>,
    /// The crawl's records that have no row.
    pub left_out: BTreeMap<LeftOut, u64>,
    /// Pages in the annotation tables that have no row.
    pub unmatched_annotations: u64,
}

/// One registered domain's share.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Domain {
    /// The domain, or an address.
    pub domain: String,
    /// Its rows.
    pub rows: u64,
    /// The length of their text.
    pub text_bytes: u64,
}

/// One step on the way from a crawl's pages to a release's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FunnelStep {
    /// Why pages are omitted here.
    pub reason: LeftOut,
    /// How many.
    pub omitted: u64,
    /// How many are left.
    pub left: u64,
}

impl Totals {
    /// The pages and files that the crawl recorded.
    pub fn records(&self) -> u64 {
        self.rows + self.left_out.values().sum::<u64>()
    }

    /// Each step that omitted any of them, in order.
    pub fn funnel(&self) -> impl Iterator<Item = FunnelStep> {
        self.left_out.iter().scan(self.records(), |left, (&reason, &omitted)| {
            *left -= omitted;
            Some(FunnelStep { reason, omitted, left: *left })
        })
    }
}

/// Counts rows as they are written.
#[derive(Default)]
pub(super) struct Tally {
    totals: Totals,
    domains: HashMap<String, DomainCounts>,
    /// The annotated pages that have a row.
    joined: HashSet<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct DomainCounts {
    text_bytes: u64,
    rows: u64,
}

impl Tally {
    pub(super) fn add(&mut self, row: &Row, joined: Vec<usize>) {
        let (totals, content) = (&mut self.totals, &row.content);
        let text_bytes = content.text.as_ref().map_or(0, String::len) as u64;
        totals.rows += 1;
        totals.rows_with_text += u64::from(text_bytes > 0);
        totals.text_bytes += text_bytes;
        totals.words += content.words.unwrap_or(0);
        totals.rows_truncated += u64::from(content.truncated == Some(true));
        totals.rows_with_file += u64::from(content.file.is_some());
        if row.decision == Decision::Fetch {
            let unnamed = if content.license_url.is_some() { OTHER } else { NONE };
            count(&mut totals.languages, content.language.as_deref().unwrap_or(NONE).to_owned());
            count(&mut totals.licenses, content.license.as_deref().unwrap_or(unnamed).to_owned());
        } else {
            count(&mut totals.index_only, row.rule);
        }
        if let Some(page_type) = &content.page_type {
            count(&mut totals.page_types, page_type.clone());
        }
        for &kind in &content.masked {
            count(&mut totals.masked, kind);
        }
        let host = &*row.host;
        let domain = registered_domain(host);
        let counts = self.domains.entry(domain.to_owned()).or_default();
        counts.rows += 1;
        counts.text_bytes += text_bytes;
        self.joined.extend(joined);
    }

    pub(super) fn leave_out(&mut self, reason: LeftOut) {
        count(&mut self.totals.left_out, reason);
    }

    pub(super) fn finish(self, annotations: &Annotations) -> Totals {
        let mut domains: Vec<_> =
            self.domains.into_iter().map(|(name, it)| (Reverse(it), name)).collect();
        domains.sort_unstable();
        let described = |(Reverse(DomainCounts { text_bytes, rows }), domain)| Domain {
            domain,
            rows,
            text_bytes,
        };
        Totals {
            domains: domains.len() as u64,
            top_domains: domains.into_iter().take(TOP_DOMAINS).map(described).collect(),
            unmatched_annotations: (annotations.len() - self.joined.len()) as u64,
            ..self.totals
        }
    }
}

fn count<K: Ord>(counts: &mut BTreeMap<K, u64>, key: K) {
    *counts.entry(key).or_default() += 1;
}

/// The registered domain of a host, or the host itself where it has none.
pub(super) fn registered_domain(host: &str) -> &str {
    if host.parse::<Ipv4Addr>().is_ok() { host } else { psl::domain_str(host).unwrap_or(host) }
}
