//! The usage signals of a file. `adab-signals` says what they mean.

use adab_signals::{Purpose, Rule, Signal, Subject, preferences, usage_lines};
use jiff::Timestamp;

use crate::visible::clipped;
use crate::{Citation, File, Policy};

impl File<'_> {
    /// The usage lines that a crawler with this policy reads, and the groups for every crawler that disallow a URL.
    pub fn usage_signals(&self, policy: &Policy, url: &str) -> Vec<Signal> {
        let mut signals = usage_lines(&policy.rules);
        signals.extend(self.shared_groups().signals(url));
        signals
    }

    /// The rules by which those signals refuse a purpose, each with its line.
    pub(crate) fn refusals(
        &self,
        policy: &Policy,
        purpose: Purpose,
        url: &str,
    ) -> Vec<(Rule, Citation)> {
        let signals = self.usage_signals(policy, url);
        // Nothing in robots.txt is addressed by a tag, or expires.
        let stated = preferences(&signals, &Subject::new(url, "*", Timestamp::UNIX_EPOCH));
        let refusals = stated.iter().filter(|it| it.purpose == purpose && !it.allows);
        refusals.filter_map(|it| Some((it.rule, self.citation(it.signal.line?)?))).collect()
    }

    fn citation(&self, number: u32) -> Option<Citation> {
        let line = self.rfc.lines.get(number as usize - 1)?;
        let value = clipped(self.rfc.text(&line.value), 200);
        Some(Citation { line: number, rule: format!("{}: {value}", line.field.name()) })
    }
}

/// The `key=value` items of a statement as it is written, trimmed.
pub(crate) fn items(statement: &str) -> impl Iterator<Item = (&str, &str)> {
    statement
        .split(',')
        .map(|item| item.split_once('=').unwrap_or((item, "")))
        .map(|(key, value)| (key.trim(), value.trim()))
}
