//! What a thread repeats: labels, signatures, previews of links, and quotations of earlier posts.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use crate::marks::{self, Marks};
use crate::outline::{Line, Outline, PROSE_WEIGHT};
use crate::select::Sums;

const ADDITIONS: [&str; 5] =
    ["signature", "signaturecontainer", "postsignature", "onebox", "unfurl"];
/// Shorter lines, such as "Thanks!", are often the same by chance.
const DISTINCTIVE_WEIGHT: u32 = 20;
/// Enough for a name and a date.
const ATTRIBUTION_WEIGHT: u32 = 60;

/// For each line, whether the forum adds it to a post: a signature, or the preview of a linked page.
pub(super) fn additions(outline: &Outline<'_>) -> Vec<bool> {
    let is_addition = |name: &str| {
        let is_listed = |word: &str| ADDITIONS.iter().any(|it| word.eq_ignore_ascii_case(it));
        // A class such as `has-signature` is on the whole post.
        !name.starts_with("has") && marks::words(name).any(is_listed)
    };
    let mut lines = vec![false; outline.lines.len()];
    let mut end = 0;
    for (at, element) in outline.elements.iter().enumerate() {
        if at >= end && element.tag.is_block() && outline.classes(element).any(is_addition) {
            lines[outline.lines_of(at)].fill(true);
            end = element.end;
        }
    }
    lines
}

/// For each line, whether it is `kept` and an earlier such line has the same text.
pub(super) fn repeated(outline: &Outline<'_>, kept: &[bool]) -> Vec<bool> {
    let mut seen = HashSet::default();
    let is_repeated = |(line, &is_kept): (&Line, &bool)| {
        is_kept && line.counts.weight >= DISTINCTIVE_WEIGHT && !seen.insert(hash(outline, line))
    };
    outline.lines.iter().zip(kept).map(is_repeated).collect()
}

/// For each line, whether it is short and another is the same but for its numbers, as "Posts: 12" is.
pub(super) fn labels(outline: &Outline<'_>) -> Vec<bool> {
    let key = |line: &Line| {
        let mut hasher = FixedState::default().build_hasher();
        let words =
            outline.runs[line.runs.clone()].iter().flat_map(|run| run.text.split(char::is_numeric));
        words.filter(|words| !words.is_empty()).for_each(|words| hasher.write(words.as_bytes()));
        hasher.finish()
    };
    let keys: Vec<_> = outline
        .lines
        .iter()
        .map(|line| (line.counts.weight < PROSE_WEIGHT).then(|| key(line)))
        .collect();
    let mut counts: HashMap<u64, u32> = HashMap::default();
    for &key in keys.iter().flatten() {
        *counts.entry(key).or_default() += 1;
    }
    keys.iter().map(|key| key.is_some_and(|key| counts[&key] > 1)).collect()
}

/// A quotation goes whole, with the line that names its author, or that line would seem to introduce the reply. One
/// that has any prose of its own stays whole.
pub(crate) fn drop_quoted_posts(outline: &Outline<'_>, kept: &mut [bool]) {
    let is_repeated = repeated(outline, kept);
    let lines = || outline.lines.iter().zip(&*kept);
    let new_prose = Sums::new(lines().zip(&is_repeated).map(|((line, &is_kept), &is_repeated)| {
        u32::from(is_kept && !is_repeated && line.is_prose() && !is_attribution(outline, line))
    }));
    for (at, line) in outline.lines.iter().enumerate() {
        if !is_repeated[at] || !kept[at] {
            continue;
        }
        let Some(quotation) = quotation_around(outline, line) else { continue };
        let Range { start, end } = outline.lines_of(quotation);
        if new_prose.of(start..end) == 0 {
            let is_attributed = start > 0 && is_attribution(outline, &outline.lines[start - 1]);
            kept[start - usize::from(is_attributed)..end].fill(false);
        }
    }
}

/// The innermost quotation that holds a line. Some forums mark up each whole post as a quotation too.
pub(super) fn quotation_around(outline: &Outline<'_>, line: &Line) -> Option<usize> {
    let is_quotation =
        |&at: &usize| outline.elements[at].marks.intersects(Marks::BLOCKQUOTE | Marks::QUOTE);
    outline.lineage(line.element).find(is_quotation)
}

/// Whether it may be a line such as "On 3 May, Ali wrote:".
fn is_attribution(outline: &Outline<'_>, line: &Line) -> bool {
    line.counts.weight <= ATTRIBUTION_WEIGHT
        && outline.runs[line.runs.end - 1].text.trim_end().ends_with(':')
}

fn hash(outline: &Outline<'_>, line: &Line) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    for run in &outline.runs[line.runs.clone()] {
        hasher.write(run.text.trim().as_bytes());
    }
    hasher.finish()
}
