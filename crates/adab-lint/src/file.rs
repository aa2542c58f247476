//! A file as each crawler reads it.

use std::sync::{Arc, OnceLock};

use adab_bots::{Crawler, registry};
use adab_robots::{Dialect, Field, Line, Robots};
use adab_signals::UsageGroups;

use crate::Policy;
use crate::reading::Reading;

/// A robots.txt, ready for questions.
#[derive(Debug)]
pub struct File<'a> {
    bytes: &'a [u8],
    pub(crate) rfc: Reading<'a>,
    google: OnceLock<Reading<'static>>,
    shared_groups: OnceLock<UsageGroups>,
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
            shared_groups: OnceLock::new(),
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
        match registry().get(token) {
            Some(crawler) if quirks => reading.followed_by(crawler),
            _ => reading.followed_by_token(token),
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

    pub(crate) fn shared_groups(&self) -> &UsageGroups {
        self.shared_groups.get_or_init(|| UsageGroups::shared(self.robots()))
    }

    pub(crate) fn first_line_of(&self, policy: &Policy) -> Option<u32> {
        Some(self.reading(policy.dialect).lines_of(*policy.groups.first()?).first()?.number)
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
