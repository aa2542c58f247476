//! Joins lines into paragraphs and headings, and leaves out what every page repeats at its top or bottom.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::lines::Line;
use crate::html::push_element;

/// Text that is this much larger than the body's is a heading, unless it is longer than [`LONGEST_HEADING`].
const HEADING_SIZE: f32 = 1.12;
const LONGEST_HEADING: usize = 300;

pub(super) fn to_html(mut pages: Vec<Vec<Line>>) -> String {
    remove_running_lines(&mut pages);
    let lines: Vec<&Line> = pages.iter().flatten().collect();
    let body_size = most_common(lines.iter().map(|line| (line.size, line.text.len())));
    let leadings =
        lines.windows(2).map(|pair| (pair[0].baseline - pair[1].baseline) / pair[0].size);
    let leading = most_common(leadings.filter(|it| (0.8..3.0).contains(it)).map(|it| (it, 1)));

    let (mut html, mut start) = (String::new(), 0);
    for end in 1..=lines.len() {
        if lines.get(end).is_some_and(|next| continues(&lines[start..end], next, leading)) {
            continue;
        }
        let (text, size) = (joined(&lines[start..end]), lines[start].size / body_size);
        let tag = match size {
            _ if size < HEADING_SIZE || text.len() > LONGEST_HEADING => "p",
            1.6.. => "h1",
            1.3.. => "h2",
            _ => "h3",
        };
        push_element(&mut html, tag, &text);
        start = end;
    }
    html
}

/// The value, to a tenth, that has the most weight.
fn most_common(values: impl Iterator<Item = (f32, usize)>) -> f32 {
    let mut weights: HashMap<i32, usize> = HashMap::default();
    for (value, weight) in values {
        *weights.entry((value * 10.0).round() as i32).or_default() += weight;
    }
    let heaviest = weights.into_iter().max_by_key(|&(tenths, weight)| (weight, tenths));
    heaviest.map_or(1.2, |(tenths, _)| tenths as f32 / 10.0)
}

/// Removes page numbers, and lines that stand at the top or the bottom of many pages.
fn remove_running_lines(pages: &mut [Vec<Line>]) {
    let pattern = |line: &Line| {
        let words: String = line.text.chars().filter(|letter| letter.is_alphabetic()).collect();
        (words, line.baseline.round() as i32)
    };
    let outermost = |page: &[Line]| {
        let baselines = || page.iter().map(|line| line.baseline);
        let (bottom, top) =
            (baselines().fold(f32::MAX, f32::min), baselines().fold(f32::MIN, f32::max));
        move |line: &Line| line.baseline - bottom < 1.0 || top - line.baseline < 1.0
    };
    let mut counts: HashMap<(String, i32), usize> = HashMap::default();
    for page in pages.iter() {
        let is_outermost = outermost(page);
        let mut patterns: Vec<_> =
            page.iter().filter(|line| is_outermost(line)).map(pattern).collect();
        patterns.dedup();
        for pattern in patterns {
            *counts.entry(pattern).or_default() += 1;
        }
    }
    let enough = pages.len().clamp(2, 3);
    for page in pages.iter_mut().filter(|page| page.len() > 2) {
        let is_outermost = outermost(page);
        let is_running = |line: &Line| {
            let is_page_number =
                line.text.chars().count() <= 3 && line.text.chars().all(char::is_numeric);
            is_page_number || counts.get(&pattern(line)).is_some_and(|&count| count >= enough)
        };
        page.retain(|line| !(is_outermost(line) && is_running(line)));
    }
}

/// Whether a line goes on with a paragraph. `leading` is the usual distance between lines, in font sizes.
fn continues(paragraph: &[&Line], next: &Line, leading: f32) -> bool {
    let Some(last) = paragraph.last() else { return false };
    let size = last.size;
    if (next.size - size).abs() > 0.1 * size || next.text.starts_with(['•', '▪', '◦', '●'])
    {
        return false;
    }
    let ends_sentence = last.text.ends_with(['.', '!', '?', ':', '؟', '۔', '。']);
    let drop = (last.baseline - next.baseline) / size;
    let widest = paragraph
        .iter()
        .rev()
        .take(3)
        .chain([&next])
        .map(|it| it.right - it.left)
        .fold(0.0, f32::max);
    let spare = (widest - (last.right - last.left)) / size;
    match drop {
        // The next line is at the top of another column or page.
        ..0.0 => !ends_sentence && spare < 8.0 && widest > 15.0 * size,
        _ if drop > 1.2 * leading + 0.05 => false,
        _ => spare < if ends_sentence { 4.0 } else { 14.0 },
    }
}

fn joined(lines: &[&Line]) -> String {
    let mut text = String::new();
    for line in lines {
        let mut last = text.chars().rev();
        let (end, before) = (last.next(), last.next());
        let is_broken_word = matches!(end, Some('-' | '\u{ad}' | '\u{2010}'))
            && before.is_some_and(char::is_lowercase)
            && line.text.starts_with(char::is_lowercase);
        // Chinese and Japanese have no spaces between words.
        let needs_space = end.is_some_and(|end| !('\u{3000}'..='\u{9fff}').contains(&end));
        if is_broken_word {
            text.pop();
        } else if needs_space {
            text.push(' ');
        }
        text += &line.text;
    }
    without_kashida(&text).nfc().collect()
}

/// Justified Arabic is stretched by kashidas inside words. One at the end of a word, as in `هـ`, was typed.
fn without_kashida(text: &str) -> impl Iterator<Item = char> {
    let following = text.chars().skip(1).chain([' ']);
    text.chars()
        .zip(following)
        .filter(|&(letter, next)| letter != 'ـ' || !('ء'..='ي').contains(&next))
        .map(|pair| pair.0)
}
