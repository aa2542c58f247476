//! Finds fingerprinted passages in a text, and removes them.

use std::ops::Range;

use adab_extract::Extract;
use foldhash::{HashMap, HashSet};
use url::Url;

use super::words::{STRIDE, WINDOW, hash_of, word_hashes, words};
use super::{Fingerprints, Role, Windows};

/// What stands in the place of a passage that was cut out of a line.
pub(super) const GAP: &str = "[…]";

/// The most words that two short pages may share for being made from one template.
const LONGEST_TEMPLATE: usize = 30;

/// The text that one site's other pages may not show.
#[derive(Clone, Debug, Default)]
pub struct RefusedText {
    windows: HashMap<u64, Window>,
}

#[derive(Clone, Copy, Debug)]
struct Window {
    /// Whether the refused text starts with it, so that nothing before it can be part of the passage.
    is_first: bool,
    is_last: bool,
    is_taken_down: bool,
}

/// The refused passages in a text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Passages {
    /// Their bytes, in order.
    pub ranges: Vec<Range<usize>>,
    /// How many words they have.
    pub words: usize,
    /// How many words the rest of the text has, or 0 if all of it is too short to hold a passage.
    pub other_words: usize,
    /// Whether any is all of a refused page's text.
    pub has_whole_text: bool,
    /// Whether any is from a page that was taken down.
    pub is_taken_down: bool,
}

impl RefusedText {
    /// Adds the text of one page.
    pub fn add(&mut self, fingerprints: &Fingerprints, is_taken_down: bool) {
        self.add_except(fingerprints, &[], is_taken_down);
    }

    /// The same without the fingerprints at some positions, which are in order.
    pub(crate) fn add_except(
        &mut self,
        fingerprints: &Fingerprints,
        spared: &[usize],
        is_taken_down: bool,
    ) {
        let windows = &fingerprints.windows;
        for (index, &hash) in windows.iter().enumerate() {
            if spared.binary_search(&index).is_ok() {
                continue;
            }
            let (is_first, is_last) = (index == 0, index + 1 == windows.len());
            let known =
                self.windows.entry(hash).or_insert(Window { is_first, is_last, is_taken_down });
            known.is_first &= is_first;
            known.is_last &= is_last;
            known.is_taken_down |= is_taken_down;
        }
    }

    /// The positions of a page's fingerprints that are not looked for.
    pub fn spared_of(&self, fingerprints: &Fingerprints) -> Vec<usize> {
        let windows = fingerprints.windows.iter().enumerate();
        windows.filter(|(_, hash)| !self.windows.contains_key(hash)).map(|(at, _)| at).collect()
    }

    /// Adds all that another holds.
    pub fn extend(&mut self, other: &Self) {
        self.windows.extend(&other.windows);
    }

    /// Whether there is nothing to look for.
    pub fn is_empty(&self) -> bool {
        self.windows.is_empty()
    }

    /// Stops looking for what most of these texts hold, such as a disclaimer. They are a sample of the site's
    /// allowed pages, without listings and copies.
    pub fn spare_boilerplate(&mut self, sample: &[impl AsRef<str>]) {
        let mut holders = HashMap::<u64, usize>::default();
        for text in sample {
            let hashes = Windows::of(text.as_ref()).0.into_iter();
            let held: HashSet<u64> =
                hashes.filter(|hash| self.windows.contains_key(hash)).collect();
            held.into_iter().for_each(|hash| *holders.entry(hash).or_default() += 1);
        }
        let is_stub = |text: &str| {
            let shared = self.find(text);
            shared.are_most() && shared.words <= LONGEST_TEMPLATE && !shared.has_whole_text
        };
        // A page or two may well quote an article, so they count only where the site has no others.
        let least = match sample {
            [only] if is_stub(only.as_ref()) => 1,
            [_, _] => 2,
            _ => (sample.len() / 2 + 1).max(3),
        };
        for (hash, _) in holders.iter().filter(|(_, count)| **count >= least) {
            self.windows.remove(hash);
        }
    }

