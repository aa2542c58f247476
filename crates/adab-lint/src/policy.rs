//! What some groups of a file add up to.

use std::borrow::Cow;

use adab_robots::{Dialect, Entry, Field, Pattern, Rule, Rules, Verdict};
use foldhash::HashSet;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Serialize;

use crate::visible::clipped;

/// The line that decided something.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Citation {
    /// Counted from 1.
    pub line: u32,
    /// Such as `Disallow: /private/`, safe to print.
    pub rule: String,
}

impl From<Rule<'_>> for Citation {
    fn from(rule: Rule<'_>) -> Self {
        let key = if rule.is_allow() { "Allow" } else { "Disallow" };
        Self { line: rule.line(), rule: format!("{key}: {}", clipped(rule.written(), 200)) }
    }
}

/// The merged rules of some groups.
#[derive(Debug)]
pub struct Policy {
    /// The rules themselves.
    pub rules: Rules,
    pub(crate) dialect: Dialect,
    /// Which groups, counted from 0.
    pub(crate) groups: Vec<usize>,
    /// The line that disallows everything for which there is no longer rule.
    pub(crate) shut_out_by: Option<u32>,
    closed: bool,
}

impl Policy {
    pub(crate) fn new(rules: Rules, dialect: Dialect, groups: Vec<usize>) -> Self {
        let blankets = rules.iter().filter(|rule| is_blanket(rule.written()));
        let blanket =
            blankets.max_by_key(|rule| (rule.written().len(), rule.is_allow(), !rule.line()));
        let blanket = blanket.filter(|rule| !rule.is_allow());
        let closed = blanket.is_some_and(|blanket| {
            let opens = |rule: Rule| {
                rule.written().len() >= blanket.written().len()
                    && !rule.written().starts_with(b"/robots.txt")
            };
            !rules.iter().filter(Rule::is_allow).any(opens)
        });
        let shut_out_by = blanket.map(|rule| rule.line());
        Self { rules, dialect, groups, shut_out_by, closed }
    }

    /// The verdict on a URL as people type it. Google's matcher is given it encoded, with its escapes in upper
    /// case, as Google's crawlers give it.
    pub fn check(&self, url_or_path: &str) -> Verdict<'_> {
        const ENCODED: &AsciiSet = &CONTROLS.add(b' ');
        match self.dialect {
            Dialect::Rfc => self.rules.check(url_or_path),
            Dialect::Google => {
                let mut url = Cow::from(utf8_percent_encode(url_or_path, ENCODED));
                if url_or_path.contains('%') {
                    url = with_upper_case_escapes(&url).into();
                }
                self.rules.check(&url)
            }
        }
    }

    /// The most that one check costs, in the steps that budgets count.
    pub(crate) fn cost_of_check(&self) -> usize {
        // The matcher passes over most wildcard rules by the bytes that they need, so it tries several in a step.
        5 + self.most_wildcards_tried() / 8
    }

    /// The most wildcard rules that one check tries: those whose literal start the path shares.
    fn most_wildcards_tried(&self) -> usize {
        let wildcards = self.rules.iter().filter(|rule| rule.written().contains(&b'*'));
        let patterns: Vec<Pattern> = wildcards.map(|rule| rule.pattern()).collect();
        let mut starts: Vec<&str> =
            patterns.iter().filter_map(|pattern| pattern.as_str().split('*').next()).collect();
        starts.sort_unstable();
        let (mut nested, mut most) = (Vec::<&str>::new(), 0);
        for start in starts {
            while nested.pop_if(|outer| !start.starts_with(*outer)).is_some() {}
            nested.push(start);
            most = most.max(nested.len());
        }
        most
    }

    /// Its rules that the other policy does not have word for word.
    pub(crate) fn rules_not_in<'p>(&'p self, other: &'p Self) -> impl Iterator<Item = Rule<'p>> {
        let key = |rule: Rule<'p>| (rule.is_allow(), rule.written());
        let theirs: HashSet<_> = other.rules.iter().map(key).collect();
        self.rules.iter().filter(move |&rule| !theirs.contains(&key(rule)))
    }

    /// Whether no page at all may be fetched.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// Whether both have the same rules, in any order and spelling.
    pub(crate) fn same_rules(&self, other: &Self) -> bool {
        let same =
            |(a, b): (Rule, Rule)| a.is_allow() == b.is_allow() && a.written() == b.written();
        let in_order = self.rules.iter().count() == other.rules.iter().count()
            && self.rules.iter().zip(other.rules.iter()).all(same);
        in_order || self.rule_set() == other.rule_set()
    }

    /// The values of each kind of line that is not a rule.
    pub(crate) fn settings(&self) -> [(Field, Vec<String>); 4] {
        let values = |entries: &[Entry]| entries.iter().map(|entry| entry.value.clone()).collect();
        let delay = self.rules.crawl_delay().map(|(delay, _)| delay.as_secs_f64().to_string());
        [
            (Field::CrawlDelay, delay.into_iter().collect()),
            (Field::ContentSignal, values(self.rules.content_signals())),
            (Field::ContentUsage, values(self.rules.content_usages())),
            (Field::License, values(self.rules.licenses())),
        ]
    }

    pub(crate) fn rule_set(&self) -> HashSet<(bool, Pattern)> {
        self.rules.iter().map(|rule| (rule.is_allow(), rule.pattern())).collect()
    }
}

fn with_upper_case_escapes(url: &str) -> String {
    let mut upper = url.to_owned();
    for (at, _) in url.match_indices('%') {
        let digits = upper.get_mut(at + 1..at + 3);
        if let Some(digits) = digits.filter(|it| it.bytes().all(|byte| byte.is_ascii_hexdigit())) {
            digits.make_ascii_uppercase();
        }
    }
    upper
}

/// Whether a pattern matches every URL.
pub(crate) fn is_blanket(pattern: &[u8]) -> bool {
    let body = if pattern.ends_with(b"*$") { &pattern[..pattern.len() - 1] } else { pattern };
    let mut literal = body.iter().filter(|&&byte| byte != b'*');
    !body.is_empty() && literal.next().is_none_or(|&byte| byte == b'/') && literal.next().is_none()
}
