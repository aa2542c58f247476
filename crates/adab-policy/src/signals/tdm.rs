//! The documents of the TDM Reservation Protocol: tdmrep.json and policies (U5, U6).

use adab_robots::Pattern;
use adab_signals::tdm::{GRANTED, reserves};
use serde_json::Value;
use url::{Position, Url};

use super::tdmrep_json::{self, Content};
use super::{Signal, Source, link, name};
use crate::{Answer, AsUrl, Document};

/// The terms of a policy that did not come, or is not JSON.
pub(super) const UNREADABLE: &str = "cannot be read";

/// An origin's `/.well-known/tdmrep.json`. The default reserves nothing.
#[derive(Clone, Default)]
pub struct TdmFile {
    unknown: Option<String>,
    entries: Vec<Location>,
}

#[derive(Clone)]
struct Location {
    pattern: Pattern,
    reservation: String,
    policy: Option<String>,
}

impl TdmFile {
    /// Reads the file. Anything else that is served in its place reserves nothing.
    pub fn read(bytes: &[u8]) -> Self {
        let entries = match tdmrep_json::read(bytes) {
            Content::Entries(entries) => entries,
            Content::NotTheFile => Vec::new(),
            Content::TooDeep => {
                return Self {
                    unknown: Some("past the json_depth limit".into()),
                    ..Self::default()
                };
            }
        };
        let locations = entries.into_iter().map(|entry| Location {
            pattern: path_pattern(entry.location.as_deref().unwrap_or("/")),
            reservation: entry.reservation,
            policy: entry.policy,
        });
        Self { unknown: None, entries: locations.collect() }
    }

    /// Reads the end of the file's trail.
    pub fn from_answer(answer: &Answer) -> Self {
        match answer.status {
            Some(200..=299) => Self::read(&answer.kept),
            None | Some(402 | 429 | 500..) => {
                Self { unknown: Some(answer.summary()), ..Self::default() }
            }
            Some(_) => Self::default(),
        }
    }

    /// The patterns of the locations that it reserves.
    pub fn reserved(&self) -> impl Iterator<Item = &str> {
        let reserving = self.entries.iter().filter(|entry| reserves(&entry.reservation));
        reserving.map(|entry| entry.pattern.as_str())
    }

    /// The file's signals for a URL. The first location that matches wins.
    pub fn signals(&self, url: &dyn AsUrl) -> Vec<Signal> {
        if let Some(reason) = &self.unknown {
            return vec![Signal::new(Source::Tdmrep, name::UNAVAILABLE, reason)];
        }
        let Some(entry) = self.entries.iter().find(|entry| entry.pattern.matches(url.as_str()))
        else {
            return Vec::new();
        };
        let policy = entry.policy.iter().map(|href| {
            link(Source::Tdmrep, name::TDM_POLICY, href, &Document::tdmrep_url(url.sibling()))
        });
        [Signal::new(Source::Tdmrep, name::TDM_RESERVATION, &entry.reservation)]
            .into_iter()
            .chain(policy)
            .collect()
    }
}

/// A path pattern, also where its author wrote a whole URL or left out the first slash.
pub(super) fn path_pattern(location: &str) -> Pattern {
    let location = location.trim();
    match Url::parse(location) {
        Ok(url) if url.has_host() => Pattern::new(&url[Position::BeforePath..]),
        _ if location.starts_with(['/', '*']) => Pattern::new(location),
        _ => Pattern::new(&format!("/{location}")),
    }
}

fn json(bytes: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_str(&encoding_rs::UTF_8.decode(bytes).0)
}

/// JSON-LD and hand-written files give one value where they might give a list.
pub(super) fn each(value: &Value) -> &[Value] {
    match value {
        Value::Array(values) => values,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

pub(crate) fn is_file(bytes: &[u8]) -> bool {
    !matches!(tdmrep_json::read(bytes), Content::NotTheFile)
}

pub(crate) fn is_policy(bytes: &[u8]) -> bool {
    json(bytes).is_ok_and(|root| {
        ["permission", "prohibition", "obligation"].iter().any(|key| root.get(key).is_some())
    })
}

/// What a policy grants for a URL, given its body where it could be read.
pub(super) fn terms(policy: Option<&[u8]>, url: &Url) -> &'static str {
    let Some(Ok(policy)) = policy.map(json) else { return UNREADABLE };
    let lacks = |node: &Value, keys: &[&str]| keys.iter().all(|key| each(&node[key]).is_empty());
    let grants = |permission: &Value| {
        let targets = each(permission.get("target").unwrap_or(&policy["target"]));
        each(&permission["action"]).iter().any(|action| {
            matches!(action.as_str(), Some("tdm:mine" | "http://www.w3.org/ns/tdmrep#mine"))
        }) && lacks(permission, &["duty", "constraint", "assignee"])
            && (targets.is_empty()
                || targets.iter().filter_map(Value::as_str).any(|target| covers(target, url)))
    };
    let unconditional =
        lacks(&policy, &["prohibition", "obligation", "duty", "constraint", "assignee"]);
    if unconditional && each(&policy["permission"]).iter().any(grants) {
        GRANTED
    } else {
        "no unconditional grant for this URL"
    }
}

/// A target names a collection: a URL, and what lies under it.
fn covers(target: &str, url: &Url) -> bool {
    let Some(target) = url.join(target).ok().filter(|target| target.origin() == url.origin())
    else {
        return false;
    };
    let place = &target[Position::BeforePath..];
    let endings: &[&str] =
        if place.ends_with('/') || place.contains('*') { &[""] } else { &["$", "/"] };
    endings.iter().any(|ending| Pattern::new(&format!("{place}{ending}")).matches(url.as_str()))
}
