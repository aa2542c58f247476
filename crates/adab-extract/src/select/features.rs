//! Describes each line for the model, by its text, its markup and its surroundings.

use std::hash::Hash;
use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::Sums;
use super::cues::{self, ACTION, BYLINE, COMMENT, POINTER, SHOP, SMALL_PRINT, of_label};
use super::model::{GROUPINGS, Grouping};
use super::rules::{Guess, Masses, Rules, Verdict};
use super::table::{Table, scale, share};
use crate::html::tree::{Gap, Within};
use crate::html::{Attr, Tag};
use crate::marks::Marks;
use crate::metadata::Metadata;
use crate::outline::{Line, Outline};

/// Ever wider elements around a line, each with more lines than the last.
const HOLDERS: [&str; 3] = ["holder1", "holder2", "holder3"];

pub(super) struct Features<'a> {
    pub table: Table,
    outline: &'a Outline<'a>,
    masses: Masses,
    /// For each element, its lines.
    spans: Vec<Range<usize>>,
    holders: Vec<[usize; 3]>,
    /// Lines that one template made, by their tags from the root and by their nearest classes.
    templates: [Groups; 2],
    /// For each line, the lines from its heading up to the next.
    sections: Vec<Range<usize>>,
    cues: Vec<u8>,
    /// For each line, what the rules make of it.
    pub verdicts: Vec<Verdict>,
}

/// For each line, the number of its group. Groups are numbered by their first line.
struct Groups(Vec<usize>);

impl Groups {
    fn new<K: Hash + Eq>(keys: impl ExactSizeIterator<Item = K>) -> Self {
        let mut first_lines = HashMap::with_capacity(keys.len().min(1024));
        Groups(
            keys.enumerate().map(|(line, key)| *first_lines.entry(key).or_insert(line)).collect(),
        )
    }

    fn totals(&self, value: impl Fn(usize) -> u32) -> Vec<u32> {
        let mut totals = vec![0; self.0.len()];
        for (line, &group) in self.0.iter().enumerate() {
            totals[group] += value(line);
        }
        totals
    }
}

impl<'a> Features<'a> {
    /// The page must have a line.
    pub fn new(outline: &'a Outline<'a>, page: &Metadata<'_>, headline: Option<usize>) -> Self {
        let (elements, lines) = (&outline.elements, &outline.lines);
        let spans: Vec<_> = (0..elements.len()).map(|at| outline.lines_of(at)).collect();
        let mut wider = vec![0; elements.len()];
        let mut paths = vec![0u32; elements.len()];
        for (at, element) in elements.iter().enumerate().skip(1) {
            let has_same_lines = spans[at] == spans[element.parent];
            wider[at] = if has_same_lines { wider[element.parent] } else { element.parent };
            paths[at] =
                paths[element.parent].wrapping_mul(131).wrapping_add(element.tag as u32 + 1);
        }
        let holders_of = |line: &Line| {
            let first = if spans[line.block].len() > 1 { line.block } else { wider[line.block] };
            [first, wider[first], wider[wider[first]]]
        };
        let nearest_kinds = |line: &Line| {
            let parent = elements[line.block].parent;
            [line.block, parent, elements[parent].parent].map(|at| elements[at].kind)
        };
        let mut sections = Vec::with_capacity(lines.len());
        for section in lines.chunk_by(|_, next| !next.is_heading()) {
            let start = sections.len();
            sections.resize(start + section.len(), start..start + section.len());
        }
        let masses = Masses::new(lines, |_| true);
        let rules = Rules {
            outline,
            whole: &masses,
            spans: &spans,
            wider: &wider,
            is_article: page.is_article,
            is_forum: page.is_forum,
            headline,
        };
        let guess = rules.guess();
        let verdicts = rules.verdicts(&guess);
        let rows: Vec<usize> =
            (0..lines.len()).filter(|&at| verdicts[at] != Verdict::Excluded).collect();
        let mut cues = vec![0; lines.len()];
        for &at in &rows {
            cues[at] = cues::of(outline, &lines[at]);
        }
        let mut features = Features {
            holders: lines.iter().map(holders_of).collect(),
            templates: [
                Groups::new(lines.iter().map(|line| paths[line.block])),
                Groups::new(lines.iter().map(nearest_kinds)),
            ],
            table: Table::new(rows),
            cues,
            verdicts,
            outline,
            masses,
            spans,
            sections,
        };
        features.add_text(page);
        features.add_marks();
        features.add_surroundings(headline);
        features.add_guess(page, headline, &guess);
        features
    }

