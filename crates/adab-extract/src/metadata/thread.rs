//! Tells a thread, whose replies are its text, from an article with comments.

use foldhash::HashMap;
use url::Url;

use super::{Metadata, date};
use crate::block::contains_ignoring_case;
use crate::html::tree::{Element, Run};
use crate::html::{Attr, Tag};
use crate::marks::Marks;
use crate::outline::{Line, Outline};
use crate::select::Sums;

const GENERATORS: [&str; 6] = ["discourse", "vbulletin", "phpbb", "mybb", "xenforo", "flarum"];
const FOLDERS: [&str; 11] = [
    "/threads/",
    "/thread/",
    "/thread-",
    "/showthread.php",
    "/viewtopic.php",
    "/forum/",
    "/forums/",
    "/questions/",
    "/discussion/",
    "/discussions/",
    "/comments/",
];
/// A link or a question that others discuss is no longer than this, which is about 300 words.
const OPENING_WEIGHT: u32 = 1500;
/// A forum's notices above the first post are no longer than this, which is about 80 words.
const INTRODUCTION_WEIGHT: u32 = 400;
const FEWEST_POSTS: usize = 3;
/// How far into a post its date is looked for.
const MAX_LINES_READ: usize = 200;
/// Enough for a name, a date and a time.
const DATE_WEIGHT: u32 = 70;
const FURNITURE: Marks = Marks::NAV_TAG
    .union(Marks::FOOTER_TAG)
    .union(Marks::DIALOG)
    .union(Marks::CONSENT)
    .union(Marks::NOSCRIPT);
const FEWEST_REPLY_LINES: usize = 6;

pub(super) fn is_one(outline: &Outline<'_>, page: &Metadata<'_>) -> bool {
    page.has_type(&["DiscussionForumPosting", "QAPage"])
        || GENERATORS.iter().any(|name| page.generator.contains(name))
        || [&page.url, &page.canonical].into_iter().flatten().any(is_on_a_forum)
        || (!is_from_a_blog(page) && (is_mostly_replies(outline) || is_mostly_posts(outline, page)))
}

fn is_on_a_forum(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let is_numbered_topic = url
        .path()
        .strip_prefix("/t/")
        .is_some_and(|rest| rest.split('/').any(|part| part.parse::<u32>().is_ok()));
    FOLDERS.iter().any(|folder| url.path().contains(folder))
        || is_numbered_topic
        || url.query().is_some_and(|query| query.starts_with("topic="))
        || host.starts_with("forum")
        || host.starts_with("discuss")
}

/// Whether it is a link to a member's profile, or is marked as a member's name.
pub(crate) fn names_member(outline: &Outline<'_>, element: &Element) -> bool {
    let is_profile = |href: &str| {
        href.split(['/', '?', '.', ';', '&']).any(|part| {
            matches!(part, "u" | "user" | "users" | "member" | "members" | "memberlist")
                || matches!(part, "profile" | "action=profile")
                || part.strip_prefix("user-").is_some_and(|id| id.parse::<u32>().is_ok())
        })
    };
    (element.marks.contains(Marks::USER)
        && outline.classes(element).any(|class| contains_ignoring_case(class, "name")))
        || outline.raw(element, Attr::Href).is_some_and(is_profile)
}

/// News sites and societies have such names too, so this alone makes no thread.
fn is_called_a_forum(page: &Metadata<'_>) -> bool {
    let host = page.url.as_ref().and_then(Url::host_str);
    [host, page.title.as_deref(), page.site_name.as_deref()].into_iter().flatten().any(|name| {
        let name = name.to_lowercase();
        ["forum", "community", "منتد", "ملتقى"].iter().any(|word| name.contains(word))
    })
}

/// A short post keeps its comments apart, however many it has.
fn is_from_a_blog(page: &Metadata<'_>) -> bool {
    page.has_type(&["NewsArticle", "BlogPosting", "Product"])
        || ["wordpress", "blogger"].iter().any(|name| page.generator.contains(name))
        || page.has_body_class(&["single", "single-post"])
        || page.is_news
        || page.is_product
}

