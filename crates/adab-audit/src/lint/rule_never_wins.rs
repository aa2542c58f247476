//! Length decides, not order, and Allow wins ties.

use std::collections::HashSet;

use adab_robots::Rule;

use super::Lint;
use crate::policy::is_blanket;
use crate::visible::quoted;
use crate::{Check, Citation, Policy, probe};

/// How many comparisons of a path with a wildcard rule this may cost in all.
const BUDGET: usize = 200_000;

/// Allowing these everywhere, so that pages can be rendered, is deliberate.
const RESOURCES: [&str; 12] = [
    ".css", ".js", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico", ".woff", ".ttf",
    ".eot",
];

pub(super) fn check(lint: &mut Lint<'_>) {
    let reading = lint.reading;
    let (mut seen, mut reported, mut budget) = (HashSet::new(), HashSet::new(), BUDGET);
    for name in ["*"].into_iter().chain(reading.tokens().map(|(_, _, token)| token)) {
        let groups = reading.groups_naming(name);
        if !seen.insert(groups) || budget == 0 {
            continue;
        }
        let policy = reading.policy(groups);
        if policy.rules.iter().all(|rule| rule.is_allow())
            || policy.rules.iter().all(|rule| !rule.is_allow())
        {
            continue;
        }
        let wildcards: Vec<Rule> =
            policy.rules.iter().filter(|rule| rule.written().contains(&b'*')).collect();
        for rule in policy.rules.iter() {
            budget = budget.saturating_sub(wildcards.len() + 20);
            let Some(message) = (budget > 0).then(|| defeat(&policy, rule, &wildcards)).flatten()
            else {
                continue;
            };
            if reported.insert(rule.line()) {
                lint.report_value(Check::RuleNeverWins, Some(reading.line(rule.line())), message);
            }
        }
    }
}

fn defeat(policy: &Policy, rule: Rule<'_>, wildcards: &[Rule<'_>]) -> Option<String> {
    let opposed =
        |path: &str| policy.check(path).rule.filter(|winner| winner.is_allow() != rule.is_allow());
    let cite =
        |winner: Rule| format!("{} (line {})", quoted(Citation::from(winner).rule), winner.line());
    if let Some(winner) =
        probe::samples(rule).map(|path| opposed(&path)).reduce(Option::and).flatten()
    {
        let reason = if winner.pattern().specificity() == rule.pattern().specificity() {
            "Allow wins a tie"
        } else {
            "it is longer"
        };
        // A wildcard's own examples are arbitrary, so another rule must cover them whatever fills the gaps.
        if winner
            .pattern()
            .matches(rule.pattern().as_str().replace('*', "%00").trim_end_matches('$'))
            || is_blanket(winner.written())
        {
            return Some(format!("this rule loses to {}: {reason}", cite(winner)));
        }
    }
    // An exception for one kind of file also reaches into folders that were closed as a whole.
    if rule.is_allow()
        || is_blanket(rule.written())
        || !rule.written().ends_with(b"/")
        || rule.written().contains(&b'*')
    {
        return None;
    }
    let is_resource =
        |allow: &Rule| RESOURCES.iter().any(|kind| super::find(allow.written(), kind).is_some());
    let general = wildcards.iter().filter(|it| {
        it.is_allow() && !it.written().starts_with(rule.written()) && !is_resource(it)
    });
    let mut beaten = general.filter_map(|&allow| {
        probe::overlap(rule, allow).filter(|path| opposed(path) == Some(allow)).zip(Some(allow))
    });
    beaten.next().map(|(path, winner)| {
        format!("{} overrides this rule for paths such as {}", cite(winner), quoted(path))
    })
}