    /// For each refused window of a text, how many words it covers that the one before does not.
    pub(super) fn covered(&self, text: &Windows) -> impl Iterator<Item = usize> {
        let found = text.0.iter().enumerate().filter(|(_, hash)| self.windows.contains_key(hash));
        found.scan(0, |reached, (start, _)| {
            let new = start + WINDOW - start.max(*reached);
            *reached = start + WINDOW;
            Some(new)
        })
    }

    /// Whether a text has any refused passage.
    pub fn is_in(&self, text: &Windows) -> bool {
        self.covered(text).next().is_some()
    }

    /// Whether it has more of them than two texts share by chance, such as in a set phrase.
    pub fn is_quoted_in(&self, text: &Windows) -> bool {
        self.covered(text).nth(1).is_some()
    }

    /// The refused passages in plain text or Markdown.
    pub fn find(&self, text: &str) -> Passages {
        self.find_in(text, Role::Original)
    }

    /// The text without its refused passages, or `None` if it has none.
    pub fn cut(&self, text: &str) -> Option<String> {
        let passages = self.find(text);
        (!passages.ranges.is_empty()).then(|| passages.remove_from(text))
    }

    /// Cuts the refused passages out of all that a page says, and returns those of its main text.
    pub fn cut_page(&self, page: &mut Extract, url: &Url) -> Passages {
        let mut passages = self.find(&page.text);
        if !passages.ranges.is_empty() {
            if Role::of(page, url) == Role::Listing {
                passages = self.find_in(&page.text, Role::Listing);
            }
            let moved = passages.offset_after(&page.text);
            for section in &mut page.sections {
                section.range = moved(section.range.start)..moved(section.range.end);
            }
            page.sections.retain(|section| !section.range.is_empty());
            page.text = passages.remove_from(&page.text);
        }
        page.description.take_if(|description| self.cut(description).is_some());
        let titles = [&mut page.title, &mut page.full_title].into_iter().flatten();
        let headings = page.sections.iter_mut().map(|section| &mut section.heading);
        let links = page.links.iter_mut().map(|link| &mut link.text);
        for text in titles.chain(headings).chain(&mut page.headings).chain(links) {
            if let Some(rest) = self.cut(text) {
                *text = rest;
            }
        }
        passages
    }

    /// The text is read anew at each step, since its words' places would take many times its own memory.
    pub(super) fn find_in(&self, text: &str, role: Role) -> Passages {
        let mut runs: Vec<Run> = Vec::new();
        let mut count = 0;
        for (start, hash) in word_hashes(text).array_windows().map(hash_of).enumerate() {
            count = start + WINDOW;
            let Some(found) = self.windows.get(&hash) else { continue };
            let mut run = runs.pop_if(|run| run.end >= start).unwrap_or(Run {
                start,
                opens_text: found.is_first,
                ..Run::default()
            });
            run.end = start + WINDOW;
            run.closes_text = found.is_last;
            run.is_taken_down |= found.is_taken_down;
            runs.push(run);
        }
        if runs.is_empty() {
            return Passages { other_words: count, ..Passages::default() };
        }

        let joins = joins(text, role);
        let mut spans: Vec<Range<usize>> = Vec::new();
        for span in runs.iter().map(|run| run.widened(&joins)) {
            let start =
                spans.pop_if(|last| last.end >= span.start).map_or(span.start, |last| last.start);
            spans.push(start..span.end);
        }
        let cut: usize = spans.iter().map(Range::len).sum();
        Passages {
            ranges: bytes_of(text, &spans),
            words: cut,
            other_words: count - cut,
            has_whole_text: runs.iter().any(|run| run.opens_text && run.closes_text),
            is_taken_down: runs.iter().any(|run| run.is_taken_down),
        }
    }
}

/// Whether each word goes on from the one before it: in the same sentence, or in a listing on the same line, since
/// a listing has no sentences of its own beside an excerpt.
fn joins(text: &str, role: Role) -> Vec<bool> {
    let mut previous: Option<Range<usize>> = None;
    let joins = |after: Range<usize>| {
        let Some(before) = previous.replace(after.clone()) else { return false };
        let is_same_line = !text[before.end..after.start].contains('\n');
        let ends_sentence =
            text[before].ends_with(ends_sentence) || text[after].starts_with(['"', '“', '«', '„']);
        is_same_line && (role == Role::Listing || !ends_sentence)
    };
    words(text).map(|word| word.bytes).map(joins).collect()
}

