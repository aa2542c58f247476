//! Compact storage for one crawler's rules.

use std::borrow::Cow;
use std::ops::Range;

use crate::glob::Target;
use crate::normalise::{self, ByteSet};
use crate::text::shared_length;
use crate::{Dialect, Rule};

/// Orders matching rules: the longer, then `Allow`, then the earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Score(u64);

impl Score {
    pub(crate) const NONE: Self = Self(0);

    pub(crate) fn rule(self) -> Option<usize> {
        (self != Self::NONE).then_some(usize::from(!(self.0 as u16)))
    }
}

const ALLOW: u32 = 1 << 31;
/// Google also reads `Allow: /d/index.html` as `Allow: /d/$`. This marks the copy that stands for the latter.
const FOLDER: u32 = 1 << 30;

#[derive(Clone, Copy, Debug)]
struct Slot {
    end: u32,
    line_and_flags: u32,
}

impl Slot {
    fn has(self, flag: u32) -> bool {
        self.line_and_flags & flag != 0
    }
}

/// Patterns as written, end to end in one allocation.
#[derive(Clone, Debug, Default)]
pub(crate) struct RuleList {
    bytes: Vec<u8>,
    slots: Vec<Slot>,
    pub(crate) dialect: Dialect,
}

impl RuleList {
    pub(crate) fn with_capacity(rules: usize, bytes: usize, dialect: Dialect) -> Self {
        Self { bytes: Vec::with_capacity(bytes), slots: Vec::with_capacity(rules), dialect }
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, pattern: &[u8], line: u32, allow: bool) {
        if matches!(pattern.first(), Some(b'/' | b'*')) {
            self.push_slot(pattern, line | if allow { ALLOW } else { 0 });
            if self.dialect == Dialect::Google
                && allow
                && pattern[folder_end(pattern)..].starts_with(b"index.htm")
            {
                self.push_slot(pattern, line | ALLOW | FOLDER);
            }
        }
    }

    #[inline]
    fn push_slot(&mut self, pattern: &[u8], line_and_flags: u32) {
        self.bytes.extend_from_slice(pattern);
        self.slots.push(Slot { end: self.bytes.len() as u32, line_and_flags });
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    #[inline]
    pub(crate) fn span(&self, rule: usize) -> Range<usize> {
        self.slots.get(rule.wrapping_sub(1)).map_or(0, |previous| previous.end as usize)
            ..self.slots[rule].end as usize
    }

    #[inline]
    pub(crate) fn written(&self, rule: usize) -> &[u8] {
        &self.bytes[self.span(rule)]
    }

    #[inline]
    pub(crate) fn normalised(&self, rule: usize) -> (Cow<'_, [u8]>, ByteSet) {
        let written = self.written(rule);
        if self.slots[rule].has(FOLDER) {
            let folder = [&written[..folder_end(written)], b"$"].concat();
            let (pattern, needs) = normalise::pattern(&folder, self.dialect);
            return (Cow::Owned(pattern.into_owned()), needs);
        }
        normalise::pattern(written, self.dialect)
    }

    #[inline]
    pub(crate) fn score(&self, rule: usize, length: usize) -> Score {
        Score(
            (length as u64) << 17
                | u64::from(self.slots[rule].has(ALLOW)) << 16
                | u64::from(!(rule as u16)),
        )
    }

    #[inline]
    pub(crate) fn rule(&self, rule: usize) -> Rule<'_> {
        let slot = self.slots[rule];
        Rule {
            written: self.written(rule),
            line: slot.line_and_flags & !(ALLOW | FOLDER),
            allow: slot.has(ALLOW),
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Rule<'_>> + Clone {
        (0..self.len()).filter(|&rule| !self.slots[rule].has(FOLDER)).map(|rule| self.rule(rule))
    }

    /// The winner, by looking at every rule.
    pub(crate) fn best(&self, target: &Target) -> Score {
        let path = target.bytes();
        let mut best = Score::NONE;
        let mut start = 0;
        for (rule, slot) in self.slots.iter().enumerate() {
            let written = &self.bytes[start..slot.end as usize];
            start = slot.end as usize;
            // A difference in a byte that has one spelling only settles it before any normalising.
            let shared = shared_length(written, path);
            let differs = written.get(shared).is_some_and(|&byte| normalise::is_ordinary(byte));
            if differs
                && !slot.has(FOLDER)
                && written[..shared].iter().all(|&byte| normalise::is_ordinary(byte))
            {
                continue;
            }
            let (pattern, needs) = self.normalised(rule);
            if target.holds(needs) && target.matches(&pattern, 0) {
                best = best.max(self.score(rule, pattern.len()));
            }
        }
        best
    }
}

/// Just after the last slash, or the end if there is none.
fn folder_end(pattern: &[u8]) -> usize {
    memchr::memrchr(b'/', pattern).map_or(pattern.len(), |slash| slash + 1)
}