    /// The rows by their two innermost holders, their template, their section and their page.
    pub fn groupings(&self) -> [Grouping; GROUPINGS] {
        let rows = &self.table.rows;
        let mut first_rows = vec![u32::MAX; self.outline.elements.len().max(self.verdicts.len())];
        let mut by = |key: &dyn Fn(usize) -> usize| {
            first_rows.fill(u32::MAX);
            let group = |(row, &line): (usize, &usize)| {
                let first = &mut first_rows[key(line)];
                *first = (row as u32).min(*first);
                *first
            };
            rows.iter().enumerate().map(group).collect()
        };
        [
            by(&|line| self.holders[line][0]),
            by(&|line| self.holders[line][1]),
            by(&|line| self.templates[1].0[line]),
            by(&|line| self.sections[line].start),
            vec![0; rows.len()],
        ]
    }

    fn add_text(&mut self, page: &Metadata<'_>) {
        let (outline, lines) = (self.outline, &self.outline.lines);
        let opening = |line: &Line| &*outline.runs[line.runs.start].text;
        let copies = Groups::new(lines.iter().map(|line| {
            let text = opening(line).as_bytes();
            (&text[..text.len().min(48)], line.counts.weight)
        }));
        let copy_counts = copies.totals(|_| 1);
        let cues = &self.cues;
        let description = page.description.as_deref().unwrap_or_default().as_bytes();
        self.table.add("line", |at| {
            let line = &lines[at];
            let (counts, first) = (line.counts, &outline.runs[line.runs.start]);
            let is = |within: Within| u8::from(line.within.contains(within));
            let cue = |cue: u8| u8::from(cues[at] & cue != 0);
            let is_described = description
                .first_chunk::<24>()
                .is_some_and(|start| first.text.as_bytes().starts_with(start));
            [
                ("weight", scale(counts.weight)),
                ("unlinked", scale(counts.weight - line.linked)),
                ("linked", share(line.linked, counts.weight)),
                ("digits", share(counts.digits, counts.weight)),
                ("capitals", share(counts.capitals, counts.weight)),
                ("runs", scale(line.runs.len() as u32)),
                ("ending", ending(&outline.runs[line.runs.end - 1].text)),
                ("tag", tag_class(outline.elements[line.block].tag)),
                ("heading", is(Within::HEADING)),
                ("paragraph", u8::from(outline.elements[line.block].tag == Tag::P)),
                ("link", link_class(outline, first.element)),
                ("after_break", u8::from(first.gap_before == Gap::Break)),
                ("bold", is(Within::BOLD)),
                ("italic", is(Within::ITALIC)),
                ("code", is(Within::CODE) | is(Within::FORMULA)),
                ("muted", is(Within::MUTED)),
                ("copies", scale(copy_counts[copies.0[at]])),
                ("since_first_copy", scale((at - copies.0[at]) as u32)),
                ("is_description", u8::from(is_described)),
                ("action", cue(ACTION)),
                ("small_print", cue(SMALL_PRINT)),
                ("pointer", cue(POINTER)),
                ("comment", cue(COMMENT)),
                ("byline", cue(BYLINE)),
                ("shop", cue(SHOP)),
                ("stops", share(counts.stops * 8, counts.weight)),
                (
                    "is_price",
                    u8::from(counts.digits > 0 && first.text.starts_with(['$', '£', '€'])),
                ),
            ]
        });
        self.table.add_by(
            "section",
            |at| self.sections[at].start,
            |start| {
                let (heading, span) = (&lines[start], self.sections[start].clone());
                let cues = of_label(heading, cues[start]);
                let weight = self.masses.all.of(span.clone());
                [
                    ("weight", scale(weight)),
                    ("prose", share(self.masses.prose.of(span), weight)),
                    ("heading_tag", tag_class(outline.elements[heading.block].tag)),
                    ("heading_linked", share(heading.linked, heading.counts.weight)),
                    ("heading_cued", u8::from(cues & (ACTION | SMALL_PRINT | BYLINE) != 0)),
                    ("heading_pointer", u8::from(cues & POINTER != 0)),
                    ("heading_comment", u8::from(cues & COMMENT != 0)),
                ]
            },
        );
    }

