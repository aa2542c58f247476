//! Undoes the Unicode Bidirectional Algorithm: from a line as it is drawn to the order in which it is read.
//!
//! It moves whole glyphs and not letters, which is what keeps a ligature such as lam-alef in order.

use unicode_bidi::{BidiClass, bidi_class};

/// How many letters of a text are written in each direction.
#[derive(Clone, Copy, Default)]
pub(super) struct Direction {
    left_to_right: usize,
    right_to_left: usize,
}

impl Direction {
    pub fn of<'a>(clusters: impl Iterator<Item = &'a str>) -> Self {
        let mut counts = Self::default();
        for class in clusters.map(class_of) {
            counts.left_to_right += usize::from(class == Class::Left);
            counts.right_to_left += usize::from(class == Class::Right);
        }
        counts
    }

    /// Arabic text quotes much Latin, and Latin text little Arabic, so a quarter of the letters is enough.
    fn is_right_to_left(self) -> bool {
        self.right_to_left * 3 > self.left_to_right
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Left,
    Right,
    Digit,
    Neutral,
}

fn class_of(cluster: &str) -> Class {
    let class = |letter| match bidi_class(letter) {
        BidiClass::L => Some(Class::Left),
        BidiClass::R | BidiClass::AL => Some(Class::Right),
        BidiClass::EN | BidiClass::AN => Some(Class::Digit),
        _ => None,
    };
    cluster.chars().find_map(class).unwrap_or(Class::Neutral)
}

/// Joins a line's clusters, given from left to right, in reading order. Also says whether it is read from the right.
pub(super) fn reading_order(clusters: &mut [&str], page: Direction) -> (String, bool) {
    let line = Direction::of(clusters.iter().copied());
    // A line of an Arabic page may hold only Latin words, and then its full stop stands at their left.
    let ends_at_left = clusters.first().is_some_and(|first| [".", ":", "،", "؛"].contains(first));
    let has_arabic = line.right_to_left > 0 || ends_at_left;
    let is_right_to_left =
        has_arabic && (page.is_right_to_left() || line.right_to_left > line.left_to_right);
    if is_right_to_left {
        read_from_right(clusters);
    } else if line.right_to_left > 0 {
        for stretch in clusters.split_mut(|cluster| class_of(cluster) == Class::Left) {
            let is_right = |cluster: &&str| class_of(cluster) == Class::Right;
            if let (Some(first), Some(last)) =
                (stretch.iter().position(is_right), stretch.iter().rposition(is_right))
            {
                read_from_right(&mut stretch[first..=last]);
            }
        }
    }
    (clusters.concat(), is_right_to_left)
}

/// Reverses the clusters, apart from the order within Latin phrases and within numbers.
fn read_from_right(clusters: &mut [&str]) {
    for stretch in clusters.split_mut(|cluster| class_of(cluster) == Class::Right) {
        let phrase = latin_phrase(stretch).unwrap_or(stretch.len()..stretch.len());
        stretch[phrase.clone()].reverse();
        reverse_numbers(&mut stretch[..phrase.start]);
    }
    clusters.reverse();
}

/// From the first Latin word to the last word or number after it, with a bracket that closes one inside it.
fn latin_phrase(stretch: &[&str]) -> Option<std::ops::Range<usize>> {
    let first = stretch.iter().position(|cluster| class_of(cluster) == Class::Left)?;
    let digits =
        stretch[..first].iter().rev().take_while(|it| class_of(it) == Class::Digit).count();
    let mut end = stretch.iter().rposition(|cluster| class_of(cluster) != Class::Neutral)? + 1;
    let count =
        |bracket: &str, end: usize| stretch[first..end].iter().filter(|it| **it == bracket).count();
    if stretch.get(end) == Some(&")") && count("(", end) > count(")", end) {
        end += 1;
    }
    Some(first - digits..end)
}

/// A number keeps the separators that stand alone between its digits, as in `3.14` and `12:30`.
fn reverse_numbers(stretch: &mut [&str]) {
    let is_digit = |stretch: &[&str], index: usize| {
        stretch.get(index).is_some_and(|it| class_of(it) == Class::Digit)
    };
    let mut start = 0;
    while start < stretch.len() {
        let mut end = start + 1;
        while is_digit(stretch, start) && end < stretch.len() {
            let is_separator =
                [".", ",", ":", "/", "،"].contains(&stretch[end]) && is_digit(stretch, end + 1);
            if !is_digit(stretch, end) && !is_separator {
                break;
            }
            end += 1;
        }
        stretch[start..end].reverse();
        start = end;
    }
}

const BRACKETS: [(char, char); 4] = [('(', ')'), ('[', ']'), ('{', '}'), ('«', '»')];

/// Right-to-left text draws a bracket mirrored. Some producers name the bracket that was typed, and others the one
/// that is drawn, so each bracket is turned to face the words that it touches.
pub(super) fn mend_brackets<'a>(lines: impl Iterator<Item = &'a mut String>) {
    for line in lines.filter(|line| {
        line.contains(|c| BRACKETS.iter().any(|&(open, close)| c == open || c == close))
    }) {
        let letters: Vec<char> = line.chars().collect();
        let is_gap = |index: Option<usize>| {
            index.and_then(|index| letters.get(index)).is_none_or(|c| " .,:،؛؟!".contains(*c))
        };
        let facing = |(index, &letter): (usize, &char)| {
            let pair = BRACKETS.iter().find(|&&(open, close)| letter == open || letter == close);
            let follows_space = index == 0 || letters[index - 1] == ' ';
            match pair {
                Some(&(open, _)) if follows_space && !is_gap(Some(index + 1)) => open,
                Some(&(_, close)) if !follows_space && is_gap(Some(index + 1)) => close,
                _ => letter,
            }
        };
        *line = letters.iter().enumerate().map(facing).collect();
    }
}

#[cfg(test)]
mod tests {
    use unicode_bidi::BidiInfo;

    use super::*;

    #[test]
    fn a_line_that_the_bidirectional_algorithm_drew_is_read_back() {
        let lines = [
            "صدر الإصدار 12.5 من Debian GNU/Linux في 2024/02/10.",
            "من ١٩٩٣ إلى ٢٠٢٤، بسرعة 10 20 ميغابت",
            "ثبّت apt 2.6 ثم 64bit أو foo (bar) الآن",
            "The word سلام عليكم is a greeting in many countries of the world.",
        ];
        for line in lines {
            let bidi = BidiInfo::new(line, None);
            let drawn = bidi.reorder_line(&bidi.paragraphs[0], 0..line.len());
            let mut clusters: Vec<&str> = drawn.split_inclusive(|_| true).collect();
            let page = Direction::of(clusters.iter().copied());
            assert_eq!(reading_order(&mut clusters, page).0, line);
        }
    }

    #[test]
    fn a_ligature_keeps_its_letters_in_order() {
        assert_eq!(reading_order(&mut ["م", "لا", "س"], Direction::default()).0, "سلام");
    }

    #[test]
    fn brackets_face_their_words_however_they_were_named() {
        let mut lines = ["حزمة )جديدة(، و".to_owned(), "حزمة (جديدة)، و".to_owned()];
        mend_brackets(lines.iter_mut());
        assert_eq!(lines, ["حزمة (جديدة)، و"; 2]);
    }
}
