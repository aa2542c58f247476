//! The paths on which two sets of rules disagree.

use std::cell::Cell;

use adab_i18n::in_letters;
use adab_robots::{Pattern, Rule, Verdict};
use foldhash::HashSet;

use super::{Effect, overlap};
use crate::{Citation, Policy, probe, visible};

/// How many steps a comparison may take in all. Real files need far fewer.
const BUDGET: usize = 20_000_000;
/// How many overlaps are listed. The changed rules share them, and each gets at least one.
const MOST_OVERLAPS: usize = 2_000;

/// The work that is left, or `None` once it has run out.
pub(super) struct Budget(Cell<Option<usize>>);

impl Budget {
    pub(super) fn new() -> Self {
        Self(Cell::new(Some(BUDGET)))
    }

    /// Whether that much work was left.
    pub(super) fn spend(&self, work: usize) -> bool {
        self.0.set(self.0.get().and_then(|left| left.checked_sub(work)));
        !self.is_spent()
    }

    pub(super) fn is_spent(&self) -> bool {
        self.0.get().is_none()
    }

    fn give_up(&self) {
        self.0.set(None);
    }
}

/// One example for each pair of deciding lines.
pub(super) fn turned_verdicts(before: &Policy, after: &Policy, budget: &Budget) -> Vec<Effect> {
    if before.same_rules(after) {
        return Vec::new();
    }
    let (old, new) = (Side::new(before), Side::new(after));
    let (removed, added) = (old.rules_not_in(&new), new.rules_not_in(&old));
    let mut search =
        Search { old: &old, new: &new, budget, seen: HashSet::default(), effects: Vec::new() };
    // Typical paths come first, since they make the best examples.
    for path in removed.iter().chain(&added).flat_map(|&rule| probe::samples(rule)) {
        search.compare(&path);
    }

    let patterns = old.rules.iter().chain(&new.rules).map(|(_, pattern)| pattern);
    let Some(filler) = overlap::filler(patterns) else {
        budget.give_up();
        return search.effects;
    };
    let most = (MOST_OVERLAPS / (removed.len() + added.len())).max(1);
    let mut with_more_paths = |changed: Vec<Rule<'_>>, own, other| -> Vec<Citation> {
        let has_more = |rule: &Rule<'_>| search.overlaps(*rule, own, other, filler, most);
        changed.into_iter().filter(has_more).map(Citation::from).collect()
    };
    let (removed, added) =
        (with_more_paths(removed, &old, &new), with_more_paths(added, &new, &old));
    if !removed.is_empty() || !added.is_empty() {
        search.effects.push(Effect::MorePaths { removed, added });
    }
    search.effects
}

/// The rules that a crawler follows in one of the files.
struct Side<'p> {
    policy: &'p Policy,
    rules: HashSet<(bool, Pattern)>,
    /// In the file's order, each with whether it is an `Allow`.
    with_wildcard: Vec<(bool, Pattern)>,
    plain: Vec<(bool, Pattern)>,
    /// The steps that one check costs.
    cost: usize,
}

impl<'p> Side<'p> {
    fn new(policy: &'p Policy) -> Self {
        let rules = policy.rules.iter().map(|rule| (rule.is_allow(), rule.pattern()));
        let (with_wildcard, plain) = rules.partition(|(_, pattern)| has_wildcard(pattern));
        let cost = policy.cost_of_check();
        Self { policy, rules: policy.rule_set(), with_wildcard, plain, cost }
    }

    /// A rule that is repeated is given once.
    fn rules_not_in(&self, other: &Self) -> Vec<Rule<'p>> {
        let mut seen = HashSet::default();
        let is_missing = |rule: &Rule<'_>| {
            let key = (rule.is_allow(), rule.pattern());
            !other.rules.contains(&key) && seen.insert((rule.is_allow(), rule.written().to_vec()))
        };
        self.policy.rules.iter().filter(is_missing).collect()
    }

    /// There is no verdict once the budget has run out.
    fn check(&self, path: &str, budget: &Budget) -> Option<Verdict<'p>> {
        budget.spend(self.cost).then(|| self.policy.check(path))
    }
}

fn has_wildcard(pattern: &Pattern) -> bool {
    pattern.as_str().contains('*')
}

struct Search<'s> {
    old: &'s Side<'s>,
    new: &'s Side<'s>,
    budget: &'s Budget,
    /// The pairs of deciding lines that have their example.
    seen: HashSet<[Option<u32>; 2]>,
    effects: Vec<Effect>,
}

impl Search<'_> {
    /// What happens to a path, if its verdict turns by a pair of lines that has no example yet.
    fn new_effect(&self, path: &str) -> Option<([Option<u32>; 2], Effect)> {
        let (was, is) = (self.old.check(path, self.budget)?, self.new.check(path, self.budget)?);
        let lines = [was, is].map(|verdict| verdict.rule.map(|rule| rule.line()));
        if was.allowed == is.allowed || self.seen.contains(&lines) {
            return None;
        }
        let effect = Effect::Verdict {
            path: visible(in_letters(path).as_deref().unwrap_or(path).as_bytes()),
            allowed: is.allowed,
            before: was.rule.map(Citation::from),
            after: is.rule.map(Citation::from),
        };
        Some((lines, effect))
    }

    fn compare(&mut self, path: &str) {
        if let Some((lines, effect)) = self.new_effect(path) {
            self.seen.insert(lines);
            self.effects.push(effect);
        }
    }

    /// Lists up to `most` paths that a changed rule takes from a rule of the other file, or from none. Returns whether
    /// there are more.
    fn overlaps(
        &mut self,
        rule: Rule<'_>,
        own: &Side<'_>,
        other: &Side<'_>,
        filler: u8,
        most: usize,
    ) -> bool {
        let (pattern, budget) = (rule.pattern(), self.budget);
        // Of two rules without wildcards, the longer one's own example covers their overlap.
        let plain = if has_wildcard(&pattern) { &other.plain[..] } else { &[] };
        // A stronger rule that both files have wins the overlap in both.
        let can_lose = |rival: &&(bool, Pattern)| {
            let (allow, theirs) = rival;
            let is_stronger =
                (theirs.specificity(), *allow) > (pattern.specificity(), rule.is_allow());
            budget.spend(1)
                && *allow != rule.is_allow()
                && !(is_stronger && own.rules.contains(*rival))
        };
        let opposed = other.with_wildcard.iter().chain(plain).filter(can_lose);
        let no_rule = Pattern::new("/");
        let (mut listed, mut has_more) = (0, false);
        for rival in [&no_rule].into_iter().chain(opposed.map(|(_, rival)| rival)) {
            if has_more || budget.is_spent() {
                break;
            }
            overlap::examples(
                [&pattern, rival],
                filler,
                || budget.spend(1),
                |path| {
                    let winner = own.check(&path, budget).and_then(|verdict| verdict.rule);
                    if has_more || winner.is_none_or(|winner| winner.written() != rule.written()) {
                        return;
                    }
                    let Some((lines, effect)) = self.new_effect(&path) else { return };
                    has_more = listed == most;
                    if !has_more {
                        listed += 1;
                        self.seen.insert(lines);
                        self.effects.push(effect);
                    }
                },
            );
        }
        has_more
    }
}
