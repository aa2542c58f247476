//! What a file asks of one crawler, and the verdict on a URL.

use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::glob::Target;
use crate::index::Index;
use crate::list::RuleList;
use crate::{Dialect, Pattern};

/// A line's value, without its comment and blanks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Counted from 1.
    pub line: u32,
    /// As written.
    pub value: String,
}

/// Which groups a crawler's rules came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Group {
    /// Those that name the token at this index of the tokens asked for.
    Named(usize),
    /// Those for `*`.
    Star,
    /// No group applies.
    #[default]
    None,
}

/// Whether a URL may be fetched, and why.
#[derive(Clone, Copy, Debug)]
pub struct Verdict<'a> {
    /// Whether it may be fetched.
    pub allowed: bool,
    /// The rule that won, if any matched.
    pub rule: Option<Rule<'a>>,
}

/// An `Allow` or `Disallow` line. It displays as `Disallow: /pattern`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule<'a> {
    pub(crate) written: &'a [u8],
    pub(crate) line: u32,
    pub(crate) allow: bool,
}

impl<'a> Rule<'a> {
    /// Counted from 1.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// `Allow`, rather than `Disallow`.
    pub fn is_allow(&self) -> bool {
        self.allow
    }

    /// The pattern as written, which need not be UTF-8.
    pub fn written(&self) -> &'a [u8] {
        self.written
    }

    /// The pattern, normalised.
    pub fn pattern(&self) -> Pattern {
        Pattern::from_bytes(self.written)
    }
}

impl fmt::Display for Rule<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{}: {}",
            if self.allow { "Allow" } else { "Disallow" },
            String::from_utf8_lossy(self.written)
        )
    }
}

/// The merged groups that apply to one crawler. The default allows everything.
#[derive(Debug, Default)]
pub struct Rules {
    list: RuleList,
    group: Group,
    extras: Option<Box<Extras>>,
    /// The index costs more than one pass over the rules, so it waits for a second check.
    checked: AtomicBool,
    index: OnceLock<Index>,
}

/// Lines that few files have.
#[derive(Clone, Debug, Default)]
pub(crate) struct Extras {
    pub(crate) crawl_delay: Option<(Duration, u32)>,
    pub(crate) content_signals: Vec<Entry>,
    pub(crate) content_usages: Vec<Entry>,
    pub(crate) licenses: Vec<Entry>,
}

impl Clone for Rules {
    fn clone(&self) -> Self {
        Self {
            index: self.index.clone(),
            ..Self::new(self.list.clone(), self.group, self.extras.clone())
        }
    }
}

impl Rules {
    pub(crate) fn new(list: RuleList, group: Group, extras: Option<Box<Extras>>) -> Self {
        Self { list, group, extras, checked: AtomicBool::new(false), index: OnceLock::new() }
    }

    /// The verdict on an absolute URL or a path, in raw UTF-8 or percent-encoded.
    pub fn check(&self, url_or_path: &str) -> Verdict<'_> {
        let rule = self.winner(url_or_path).map(|rule| self.list.rule(rule));
        Verdict { allowed: rule.is_none_or(|rule| rule.allow), rule }
    }

    #[inline]
    fn winner(&self, url_or_path: &str) -> Option<usize> {
        if self.list.len() == 0 {
            return None;
        }
        let target = Target::new(url_or_path, self.list.dialect);
        // RFC 9309, 2.2.2: the file itself is always allowed.
        if target.bytes() == b"/robots.txt" && self.list.dialect == Dialect::Rfc {
            return None;
        }
        if self.list.len() > 2 {
            if self.checked.load(Ordering::Relaxed) {
                return self
                    .index
                    .get_or_init(|| Index::new(&self.list))
                    .best(&self.list, &target)
                    .rule();
            }
            self.checked.store(true, Ordering::Relaxed);
        }
        self.list.best(&target).rule()
    }

    /// Which groups these rules came from.
    pub fn group(&self) -> Group {
        self.group
    }

    /// Every rule that can match something, in the file's order.
    pub fn iter(&self) -> impl Iterator<Item = Rule<'_>> + Clone {
        self.list.iter()
    }

    /// The longest `Crawl-delay` in the groups, and its line.
    pub fn crawl_delay(&self) -> Option<(Duration, u32)> {
        self.extras.as_ref()?.crawl_delay
    }

    /// The `Content-Signal` lines before the first `User-agent` and in the groups.
    pub fn content_signals(&self) -> &[Entry] {
        self.extras.as_ref().map_or(&[], |extras| &extras.content_signals)
    }

    /// The `Content-Usage` lines before the first `User-agent` and in the groups.
    pub fn content_usages(&self) -> &[Entry] {
        self.extras.as_ref().map_or(&[], |extras| &extras.content_usages)
    }

    /// The `License` lines in the groups or, if they have none, those before the first `User-agent`.
    pub fn licenses(&self) -> &[Entry] {
        self.extras.as_ref().map_or(&[], |extras| &extras.licenses)
    }
}
