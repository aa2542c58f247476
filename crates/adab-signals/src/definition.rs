//! Everything that is known about one rule.

use std::ops::Range;

use jiff::civil::Date;

use crate::reader::Reader;
use crate::{Decision, Purpose};

/// A rule's name, effects and texts and, for a usage signal, where it is found and how it is read.
#[derive(Debug)]
pub struct Definition {
    /// Its name in the log.
    pub name: &'static str,
    /// The most that it restricts training, search and AI input.
    pub effects: [Option<Decision>; 3],
    /// What it means, in a few words.
    pub english: &'static str,
    /// The same in Arabic.
    pub arabic: &'static str,
    /// How sites write the signal, in Markdown. This is its row in `docs/policy.md`.
    pub written: &'static str,
    /// One way to write it, for the policy page. `TOKEN` stands for the crawler's token.
    pub example: &'static str,
    /// The one purpose that the signal was made for, where it restricts others only by a cautious reading.
    pub made_for: Option<Purpose>,
    /// Whether sites put it on single pages, as an exception to what they say of the whole site.
    pub is_page_tag: bool,
    /// What a survey counts it as.
    pub kind: Option<SignalKind>,
    /// The response header that carries it. Pages may repeat that as a meta tag.
    pub header: Option<&'static str>,
    /// The robots directives without a value that it reads.
    pub flags: &'static [&'static str],
    /// The robots directives with a value that it reads.
    pub keys: &'static [&'static str],
    /// The robots.txt group whose Disallow it is.
    pub group: Option<Group>,
    /// The operators that have said from when, or until when, they obey it.
    pub promises: &'static [Promise],
    /// Finds the signal's preferences. Only the rules of usage signals have this.
    pub(crate) read: Option<fn(&mut Reader<'_>)>,
}

/// A kind of signal, which may give several rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SignalKind {
    /// Its name in a survey's rows.
    pub key: &'static str,
    /// Its name for readers.
    pub title: &'static str,
    /// The names of the signals that show a site to use it, whatever they say.
    pub signals: &'static [&'static str],
}

/// A robots.txt group that speaks of the use of content, not of access to it.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    /// The name of the signal that its Disallow is logged as.
    pub signal: &'static str,
    /// Whom the group names.
    pub tokens: Tokens,
}

/// The tokens of a [`Group`]. `*` never stands in for them.
#[derive(Clone, Copy, Debug)]
pub enum Tokens {
    /// One token that addresses every crawler.
    Shared(&'static str),
    /// The crawler's own token with this ending.
    OwnWith(&'static str),
    /// The major AI crawlers, where no group names the crawler itself (U7).
    AiCrawlers,
}

/// The days on which an operator's crawlers obey a signal, by its own word.
#[derive(Debug)]
pub struct Promise {
    /// The operator, as the registry of crawlers names it.
    pub operator: &'static str,
    /// From the first day on which they do, up to the first on which they no longer do.
    pub days: Range<Date>,
}

pub(crate) const NONE: Option<Decision> = None;
pub(crate) const INDEX_ONLY: Option<Decision> = Some(Decision::IndexOnly);
pub(crate) const SKIP: Option<Decision> = Some(Decision::Skip);

impl Definition {
    /// What a definition has unless it says otherwise.
    pub(crate) const DEFAULT: Self = Self {
        name: "",
        effects: [NONE; 3],
        english: "",
        arabic: "",
        written: "",
        example: "",
        made_for: None,
        is_page_tag: false,
        kind: None,
        header: None,
        flags: &[],
        keys: &[],
        group: None,
        promises: &[],
        read: None,
    };

    /// A rule about access, which gives one decision whatever the purpose.
    pub(crate) const fn access(
        decision: Decision,
        name: &'static str,
        english: &'static str,
        arabic: &'static str,
    ) -> Self {
        Self { name, effects: [Some(decision); 3], english, arabic, ..Self::DEFAULT }
    }
}
