//! The documents of the TDM Reservation Protocol: tdmrep.json and policies (U5, U6).

use adab_robots::Pattern;
use adab_signals::tdm::GRANTED;
use serde_json::Value;
use url::{Position, Url};

use super::{Signal, Source, link, name};
use crate::{Answer, AsUrl, Document};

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
    /// Reads the file. What is not JSON reserves nothing.
    pub fn read(bytes: &[u8]) -> Self {
        let root = match json(bytes) {
            Ok(root) => root,
            Err(error) => {
                return Self {
                    unknown: too_deep(&error).then(|| "past the json_depth limit".into()),
                    ..Self::default()
                };
            }
        };
        let entries = each(&root).iter().filter_map(|entry| {
            let reservation = match entry.get(name::TDM_RESERVATION) {
                Some(Value::String(text)) => text.clone(),
                other => other.map(Value::to_string).unwrap_or_default(),
            };
            let policy = entry.get(name::TDM_POLICY).and_then(Value::as_str).map(str::to_owned);
            Some(Location {
                pattern: path_pattern(entry.get("location")?.as_str()?),
                reservation,
                policy,
            })
        });
        Self { unknown: None, entries: entries.collect() }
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

fn too_deep(error: &serde_json::Error) -> bool {
    error.to_string().starts_with("recursion limit")
}

/// JSON-LD and hand-written files give one value where they might give a list.
fn each(value: &Value) -> &[Value] {
    match value {
        Value::Array(values) => values,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

pub(crate) fn is_file(bytes: &[u8]) -> bool {
    json(bytes).map_or_else(
        |error| too_deep(&error),
        |root| {
            each(&root).iter().all(|entry| entry.get("location").is_some())
                || each(&root).iter().any(|entry| entry.get(name::TDM_RESERVATION).is_some())
        },
    )
}

pub(crate) fn is_policy(bytes: &[u8]) -> bool {
    json(bytes).is_ok_and(|root| {
        ["permission", "prohibition", "obligation"].iter().any(|key| root.get(key).is_some())
    })
}

/// What a policy grants for a URL, given its body where it could be read.
pub(super) fn terms(policy: Option<&[u8]>, url: &Url) -> &'static str {
    let Some(Ok(policy)) = policy.map(json) else { return "cannot be read" };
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