fn first_h1(outline: &Outline<'_>) -> Option<usize> {
    outline.elements.iter().position(|element| element.tag == Tag::H1)
}

fn is_mostly_replies(outline: &Outline<'_>) -> bool {
    let (mut all, mut weight, mut count) = (0, 0, 0);
    let mut is_reply = vec![false; outline.elements.len()];
    // A class such as `comments-open` may be on the wrapper of an article and its headline.
    let headline = first_h1(outline);
    for (at, element) in outline.elements.iter().enumerate() {
        is_reply[at] = is_reply[element.parent]
            || (element.marks.contains(Marks::COMMENTS)
                && !headline.is_some_and(|headline| outline.contains(at, headline)));
    }
    for line in outline.lines.iter().filter(|line| line.is_prose()) {
        all += line.counts.weight;
        if is_reply[line.element] {
            weight += line.counts.weight;
            count += 1;
        }
    }
    let rest = all - weight;
    count >= FEWEST_REPLY_LINES && rest < OPENING_WEIGHT && weight > 4 * rest
}

/// Whether most of the page's prose is in elements of one kind, each of which has a member's name and a date.
fn is_mostly_posts(outline: &Outline<'_>, page: &Metadata<'_>) -> bool {
    let (elements, lines) = (&outline.elements, &outline.lines);
    let is_name = |element: &Element| !element.runs.is_empty() && names_member(outline, element);
    let names = Sums::new(elements.iter().map(|element| u32::from(is_name(element))));
    if names.total() < FEWEST_POSTS as u32 {
        return false;
    }
    let mut is_furniture = vec![false; elements.len()];
    for (at, element) in elements.iter().enumerate() {
        is_furniture[at] = is_furniture[element.parent] || element.marks.intersects(FURNITURE);
    }
    let prose = Sums::new(lines.iter().map(|line| {
        u32::from(line.is_prose() && !is_furniture[line.element]) * line.counts.weight
    }));
    let teasers = Sums::new(lines.iter().map(|line| u32::from(page.heads_a_teaser(outline, line))));
    let headline = first_h1(outline).map(|at| outline.lines_of(at).start);
    let mut kinds: HashMap<u32, Vec<usize>> = HashMap::default();
    for (at, element) in elements.iter().enumerate() {
        let span = outline.lines_of(at);
        if names.of(at..element.end) > 0
            && prose.of(span.clone()) > 0
            && teasers.of(span.clone()) == 0
            && headline.is_none_or(|line| line < span.start)
        {
            let posts = kinds.entry(element.kind).or_default();
            if posts.last().is_none_or(|&last| !outline.contains(last, at)) {
                posts.push(at);
            }
        }
    }
    kinds.values().filter(|posts| posts.len() >= FEWEST_POSTS).any(|posts| {
        let weight: u32 = posts.iter().map(|&post| prose.of(outline.lines_of(post))).sum();
        let is_dated = |&post: &usize| {
            lines[outline.lines_of(post)].iter().take(MAX_LINES_READ).any(|it| is_date(outline, it))
        };
        // Comments follow a story, where a thread begins with a post like the others.
        let introduction = prose.of(headline.unwrap_or(0)..outline.lines_of(posts[0]).start);
        (introduction < INTRODUCTION_WEIGHT || is_called_a_forum(page))
            && weight > prose.total() / 3 * 2
            && posts[..FEWEST_POSTS].iter().all(is_dated)
    })
}

/// Whether a line says when something was written.
pub(crate) fn is_date(outline: &Outline<'_>, line: &Line) -> bool {
    let is_time = |run: &Run<'_>| outline.elements[run.element].tag == Tag::Time;
    line.counts.weight <= DATE_WEIGHT
        && (outline.runs[line.runs.clone()].iter().any(is_time)
            || date::tells_when(&outline.text_of(line, 200)))
}
