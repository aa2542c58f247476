//! What each of a page's signals says about each use, taken by itself. The crawler's own judge reads them.

use adab_bots::registry;
use adab_lint::{Column, File, visible};
use adab_policy::signals::{Directives, name};
use adab_policy::{Decision, Policy, Purpose, Rule, Signal, Source, judge};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

/// A use of a page, about which its owner may have a wish.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Use {
    /// Listings in a search engine.
    Search,
    /// Generated answers.
    AiAnswers,
    /// Training models.
    Training,
}

impl Use {
    /// All three, in the order of the matrix.
    pub const ALL: [Self; 3] = [Self::Search, Self::AiAnswers, Self::Training];

    /// Its column in the matrix.
    pub fn column(self) -> Column {
        [Column::Search, Column::AiAnswers, Column::Training][self as usize]
    }

    /// Its name inside a sentence.
    pub(crate) fn noun(self) -> &'static str {
        ["search", "AI answers", "training"][self as usize]
    }

    /// As `--allow` and `--block` name it.
    pub(crate) fn purpose(self) -> adab_bots::Purpose {
        use adab_bots::Purpose::{AiSearch, Search, Training};
        [Search, AiSearch, Training][self as usize]
    }

    fn crawl_purpose(self) -> Purpose {
        [Purpose::Search, Purpose::AiInput, Purpose::Train][self as usize]
    }
}

/// One signal's word on one use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Declaration {
    /// The use.
    #[serde(skip)]
    pub about: Use,
    /// Whether it allows the use in so many words, or refuses it. Silence is no statement.
    pub allows: bool,
    /// Where it stands.
    pub source: Source,
    /// The signal, safe to print.
    pub text: String,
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
pub(crate) fn general_signals(file: &File<'_>, seen: &[Signal]) -> Vec<Signal> {
    let star = file.star();
    let lines = [
        (name::CONTENT_SIGNAL, star.rules.content_signals()),
        (name::CONTENT_USAGE, star.rules.content_usages()),
    ];
    let lines = lines.into_iter().flat_map(|(name, entries)| {
        entries.iter().map(move |entry| Signal {
            line: Some(entry.line),
            ..Signal::new(Source::Robots, name, &entry.value)
        })
    });
    let is_general = |signal: &&Signal| {
        (signal.source != Source::Robots || signal.name == name::RSL)
            && signal.name != name::UNAVAILABLE
    };
    lines.chain(seen.iter().filter(is_general).cloned()).collect()
}

/// What the signals say of a URL, each kind from each source by itself.
pub(crate) fn declarations(
    signals: &[Signal],
    url: &Url,
    policy: &Policy,
    now: Timestamp,
) -> Vec<Declaration> {
    let is_terms = |signal: &Signal| matches!(&*signal.name, name::TDM_POLICY | name::TDM_TERMS);
    let mut groups: Vec<Vec<Signal>> = Vec::new();
    // A licence speaks through its terms, not through the link to it.
    for signal in signals.iter().filter(|signal| !is_terms(signal) && signal.name != name::RSL) {
        let alike = |group: &&mut Vec<Signal>| {
            (group[0].source, &group[0].name) == (signal.source, &signal.name)
        };
        match groups.iter_mut().find(alike) {
            Some(group) => group.push(signal.clone()),
            None => groups.push(vec![signal.clone()]),
        }
    }
    let refusal = |group: &[Signal], about: Use| {
        let terms = signals.iter().filter(|signal| is_terms(signal));
        let with_terms: Vec<Signal> = group.iter().chain(terms).cloned().collect();
        let verdict = judge(&with_terms, url, policy, now).get(about.crawl_purpose());
        // A page that may be listed without its text is still in search.
        let bar = if about == Use::Search { Decision::Skip } else { Decision::IndexOnly };
        (verdict.decision >= bar).then_some(verdict.rule)
    };

    let mut found = Vec::new();
    for group in &groups {
        let opposite: Vec<Signal> = group.iter().filter_map(with_consent_withdrawn).collect();
        for about in Use::ALL {
            let general = refusal(group, about);
            let addressed =
                || registry().major().find_map(|crawler| tag_refusal(group, crawler, about, now));
            let (allows, rule) = match general.or_else(addressed) {
                Some(rule) => (false, rule),
                None => match refusal(&opposite, about).filter(|&rule| is_direct(rule, about)) {
                    Some(rule) => (true, rule),
                    None => continue,
                },
            };
            found.push(Declaration {
                about,
                allows,
                source: group[0].source,
                text: described(group),
                is_direct: is_direct(rule, about),
                is_page_tag: matches!(
                    rule,
                    Rule::Noindex | Rule::Nosnippet | Rule::Noarchive | Rule::Paywall
                ),
                is_addressed: !allows && general.is_none(),
            });
        }
    }
    found
}

/// The robots tag, for everyone or for this crawler, by which its operator says that a use can be refused.
pub(crate) fn tag_refusal(
    signals: &[Signal],
    crawler: &adab_bots::Crawler,
    about: Use,
    now: Timestamp,
) -> Option<Rule> {
    let directives = Directives::read(signals, &crawler.token, now);
    let keeps_an_index = crawler.purposes.contains(&adab_bots::Purpose::Search);
    match crawler.page_opt_outs.get(&about.purpose()).map(String::as_str) {
        _ if directives.noindex && keeps_an_index && about != Use::Training => Some(Rule::Noindex),
        Some("nosnippet") if directives.max_snippet == Some(0) => Some(Rule::Nosnippet),
        Some("noarchive") if directives.noarchive => Some(Rule::Noarchive),
        _ => None,
    }
}

fn is_direct(rule: Rule, about: Use) -> bool {
    match rule {
        Rule::Noindex => about == Use::Search,
        Rule::Nosnippet | Rule::Noarchive | Rule::Paywall => about == Use::AiAnswers,
        Rule::TdmReserved | Rule::Noai | Rule::EmbeddedReserved => about == Use::Training,
        _ => true,
    }
}

/// The signal with each yes turned to no. The judge knows only refusals, so it finds consent this way.
fn with_consent_withdrawn(signal: &Signal) -> Option<Signal> {
    let (yes, no) = match &*signal.name {
        name::CONTENT_SIGNAL => ("yes", "no"),
        name::CONTENT_USAGE => ("y", "n"),
        name::TDM_RESERVATION => {
            let is_open = signal.value.trim() == "0";
            return is_open.then(|| Signal { value: "1".into(), ..signal.clone() });
        }
        _ => return None,
    };
    let mut pieces = signal.value.split('=');
    let mut value = pieces.next()?.to_owned();
    for piece in pieces.map(str::trim_start) {
        let end = piece.find(|it: char| !it.is_ascii_alphabetic()).unwrap_or(piece.len());
        let (word, rest) = piece.split_at(end);
        value.extend(["=", if word.eq_ignore_ascii_case(yes) { no } else { word }, rest]);
    }
    Some(Signal { value, ..signal.clone() })
}

/// Such as "`tdm-reservation: 1` in a header".
pub(crate) fn described(group: &[Signal]) -> String {
    let values: Vec<&str> = group.iter().map(|signal| &*signal.value).collect();
    let place = match group[0].source {
        Source::Robots => "robots.txt",
        Source::Tdmrep => "tdmrep.json",
        Source::Policy => "a licence",
        Source::Header => "a header",
        Source::Meta => "a meta tag",
        Source::Markup | Source::Referrer | Source::Resource => "the page's markup",
        Source::Embedded => "the file's metadata",
    };
    format!("{} in {place}", quoted(&format!("{}: {}", group[0].name, values.join("; "))))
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
