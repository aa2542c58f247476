//! From text to the HTML that draws it in the right order. Everything that passes through here is escaped.

use adab_i18n::{Language, is_right_to_left, runs, shortened};
use askama::filters::{Html, escape};

use crate::readable_url;

/// A longer URL loses its middle. The whole of it is in a tooltip.
const LONGEST_URL: usize = 90;
const LONGEST_NAME: usize = 32;

fn escaped(text: &str) -> String {
    let Ok(escaped) = escape(text, Html);
    escaped.to_string()
}

/// A path, a rule or a line of a file, for an element that runs from left to right.
pub(crate) fn ordered(text: &str) -> String {
    let draw = |(run, is_phrase)| match is_phrase {
        true => format!("<bdi>{}</bdi>", escaped(run)),
        false => escaped(run),
    };
    runs(text).map(draw).collect()
}

/// A URL or a path as an HTML element: in letters, in order, and shortened if it is long.
pub fn url_as_html(url: &str) -> String {
    let whole = readable_url(url);
    let short = shortened(&whole, LONGEST_URL);
    let title =
        if short == whole { String::new() } else { format!(" title=\"{}\"", escaped(&whole)) };
    format!("<span dir=\"ltr\"{title}>{}</span>", ordered(&short))
}

fn is_url(word: &str) -> bool {
    word.starts_with("https://") || word.starts_with("http://")
}

/// Code. A rule's escapes are shown as they were written, since they may be the mistake.
pub(crate) fn code(text: &str) -> String {
    let content =
        if is_url(text) && !text.contains(' ') { url_as_html(text) } else { ordered(text) };
    format!("<code dir=\"ltr\">{content}</code>")
}

/// Sentences, in which `backticks` mark code, and bare URLs and paths are found by their start.
pub(crate) fn prose(text: &str) -> String {
    let mut html = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('`')
        && let Some((quoted, after)) = after.split_once('`')
    {
        // Arabic's "and" is a part of the next word, and may not be left at the end of a line.
        html += &match before.strip_suffix(" و") {
            Some(before) => {
                format!("{} <span class=\"name\">و{}</span>", words(before), code(quoted))
            }
            None => words(before) + &code(quoted),
        };
        rest = after;
    }
    html + &words(rest)
}

fn words(text: &str) -> String {
    let draw = |piece: &str| {
        let word = piece.trim_end_matches([' ', '.', ',', ':', ';', ')', '،', '؛']);
        let drawn = if is_url(word) || word.starts_with('/') {
            url_as_html(word)
        } else if word.contains('-') && word.len() <= LONGEST_NAME {
            // A name that broke at its hyphen would lie at opposite ends of two right-to-left lines.
            format!("<span class=\"name\">{}</span>", escaped(word))
        } else {
            escaped(word)
        };
        drawn + &piece[word.len()..]
    };
    text.split_inclusive(' ').map(draw).collect()
}

/// A label or a cell. An Arabic sentence that starts with a crawler's name still runs from right to left.
pub(crate) fn isolated(text: &str, language: Language) -> String {
    let direction = if text.contains(is_right_to_left) { language.direction() } else { "ltr" };
    format!("<bdi dir=\"{direction}\">{}</bdi>", prose(text))
}
