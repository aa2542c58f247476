//! A first guess at the main text, which the model corrects.
//!
//! 1. The *core* is the element that most directly holds the most prose.
//! 2. The *root* is the element around the core that adds more of the same, and little else.
//! 3. Inside the root, what is marked as something else is left out.

use std::ops::Range;

use super::{Sums, cues};
use crate::html::tree::Element;
use crate::html::{Attr, Tag};
use crate::marks::{Hint, Marks};
use crate::outline::{Line, Outline, PROSE_WEIGHT};

/// Less text than this among the furniture is a notice, however little else the page has.
const NOTICE_WEIGHT: u32 = 500;
const FURNITURE_TRUST: f32 = 0.15;

pub(super) struct Guess {
    pub core: usize,
    pub root: usize,
    /// For each element, whether it is marked as something else.
    pub left_out: Vec<bool>,
    /// For each element, how far its place lets its text count as evidence, from 0 to 1.
    pub trust: Vec<f32>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Main,
    Other,
    /// The markup says outright that it is something else, and the model has no say.
    Excluded,
}

/// The weight of the text on any range of lines.
pub(super) struct Masses {
    pub all: Sums,
    pub prose: Sums,
    /// In links outside prose.
    pub linked: Sums,
}

impl Masses {
    pub fn new(lines: &[Line], counts: impl Fn(&Line) -> bool) -> Self {
        let sums = |weight: fn(&Line) -> u32| {
            Sums::new(lines.iter().map(|line| if counts(line) { weight(line) } else { 0 }))
        };
        Masses {
            all: sums(|line| line.counts.weight),
            prose: sums(|line| if line.is_prose() { line.counts.weight } else { 0 }),
            linked: sums(|line| if line.is_prose() { 0 } else { line.linked }),
        }
    }
}

pub(super) struct Rules<'a> {
    pub outline: &'a Outline<'a>,
    pub whole: &'a Masses,
    /// For each element, its lines.
    pub spans: &'a [Range<usize>],
    /// For each element, the nearest around it that has other lines too.
    pub wider: &'a [usize],
    pub is_article: bool,
    pub is_forum: bool,
    pub headline: Option<usize>,
}

