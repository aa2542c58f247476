//! What each crawler should follow afterwards.

use std::sync::Arc;

use adab_bots::{Crawler, registry};
use adab_robots::{Dialect, Field, Rule};
use adab_signals::is_shared_token;
use foldhash::{HashMap, HashSet};

use crate::file::dialect_of;
use crate::policy::is_blanket;
use crate::reading::Unchanged;
use crate::{File, Followed, Intent, Policy, Via};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Aim {
    /// It may fetch nothing.
    Block,
    /// It was shut out. Now it is held only to its other rules and to those for everyone.
    Admit,
    /// Its rules stay as they are.
    Keep,
}

pub(super) struct Goal {
    pub(super) token: &'static str,
    pub(super) aim: Aim,
    crawler: Option<&'static Crawler>,
    /// What it followed, and what `*` did, in each dialect that matters for it; its own comes last.
    before: Vec<(Arc<Policy>, Arc<Policy>)>,
}

/// A goal for every known crawler and for `*`.
pub(super) fn for_everyone(file: &File<'_>, intent: &Intent) -> Vec<Goal> {
    let goal = |token, crawler: Option<&'static Crawler>, dialects: &[Dialect]| {
        let policies = |&dialect: &Dialect| {
            (followed(file, token, crawler, dialect).policy, file.reading(dialect).star())
        };
        let before: Vec<_> = dialects.iter().map(policies).collect();
        let aim = match crawler.and_then(|crawler| intent.admits(crawler)) {
            Some(false) => Aim::Block,
            Some(true) if before.iter().any(|(own, _)| own.shut_out_by.is_some()) => Aim::Admit,
            _ => Aim::Keep,
        };
        Goal { token, aim, crawler, before }
    };
    let both = [Dialect::Rfc, Dialect::Google];
    let known = registry().all().iter().map(|it| {
        goal(
            it.token.as_str(),
            Some(it),
            &both[..1 + usize::from(dialect_of(it) == Dialect::Google)],
        )
    });
    known.chain([goal("*", None, &both)]).collect()
}

/// A token that is not in the registry and whose rules moved. Fixing never has a reason to touch such a token.
pub(super) fn moved_stranger<'f>(old: &'f File<'_>, new: &File<'_>) -> Option<&'f str> {
    let mut unchanged = Unchanged::between(&old.rfc, &new.rfc, Field::is_rule);
    let mut strangers = old
        .rfc
        .distinct_tokens()
        .map(|(_, token)| token)
        .filter(|token| registry().get(token).is_none() && !is_shared_token(token));
    strangers.find(|token| !unchanged.holds_for(token))
}

fn followed(file: &File<'_>, token: &str, crawler: Option<&Crawler>, dialect: Dialect) -> Followed {
    let reading = file.reading(dialect);
    crawler.map_or_else(|| reading.followed_by_token(token), |crawler| reading.followed_by(crawler))
}

/// The goals that a file does not meet.
pub(super) fn unmet<'g>(file: &File<'_>, goals: &'g [Goal]) -> Vec<&'g Goal> {
    // Most crawlers share one policy, which may be long.
    let mut compared = HashMap::default();
    let is_unmet = |goal: &&Goal| {
        !goal.before.iter().all(|(own, star)| {
            let now = followed(file, goal.token, goal.crawler, own.dialect);
            let key = (goal.aim, Arc::as_ptr(own), Arc::as_ptr(&now.policy));
            !goal.needs_naming(file, &now)
                && *compared.entry(key).or_insert_with(|| meets(goal.aim, own, star, &now.policy))
        })
    };
    goals.iter().filter(is_unmet).collect()
}

fn meets(aim: Aim, own: &Policy, star: &Policy, now: &Policy) -> bool {
    let set = |rules: &mut dyn Iterator<Item = Rule>| {
        rules.map(|rule| (rule.is_allow(), rule.pattern())).collect::<HashSet<_>>()
    };
    match aim {
        Aim::Block => now.is_closed(),
        Aim::Keep => now.same_rules(own),
        Aim::Admit => {
            now.shut_out_by.is_none()
                && set(&mut particular(now)) == set(&mut particular(own).chain(particular(star)))
        }
    }
}

/// The rules that are about some pages rather than all.
pub(super) fn particular(policy: &Policy) -> impl Iterator<Item = Rule<'_>> {
    policy.rules.iter().filter(|rule| !is_blanket(rule.written()))
}

impl Goal {
    /// Operators do not promise that a control token follows `*` while their crawler has a group of its own.
    fn needs_naming(&self, file: &File<'_>, now: &Followed) -> bool {
        let mut controlled = self
            .crawler
            .into_iter()
            .flat_map(|it| &it.controls)
            .filter_map(|token| registry().get(token));
        self.aim == Aim::Block
            && now.via != Via::Own
            && controlled.any(|it| !file.followed_by(it).policy.is_closed())
    }

    /// Goals with the same key have the same [`Goal::body`].
    pub(super) fn body_key(&self) -> (Aim, Option<*const Policy>) {
        match self.aim {
            Aim::Block => (Aim::Block, None),
            aim => (aim, self.before.last().map(|(own, _)| Arc::as_ptr(own))),
        }
    }

    /// The lines of a new group for it.
    pub(super) fn body(&self) -> Vec<u8> {
        let (own, star) = match self.before.last() {
            Some(policies) if self.aim != Aim::Block => policies,
            _ => return b"Disallow: /\n".to_vec(),
        };
        let (mut body, rules) = match self.aim {
            Aim::Admit => {
                (settings(own, star), rule_lines(particular(own).chain(particular(star))))
            }
            _ => (settings(own, own), rule_lines(own.rules.iter())),
        };
        let nothing: &[u8] = if self.aim == Aim::Admit { b"Allow: /\n" } else { b"Disallow:\n" };
        body.extend_from_slice(if rules.is_empty() { nothing } else { &rules });
        body
    }
}

/// Rules as lines, each once.
pub(super) fn rule_lines<'r>(rules: impl Iterator<Item = Rule<'r>>) -> Vec<u8> {
    let (mut lines, mut seen) = (Vec::new(), HashSet::default());
    for rule in rules.filter(|rule| seen.insert((rule.is_allow(), rule.written()))) {
        lines.extend_from_slice(if rule.is_allow() { b"Allow: " } else { b"Disallow: " });
        lines.extend_from_slice(rule.written());
        lines.push(b'\n');
    }
    lines
}

/// A crawler's own `Crawl-delay`, usage and `License` lines or, where it has none, those for everyone.
fn settings(own: &Policy, star: &Policy) -> Vec<u8> {
    let kinds = own.settings().into_iter().zip(star.settings());
    let chosen =
        kinds.map(|((field, own), (_, star))| (field, if own.is_empty() { star } else { own }));
    chosen.flat_map(|(field, values)| setting_lines(field, &values)).collect()
}

pub(super) fn setting_lines(field: Field, values: &[String]) -> Vec<u8> {
    values.iter().flat_map(|value| format!("{}: {value}\n", field.name()).into_bytes()).collect()
}