    /// For each mark, how small the nearest element with it is, or 0 if there is none. A mark on a wrapper says little.
    fn add_marks(&mut self) {
        let first_column = self.table.names.len();
        for (name, _) in Marks::all().iter_names() {
            self.table.add_empty("mark", name);
        }
        let Outline { lines, .. } = self.outline;
        let rows = Sums::new(self.verdicts.iter().map(|&it| u32::from(it != Verdict::Excluded)));
        // Inner elements come later, and so have the last word.
        for (element, span) in self.outline.elements.iter().zip(&self.spans) {
            if element.marks.is_empty() || rows.of(span.clone()) == 0 {
                continue;
            }
            let thousandths =
                self.masses.all.of(span.clone()) as f32 * 1000.0 / self.masses.all.total() as f32;
            let value = 100 - scale(1 + thousandths as u32);
            // A mark on a few words of a line is not the line's.
            let is_partial = |line: usize| {
                self.outline.elements[lines[line].element].runs.len() > element.runs.len()
            };
            let start = rows.of(0..span.start + usize::from(is_partial(span.start))) as usize;
            let end = rows.of(0..span.end - usize::from(is_partial(span.end - 1))) as usize;
            let mut bits = element.marks.bits();
            while bits != 0 {
                self.table.fill(start..end, first_column + bits.trailing_zeros() as usize, value);
                bits &= bits - 1;
            }
        }
    }

