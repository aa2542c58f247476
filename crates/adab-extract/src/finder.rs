//! Finds the main text.
//!
//! 1. The *core* is the element that most directly holds the most prose.
//! 2. The *root* is the element around the core that adds more of the same, and little else.
//! 3. Inside the root, what is marked as something else is left out, and so are an article's teasers.
//!
//! Readability's method, as in the `dom_smoothie` crate, does nearly as well on news but drops lists,
//! tables, boxes and whole sections of manuals: over a quarter of the Debian Administrator's Handbook.

use std::iter::successors;

use crate::hint::{Hint, is_division, is_marked_body, is_marked_main};
use crate::metadata::Metadata;
use crate::outline::{Element, Line, Outline};

/// A shorter line is little evidence of prose: it may be a label, a date or a menu item.
const PROSE_WEIGHT: usize = 40;
/// Less text than this among the furniture is a notice, however little else the page has.
const NOTICE_WEIGHT: usize = 500;
const FURNITURE_TRUST: f32 = 0.15;

/// For each run of the outline, whether it is main text.
pub(crate) fn main_runs(outline: &Outline<'_>, page: &Metadata) -> Vec<bool> {
    let finder = Finder {
        outline,
        is_article: page.is_article,
        title: page.title.as_deref().unwrap_or_default(),
        whole: masses(outline, |_| false),
    };
    let core = finder.core();
    // Page builders put all text in "widgets", and some sites hide it until a script runs. Marks that
    // would take most of the core's prose are not believed.
    let mut believed = Hint::Aside;
    loop {
        let left_out = finder.left_out(core, believed);
        let masses = masses(outline, |at| left_out[at]);
        let (whole, left) = (finder.whole[core].prose, masses[core].prose);
        let is_gutted = whole > NOTICE_WEIGHT && left < NOTICE_WEIGHT && left * 4 < whole;
        believed = match believed {
            Hint::Aside if is_gutted => Hint::Furniture,
            Hint::Furniture if is_gutted => Hint::Comments,
            _ => return finder.kept(finder.root(core, &left_out, &masses), &left_out),
        };
    }
}

/// The weight of the text in an element.
#[derive(Clone, Copy, Default)]
struct Mass {
    all: usize,
    prose: usize,
    /// In links outside prose.
    linked: usize,
}

fn is_prose(outline: &Outline<'_>, line: &Line) -> bool {
    line.weight >= PROSE_WEIGHT
        && line.linked * 2 < line.weight
        && !outline.elements[line.block].within.heading
}

/// The mass of each element, not counting those in it that `skip` names.
fn masses(outline: &Outline<'_>, skip: impl Fn(usize) -> bool) -> Vec<Mass> {
    let Outline { elements, runs, lines } = outline;
    let mut masses = vec![Mass::default(); elements.len()];
    for run in runs {
        let mass = &mut masses[run.element];
        mass.all += run.weight;
        if is_prose(outline, &lines[run.line]) {
            mass.prose += run.weight;
        } else if elements[run.element].within.is_plain_link() {
            mass.linked += run.weight;
        }
    }
    for at in (1..elements.len()).rev().filter(|&at| !skip(at)) {
        let (Mass { all, prose, linked }, parent) = (masses[at], &mut masses[elements[at].parent]);
        *parent = Mass {
            all: parent.all + all,
            prose: parent.prose + prose,
            linked: parent.linked + linked,
        };
    }
    masses
}

struct Finder<'a> {
    outline: &'a Outline<'a>,
    is_article: bool,
    title: &'a str,
    whole: Vec<Mass>,
}