/// The bytes of some spans of words, which are in order and apart.
fn bytes_of(text: &str, spans: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut words = words(text).enumerate();
    let mut word_at =
        |wanted| words.find(|(index, _)| *index == wanted).map(|(_, word)| word.bytes);
    let bytes = |span: &Range<usize>| Some(word_at(span.start)?.start..word_at(span.end - 1)?.end);
    spans.iter().filter_map(bytes).collect()
}

/// Words in a row that known windows cover.
#[derive(Clone, Copy, Default)]
struct Run {
    start: usize,
    end: usize,
    opens_text: bool,
    closes_text: bool,
    is_taken_down: bool,
}

impl Run {
    /// The passage may reach up to seven words past its first and last window. They go too, as far as they [join](joins).
    fn widened(self, joins: &[bool]) -> Range<usize> {
        let joins = |index: usize| joins.get(index) == Some(&true);
        let Self { mut start, mut end, .. } = self;
        while !self.opens_text && self.start - start < STRIDE - 1 && joins(start) {
            start -= 1;
        }
        while !self.closes_text && end - self.end < STRIDE - 1 && joins(end) {
            end += 1;
        }
        start..end
    }
}

fn ends_sentence(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | ':' | '؟' | '।' | '。' | '！' | '？' | '"' | '”' | '»')
}

impl Passages {
    /// Whether they are most of the text.
    pub fn are_most(&self) -> bool {
        self.words > self.other_words
    }

    /// The text that they were found in, without them.
    pub fn remove_from(&self, text: &str) -> String {
        let mut rest = String::with_capacity(text.len());
        let mut copied = 0;
        for (range, replacement) in self.edits(text) {
            rest.extend([&text[copied..range.start], replacement]);
            copied = range.end;
        }
        rest + &text[copied..]
    }

    /// Maps an offset in the text to the same place once they are removed.
    pub fn offset_after(&self, text: &str) -> impl Fn(usize) -> usize + use<> {
        let mut removed = 0isize;
        let mut edits = Vec::new();
        for (range, replacement) in self.edits(text) {
            let new_start = range.start.wrapping_add_signed(-removed);
            removed += range.len() as isize - replacement.len() as isize;
            edits.push((range, new_start, removed));
        }
        move |offset| match edits[..edits.partition_point(|edit| edit.0.start <= offset)].last() {
            Some((range, new_start, _)) if offset < range.end => *new_start,
            Some((_, _, removed)) => offset.wrapping_add_signed(-removed),
            None => offset,
        }
    }

    /// What to replace, and with what. Lines that would be left with only their markup go whole.
    fn edits(&self, text: &str) -> Vec<(Range<usize>, &'static str)> {
        let is_boundary = |c: char| c == '\n' || c.is_alphanumeric();
        let mut edits: Vec<(Range<usize>, _)> = Vec::new();
        for range in &self.ranges {
            let before = text[..range.start].trim_end_matches(|c| !is_boundary(c));
            let after = text[range.end..].trim_start_matches(|c| !is_boundary(c));
            let is_whole = (before.is_empty() || before.ends_with('\n'))
                && (after.is_empty() || after.starts_with('\n'));
            // A block of code that the cut opens or closes must stay balanced.
            let breaks_fence = text[range.clone()].matches("```").count() % 2 == 1;
            let reached = edits.last().map_or(0, |(last, _)| last.end);
            edits.push(match (is_whole, breaks_fence) {
                (_, true) => (range.clone(), "\n```\n"),
                (false, _) => (range.clone(), GAP),
                (true, _) => {
                    let after = after.trim_start_matches('\n');
                    let before = if after.is_empty() { before.trim_end() } else { before };
                    (before.len().max(reached)..text.len() - after.len(), "")
                }
            });
        }
        edits
    }
}
