//! Finds the main text.
//!
//! 1. The *core* is the element that most directly holds the most prose.
//! 2. The *root* is the element around the core that adds more of the same, and little else.
//! 3. Inside the root, what is marked as something else is left out, and so are an article's teasers.
//!
//! Readability's method, as in the `dom_smoothie` crate, does as well on news but drops lists, tables,
//! boxes and whole sections of manuals: over a quarter of the Debian Administrator's Handbook.

use crate::hint::Hint;
use crate::outline::{Element, Gap, Line, Outline, push_words};

/// A shorter line is no evidence of prose: it may be a label, a date or a menu item.
const PROSE_WEIGHT: usize = 40;

pub(crate) struct Content<'a> {
    outline: &'a Outline<'a>,
    root: usize,
    /// For each run, whether it is main text.
    kept: Vec<bool>,
}

/// The weight of the text in an element.
#[derive(Clone, Copy, Default)]
struct Mass {
    all: usize,
    linked: usize,
    prose: usize,
}

struct Finder<'a> {
    outline: &'a Outline<'a>,
    is_article: bool,
}

impl<'a> Content<'a> {
    /// `is_article` says whether the page calls itself a news article or blog post.
    pub fn find(outline: &'a Outline<'a>, is_article: bool) -> Self {
        let finder = Finder { outline, is_article };
        let core = finder.core();
        let left_out = finder.left_out(core);
        let root = finder.root(core, &left_out);
        Content { outline, root, kept: finder.kept(root, &left_out) }
    }

    pub fn has_run(&self, run: usize) -> bool {
        self.kept[run]
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        let mut gap = Gap::None;
        for (run, &kept) in self.outline.runs.iter().zip(&self.kept) {
            gap = gap.max(run.gap_before);
            if !kept {
                continue;
            }
            match std::mem::replace(&mut gap, Gap::None) {
                _ if text.is_empty() || text.ends_with('\n') => {}
                Gap::None => {}
                Gap::Space => text.push(' '),
                Gap::Cells(count) => text.extend(std::iter::repeat_n('\t', count)),
                Gap::Line => text.push('\n'),
            }
            if self.outline.elements[run.element].within.preformatted {
                text.extend(run.text.split(|c: char| c.is_control() && c != '\n' && c != '\t'));
            } else {
                push_words(&mut text, run.text);
            }
        }
        text.truncate(text.trim_end().len());
        text
    }

    pub fn headings(&self) -> Vec<String> {
        let Outline { elements, lines, .. } = self.outline;
        let root_end = elements[self.root].runs.end;
        let first_kept = self.kept.iter().position(|&kept| kept).unwrap_or(root_end);
        let headline = lines
            .iter()
            .rfind(|line| line.runs.start <= first_kept && elements[line.block].tag() == "h1");
        let is_wanted = |line: &&Line| {
            let is_kept =
                elements[line.block].within.heading && self.kept[line.runs.clone()].contains(&true);
            is_kept || headline.is_some_and(|headline| headline.runs == line.runs)
        };
        let text = |line: &Line| {
            self.outline.excerpt(line.runs.clone(), 1000).trim_matches(['§', '¶', ' ']).to_owned()
        };
        lines.iter().filter(is_wanted).map(text).collect()
    }

    pub fn share(&self) -> f32 {
        let runs = self.outline.runs.iter().zip(&self.kept);
        let (kept, all) = runs.fold((0, 0), |(kept, all), (run, &is_kept)| {
            (kept + if is_kept { run.weight } else { 0 }, all + run.weight)
        });
        kept as f32 / all.max(1) as f32
    }
}

