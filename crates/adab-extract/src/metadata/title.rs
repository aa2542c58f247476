//! The headline, and the title without the site's name.

use super::Metadata;
use crate::html::tree::Within;
use crate::html::{Attr, Tag};
use crate::outline::{Line, Outline};
use crate::words::is_letter_or_digit;

const SEPARATORS: [&str; 12] =
    [" | ", " - ", " – ", " — ", " :: ", " · ", " • ", " » ", " « ", " / ", "｜", ": "];
const FRONT_PAGES: [&str; 4] = ["home", "homepage", "الرئيسية", "الصفحةالرئيسية"];
const MAX_CANDIDATES: usize = 40;

/// The line of the heading that the title repeats or, failing that, of the first `<h1>` that is not the site's name.
pub(crate) fn headline(outline: &Outline<'_>, page: &Metadata<'_>) -> Option<usize> {
    let titles = [&page.title, &page.shared_title]
        .map(|title| letters(without_site(title.as_deref().unwrap_or_default(), page)));
    let opening = page
        .title
        .as_deref()
        .and_then(|title| SEPARATORS.iter().find_map(|it| title.rsplit_once(it)))
        .map(|(own, _)| letters(own));
    let site = letters(page.site_name.as_deref().unwrap_or_default());
    let level = |line: &Line| {
        outline
            .lineage(line.block)
            .take(3)
            .find_map(|at| outline.elements[at].tag.heading_level())
            .filter(|_| line.is_heading())
    };
    let mut best = (0, None);
    for wanted in [1, 2] {
        let candidates = outline
            .lines
            .iter()
            .enumerate()
            .filter(|(_, line)| line.is_heading() && level(line) == Some(wanted));
        for (at, line) in
            candidates.take(MAX_CANDIDATES).filter(|(_, line)| line.counts.weight < 400)
        {
            let text = letters(&outline.text_of(line, 400));
            let is_whole_title = titles.contains(&text) || opening.as_ref() == Some(&text);
            let is_repeated =
                titles.iter().any(|title| text.len() * 3 > title.len() && title.contains(&text));
            let is_logo =
                line.within.contains(Within::LINK) && titles[0].ends_with(&text) && !is_whole_title;
            // Some sites give every article the title of their front page, and their own name as its first heading.
            let is_site = match page.is_article {
                true => site.starts_with(&text) && text.len() * 2 > site.len(),
                false => text == site && !titles.contains(&text),
            };
            let score = match wanted {
                _ if text.is_empty() || is_logo || leads_home(outline, line) || is_site => 0,
                1 if is_repeated || is_whole_title => 4,
                _ if is_whole_title => 3,
                1 if line.within.contains(Within::LINK) => 1,
                1 => 2,
                _ => 0,
            };
            if score > best.0 {
                best = (score, Some(at));
            }
        }
        if best.0 == 4 {
            break;
        }
    }
    best.1
}

/// The headline if the page's title repeats it, and else that title without the site's name.
pub(crate) fn title(
    outline: &Outline<'_>,
    page: &Metadata<'_>,
    headline: Option<usize>,
) -> Option<String> {
    let headline = headline.map(|line| outline.heading_text(&outline.lines[line]));
    let Some(full) = page.title.as_deref() else { return headline };
    let stripped = without_site(full, page);
    let shared = page.shared_title.as_deref().map(|title| without_site(title, page));
    let is_site = |title: &str| {
        is_site_name(title, page) || (page.is_article && FRONT_PAGES.contains(&&*letters(title)))
    };
    let is_repeated = |headline: &String| {
        let text = letters(headline);
        let is_part = |title: &str| {
            SEPARATORS.iter().any(|it| title.split(it).any(|part| letters(part) == text))
        };
        let is_reworded = |title: &str| {
            let words = || headline.split(' ').map(letters).filter(|word| word.len() > 2);
            let title = letters(title);
            words().count() >= 2
                && words().filter(|word| title.contains(word)).count() * 2 > words().count()
        };
        [Some(stripped), shared]
            .into_iter()
            .flatten()
            .any(|title| is_part(title) || is_reworded(title))
    };
    match (headline, shared) {
        (Some(headline), _) if is_repeated(&headline) || is_site(stripped) => Some(headline),
        (_, Some(shared))
            if !is_site(shared) && (stripped.starts_with(shared) || is_site(stripped)) =>
        {
            Some(shared.into())
        }
        // A bar is hardly ever a part of a title's own words.
        _ if stripped == full => Some(
            full.rsplit_once(" | ")
                .filter(|(own, site)| own.len() > site.len())
                .map_or(full, |it| it.0)
                .into(),
        ),
        _ => Some(stripped.into()),
    }
}

/// A title without any part at its start or end that names the site.
fn without_site<'a>(title: &'a str, page: &Metadata<'_>) -> &'a str {
    let title = &title[..title.floor_char_boundary(1000)];
    let separators = SEPARATORS.iter().filter(|separator| title.contains(**separator));
    let gaps: Vec<_> = separators.flat_map(|it| title.match_indices(it)).take(20).collect();
    let parts =
        || gaps.iter().map(|&(at, separator)| (&title[..at], &title[at + separator.len()..]));
    let before_site = parts()
        .filter(|(_, last)| is_site_name(last, page))
        .map(|(own, _)| own)
        .min_by_key(|own| own.len());
    let after_site = || parts().find(|(first, _)| is_site_name(first, page)).map(|(_, own)| own);
    before_site.or_else(after_site).filter(|own| !own.is_empty()).unwrap_or(title)
}

pub(super) fn is_site_name(text: &str, page: &Metadata<'_>) -> bool {
    let text = letters(text);
    let text = text.strip_prefix("the").unwrap_or(&text);
    let is_same = |name: &str| {
        let name = letters(name);
        !text.is_empty() && name.strip_prefix("the").unwrap_or(&name) == text
    };
    // "Old Crows Antiques" is at oldcrows.com, and "Devonshire Events" at devonshireeventsdc.com.
    let is_label = |label: &str| {
        let label = letters(label);
        let is_long = label.len().min(text.len()) >= 6 && text.len() <= label.len() + 12;
        (label.len() > 2 && label == text)
            || (is_long && (text.starts_with(&label) || label.starts_with(text)))
    };
    let host = page
        .url
        .as_ref()
        .and_then(|url| url.domain())
        .unwrap_or_default()
        .trim_start_matches("www.");
    page.site_name.as_deref().is_some_and(is_same)
        || is_same(host)
        || host.rsplit('.').skip(1).any(is_label)
}

/// A text's letters and digits in lower case, so that dashes, quotes and Arabic vowels make no difference.
fn letters(text: &str) -> String {
    let mut letters = String::with_capacity(text.len());
    letters.extend(
        text.chars()
            .filter(|&c| !matches!(c, '\u{64B}'..='\u{652}') && is_letter_or_digit(c))
            .map(|c| c.to_ascii_lowercase()),
    );
    letters
}

fn leads_home(outline: &Outline<'_>, line: &Line) -> bool {
    let link = outline.closest(line.element, Tag::A).filter(|_| line.within.contains(Within::LINK));
    let href = link.and_then(|link| outline.raw(&outline.elements[link], Attr::Href));
    href.is_some_and(|href| {
        href == "/"
            || href
                .split_once("://")
                .is_some_and(|(_, rest)| !rest.trim_end_matches('/').contains('/'))
    })
}