impl Finder<'_> {
    /// For each element, whether it holds the `<h1>` that the title repeats or, failing that, any `<h1>`.
    fn has_headline(&self) -> Vec<bool> {
        let elements = &self.outline.elements;
        let title = &self.title[..self.title.floor_char_boundary(1000)];
        let headings = (0..elements.len())
            .filter(|&at| elements[at].tag() == "h1" && !elements[at].runs.is_empty());
        let (in_title, others): (Vec<usize>, Vec<usize>) = headings.take(100).partition(|&at| {
            let text = self.outline.excerpt(elements[at].runs.clone(), 200);
            text.len() * 3 > title.len() && title.contains(&text)
        });
        let mut has_headline = vec![false; elements.len()];
        for headline in if in_title.is_empty() { others } else { in_title } {
            self.outline.lineage(headline).for_each(|at| has_headline[at] = true);
        }
        has_headline
    }

    /// For each element, how far its place lets its text count as evidence, from 0 to 1.
    fn trust(&self) -> Vec<f32> {
        let elements = &self.outline.elements;
        let has_headline = self.has_headline();
        let mut trust = vec![1.0f32; elements.len()];
        for (at, element) in elements.iter().enumerate().skip(1) {
            // A class such as `sidebar-layout` may well be on the wrapper of the whole page.
            let is_wrapper = self.whole[at].all * 10 > self.whole[0].all * 7;
            let own: f32 = match element.hint {
                Hint::Comments if !has_headline[at] && (!is_wrapper || self.is_article) => 0.05,
                Hint::Furniture if !has_headline[at] => FURNITURE_TRUST,
                _ if is_wrapper => 1.0,
                Hint::Aside if !has_headline[at] => 0.3,
                // Teasers come in lists, and in articles of their own.
                Hint::None
                    if self.is_article
                        && matches!(element.tag(), "li" | "article")
                        && !has_headline[at] =>
                {
                    0.5
                }
                Hint::None => 1.0,
                _ => 0.6,
            };
            let above = trust[element.parent];
            let is_vouched_for =
                is_marked_main(element) || (is_marked_body(element) && above > 0.05);
            trust[at] =
                if is_vouched_for { (above.min(own) * 3.0).min(1.0) } else { above.min(own) };
        }
        trust
    }

    fn core(&self) -> usize {
        let Outline { elements, lines, .. } = self.outline;
        let trust = self.trust();
        // The nearest element around each that has other lines too.
        let mut wider = vec![0; elements.len()];
        for (at, element) in elements.iter().enumerate().skip(1) {
            let same_lines = self.outline.lines_of(at) == self.outline.lines_of(element.parent);
            wider[at] = if same_lines { wider[element.parent] } else { element.parent };
        }
        let mut scores = vec![0.0f32; elements.len()];
        for line in lines {
            let is_paragraph =
                self.outline.lines_of(line.block).len() == 1 || elements[line.block].tag() == "p";
            let holder = if is_paragraph { wider[line.block] } else { line.block };
            let worth = if is_prose(self.outline, line) { 1.0 } else { 0.25 };
            let value = (line.weight - line.linked) as f32 * worth * trust[line.block];
            scores[holder] += value;
            scores[wider[holder]] += value / 2.0;
        }
        // A consent dialog may be thirty times as long as the article under it.
        for (score, _) in
            scores.iter_mut().zip(&trust).filter(|(_, trust)| **trust <= FURNITURE_TRUST)
        {
            *score = score.min(NOTICE_WEIGHT as f32 / 2.0 + score.sqrt());
        }
        let score = |at: usize| {
            scores[at] * (1.0 - self.whole[at].linked as f32 / self.whole[at].all.max(1) as f32)
        };
        let best = (0..elements.len()).max_by(|&one, &other| score(one).total_cmp(&score(other)));
        let is_notice =
            |at: usize| trust[at] <= FURNITURE_TRUST && self.whole[at].prose < NOTICE_WEIGHT;
        let main = || {
            elements.iter().position(|element| is_marked_main(element) && !element.runs.is_empty())
        };
        best.filter(|&at| score(at) > 0.0 && !is_notice(at)).or_else(main).unwrap_or(0)
    }

    /// For each element, whether it is marked as something else, by a mark at least as sure as `believed`.
    fn left_out(&self, core: usize, believed: Hint) -> Vec<bool> {
        let mut left_out = vec![false; self.whole.len()];
        for (at, element) in self.outline.elements.iter().enumerate().skip(1) {
            let Mass { all, linked, .. } = self.whole[at];
            let is_marked = match element.hint {
                hint if hint < believed && self.outline.contains(core, at) => false,
                Hint::None => self.is_article && element.tag() == "article",
                Hint::Aside => self.is_article || (linked * 2 > all && !element.within.heading),
                Hint::Furniture | Hint::Comments => true,
            };
            left_out[at] =
                left_out[element.parent] || (is_marked && !self.outline.contains(at, core));
        }
        left_out
    }

    fn root(&self, core: usize, left_out: &[bool], masses: &[Mass]) -> usize {
        let Outline { elements, lines, .. } = self.outline;
        let longest =
            lines[self.outline.lines_of(core)].iter().max_by_key(|line| line.weight - line.linked);
        let paragraph = &elements[longest.map_or(core, |line| line.block)];
        let mut root = core;
        for (child, at) in self.outline.lineage(core).zip(self.outline.lineage(core).skip(1)) {
            let is_whole = if self.is_article {
                elements[child].node.lists("itemprop", "articleBody")
            } else {
                elements[child].tag() == "main"
            };
            if is_whole {
                break;
            }
            let prose = masses[at].prose - masses[root].prose;
            let linked = masses[at].linked - masses[root].linked;
            let other = masses[at].all - masses[root].all - prose - linked;
            let children = successors(Some(at + 1), |&sibling| {
                elements.get(sibling).map(|element| element.end)
            });
            let siblings = children
                .take_while(|&sibling| sibling < elements[at].end)
                .filter(|&sibling| sibling != child && !left_out[sibling]);
            let is_kin = |sibling: &Element<'_>| {
                matches!(sibling.tag(), "p" | "pre")
                    || are_alike(sibling, &elements[child])
                    || are_alike(sibling, paragraph)
            };
            let kin: usize = siblings
                .filter(|&sibling| is_kin(&elements[sibling]))
                .map(|sibling| masses[sibling].prose)
                .sum();
            let adds_kin = kin * 2 > prose && prose > linked + other / 2;
            let adds_much = prose > masses[root].prose / 2 + 2 * linked + other;
            if adds_kin || adds_much || (!self.is_article && is_division(&elements[at])) {
                root = at;
            }
        }
        root
    }

    fn kept(&self, root: usize, left_out: &[bool]) -> Vec<bool> {
        let Outline { elements, runs, lines } = self.outline;
        let mut kept: Vec<bool> = runs
            .iter()
            .map(|run| self.outline.contains(root, run.element) && !left_out[run.element])
            .collect();
        for line in lines[self.outline.lines_of(root)].iter().filter(|_| self.is_article) {
            let (mut linked, mut plain) = (0, 0);
            for run in line.runs.clone().filter(|&at| kept[at]).map(|at| &runs[at]) {
                // An address that is spelt out is cited, where a linked headline is a teaser.
                let is_link =
                    elements[run.element].within.is_plain_link() && !run.text.starts_with("http");
                *(if is_link { &mut linked } else { &mut plain }) += run.weight;
            }
            let is_teaser =
                linked > 2 * plain && plain < PROSE_WEIGHT && elements[line.block].tag() != "tr";
            if is_teaser
                || (elements[line.block].tag() == "h1"
                    && line.runs.start < elements[root].runs.start + 10)
            {
                kept[line.runs.clone()].fill(false);
            }
        }
        kept
    }
}

fn are_alike(one: &Element<'_>, other: &Element<'_>) -> bool {
    let [class, other_class] = [one, other]
        .map(|element| element.node.attribute("class")?.split_ascii_whitespace().next());
    one.tag() == other.tag() && class == other_class && (class.is_some() || one.tag() != "div")
}