impl Finder<'_> {
    fn is_prose(&self, line: &Line) -> bool {
        line.weight >= PROSE_WEIGHT
            && line.linked * 2 < line.weight
            && !self.outline.elements[line.block].within.heading
    }

    /// The mass of each element, not counting the elements that `skip` names.
    fn masses(&self, skip: impl Fn(usize) -> bool) -> Vec<Mass> {
        let Outline { elements, runs, lines } = self.outline;
        let mut masses = vec![Mass::default(); elements.len()];
        for run in runs {
            let (mass, within) = (&mut masses[run.element], elements[run.element].within);
            mass.all += run.weight;
            if self.is_prose(&lines[run.line]) {
                mass.prose += run.weight;
            } else if within.link && !within.code {
                mass.linked += run.weight;
            }
        }
        for at in (1..elements.len()).rev().filter(|&at| !skip(at)) {
            let (Mass { all, linked, prose }, parent) =
                (masses[at], &mut masses[elements[at].parent]);
            *parent = Mass {
                all: parent.all + all,
                linked: parent.linked + linked,
                prose: parent.prose + prose,
            };
        }
        masses
    }

    fn core(&self) -> usize {
        let Outline { elements, lines, .. } = self.outline;
        let masses = self.masses(|_| false);
        // For each element: how far its place lets it be believed, and the nearest element with more lines.
        let mut trust = vec![1.0f32; elements.len()];
        let mut wider = vec![0; elements.len()];
        for (at, element) in elements.iter().enumerate().skip(1) {
            // A class such as `sidebar-layout` may well be on the wrapper of the whole page.
            let is_wrapper = masses[at].all * 10 > masses[0].all * 7;
            let own: f32 = match element.hint {
                Hint::Comments if !is_wrapper || self.is_article => 0.05,
                Hint::Furniture if !is_wrapper => 0.15,
                Hint::Aside if !is_wrapper => 0.3,
                _ => 1.0,
            };
            trust[at] =
                if is_marked_main(element) { own.max(0.5) } else { trust[element.parent].min(own) };
            let same_lines = self.outline.lines_of(at) == self.outline.lines_of(element.parent);
            wider[at] = if same_lines { wider[element.parent] } else { element.parent };
        }
        let mut scores = vec![0.0f32; elements.len()];
        for line in lines.iter().filter(|line| self.is_prose(line)) {
            let is_paragraph =
                self.outline.lines_of(line.block).len() == 1 || elements[line.block].tag() == "p";
            let holder = if is_paragraph { wider[line.block] } else { line.block };
            let value = (line.weight - line.linked) as f32 * trust[line.block];
            scores[holder] += value;
            scores[wider[holder]] += value / 2.0;
        }
        let score = |at: usize| {
            scores[at] * (1.0 - masses[at].linked as f32 / masses[at].all.max(1) as f32)
        };
        let best = (0..elements.len()).max_by(|&one, &other| score(one).total_cmp(&score(other)));
        best.filter(|&at| score(at) > 0.0)
            .or_else(|| elements.iter().position(is_marked_main))
            .unwrap_or(0)
    }

    /// For each element, whether it is marked as something other than main text.
    fn left_out(&self, core: usize) -> Vec<bool> {
        let masses = self.masses(|_| false);
        let mut left_out = vec![false; masses.len()];
        for (at, element) in self.outline.elements.iter().enumerate().skip(1) {
            let Mass { all, linked, prose } = masses[at];
            let is_marked = match element.hint {
                Hint::None => false,
                Hint::Aside => self.is_article || (linked * 2 > all && !element.within.heading),
                Hint::Furniture | Hint::Comments => true,
            };
            let is_the_core = self.outline.contains(at, core)
                || (self.outline.contains(core, at) && prose * 10 > masses[core].prose * 6);
            left_out[at] = left_out[element.parent] || (is_marked && !is_the_core);
        }
        left_out
    }

    fn root(&self, core: usize, left_out: &[bool]) -> usize {
        let elements = &self.outline.elements;
        let masses = self.masses(|at| left_out[at]);
        let mut root = core;
        let mut child = core;
        for at in self.outline.lineage(core).skip(1) {
            if self.is_article && elements[child].node.lists("itemprop", "articleBody") {
                break;
            }
            let prose = masses[at].prose - masses[root].prose;
            let linked = masses[at].linked - masses[root].linked;
            let other = masses[at].all - masses[root].all - prose - linked;
            let children = std::iter::successors(Some(at + 1), |&sibling| {
                elements.get(sibling).map(|e| e.end)
            })
            .take_while(|&sibling| sibling < elements[at].end);
            let is_kin = |sibling: usize| {
                let is_paragraph = matches!(elements[sibling].tag(), "p" | "pre");
                sibling != child
                    && !left_out[sibling]
                    && (is_paragraph || are_alike(&elements[sibling], &elements[child]))
            };
            let kin: usize = children
                .filter(|&sibling| is_kin(sibling))
                .map(|sibling| masses[sibling].prose)
                .sum();
            let gain = prose as f32 - 2.0 * linked as f32 - other as f32;
            let is_division = !self.is_article && is_division(&elements[at]);
            if is_division
                || gain > 0.5 * masses[root].prose as f32
                || (gain > 0.0 && kin * 2 > prose)
            {
                root = at;
            }
            if is_marked_main(&elements[at]) && !self.is_article && elements[at].tag() == "main" {
                break;
            }
            child = at;
        }
        root
    }

    fn kept(&self, root: usize, left_out: &[bool]) -> Vec<bool> {
        let Outline { elements, runs, lines } = self.outline;
        let mut kept: Vec<bool> = runs
            .iter()
            .map(|run| self.outline.contains(root, run.element) && !left_out[run.element])
            .collect();
        if self.is_article {
            for line in &lines[self.outline.lines_of(root)] {
                let block = &elements[line.block];
                if block.tag() == "h1" || line.linked * 10 > line.weight * 7 {
                    kept[line.runs.clone()].fill(false);
                }
            }
        }
        kept
    }
}

fn is_marked_main(element: &Element<'_>) -> bool {
    element.tag() == "main"
        || element.node.lists("role", "main")
        || element.node.lists("itemprop", "articleBody")
}

/// Whether an element is a part of a document's own structure, in HTML's words or DocBook's.
fn is_division(element: &Element<'_>) -> bool {
    const CLASSES: [&str; 9] = [
        "section", "sect1", "sect2", "sect3", "chapter", "appendix", "preface", "book", "refentry",
    ];
    is_marked_main(element)
        || element.tag() == "article"
        || element.node.attribute("class").is_some_and(|class| CLASSES.contains(&class))
}

fn are_alike(one: &Element<'_>, other: &Element<'_>) -> bool {
    let class = one.node.attribute("class");
    one.tag() == other.tag()
        && class == other.node.attribute("class")
        && (class.is_some() || one.tag() != "div")
}