    fn add_surroundings(&mut self, headline: Option<usize>) {
        let (elements, lines) = (&self.outline.elements, &self.outline.lines);
        let Masses { all, prose, linked } = &self.masses;
        let count_of = |tags: &[Tag]| {
            Sums::new(elements.iter().map(|element| u32::from(tags.contains(&element.tag))))
        };
        let (images, controls) =
            (count_of(&[Tag::Img]), count_of(&[Tag::Input, Tag::Button, Tag::Select]));
        let cues = &self.cues;
        let cued = Sums::new(
            cues.iter().map(|cues| u32::from(cues & (ACTION | SMALL_PRINT | POINTER) != 0)),
        );
        let linked_headings =
            Sums::new(lines.iter().map(|line| u32::from(line.is_heading() && line.linked > 0)));
        // For each element, how many like it come straight before or after, as cards and posts do.
        let mut twins = vec![0u8; elements.len()];
        for (at, element) in elements.iter().enumerate().skip(1) {
            if self.spans[at] == self.spans[element.parent] {
                twins[at] = twins[at].max(twins[element.parent]);
            }
            if elements
                .get(element.end)
                .is_some_and(|next| next.parent == element.parent && next.kind == element.kind)
            {
                twins[at] += 1;
                twins[element.end] = 2;
            }
        }
        for (level, name) in HOLDERS.into_iter().enumerate() {
            self.table.add_by(
                name,
                |at| self.holders[at][level],
                |holder| {
                    let (span, inside) =
                        (|| self.spans[holder].clone(), || holder..elements[holder].end);
                    let (weight, count) = (all.of(span()), span().len() as u32);
                    [
                        ("lines", scale(count)),
                        ("line_weight", scale(weight / count.max(1))),
                        ("linked", share(linked.of(span()), weight)),
                        ("of_prose", share(prose.of(span()), prose.total())),
                        ("images", share(images.of(inside()), count)),
                        ("controls", share(controls.of(inside()), count)),
                        ("cued", share(cued.of(span()), count)),
                        ("linked_headings", share(linked_headings.of(span()), count)),
                        ("twins", twins[holder]),
                        (
                            "opens_cued",
                            u8::from(
                                of_label(&lines[span().start], cues[span().start])
                                    & (POINTER | COMMENT)
                                    != 0,
                            ),
                        ),
                    ]
                },
            );
        }
        for (name, groups) in ["same_tags", "same_classes"].into_iter().zip(&self.templates) {
            let counts = groups.totals(|_| 1);
            let weights = groups.totals(|at| lines[at].counts.weight);
            let links = groups.totals(|at| lines[at].linked);
            self.table.add_by(
                name,
                |at| groups.0[at],
                |group| {
                    [
                        ("lines", scale(counts[group])),
                        ("line_weight", scale(weights[group] / counts[group])),
                        ("linked", share(links[group], weights[group])),
                        ("of_page", share(weights[group], all.total())),
                    ]
                },
            );
        }
        let template_weights = self.templates[1].totals(|at| lines[at].counts.weight);
        let headline_or_top = headline.unwrap_or(0);
        // For each line, the lines of the innermost element that holds the headline too.
        let mut with_headline = vec![0..lines.len(); lines.len()];
        let mut inner = headline_or_top..headline_or_top;
        for span in self.outline.lineage(lines[headline_or_top].element).map(|at| &self.spans[at]) {
            with_headline[span.start..inner.start].fill(span.clone());
            with_headline[inner.end..span.end].fill(span.clone());
            inner = span.clone();
        }
        let is_closing = |at: usize| {
            at > headline_or_top
                && lines[at].is_heading()
                && of_label(&lines[at], cues[at]) & (POINTER | COMMENT) != 0
        };
        let endings = Sums::new((0..lines.len()).map(|at| u32::from(is_closing(at))));
        self.table.add("place", |at| {
            let (before, after) =
                (&lines[at.saturating_sub(1)], &lines[(at + 1).min(lines.len() - 1)]);
            let from_headline = at.min(headline_or_top)..at.max(headline_or_top);
            let between = before.element.min(lines[at].element)..lines[at].element;
            [
                ("in_page", share(at as u32, lines.len() as u32)),
                ("in_prose", share(prose.of(0..at), prose.total())),
                ("before_headline", u8::from(at < headline_or_top)),
                ("lines_from_headline", scale(from_headline.len() as u32)),
                ("prose_from_headline", scale(prose.of(from_headline.clone()))),
                ("links_from_headline", scale(linked.of(from_headline))),
                ("with_headline", share(all.of(with_headline[at].clone()), all.total())),
                ("prose_with_headline", share(prose.of(with_headline[at].clone()), prose.total())),
                ("closing_headings", scale(endings.of(0..at + 1))),
                ("next_tag", tag_class(elements[after.block].tag)),
                (
                    "next_template",
                    share(
                        template_weights[self.templates[1].0[(at + 1).min(lines.len() - 1)]],
                        all.total(),
                    ),
                ),
                ("elements_before", scale(between.len() as u32)),
                ("images_before", scale(images.of(between))),
                ("elements_after", scale(after.element.saturating_sub(lines[at].element) as u32)),
                ("previous_weight", scale(before.counts.weight - before.linked)),
                ("next_weight", scale(after.counts.weight - after.linked)),
                ("next_linked", share(after.linked, after.counts.weight)),
            ]
        });
    }

