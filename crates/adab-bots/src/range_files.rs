//! The forms that lists of address ranges come in.

use std::collections::BTreeMap;
use std::net::IpAddr;

use ipnet::IpNet;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{RangeList, registry};

/// The largest file of ranges that is read. The operators' are under 1 MB.
pub const MAX_LIST_BYTES: usize = 32 << 20;

const STORE_VERSION: u64 = 1;

/// Why a file gave no ranges.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum RangeError {
    #[error("it is larger than the limit of 32 MiB")]
    TooLarge,
    #[error("it is not a list of address ranges in JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error("{place}: `{text}` is not an address or a range such as 192.0.2.0/24")]
    NotARange { place: String, text: String },
    #[error("it holds no address ranges")]
    Empty,
    #[error("it is in version {0} of adab's format, and this adab reads version {STORE_VERSION}")]
    Version(u64),
}

/// What a file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RangeFile {
    /// One list, which does not say whose it is.
    Unnamed {
        /// The date in it.
        date: Option<Timestamp>,
        /// The ranges.
        networks: Vec<IpNet>,
    },
    /// Lists that say whose they are.
    Named(Vec<RangeList>),
}

/// The keys of all the JSON forms.
#[derive(Deserialize)]
struct Document {
    // As operators publish (draft-illyes-aipref-jafar).
    #[serde(rename = "creationTime")]
    creation_time: Option<Value>,
    #[serde(default)]
    prefixes: Vec<Prefix>,
    // As `RangeFile::store` writes.
    adab_ranges_version: Option<u64>,
    #[serde(default)]
    lists: Value,
    // As ipverse/bot-ip-blocks gathers.
    services: Option<BTreeMap<String, Service>>,
}

#[derive(Deserialize)]
struct Prefix {
    #[serde(rename = "ipv4Prefix", alias = "ip_prefix")]
    v4: Option<String>,
    #[serde(rename = "ipv6Prefix", alias = "ipv6_prefix")]
    v6: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Service {
    source_url: String,
    last_changed_at: String,
    user_agent_patterns: Vec<String>,
    /// Otherwise it is all of the operator's network, customers included.
    ip_list_authoritative: bool,
    ipv4: Vec<IpNet>,
    ipv6: Vec<IpNet>,
}

impl RangeFile {
    /// Reads an operator's JSON (also inside a web page), a range a line, ipverse's collection, or
    /// what [`RangeFile::store`] wrote.
    pub fn parse(bytes: &[u8]) -> Result<Self, RangeError> {
        if bytes.len() > MAX_LIST_BYTES {
            return Err(RangeError::TooLarge);
        }
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        match text.trim_start().chars().next() {
            Some('{' | '[') => serde_json::from_str::<Document>(&text)?.into_file(),
            Some('<') => document_in_page(&text)?.into_file(),
            _ => {
                let entries = text.lines().flat_map(|line| line.split('\r')).zip(1..).flat_map(
                    |(line, number)| {
                        let content = line.split('#').next().unwrap_or_default();
                        let words = content.split([',', ';', '"', ' ', '\t']);
                        words.filter(|word| !word.trim().is_empty()).map(move |word| (word, number))
                    },
                );
                Self::unnamed(None, entries, "line")
            }
        }
    }

    /// The lists in adab's own format, which keeps their sources and dates.
    pub fn store(lists: &[RangeList]) -> String {
        format!("{:#}\n", json!({ "adab_ranges_version": STORE_VERSION, "lists": lists }))
    }

    /// The list that a file is named after: `gptbot.json` by its token, `common-crawlers.json` by its URL.
    pub fn source_named(file_stem: &str) -> Option<&'static str> {
        let by_url = published_lists().find(|url| {
            let name = url.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
            name.trim_end_matches(".json").eq_ignore_ascii_case(file_stem)
        });
        by_url.or_else(|| source_of_token(file_stem))
    }

    fn unnamed<'a>(
        date: Option<Timestamp>,
        entries: impl Iterator<Item = (&'a str, usize)>,
        unit: &str,
    ) -> Result<Self, RangeError> {
        let networks = entries.map(|(text, number)| {
            let text = text.trim();
            let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
            network.map_err(|_| RangeError::NotARange {
                place: format!("{unit} {number}"),
                text: text.chars().take(60).collect(),
            })
        });
        let networks: Vec<IpNet> = networks.collect::<Result<_, _>>()?;
        if networks.is_empty() {
            Err(RangeError::Empty)
        } else {
            Ok(Self::Unnamed { date, networks })
        }
    }
}

impl Document {
    fn into_file(self) -> Result<RangeFile, RangeError> {
        match (self.adab_ranges_version, self.services) {
            (Some(STORE_VERSION), _) => Ok(RangeFile::Named(serde_json::from_value(self.lists)?)),
            (Some(other), _) => Err(RangeError::Version(other)),
            (None, Some(services)) => Ok(RangeFile::Named(
                services.into_values().filter_map(Service::into_list).collect(),
            )),
            (None, None) => {
                // The format says to pass over an entry with both prefixes or neither.
                let entries = self.prefixes.iter().zip(1..).filter_map(|(prefix, number)| {
                    Some((prefix.v4.as_deref().xor(prefix.v6.as_deref())?, number))
                });
                let date = self.creation_time.as_ref().and_then(Value::as_str).and_then(parse_date);
                RangeFile::unnamed(date, entries, "prefix")
            }
        }
    }
}

impl Service {
    fn into_list(self) -> Option<RangeList> {
        let by_url = published_lists().find(|url| *url == self.source_url);
        let by_token = || source_of_token(self.user_agent_patterns.first()?.trim_matches('*'));
        self.ip_list_authoritative.then_some(RangeList {
            source: by_url.or_else(by_token)?.to_owned(),
            date: parse_date(&self.last_changed_at),
            networks: [self.ipv4, self.ipv6].concat(),
        })
    }
}

fn published_lists() -> impl Iterator<Item = &'static str> {
    registry().all().iter().flat_map(|crawler| &crawler.range_lists).map(String::as_str)
}

fn source_of_token(token: &str) -> Option<&'static str> {
    Some(&registry().get(token)?.list_sources()[0])
}

/// Amazon shows its lists as JSON in the text of a page.
fn document_in_page(html: &str) -> Result<Document, RangeError> {
    let text = html.replace("&quot;", "\"").replace("&#34;", "\"");
    let start = text.find("\"prefixes\"").and_then(|key| text[..key].rfind('{'));
    let json = &text[start.ok_or(RangeError::Empty)?..];
    Ok(Document::deserialize(&mut serde_json::Deserializer::from_str(json))?)
}

/// Google's dates have no offset.
fn parse_date(text: &str) -> Option<Timestamp> {
    text.parse().ok().or_else(|| TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())
}
