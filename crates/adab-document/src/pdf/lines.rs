//! Groups a page's glyphs into lines. Producers draw lines in reading order, column by column, so that order is kept.

use super::bidi::{self, Direction};
use super::glyphs::Glyph;

/// A gap of this share of the font's size is a space between words.
const WORD_GAP: f32 = 0.15;
/// A baseline that differs by this share of the font's size is another line's. Exponents differ by less.
const LINE_GAP: f32 = 0.65;

/// A line's text in reading order, and its place.
#[derive(Debug)]
pub(super) struct Line {
    pub text: String,
    pub left: f32,
    pub right: f32,
    pub baseline: f32,
    pub size: f32,
    pub is_right_to_left: bool,
}

pub(super) fn of_page(glyphs: Vec<Glyph>) -> Vec<Line> {
    let page = Direction::of(glyphs.iter().map(|glyph| &*glyph.text));
    let mut rows: Vec<Row> = Vec::new();
    // Marks wait for the next letter, since right-to-left text draws them before theirs.
    let mut marks = Vec::new();
    for glyph in glyphs {
        if !glyph.text.is_empty() && glyph.is_mark() {
            marks.push(glyph);
            continue;
        }
        if !rows.last().is_some_and(|row| row.continues_with(&glyph)) {
            if let Some(row) = rows.last_mut() {
                let distance = |baseline: f32, mark: &Glyph| (mark.baseline - baseline).abs();
                let own = marks
                    .extract_if(.., |it| distance(row.baseline, it) < distance(glyph.baseline, it));
                row.marks.extend(own.collect::<Vec<_>>());
            }
            rows.push(Row { baseline: glyph.baseline, size: glyph.size, ..Row::default() });
        }
        if let Some(row) = rows.last_mut() {
            row.marks.append(&mut marks);
            row.push(glyph);
        }
    }
    if let Some(row) = rows.last_mut() {
        row.marks.append(&mut marks);
    }
    let mut lines: Vec<Line> = rows.into_iter().filter_map(|row| row.into_line(page)).collect();
    bidi::mend_brackets(
        lines.iter_mut().filter(|line| line.is_right_to_left).map(|line| &mut line.text),
    );
    lines
}

/// The glyphs of one line, as they were drawn.
#[derive(Default)]
struct Row {
    letters: Vec<Glyph>,
    marks: Vec<Glyph>,
    /// Those of its largest glyph.
    baseline: f32,
    size: f32,
}

impl Row {
    fn continues_with(&self, glyph: &Glyph) -> bool {
        // Joined Arabic letters may climb from the baseline, so the glyph before counts too.
        self.letters.last().is_some_and(|last| {
            let rise =
                (glyph.baseline - self.baseline).abs().min((glyph.baseline - last.baseline).abs());
            last.angle == glyph.angle && rise < LINE_GAP * self.size.max(glyph.size)
        })
    }

    fn push(&mut self, glyph: Glyph) {
        if glyph.size > self.size {
            self.baseline = glyph.baseline;
            self.size = glyph.size;
        }
        self.letters.push(glyph);
    }

    fn into_line(self, page: Direction) -> Option<Line> {
        let Self { mut letters, marks, .. } = self;
        let middle = |glyph: &Glyph| glyph.left.midpoint(glyph.right);
        letters.sort_by(|a, b| middle(a).total_cmp(&middle(b)));
        // Bold is sometimes faked by drawing each glyph twice.
        letters.dedup_by(|a, b| {
            a.text == b.text && (a.left - b.left).abs() < 0.25 * (a.right - a.left)
        });
        for mark in marks {
            let index =
                letters.partition_point(|letter| letter.right < mark.left).min(letters.len() - 1);
            let near = index.saturating_sub(1)..(index + 2).min(letters.len());
            let distance = |it: &Glyph| (it.left - mark.left).max(mark.left - it.right);
            let bases =
                letters[near].iter_mut().filter(|it| it.text.chars().any(char::is_alphabetic));
            if let Some(base) = bases.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
                base.text += &mark.text;
            }
        }

        let mut clusters: Vec<&str> = Vec::with_capacity(letters.len() * 5 / 4);
        let mut reached = f32::INFINITY;
        for (index, letter) in letters.iter().enumerate() {
            let is_space = letter.text == " " || letter.left - reached > WORD_GAP * letter.size;
            if is_space && clusters.last().is_some_and(|last| *last != " ") {
                clusters.push(" ");
            }
            if letter.text != " " && !letter.text.is_empty() {
                clusters.push(&letter.text);
            }
            reached = if index == 0 { letter.right } else { reached.max(letter.right) };
        }
        let (text, is_right_to_left) = bidi::reading_order(&mut clusters, page);
        let mut inked = letters.iter().filter(|letter| !letter.text.trim().is_empty());
        let (first, last) = (inked.next()?, inked.next_back());
        // The glyph of the median size speaks for the line, and not an initial or an exponent.
        let mut by_size: Vec<&Glyph> = letters.iter().collect();
        let usual =
            *by_size.select_nth_unstable_by(letters.len() / 2, |a, b| a.size.total_cmp(&b.size)).1;
        Some(Line {
            text: text.trim().to_owned(),
            left: first.left,
            right: last.unwrap_or(first).right,
            baseline: usual.baseline,
            size: usual.size,
            is_right_to_left,
        })
    }
}