    fn add_guess(&mut self, page: &Metadata<'_>, headline: Option<usize>, guess: &Guess) {
        let (outline, lines) = (self.outline, &self.outline.lines);
        let (core, prose) = (&self.spans[guess.core], &self.masses.prose);
        let root = &self.spans[guess.root];
        self.table.add("rules", |at| {
            let element = lines[at].element;
            let holder = self.holders[at][0];
            [
                ("kept", u8::from(self.verdicts[at] == Verdict::Main)),
                ("left_out", u8::from(guess.left_out[element])),
                ("trust", (guess.trust[element] * 100.0) as u8),
                ("in_core", u8::from(core.contains(&at)) + u8::from(holder == guess.core)),
                ("before_root", scale(root.start.saturating_sub(at) as u32)),
                ("after_root", scale((at + 1).saturating_sub(root.end) as u32)),
            ]
        });
        let of_page = |marks: Marks| {
            let marked = outline
                .elements
                .iter()
                .zip(&self.spans)
                .filter(|(element, _)| element.marks.intersects(marks));
            let largest = marked.map(|(_, span)| self.masses.all.of(span.clone())).max();
            share(largest.unwrap_or(0), self.masses.all.total())
        };
        let values = [
            ("is_article", u8::from(page.is_article)),
            ("is_news", u8::from(page.is_news)),
            ("is_forum", u8::from(page.is_forum)),
            ("is_product", u8::from(page.is_product)),
            ("has_cart", scale(self.cues.iter().filter(|&&cues| cues & SHOP != 0).count() as u32)),
            ("has_headline", u8::from(headline.is_some())),
            ("lines", scale(lines.len() as u32)),
            ("prose", scale(prose.total())),
            ("core_prose", scale(prose.of(core.clone()))),
            ("core_share", share(prose.of(core.clone()), prose.total())),
            ("root_share", share(prose.of(root.clone()), prose.total())),
            ("main_share", of_page(Marks::MAIN)),
            ("post_share", of_page(Marks::POST_BODY)),
        ];
        self.table.add_by("page", |_| 0, |_| values);
    }
}

/// How a text ends, from least to most like a sentence.
fn ending(text: &str) -> u8 {
    match text.chars().next_back().unwrap_or(' ') {
        _ if ["...", "…", "…]", "...]"].iter().any(|ellipsis| text.ends_with(ellipsis)) => 0,
        '»' | '›' | '→' | '>' | '←' | '|' => 1,
        last if last.is_numeric() => 2,
        ':' | '：' => 4,
        '?' | '؟' | '？' => 5,
        '!' | '！' => 6,
        '.' | '。' | '।' | '۔' | '"' | '”' => 7,
        _ => 3,
    }
}

/// Tags in an order that puts those with a like purpose together.
fn tag_class(tag: Tag) -> u8 {
    match tag {
        Tag::Li => 2,
        Tag::Dt | Tag::Dd => 3,
        Tag::Tr | Tag::Caption => 4,
        Tag::Pre | Tag::Blockquote => 5,
        Tag::P => 6,
        Tag::Summary => 7,
        Tag::Div | Tag::Section | Tag::Article | Tag::Main | Tag::Body | Tag::Html | Tag::Other => {
            1
        }
        tag => tag.heading_level().map_or(0, |level| 14 - level),
    }
}

/// Where the link around an element leads: nowhere, within the page, within the site, or to a full URL.
fn link_class(outline: &Outline<'_>, element: usize) -> u8 {
    if !outline.elements[element].within.contains(Within::LINK) {
        return 0;
    }
    let href = outline
        .closest(element, Tag::A)
        .and_then(|link| outline.raw(&outline.elements[link], Attr::Href));
    match href.unwrap_or_default().as_bytes() {
        [] | [b'#'] => 1,
        [b'#', ..] => 2,
        [b'h', b't', b't', b'p', ..] => 4,
        _ => 3,
    }
}
