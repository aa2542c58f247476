//! A file's lines and groups in one dialect.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use adab_bots::Crawler;
use adab_robots::{Agent, Dialect, Field, Line, Robots};
use adab_signals::is_shared_token;
use foldhash::{HashMap, HashSet};

use crate::{Followed, Policy, Via};

#[derive(Debug)]
pub(crate) struct Reading<'a> {
    pub(crate) robots: Robots<'a>,
    pub(crate) dialect: Dialect,
    pub(crate) lines: Vec<Line>,
    pub(crate) groups: Vec<Group>,
    /// The groups that name each token, in lower case, and `*`.
    naming: HashMap<String, Vec<usize>>,
    first_mentions: Vec<usize>,
    policies: Mutex<HashMap<Vec<usize>, Arc<Policy>>>,
    named_policies: OnceLock<Vec<(usize, Arc<Policy>)>>,
}

/// Indexes of lines.
#[derive(Debug)]
pub(crate) struct Group {
    /// From its first `User-agent` up to the next group's.
    pub(crate) lines: Range<usize>,
    pub(crate) agents: Vec<usize>,
    pub(crate) has_rule: bool,
}

impl<'a> Reading<'a> {
    pub(crate) fn new(robots: Robots<'a>, dialect: Dialect) -> Self {
        let mut lines = Vec::with_capacity(memchr::memchr_iter(b'\n', robots.text()).count() + 1);
        lines.extend(robots.lines());
        let (mut groups, mut naming) = (Vec::<Group>::new(), HashMap::<_, Vec<_>>::default());
        let mut first_mentions = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            if line.field == Field::UserAgent && groups.last().is_none_or(|group| group.has_rule) {
                groups.push(Group { lines: index..index, agents: Vec::new(), has_rule: false });
            }
            let number = groups.len().wrapping_sub(1);
            let Some(group) = groups.last_mut() else { continue };
            group.lines.end = index + 1;
            group.has_rule |= line.field.is_rule();
            if line.field == Field::UserAgent {
                group.agents.push(index);
                let name = match Agent::of_value(&robots.text()[line.value.clone()], dialect) {
                    Agent::Star => "*",
                    Agent::Token(token) => token,
                    Agent::Nobody => continue,
                };
                let numbers = naming.entry(name.to_ascii_lowercase()).or_default();
                if numbers.is_empty() {
                    first_mentions.push(index);
                }
                if numbers.last() != Some(&number) {
                    numbers.push(number);
                }
            }
        }
        Self {
            robots,
            dialect,
            lines,
            groups,
            naming,
            first_mentions,
            policies: Mutex::default(),
            named_policies: OnceLock::new(),
        }
    }

    pub(crate) fn text(&self, span: &Range<usize>) -> &[u8] {
        &self.robots.text()[span.clone()]
    }

    pub(crate) fn line(&self, number: u32) -> &Line {
        &self.lines[number as usize - 1]
    }

    pub(crate) fn fields(&self, field: Field) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(move |line| line.field == field)
    }

    pub(crate) fn rule_lines(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(|line| line.field.is_rule())
    }

    pub(crate) fn lines_of(&self, group: usize) -> &[Line] {
        &self.lines[self.groups[group].lines.clone()]
    }

    pub(crate) fn agent(&self, line: &Line) -> Agent<'_> {
        Agent::of_value(self.text(&line.value), self.dialect)
    }

    /// A group's `User-agent` lines.
    pub(crate) fn agents_of(&self, group: usize) -> impl Iterator<Item = (&Line, Agent<'_>)> {
        self.groups[group]
            .agents
            .iter()
            .map(|&index| (&self.lines[index], self.agent(&self.lines[index])))
    }

    /// Whether a group names only tokens that stand for a use, so that no crawler follows it.
    pub(crate) fn is_shared_group(&self, group: usize) -> bool {
        let is_shared = |agent| matches!(agent, Agent::Token(token) if is_shared_token(token));
        self.agents_of(group).all(|(_, agent)| is_shared(agent))
    }

    /// Each distinct policy, with the first token that follows it and the line where that is named.
    ///
    /// Thousands of tokens can each merge one long group with another of their own, so this stops at a few times
    /// the size of the file.
    pub(crate) fn named_policies(&self) -> impl Iterator<Item = (&Line, &str, &Policy)> {
        let found = self.named_policies.get_or_init(|| {
            let (mut seen, mut budget) = (HashSet::default(), 4 * self.lines.len() + 20_000);
            let mut found = Vec::new();
            for (line, token) in self.distinct_tokens() {
                let groups = self.groups_naming(token);
                if seen.insert(groups) {
                    let Some(left) = budget.checked_sub(self.size_of(groups)) else { break };
                    budget = left;
                    found.push((line.number as usize - 1, self.policy(groups)));
                }
            }
            found
        });
        found.iter().filter_map(|(index, policy)| {
            self.token_on(*index).map(|(line, token)| (line, token, &**policy))
        })
    }

    /// How many lines some groups have.
    pub(crate) fn size_of(&self, groups: &[usize]) -> usize {
        groups.iter().map(|&group| self.groups[group].lines.len()).sum()
    }

    /// The first line that names a token.
    pub(crate) fn line_naming(&self, token: &str) -> Option<&Line> {
        let mut agents = self.agents_of(*self.groups_naming(token).first()?);
        agents
            .find(|(_, agent)| matches!(agent, Agent::Token(it) if it.eq_ignore_ascii_case(token)))
            .map(|(line, _)| line)
    }

    pub(crate) fn groups_naming(&self, token: &str) -> &[usize] {
        self.naming.get(&token.to_ascii_lowercase()).map_or(&[], Vec::as_slice)
    }

    /// Every token, once, with the first line that names it.
    pub(crate) fn distinct_tokens(&self) -> impl Iterator<Item = (&Line, &str)> {
        self.first_mentions.iter().filter_map(|&index| self.token_on(index))
    }

    fn token_on(&self, index: usize) -> Option<(&Line, &str)> {
        let line = &self.lines[index];
        if let Agent::Token(token) = self.agent(line) { Some((line, token)) } else { None }
    }

    pub(crate) fn policy(&self, groups: &[usize]) -> Arc<Policy> {
        let mut policies = self.policies.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(policy) = policies.get(groups) {
            return policy.clone();
        }
        let policy = Arc::new(Policy::new(
            self.robots.rules_of_groups(groups),
            self.dialect,
            groups.to_vec(),
        ));
        policies.insert(groups.to_vec(), policy.clone());
        policy
    }

    fn directives(
        &self,
        group: usize,
        kinds: fn(Field) -> bool,
    ) -> impl Iterator<Item = (Field, &[u8])> {
        let counts = move |line: &&Line| kinds(line.field) && !line.value.is_empty();
        self.lines_of(group).iter().filter(counts).map(|line| (line.field, self.text(&line.value)))
    }

    pub(crate) fn star(&self) -> Arc<Policy> {
        self.policy(self.groups_naming("*"))
    }

    pub(crate) fn followed_by_token(&self, token: &str) -> Followed {
        self.choose([(token, Via::Own), ("*", Via::Star)].into_iter(), usize::MAX)
    }

    pub(crate) fn followed_by(&self, crawler: &Crawler) -> Followed {
        let own = [&crawler.token]
            .into_iter()
            .chain(&crawler.aliases)
            .map(|token| (token.as_str(), Via::Own));
        let fallbacks =
            crawler.fallbacks().iter().map(|token| (token.as_str(), Via::Fallback(token.clone())));
        let star = (crawler.skips_star != Some(true)).then_some(("*", Via::Star));
        self.choose(
            own.chain(fallbacks).chain(star),
            if crawler.reads_first_group_only { 1 } else { usize::MAX },
        )
    }

    fn choose<'t>(
        &self,
        names: impl Iterator<Item = (&'t str, Via)>,
        most_groups: usize,
    ) -> Followed {
        let mut found = names.map(|(name, via)| (self.groups_naming(name), via));
        let (groups, via) =
            found.find(|(groups, _)| !groups.is_empty()).unwrap_or((&[], Via::Nothing));
        Followed { policy: self.policy(&groups[..groups.len().min(most_groups)]), via }
    }
}

/// Tells cheaply that a token's groups are the same in two readings, without merging them.
pub(crate) struct Unchanged<'r> {
    old: &'r Reading<'r>,
    new: &'r Reading<'r>,
    kinds: fn(Field) -> bool,
    compared: HashMap<(usize, usize), bool>,
}

impl<'r> Unchanged<'r> {
    /// Only lines of these `kinds` are compared.
    pub(crate) fn between(
        old: &'r Reading<'r>,
        new: &'r Reading<'r>,
        kinds: fn(Field) -> bool,
    ) -> Self {
        Self { old, new, kinds, compared: HashMap::default() }
    }

    pub(crate) fn holds_for(&mut self, token: &str) -> bool {
        let (before, after) = (self.old.groups_naming(token), self.new.groups_naming(token));
        let same = |(&a, &b)| {
            *self.compared.entry((a, b)).or_insert_with(|| {
                self.old.directives(a, self.kinds).eq(self.new.directives(b, self.kinds))
            })
        };
        before.len() == after.len() && before.iter().zip(after).all(same)
    }
}
