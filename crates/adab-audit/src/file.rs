//! A file as each crawler reads it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use adab_bots::{Crawler, registry};
use adab_robots::{Agent, Dialect, Field, Line, Robots};

use crate::Policy;

/// A robots.txt, ready for questions.
#[derive(Debug)]
pub struct File<'a> {
    bytes: &'a [u8],
    pub(crate) rfc: Reading<'a>,
    google: OnceLock<Reading<'static>>,
}

/// The rules that a crawler follows, and how it came by them.
#[derive(Clone, Debug)]
pub struct Followed {
    /// The rules.
    pub policy: Arc<Policy>,
    /// Whose group they are from.
    pub via: Via,
}

/// Whose group a crawler follows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Via {
    /// One that names it.
    Own,
    /// That of the fallback token given.
    Fallback(String),
    /// The `*` group.
    Star,
    /// None applies.
    Nothing,
}

impl<'a> File<'a> {
    /// Any bytes will do.
    pub fn read(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            rfc: Reading::new(Robots::parse(bytes), Dialect::Rfc),
            google: OnceLock::new(),
        }
    }

    /// The file as it was given.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The file as the engine parsed it.
    pub fn robots(&self) -> &Robots<'a> {
        &self.rfc.robots
    }

    /// What a known crawler follows, with its documented quirks, and in Google's dialect if it is Google's.
    pub fn followed_by(&self, crawler: &Crawler) -> Followed {
        self.reading(dialect_of(crawler)).followed_by(crawler)
    }

    /// What a token follows in a dialect. With `quirks`, a known crawler's fallbacks and other habits count.
    pub fn followed_by_token(&self, token: &str, dialect: Dialect, quirks: bool) -> Followed {
        let reading = self.reading(dialect);
        match registry().get(token).filter(|_| quirks) {
            Some(crawler) => reading.followed_by(crawler),
            None => reading.followed_by_token(token),
        }
    }

    /// What a crawler that is not named follows.
    pub fn star(&self) -> Arc<Policy> {
        self.rfc.star()
    }

    /// The line on which the markup starts, if this is a web page or other markup rather than a robots.txt.
    pub fn markup_line(&self) -> Option<u32> {
        const OPENINGS: [&str; 6] = ["<!doctype", "<html", "<head", "<body", "<?xml", "{\\rtf"];
        let mut lines = self.rfc.lines.iter().filter(|line| line.field != Field::Empty).peekable();
        let first = *lines.peek()?;
        let opens = |line: &&Line| {
            let text = self.rfc.text(&line.span).trim_ascii_start();
            OPENINGS.iter().any(|it| {
                text.get(..it.len()).is_some_and(|start| start.eq_ignore_ascii_case(it.as_bytes()))
            })
        };
        let only_tags = self.rfc.text(&first.key).starts_with(b"<") && self.rfc.groups.is_empty();
        lines
            .take_while(|line| !line.field.is_known())
            .find(opens)
            .or(only_tags.then_some(first))
            .map(|line| line.number)
    }

    pub(crate) fn reading(&self, dialect: Dialect) -> &Reading<'a> {
        match dialect {
            Dialect::Rfc => &self.rfc,
            Dialect::Google => self.google.get_or_init(|| {
                Reading::new(Robots::parse_as(self.bytes, dialect).into_owned(), dialect)
            }),
        }
    }
}

pub(crate) fn dialect_of(crawler: &Crawler) -> Dialect {
    if crawler.operator == "Google" { Dialect::Google } else { Dialect::Rfc }
}

/// A file's lines and groups in one dialect.
#[derive(Debug)]
pub(crate) struct Reading<'a> {
    pub(crate) robots: Robots<'a>,
    pub(crate) dialect: Dialect,
    pub(crate) lines: Vec<Line>,
    pub(crate) groups: Vec<Group>,
    /// The groups that name each token, in lower case, and `*`.
    naming: HashMap<String, Vec<usize>>,
    policies: Mutex<HashMap<Vec<usize>, Arc<Policy>>>,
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
    fn new(robots: Robots<'a>, dialect: Dialect) -> Self {
        let lines: Vec<Line> = robots.lines().collect();
        let (mut groups, mut naming) = (Vec::<Group>::new(), HashMap::<_, Vec<_>>::new());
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
                if numbers.last() != Some(&number) {
                    numbers.push(number);
                }
            }
        }
        Self { robots, dialect, lines, groups, naming, policies: Mutex::default() }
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

    /// Every `User-agent` line that names a token, with the number of its group.
    pub(crate) fn tokens(&self) -> impl Iterator<Item = (usize, &Line, &str)> {
        (0..self.groups.len()).flat_map(move |group| {
            self.agents_of(group).filter_map(move |(line, agent)| match agent {
                Agent::Token(token) => Some((group, line, token)),
                _ => None,
            })
        })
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
