//! Who wrote a page.

use super::Metadata;
use crate::block::contains_ignoring_case;
use crate::html::Attr;
use crate::html::tree::Element;
use crate::marks::Marks;
use crate::outline::{Line, Outline};
use crate::thread;

/// What comes before the name in a byline.
const OPENINGS: [&str; 17] = [
    "written by",
    "article by",
    "submitted by",
    "posted by",
    "published by",
    "words by",
    "story by",
    "by",
    "author",
    "بقلم",
    "كتبت",
    "كتب",
    "الكاتب",
    "بواسطة",
    "نویسنده",
    "von",
    "par",
];
/// What comes after it.
const CLOSINGS: [&str; 12] = [
    " | ",
    " • ",
    " · ",
    " - ",
    " – ",
    " — ",
    " / ",
    " on ",
    " in ",
    " Published",
    " Updated",
    " Posted",
];

/// The author in JSON-LD, else in a meta tag, else in the byline, which is the lines around the headline.
pub(crate) fn author(
    outline: &Outline<'_>,
    page: &Metadata<'_>,
    byline: &[&Line],
) -> Option<String> {
    let stated = |names: &[String]| {
        let mut names: Vec<&str> = names.iter().filter_map(|name| name_in(name)).collect();
        names.dedup();
        (!names.is_empty()).then(|| names.join("; "))
    };
    let is_person = |name: &String| !super::title::is_site_name(name, page);
    let linked = stated(&page.authors);
    // A forum's meta tag names the makers of the site.
    let in_meta = || stated(&page.meta_authors).filter(|name| is_person(name) && !page.is_forum);
    let person = linked
        .clone()
        .filter(is_person)
        .or_else(|| first_member(outline, page, byline))
        .or_else(in_meta);
    person
        .or_else(|| in_byline(outline, page, byline))
        .or_else(|| in_credits(outline, page))
        .or(linked)
}

/// Who wrote a thread's first post.
fn first_member(outline: &Outline<'_>, page: &Metadata<'_>, byline: &[&Line]) -> Option<String> {
    let lines = match page.thread.opening() {
        Some(post) => post.name.iter().chain(&post.date).map(|&at| &outline.lines[at]).collect(),
        None if page.is_forum => byline.to_vec(),
        None => return None,
    };
    lines.iter().flat_map(|line| &outline.runs[line.runs.clone()]).find_map(|run| {
        let mut around = outline.lineage(run.element).take(3).map(|at| &outline.elements[at]);
        let member = around.find(|element| thread::names_member(outline, element))?;
        name_in(&outline.excerpt(member.runs.clone(), 200)).map(str::to_owned)
    })
}

fn in_byline(outline: &Outline<'_>, page: &Metadata<'_>, byline: &[&Line]) -> Option<String> {
    let names_author = |element: &Element| {
        let is_profile = |href: &str| {
            ["/author/", "/authors/", "/contributor/", "/contributors/", "/writers/", "/by/"]
                .iter()
                .any(|folder| href.contains(folder))
        };
        let is_named = element.marks.contains(Marks::AUTHOR)
            || (page.is_forum
                && outline.classes(element).any(|it| contains_ignoring_case(it, "username")));
        is_named
            || outline.lists(element, Attr::Rel, "author")
            || outline.raw(element, Attr::Href).is_some_and(is_profile)
    };
    byline.iter().filter(|line| line.counts.weight < 150).find_map(|line| {
        let holders = outline.runs[line.runs.clone()]
            .iter()
            .flat_map(|run| outline.lineage(run.element).take(5));
        let mut marked = holders
            .filter(|&at| outline.lines_of(at).len() == 1)
            .map(|at| &outline.elements[at])
            .filter(|it| names_author(it));
        let marked = marked.find_map(|element| {
            name_in(&outline.excerpt(element.runs.clone(), 200)).map(str::to_owned)
        });
        marked.or_else(|| {
            let text = outline.text_of(line, 300);
            // "Posted on 3 May by Amal" has it last.
            let after_date = || {
                let is_date = |text: &str| text.ends_with(" ago") || super::date::names_day(text);
                text.split_once(" by ").filter(|(date, _)| date.len() < 40 && is_date(date))
            };
            let name = name_in(after_opening(&text).or_else(|| Some(after_date()?.1))?)?;
            let is_capitalised =
                |word: &str| !word.starts_with(char::is_lowercase) || word.len() <= 3;
            (!name.starts_with(char::is_lowercase) && name.split(' ').all(is_capitalised))
                .then(|| name.to_owned())
        })
    })
}

/// The name in the box about the author, which often stands after an article, or beside a lone post.
fn in_credits(outline: &Outline<'_>, page: &Metadata<'_>) -> Option<String> {
    if !page.is_article && !page.is_forum && page.dates.is_empty() {
        return None;
    }
    let elsewhere = Marks::COMMENTS
        | Marks::RELATED
        | Marks::CARD
        | Marks::MENU
        | Marks::NAV_TAG
        | Marks::REVIEW;
    let boxes = (0..outline.elements.len())
        .filter(|&at| outline.elements[at].marks.contains(Marks::AUTHOR));
    let mut own = boxes.take(20).filter(|&at| {
        !outline.lineage(at).any(|at| outline.elements[at].marks.intersects(elsewhere))
    });
    own.find_map(|at| {
        outline.lines[outline.lines_of(at)]
            .iter()
            .take(3)
            .filter(|line| line.counts.weight < 50)
            .find_map(|line| {
                let text = outline.text_of(line, 100);
                let name = name_in(text.trim_start_matches("About "))?;
                let is_personal = (2..=4).contains(&name.split(' ').count())
                    && name.split(' ').all(|word| word.starts_with(char::is_uppercase));
                (is_personal && !contains_ignoring_case(name, "author")).then(|| name.to_owned())
            })
    })
}

fn after_opening(text: &str) -> Option<&str> {
    OPENINGS.iter().find_map(|opening| {
        let (start, rest) = text.split_at_checked(opening.len())?;
        let is_opening = start.eq_ignore_ascii_case(opening)
            && (rest.is_empty() || rest.starts_with([' ', ':', '/']));
        is_opening.then(|| rest.trim_start_matches([' ', ':', '/', '-']))
    })
}

/// The name in a text such as `By Amal Said | 3 May`, unless it is a placeholder, a licence, an address or a sentence.
fn name_in(text: &str) -> Option<&str> {
    let text = after_opening(text).unwrap_or(text);
    let end = CLOSINGS
        .iter()
        .filter(|closing| text.contains(**closing))
        .filter_map(|closing| text.find(closing))
        .min()
        .unwrap_or(text.len());
    let name = text[..end].trim_matches([' ', ',', '|', '•', '·', '-', ':']);
    let is_placeholder =
        ["admin", "administrator", "unknown", "null", "undefined", "about the author"]
            .iter()
            .any(|it| name.eq_ignore_ascii_case(it));
    let name = name
        .split_once(", ")
        .filter(|(_, rest)| rest.contains(char::is_numeric))
        .map_or(name, |(name, _)| name);
    let has_date = name.split(' ').skip(1).any(|word| word.starts_with(|c: char| c.is_numeric()));
    let is_name = name.chars().filter(|c| c.is_alphabetic()).nth(1).is_some()
        && name.split(' ').count() <= 8
        && name.len() <= 120
        && !name.starts_with('(')
        && !name.contains(['@', '{', '<', '/']);
    let is_license =
        name.split([' ', '-']).next() == Some("CC") || name.starts_with("Creative Commons");
    (is_name && !is_placeholder && !has_date && !is_license).then_some(name)
}
