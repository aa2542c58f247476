//! From signals to preferences, and from those to a verdict for each purpose.

use jiff::Timestamp;

use crate::directives::Tag;
use crate::{Purpose, Rule, Signal, SignalKind, Source, Verdicts, name};

/// What the signals are read for.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    /// The URL, or its path.
    pub url: &'a str,
    /// The crawler's token, which robots directives may be addressed to.
    pub token: &'a str,
    /// The time that `unavailable_after` is compared with.
    pub now: Timestamp,
    /// Whether what is refused to a major AI crawler counts for this one too (U7).
    pub heeds_ai_crawlers: bool,
}

impl<'a> Subject<'a> {
    /// A crawler that heeds only what is addressed to it or to everyone.
    pub fn new(url: &'a str, token: &'a str, now: Timestamp) -> Self {
        Self { url, token, now, heeds_ai_crawlers: false }
    }
}

/// What one signal says of one purpose. Silence is no preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preference<'a> {
    /// The rule that a refusal gives.
    pub rule: Rule,
    /// The purpose.
    pub purpose: Purpose,
    /// Whether the signal allows the purpose in so many words, or refuses it.
    pub allows: bool,
    /// The evidence.
    pub signal: &'a Signal,
}

/// Every preference that the signals state, in the order of the rules.
pub fn preferences<'a>(signals: &'a [Signal], subject: &Subject<'a>) -> Vec<Preference<'a>> {
    // Most URLs have no signal but the line of robots.txt that allows them.
    if signals.iter().all(|signal| signal.name == name::RULE) {
        return Vec::new();
    }
    let mut reader = Reader {
        signals,
        subject: *subject,
        tags: Tag::all(signals, subject.token).collect(),
        rule: Rule::Allowed,
        found: Vec::new(),
    };
    for &rule in Rule::ALL {
        if let Some(read) = rule.definition().read {
            reader.rule = rule;
            read(&mut reader);
        }
    }
    reader.found.extend(signals.iter().flat_map(carried_refusals));
    reader.found
}

/// The verdict for each purpose. A permission never lifts a refusal (U10).
pub fn judge(signals: &[Signal], subject: &Subject<'_>) -> Verdicts {
    let mut verdicts = Verdicts::ALLOWED;
    for refusal in preferences(signals, subject).iter().filter(|preference| !preference.allows) {
        verdicts.apply_to(refusal.purpose, refusal.rule);
    }
    verdicts
}

/// The kinds of signal that a site uses, whether or not they refuse this URL anything.
pub fn kinds_among(signals: &[Signal], subject: &Subject<'_>) -> Vec<SignalKind> {
    let stated = preferences(signals, subject);
    let tags: Vec<Tag> = Tag::all(signals, subject.token).collect();
    let is_used = |rule: &&Rule| {
        let definition = rule.definition();
        let names = definition.kind.map_or(&[][..], |kind| kind.signals);
        stated.iter().any(|preference| preference.rule == **rule)
            || signals.iter().any(|signal| names.contains(&&*signal.name))
            || tags.iter().any(|tag| definition.flags.iter().any(|flag| tag.has(flag)))
    };
    let used: Vec<SignalKind> =
        Rule::ALL.iter().filter(is_used).filter_map(|rule| rule.definition().kind).collect();
    SignalKind::all().into_iter().filter(|kind| used.contains(kind)).collect()
}

impl SignalKind {
    /// Every kind, in the order of the rules.
    pub fn all() -> Vec<Self> {
        let mut kinds = Vec::new();
        for kind in Rule::ALL.iter().filter_map(|rule| rule.definition().kind) {
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        kinds
    }
}

/// The refusals that [`Signal::carrying`] wrote down.
fn carried_refusals(signal: &Signal) -> impl Iterator<Item = Preference<'_>> {
    let carries = matches!(signal.source, Source::Referrer | Source::Resource)
        && signal.name == name::REFUSAL;
    let pairs = if carries { signal.value.as_str() } else { "" };
    pairs.split_whitespace().filter_map(move |pair| {
        let (purpose, rule) = pair.split_once('=')?;
        let (purpose, rule) = (purpose.parse().ok()?, rule.parse().ok()?);
        Some(Preference { rule, purpose, allows: false, signal })
    })
}

/// What a rule's `read` function is given, and what it reports to.
pub(crate) struct Reader<'a> {
    pub signals: &'a [Signal],
    pub subject: Subject<'a>,
    /// The robots tags, with the directives that are addressed to everyone or to the token.
    tags: Vec<Tag<'a>>,
    rule: Rule,
    found: Vec<Preference<'a>>,
}

impl<'a> Reader<'a> {
    /// The signals with this name, from any source.
    pub fn named(&self, name: &'static str) -> impl Iterator<Item = &'a Signal> + Clone + use<'a> {
        self.signals.iter().filter(move |signal| signal.name == name)
    }

    /// Whether some robots tag addresses the crawler by its token.
    pub fn is_named_by_a_tag(&self) -> bool {
        self.tags.iter().any(|tag| tag.names_token)
    }

    /// Notes what a signal says of one purpose.
    pub fn state(&mut self, signal: &'a Signal, purpose: Purpose, allows: bool) {
        self.found.push(Preference { rule: self.rule, purpose, allows, signal });
    }

    /// Notes that a signal refuses each purpose that the rule affects.
    pub fn refuse(&mut self, signal: &'a Signal) {
        for &purpose in Purpose::ALL {
            if self.rule.effect(purpose).is_some() {
                self.state(signal, purpose, false);
            }
        }
    }

    /// Takes each signal with this source and name as a refusal.
    pub fn refuse_each(&mut self, source: Source, name: &'static str) {
        for signal in self.named(name).filter(|signal| signal.source == source) {
            self.refuse(signal);
        }
    }

    /// Takes each robots tag that passes the test as a refusal.
    pub fn refuse_tags(&mut self, refuses: impl Fn(&Tag<'a>) -> bool) {
        for index in 0..self.tags.len() {
            if refuses(&self.tags[index]) {
                self.refuse(self.tags[index].signal);
            }
        }
    }
}
