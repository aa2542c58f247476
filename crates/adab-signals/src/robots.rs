//! The usage signals that stand in robots.txt: lines of a group, and groups of their own.

use adab_robots::{Robots, Rules};

use crate::vocabulary::scoped_statement;
use crate::{Purpose, Rule, Signal, Source, Tokens, name};

/// Every `Content-Signal` and `Content-Usage` line that a crawler with these rules reads (U2).
pub fn usage_lines(rules: &Rules) -> Vec<Signal> {
    lines_where(rules, |_| true)
}

/// Those of the [`usage_lines`] whose path covers a URL.
pub fn usage_lines_for(rules: &Rules, url: &str) -> Vec<Signal> {
    lines_where(rules, |value| scoped_statement(value, url).is_some())
}

fn lines_where(rules: &Rules, is_wanted: impl Fn(&str) -> bool) -> Vec<Signal> {
    let mut found = Vec::new();
    for (name, entries) in [
        (name::CONTENT_SIGNAL, rules.content_signals()),
        (name::CONTENT_USAGE, rules.content_usages()),
    ] {
        for entry in entries.iter().filter(|entry| is_wanted(&entry.value)) {
            found.push(Signal::new(Source::Robots, name, &entry.value).on_line(entry.line));
        }
    }
    found
}

/// The tokens that address every crawler, each with the purpose that its Disallow refuses.
pub fn shared_tokens() -> impl Iterator<Item = (&'static str, Purpose)> {
    Rule::ALL.iter().filter_map(|rule| {
        let Tokens::Shared(token) = rule.definition().group?.tokens else { return None };
        let purpose = Purpose::ALL.iter().find(|&&purpose| rule.effect(purpose).is_some())?;
        Some((token, *purpose))
    })
}

/// Whether a token is one of the [`shared_tokens`], so that no crawler goes by it.
pub fn is_shared_token(token: &str) -> bool {
    shared_tokens().any(|(shared, _)| shared.eq_ignore_ascii_case(token))
}

/// The groups of a robots.txt whose Disallow refuses a use, not a request.
#[derive(Clone, Debug, Default)]
pub struct UsageGroups(Vec<Named>);

#[derive(Clone, Debug)]
struct Named {
    signal: &'static str,
    token: String,
    rules: Rules,
}

impl UsageGroups {
    /// The groups that address every crawler.
    pub fn shared(robots: &Robots<'_>) -> Self {
        Self::naming(robots, |tokens| match tokens {
            Tokens::Shared(token) => vec![token.to_owned()],
            Tokens::OwnWith(_) | Tokens::AiCrawlers => Vec::new(),
        })
    }

    /// The groups that bear on the crawler with this token, which takes a ban on `ai_crawlers` as meant for it too.
    pub fn for_crawler(robots: &Robots<'_>, token: &str, ai_crawlers: &[String]) -> Self {
        Self::naming(robots, |tokens| match tokens {
            Tokens::Shared(token) => vec![token.to_owned()],
            Tokens::OwnWith(ending) => vec![format!("{token}{ending}")],
            Tokens::AiCrawlers if robots.names(token) => Vec::new(),
            Tokens::AiCrawlers => ai_crawlers.to_vec(),
        })
    }

    fn naming(robots: &Robots<'_>, spelt_out: impl Fn(Tokens) -> Vec<String>) -> Self {
        let mut groups = Vec::new();
        for group in Rule::ALL.iter().filter_map(|rule| rule.definition().group) {
            for token in spelt_out(group.tokens) {
                if let Some(rules) = robots.named_rules(&token) {
                    groups.push(Named { signal: group.signal, token, rules });
                }
            }
        }
        Self(groups)
    }

    /// A signal for each group that disallows the URL.
    pub fn signals(&self, url: &str) -> impl Iterator<Item = Signal> {
        self.0.iter().filter_map(move |Named { signal, token, rules }| {
            let rule = rules.check(url).rule.filter(|rule| !rule.is_allow())?;
            let value = format!("User-agent: {token}, {rule}");
            Some(Signal::new(Source::Robots, signal, value).on_line(rule.line()))
        })
    }
}
