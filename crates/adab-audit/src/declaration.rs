//! What each of a page's signals says about each use, taken by itself.

use std::collections::BTreeMap;

use adab_bots::{Crawler, Role, registry};
use adab_i18n::{Text, text};
use adab_lint::{File, visible};
use adab_signals::{Decision, Purpose, Rule, Signal, Source, Subject, name, preferences};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use serde::{Serialize, Serializer};
use url::Url;

/// Writes a purpose by the name that site owners know.
pub(crate) fn owners_key<S: Serializer>(purpose: &Purpose, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(purpose.owners_key())
}

/// As [`owners_key`], for the keys of a map.
pub(crate) fn by_owners_key<S: Serializer>(
    map: &BTreeMap<Purpose, impl Serialize>,
    to: S,
) -> Result<S::Ok, S::Error> {
    let entries = Purpose::FOR_OWNERS.iter().filter_map(|it| Some((it.owners_key(), map.get(it)?)));
    to.collect_map(entries)
}

/// The day in UTC, which operators' promises are compared with.
pub(crate) fn day_of(time: Timestamp) -> Date {
    Offset::UTC.to_datetime(time).date()
}

/// One signal's word on one use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Declaration {
    /// The use.
    #[serde(skip)]
    pub about: Purpose,
    /// Whether it allows the use in so many words, or refuses it. Silence is no statement.
    pub allows: bool,
    /// Where it stands.
    pub source: Source,
    /// The signal, safe to print.
    pub text: Text,
    /// Whether the signal is made for this use. A paywall mark refuses training only by a cautious reading.
    #[serde(skip)]
    pub(crate) is_direct: bool,
    /// Whether it is of a kind that sites put on single pages, as an exception.
    #[serde(skip)]
    pub(crate) is_page_tag: bool,
    /// Whether it is addressed to some crawlers only.
    #[serde(skip)]
    pub(crate) is_addressed: bool,
}

/// The signals that bear on a URL for crawlers in general: those of the `*` group, and those that a client `seen`.
pub(crate) fn general_signals(file: &File<'_>, seen: &[Signal], url: &Url) -> Vec<Signal> {
    let is_general = |signal: &&Signal| {
        (signal.source != Source::Robots || signal.name == name::RSL)
            && signal.name != name::UNAVAILABLE
    };
    let mut signals = file.usage_signals(&file.star(), url.as_str());
    signals.extend(seen.iter().filter(is_general).cloned());
    signals
}

/// What the signals say of a URL, each kind from each source by itself.
pub(crate) fn declarations(signals: &[Signal], url: &Url, now: Timestamp) -> Vec<Declaration> {
    let stated = preferences(signals, &Subject::new(url.as_str(), "*", now));
    let mut groups: Vec<Vec<Signal>> = Vec::new();
    // A licence speaks through its terms, not through the link to it.
    for signal in signals.iter().filter(|signal| signal.name != name::RSL) {
        match groups.iter_mut().find(|group| is_alike(&group[0], signal)) {
            Some(group) => group.push(signal.clone()),
            None => groups.push(vec![signal.clone()]),
        }
    }

    let mut found = Vec::new();
    for group in &groups {
        for about in Purpose::FOR_OWNERS {
            let saying = |allows: bool| {
                let own = stated.iter().filter(|it| is_alike(it.signal, &group[0]));
                let rules = own.filter(|it| it.purpose == about && it.allows == allows);
                let rules = rules.map(|it| it.rule).filter(|&rule| bears_on(rule, about));
                rules.min_by_key(|&rule| (!rule.is_made_for(about), rule))
            };
            let general = saying(false);
            let addressed =
                || registry().major().find_map(|crawler| tag_refusal(group, crawler, about, now));
            let refusal = general.or_else(addressed);
            let Some(rule) = refusal.or_else(|| saying(true)) else { continue };
            found.push(Declaration {
                about,
                allows: refusal.is_none(),
                source: group[0].source,
                text: described(group),
                is_direct: rule.is_made_for(about),
                is_page_tag: rule.definition().is_page_tag,
                is_addressed: refusal.is_some() && general.is_none(),
            });
        }
    }
    found
}

fn is_alike(one: &Signal, other: &Signal) -> bool {
    one.source == other.source && one.name == other.name
}

/// A page that may be listed without its text is still in search.
fn bears_on(rule: Rule, about: Purpose) -> bool {
    about != Purpose::Search || rule.effect(about) == Some(Decision::Skip)
}

/// The robots tag, for everyone or for this crawler, by which its operator says that a use can be refused.
pub(crate) fn tag_refusal(
    signals: &[Signal],
    crawler: &Crawler,
    about: Purpose,
    now: Timestamp,
) -> Option<Rule> {
    let subject = Subject::new("/", &crawler.token, now);
    let refusals = |signals: &[Signal]| -> Vec<Rule> {
        let stated = preferences(signals, &subject).into_iter();
        stated.filter(|it| it.purpose == about && !it.allows).map(|it| it.rule).collect()
    };
    let advised = crawler.page_opt_outs.get(&about.into());
    let advised = advised.map(|tag| Signal::new(Source::Header, name::ROBOTS_TAG, tag));
    let advised = refusals(advised.as_slice());
    let is_obeyed = |rule: &Rule| match rule {
        Rule::Noindex => crawler.purposes.contains(&Role::Search) && about != Purpose::Train,
        _ if rule.definition().header != Some(name::ROBOTS_TAG) => false,
        _ => rule.is_obeyed_by(&crawler.operator, day_of(now)).unwrap_or(advised.contains(rule)),
    };
    refusals(signals).into_iter().find(is_obeyed)
}

/// Such as "`tdm-reservation: 1` in a header".
pub(crate) fn described(group: &[Signal]) -> Text {
    let values: Vec<&str> = group.iter().map(|signal| &*signal.value).collect();
    let place = match group[0].source {
        Source::Robots => Text::new("robots.txt", "ملف robots.txt"),
        Source::Tdmrep => Text::new("tdmrep.json", "ملف tdmrep.json"),
        Source::Policy => Text::new("a licence", "رخصة"),
        Source::Header => Text::new("a header", "ترويسة"),
        Source::Meta => Text::new("a meta tag", "وسم meta"),
        Source::Markup | Source::Referrer | Source::Resource => {
            Text::new("the page's markup", "وسوم الصفحة")
        }
        Source::Embedded => Text::new("the file's metadata", "البيانات الوصفية للملف"),
    };
    text!(
        "{signal} in {place}",
        "{signal} في {place}",
        signal = quoted(&format!("{}: {}", group[0].name, values.join("; "))),
        place
    )
}

/// A URL as a message gives it, in letters.
pub(crate) fn shown(url: impl AsRef<str>) -> Text {
    Text::verbatim(adab_report::readable_url(url.as_ref()))
}

/// A site's text as a message quotes it: short, and safe to print.
pub(crate) fn quoted(text: &str) -> String {
    format!("`{}`", visible(shortened(text).as_bytes()))
}

pub(crate) fn shortened(text: &str) -> String {
    match text.char_indices().nth(200) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
