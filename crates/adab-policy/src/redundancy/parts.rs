//! A URL as an unordered set of parts, and the patterns that URLs fall under.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use url::Url;

use super::parameters::{parameters, plain};

/// No real URL has more, and comparing two URLs takes time in the square of this.
const MOST_PARTS: usize = 64;

/// A path segment, a parameter, or an item of a list in either.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part<'a> {
    /// The parameter that it is a value of.
    pub(super) name: Option<&'a str>,
    pub(super) text: &'a str,
    /// Whether it is all of its parameter's value.
    pub(super) is_whole_value: bool,
    pub(super) hash: u32,
}

pub(super) struct Parts<'a> {
    pub(super) all: Vec<Part<'a>>,
    /// The sum of the parts' hashes, so that the key of a URL without one of them is a subtraction away.
    pub(super) key: u32,
    /// The key of the URL without its query.
    pub(super) path_key: u32,
}

impl<'a> Parts<'a> {
    pub(super) fn of(url: &'a Url) -> Self {
        let in_path = items(url.path()).map(|text| Part {
            name: None,
            text,
            is_whole_value: false,
            hash: hash(text),
        });
        let in_query = parameters(url).flat_map(|(name, value)| {
            // Some software puts a whole path in the query, with no `=`.
            let (name, value) =
                if value.is_empty() && name.contains('/') { ("", name) } else { (name, value) };
            // Filters are numbered in the order that they were chosen: `f[0]=a&f[1]=b`.
            let unnumbered = name.replace(|c: char| c.is_ascii_digit(), "");
            items(value).map(move |text| Part {
                name: Some(name),
                text,
                is_whole_value: text.len() == value.len(),
                hash: hash((&unnumbered, text)),
            })
        });
        let all: Vec<Part<'a>> = in_path.chain(in_query).take(MOST_PARTS).collect();
        let add = |sum: u32, part: &Part<'_>| sum.wrapping_add(part.hash);
        let key = all.iter().fold(0, add);
        let path_key = all.iter().filter(|part| part.name.is_none()).fold(0, add);
        Self { all, key, path_key }
    }

    pub(super) fn key_without(&self, part: &Part<'_>) -> u32 {
        self.key.wrapping_sub(part.hash)
    }

    pub(super) fn key_without_all(&self, is_left_out: impl Fn(&Part<'a>) -> bool) -> u32 {
        self.all
            .iter()
            .filter(|part| is_left_out(part))
            .fold(self.key, |key, part| key.wrapping_sub(part.hash))
    }

    pub(super) fn has(&self, part: &Part<'_>) -> bool {
        self.all.iter().any(|own| own.hash == part.hash)
    }
}

fn items(text: &str) -> impl Iterator<Item = &str> {
    let items = text.split(['/', ',', '+', '|']).flat_map(|item| item.split("%2C"));
    items.filter(|item| !item.is_empty())
}

pub(super) fn hash(value: impl std::hash::Hash) -> u32 {
    FixedState::default().hash_one(value) as u32
}

/// What URLs of one kind on a site have in common: `/members/*`, or `/index.php?action&title`.
pub fn shape_of(url: &Url) -> String {
    let mut names: Vec<&str> = parameters(url).map(|(name, _)| name).collect();
    if names.is_empty() {
        let segments = url.path().split('/').filter(|segment| !segment.is_empty()).count();
        return match segments {
            0 => "/".to_owned(),
            1 => "/*".to_owned(),
            _ => first_folder(url).to_owned() + &"/*".repeat(segments - 1),
        };
    }
    names.sort_unstable();
    names.dedup();
    format!("{}?{}", url.path(), names.join("&"))
}

/// The path up to its second slash.
pub(super) fn first_folder(url: &Url) -> &str {
    let path = url.path();
    path.match_indices('/').nth(1).map_or(path, |(slash, _)| &path[..slash])
}

/// The path and query with each part of a date replaced by `*`, if there is a date. Everything else stays, so an
/// article whose URL merely includes its date has a pattern of its own.
pub(super) fn date_pattern(url: &Url) -> Option<String> {
    if url.query().is_none() && !url.path().split('/').any(starts_with_year) {
        return None;
    }
    let mut has_date = false;
    let mut segments: Vec<&str> = url.path().split('/').collect();
    let mut after_year = false;
    // In a path, only a date at the end stands for a period.
    let dated = segments
        .iter()
        .rev()
        .take_while(|it| it.is_empty() || is_date(it) || is_year(it) || is_month_or_day(it));
    let first_dated = segments.len() - dated.count();
    for segment in &mut segments[first_dated..] {
        if is_date(segment) || (after_year && is_month_or_day(segment)) {
            has_date = true;
            *segment = "*";
        } else if is_year(segment) {
            after_year = true;
            *segment = "*";
        }
    }
    let mut pattern = if has_date { segments.join("/") } else { url.path().to_owned() };
    let has_year = parameters(url).any(|(name, value)| is_year_parameter(name, value));
    for (index, (name, value)) in parameters(url).enumerate() {
        let is_period = is_date(value)
            || is_year_parameter(name, value)
            || (names_a_period(name)
                && value.starts_with(|c: char| c.is_ascii_digit())
                && (has_year || value.len() > 5))
            || (has_year && ["m", "d"].contains(&name));
        has_date |= is_period;
        let separator = if index == 0 { "?" } else { "&" };
        pattern.extend([separator, name, "=", if is_period { "*" } else { value }]);
    }
    has_date.then_some(pattern)
}

fn is_year_parameter(name: &str, value: &str) -> bool {
    is_year(value) && (["y", "yr"].contains(&name) || plain(name).ends_with("year"))
}

fn names_a_period(name: &str) -> bool {
    let last_word = name.rsplit(['_', '-']).next().unwrap_or(name).to_ascii_lowercase();
    ["date", "month", "mo", "week", "day", "time", "ym"].contains(&&*last_word)
}

fn is_number_in(text: &str, range: std::ops::RangeInclusive<u32>) -> bool {
    text.parse().is_ok_and(|number| range.contains(&number))
}

fn is_year(text: &str) -> bool {
    text.len() == 4 && is_number_in(text, 1900..=2200)
}

fn starts_with_year(text: &str) -> bool {
    text.get(..4).is_some_and(is_year)
}

fn is_month_or_day(text: &str) -> bool {
    text.len() <= 2 && is_number_in(text, 1..=31)
}

/// `2024-03`, `2024-03-31` or `2024-03-31T12:00:00Z`.
fn is_date(text: &str) -> bool {
    let date = match text.split_once('T') {
        Some((date, time)) if time.starts_with(|c: char| c.is_ascii_digit()) => date,
        _ => text,
    };
    let mut fields = date.split('-');
    fields.next().is_some_and(is_year)
        && fields.next().is_some_and(|month| month.len() <= 2 && is_number_in(month, 1..=12))
        && fields.next().is_none_or(is_month_or_day)
        && fields.next().is_none()
}