impl Rules<'_> {
    pub fn guess(&self) -> Guess {
        let trust = self.trust();
        let only_article = self.only_article();
        let core = self.core(&trust);
        // An article of one paragraph holds no more than its parent does.
        let is_much_of_core = |&article: &usize| {
            let [own, all] = [article, core].map(|at| self.whole.prose.of(self.span(at)));
            self.outline.contains(core, article) && own > all / 3
        };
        let core = only_article.filter(is_much_of_core).unwrap_or(core);
        // Page builders put all text in "widgets", and some sites hide it until a script runs. Marks that
        // would take most of the core's prose are not believed.
        let mut believed = Hint::Aside;
        loop {
            let left_out = self.left_out(core, believed);
            let masses = Masses::new(&self.outline.lines, |line| !left_out[line.element]);
            let [whole, left] =
                [self.whole, &masses].map(|masses| masses.prose.of(self.span(core)));
            let is_gutted = whole > NOTICE_WEIGHT && left < NOTICE_WEIGHT && left * 4 < whole;
            believed = match believed {
                Hint::Aside if is_gutted => Hint::Furniture,
                Hint::Furniture if is_gutted => Hint::Comments,
                _ => {
                    return Guess {
                        core,
                        root: self.root(core, only_article, &masses),
                        left_out,
                        trust,
                    };
                }
            };
        }
    }

    /// The verdict on each line.
    pub fn verdicts(&self, guess: &Guess) -> Vec<Verdict> {
        let (outline, elements) = (self.outline, &self.outline.elements);
        let mut plain_marks = Marks::NAV_TAG
            | Marks::FOOTER_TAG
            | Marks::DIALOG
            | Marks::SCREEN_READER
            | Marks::UNPRINTED;
        let is_in_article = outline.closest(guess.root, Tag::Article).is_some() && !self.is_forum;
        plain_marks.set(Marks::COMMENTS, self.is_article || is_in_article);
        let mut excluded = vec![false; elements.len()];
        for (at, element) in elements.iter().enumerate().skip(1) {
            // A tag that is never closed may hold the rest of the page.
            let is_plain = || {
                guess.left_out[at]
                    && !self.headline.is_some_and(|line| self.spans[at].contains(&line))
            };
            let is_source = || elements[element.parent].tag == Tag::Blockquote;
            excluded[at] = excluded[element.parent]
                || (element.marks.intersects(plain_marks) && is_plain() && !is_source());
        }
        let verdict = |(at, line): (usize, &Line)| {
            let unlinked = line.counts.weight - line.linked;
            let is_teaser =
                self.is_article && line.linked > 2 * unlinked && unlinked < PROSE_WEIGHT;
            // An address that is spelt out is cited, where a linked headline is a teaser.
            let is_cited = || {
                elements[line.block].tag == Tag::Tr
                    || outline.runs[line.runs.start].text.starts_with("http")
            };
            if excluded[line.element] {
                Verdict::Excluded
            } else if self.spans[guess.root].contains(&at)
                && !guess.left_out[line.element]
                && (!is_teaser || is_cited())
            {
                Verdict::Main
            } else {
                Verdict::Other
            }
        };
        let mut verdicts: Vec<Verdict> = outline.lines.iter().enumerate().map(verdict).collect();
        if let Some(closing) = self.closing_heading(guess.root) {
            verdicts[closing..].fill(Verdict::Excluded);
        }
        if self.is_article {
            self.exclude_teasers(&mut verdicts);
        }
        verdicts
    }

    /// The links under "Related", after an article's last paragraph, are teasers however short the article is.
    fn exclude_teasers(&self, verdicts: &mut [Verdict]) {
        let (outline, lines) = (self.outline, &self.outline.lines);
        let is_text = |&at: &usize| verdicts[at] == Verdict::Main && lines[at].is_prose();
        let Some(last) = (0..lines.len()).rfind(is_text) else { return };
        let is_label =
            |&at: &usize| lines[at].linked == 0 && cues::points_elsewhere(outline, &lines[at]);
        let Some(label) = (last + 1..lines.len()).take(3).find(is_label) else { return };
        for at in label..lines.len() {
            if !lines[at].is_prose() {
                verdicts[at] = Verdict::Excluded;
            }
        }
    }

    /// "See also" after the end of an article begins the rest of the page.
    fn closing_heading(&self, root: usize) -> Option<usize> {
        let (outline, prose) = (self.outline, &self.whole.prose);
        let is_much = prose.of(self.span(root)) > prose.total() / 3;
        if outline.elements[root].tag != Tag::Article || !is_much || self.is_forum {
            return None;
        }
        (self.spans[root].end..outline.lines.len()).find(|&at| {
            let line = &outline.lines[at];
            line.is_heading() && cues::points_elsewhere(outline, line)
        })
    }

    /// An element's hint, except that the replies of a thread are its text.
    fn hint(&self, at: usize) -> Hint {
        let elements = &self.outline.elements;
        let element = &elements[at];
        let is_like_the_opening_post = || {
            let mut siblings =
                self.outline.children(element.parent).take(6).map(|sibling| &elements[sibling]);
            siblings.any(|it| {
                element.has(Attr::Class)
                    && it.kind == element.kind
                    && !it.marks.contains(Marks::COMMENTS)
            })
        };
        match element.marks.hint() {
            Hint::Comments if self.is_forum || (!self.is_article && is_like_the_opening_post()) => {
                element.marks.difference(Marks::COMMENTS).hint()
            }
            hint => hint,
        }
    }

    fn only_article(&self) -> Option<usize> {
        let elements = &self.outline.elements;
        let mut articles = (0..elements.len()).filter(|&at| elements[at].tag == Tag::Article);
        let first = articles.next()?;
        (articles.next().is_none() && !self.is_forum).then_some(first)
    }

    fn span(&self, element: usize) -> Range<usize> {
        self.spans[element].clone()
    }

    fn trust(&self) -> Vec<f32> {
        let elements = &self.outline.elements;
        let mut trust = vec![1.0f32; elements.len()];
        for (at, element) in
            elements.iter().enumerate().skip(1).filter(|(_, it)| !it.runs.is_empty())
        {
            let has_headline = self.headline.is_some_and(|line| self.spans[at].contains(&line));
            // A class such as `sidebar-layout` may well be on the wrapper of the whole page.
            let is_wrapper = self.whole.all.of(self.span(at)) > self.whole.all.total() / 10 * 7;
            let own: f32 = match self.hint(at) {
                Hint::Comments if !has_headline && (!is_wrapper || self.is_article) => 0.05,
                Hint::Furniture if !has_headline && element.marks.contains(Marks::DIALOG) => 0.02,
                Hint::Furniture if !has_headline => FURNITURE_TRUST,
                _ if is_wrapper => 1.0,
                Hint::Aside if !has_headline => 0.3,
                // Teasers come in lists, and in articles of their own.
                Hint::None
                    if self.is_article
                        && matches!(element.tag, Tag::Li | Tag::Article)
                        && !has_headline =>
                {
                    0.5
                }
                Hint::None => 1.0,
                _ => 0.6,
            };
            let above = trust[element.parent];
            let is_vouched_for = element.marks.contains(Marks::MAIN)
                || (element.marks.contains(Marks::POST_BODY) && above > 0.05);
            trust[at] =
                if is_vouched_for { (above.min(own) * 3.0).min(1.0) } else { above.min(own) };
        }
        trust
    }

    fn core(&self, trust: &[f32]) -> usize {
        let elements = &self.outline.elements;
        let mut scores = vec![0.0f32; elements.len()];
        for line in &self.outline.lines {
            let is_paragraph =
                self.spans[line.block].len() == 1 || elements[line.block].tag == Tag::P;
            let holder = if is_paragraph { self.wider[line.block] } else { line.block };
            let worth = if line.is_prose() { 1.0 } else { 0.25 };
            let value = (line.counts.weight - line.linked) as f32 * worth * trust[line.block];
            scores[holder] += value;
            scores[self.wider[holder]] += value / 2.0;
        }
        let score = |at: usize| {
            // A consent dialog may be thirty times as long as the article under it.
            let cap = NOTICE_WEIGHT as f32 / 2.0 + scores[at].sqrt();
            let score = if trust[at] <= FURNITURE_TRUST { scores[at].min(cap) } else { scores[at] };
            let [linked, all] =
                [&self.whole.linked, &self.whole.all].map(|sums| sums.of(self.span(at)));
            (at, score * (1.0 - linked as f32 / all.max(1) as f32))
        };
        let scored = (0..elements.len()).filter(|&at| scores[at] > 0.0).map(score);
        let best = scored.max_by(|one, other| one.1.total_cmp(&other.1)).map(|(at, _)| at);
        let is_notice = |at: usize| {
            trust[at] <= FURNITURE_TRUST && self.whole.prose.of(self.span(at)) < NOTICE_WEIGHT
        };
        let main =
            || elements.iter().position(|it| it.marks.contains(Marks::MAIN) && !it.runs.is_empty());
        best.filter(|&at| !is_notice(at)).or_else(main).unwrap_or(0)
    }

    /// For each element, whether it is marked as something else, by a mark at least as sure as `believed`.
    fn left_out(&self, core: usize, believed: Hint) -> Vec<bool> {
        let elements = &self.outline.elements;
        let mut left_out = vec![false; elements.len()];
        for (at, element) in
            elements.iter().enumerate().skip(1).filter(|(_, it)| !it.runs.is_empty())
        {
            let is_menu =
                || self.whole.linked.of(self.span(at)) * 2 > self.whole.all.of(self.span(at));
            let is_marked = match self.hint(at) {
                hint if hint < believed && self.outline.contains(core, at) => false,
                Hint::None => self.is_article && element.tag == Tag::Article,
                Hint::Aside => {
                    self.is_article
                        || (is_menu() && !self.outline.lines[self.spans[at].start].is_heading())
                }
                Hint::Furniture | Hint::Comments => true,
            };
            left_out[at] =
                left_out[element.parent] || (is_marked && !self.outline.contains(at, core));
        }
        left_out
    }

    fn root(&self, core: usize, only_article: Option<usize>, masses: &Masses) -> usize {
        let (outline, elements) = (self.outline, &self.outline.elements);
        let longest = outline.lines[self.span(core)]
            .iter()
            .max_by_key(|line| line.counts.weight - line.linked);
        let paragraph = &elements[longest.map_or(core, |line| line.block)];
        let mut root = core;
        for (child, at) in outline.lineage(core).zip(outline.lineage(core).skip(1)) {
            let is_whole = match self.is_article {
                true => outline.lists(&elements[child], Attr::Itemprop, "articleBody"),
                false => elements[child].tag == Tag::Main,
            };
            if is_whole || only_article == Some(child) {
                break;
            }
            let added = |sums: &Sums| sums.of(self.span(at)) - sums.of(self.span(root));
            let (prose, linked) = (added(&masses.prose), added(&masses.linked));
            let other = added(&masses.all) - prose - linked;
            let is_kin = |&sibling: &usize| {
                let element = &elements[sibling];
                let is_alike =
                    are_alike(element, &elements[child]) || are_alike(element, paragraph);
                sibling != child && (matches!(element.tag, Tag::P | Tag::Pre) || is_alike)
            };
            let kin = outline
                .children(at)
                .filter(is_kin)
                .map(|sibling| masses.prose.of(self.span(sibling)));
            let adds_kin =
                kin.fold(0, u32::saturating_add) > prose / 2 && prose > linked + other / 2;
            let adds_much = prose > masses.prose.of(self.span(root)) / 2 + 2 * linked + other;
            if adds_kin || adds_much || (!self.is_article && self.is_division(&elements[at])) {
                root = at;
            }
        }
        root
    }

    /// Whether an element is a part of a document's own structure, in HTML's words or DocBook's.
    fn is_division(&self, element: &Element) -> bool {
        const CLASSES: [&str; 9] = [
            "section", "sect1", "sect2", "sect3", "chapter", "appendix", "preface", "book",
            "refentry",
        ];
        element.marks.intersects(Marks::MAIN | Marks::ARTICLE_TAG)
            || self.outline.raw(element, Attr::Class).is_some_and(|class| CLASSES.contains(&class))
    }
}

fn are_alike(one: &Element, other: &Element) -> bool {
    one.kind == other.kind && (one.has(Attr::Class) || one.tag != Tag::Div)
}
