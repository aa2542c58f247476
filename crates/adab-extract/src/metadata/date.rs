//! The day on which a page was published.

use jiff::civil::Date;

use super::Metadata;
use crate::html::{Attr, Tag};
use crate::outline::{Line, Outline};

/// Each month's names in English, French, Spanish, Portuguese, Italian, German and Arabic, with the short forms.
const MONTHS: [&str; 12] = [
    "january jan janvier enero janeiro gennaio januar يناير جانفي",
    "february feb février febrero fevereiro febbraio februar فبراير شباط فيفري",
    "march mar mars marzo março märz مارس آذار اذار",
    "april apr avril abril aprile أبريل إبريل ابريل نيسان أفريل",
    "may mai mayo maio maggio مايو ماي أيار ايار",
    "june jun juin junio junho giugno juni يونيو يونيه حزيران جوان",
    "july jul juillet julio julho luglio juli يوليو يوليوز يوليه تموز جويلية",
    "august aug août agosto أغسطس اغسطس غشت آب أوت",
    "september sep sept septembre septiembre setembro settembre سبتمبر شتنبر أيلول ايلول",
    "october oct octobre octubre outubro ottobre oktober أكتوبر اكتوبر",
    "november nov novembre noviembre novembro نوفمبر نونبر",
    "december dec décembre diciembre dezembro dicembre dezember ديسمبر دجنبر",
];
const UPDATES: [&str; 6] = ["updated", "modified", "edited", "joined", "تحديث", "تعديل"];

/// The date in the page's metadata, else in its byline, else in its URL. `byline` is the lines around the headline.
pub(crate) fn published(
    outline: &Outline<'_>,
    page: &Metadata<'_>,
    byline: &[&Line],
) -> Option<String> {
    let stated = page.dates.iter().find_map(|date| find(date));
    let in_url = || {
        let path = page.url.as_ref()?.path();
        find(&path[path.find("/20")?..])
    };
    let in_microdata = || {
        if !page.is_article && !page.is_forum {
            return None;
        }
        let element = outline
            .elements
            .iter()
            .find(|it| outline.lists(it, Attr::Itemprop, "datePublished"))?;
        find(
            outline
                .raw(element, Attr::Datetime)
                .unwrap_or(&outline.excerpt(element.runs.clone(), 100)),
        )
    };
    let of_opening_post = || in_byline(outline, &[&outline.lines[page.thread.opening()?.date?]]);
    stated
        .or_else(of_opening_post)
        .or_else(|| in_byline(outline, byline))
        .or_else(in_url)
        .or_else(in_microdata)
        .map(|date| date.to_string())
}

fn in_byline(outline: &Outline<'_>, byline: &[&Line]) -> Option<Date> {
    byline.iter().filter(|line| line.counts.weight < 120 && !line.is_heading()).find_map(|line| {
        let text = outline.text_of(line, 300).to_lowercase();
        let update = UPDATES.iter().filter_map(|word| text.find(word)).min();
        let mut elements = outline.runs[line.runs.clone()]
            .iter()
            .flat_map(|run| outline.lineage(run.element).take(3));
        let marked = elements.find_map(|at| {
            let element = Some(&outline.elements[at]).filter(|element| element.tag == Tag::Time)?;
            find(outline.raw(element, Attr::Datetime)?)
        });
        let is_sentence = line.is_prose() && text.ends_with('.');
        match update {
            Some(update) => find(&text[..update]),
            None if is_sentence => marked,
            None => find(&text).or(marked),
        }
    })
}

/// The first date in a text. One such as `03/04/2024`, which may be read in two ways, is passed over.
fn find(text: &str) -> Option<Date> {
    if text.chars().take(200).filter(|&c| western_digit(c).is_ascii_digit()).count() < 5 {
        return None;
    }
    let text: String =
        text.chars().take(200).flat_map(char::to_lowercase).map(western_digit).collect();
    let text = [
        ("كانون الثاني", "jan"),
        ("كانون الأول", "dec"),
        ("تشرين الأول", "oct"),
        ("تشرين الثاني", "nov"),
    ]
    .into_iter()
    .fold(
        text,
        |text, (name, month)| if text.is_ascii() { text } else { text.replace(name, month) },
    );
    let chars: Vec<char> = text.chars().collect();
    let tokens = chars.chunk_by(|a, b| {
        (a.is_ascii_digit() && b.is_ascii_digit()) || (a.is_alphabetic() && b.is_alphabetic())
    });
    let tokens = tokens.filter(|token| token[0].is_alphanumeric()).map(String::from_iter);
    let mut tokens: Vec<String> = tokens
        .filter(|token| !matches!(&**token, "st" | "nd" | "rd" | "th" | "of" | "de" | "年" | "月"))
        .collect();
    // Arabic papers give both names of a month.
    tokens.dedup_by(|next, last| month(next).is_some() && month(next) == month(last));
    let has_dots = text.matches('.').count() >= 2;
    tokens.windows(3).find_map(|three| {
        let number = |at: usize| three[at].parse::<i16>().ok();
        let (year, month, day) = match (number(0), number(1), number(2)) {
            (Some(year @ 1000..), Some(month), Some(day)) => (year, month, day),
            (None, Some(day), Some(year)) => (year, month(&three[0])?, day),
            (Some(day), None, Some(year)) => (year, month(&three[1])?, day),
            (Some(month), Some(day @ 13..), Some(year)) => (year, month, day),
            (Some(day), Some(month), Some(year)) if day > 12 || day == month || has_dots => {
                (year, month, day)
            }
            _ => return None,
        };
        // Earlier years are of another calendar, or stand for "unknown".
        let date = Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()?;
        ((1900..2100).contains(&year) && date > Date::constant(1970, 1, 1)).then_some(date)
    })
}

/// Whether a text has a date or a time of day, or says how long ago something was.
pub(crate) fn tells_when(text: &str) -> bool {
    let has_time = text.match_indices(':').any(|(at, _)| {
        text[..at].ends_with(char::is_numeric) && text[at + 1..].starts_with(char::is_numeric)
    });
    // A count such as "Posts: 1990" is no year.
    let is_count = text.contains(':') && numbers(text).count() == 1;
    has_time || text.contains(" ago") || text.contains("منذ ") || (names_day(text) && !is_count)
}

/// Whether a text has a date, with or without its year.
pub(super) fn names_day(text: &str) -> bool {
    let names_month =
        || text.to_lowercase().split([' ', ',', '.']).any(|word| month(word).is_some());
    // The Hijri and the Persian years are in the range too.
    let has_year = || numbers(text).any(|number| (1300..2100).contains(&number));
    numbers(text).next().is_some() && (has_year() || names_month())
}

fn numbers(text: &str) -> impl Iterator<Item = u32> {
    let runs = text.split(|c| !western_digit(c).is_ascii_digit());
    runs.filter_map(|run| run.chars().map(western_digit).collect::<String>().parse().ok())
}

fn month(word: &str) -> Option<i16> {
    if word.len() < 3 || word.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    (1..)
        .zip(MONTHS)
        .find(|(_, names)| names.contains(word) && names.split(' ').any(|name| name == word))
        .map(|(number, _)| number)
}

fn western_digit(c: char) -> char {
    match c {
        '٠'..='٩' | '۰'..='۹' => char::from(b'0' + (c as u32 & 0xF) as u8),
        _ => c,
    }
}
