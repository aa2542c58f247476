//! Tells a thread, whose replies are its text, from an article with comments.

use url::Url;

use super::Metadata;
use crate::html::Tag;
use crate::marks::Marks;
use crate::outline::Outline;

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
const FEWEST_REPLY_LINES: usize = 6;

pub(super) fn is_one(outline: &Outline<'_>, page: &Metadata<'_>) -> bool {
    page.has_type(&["DiscussionForumPosting", "QAPage"])
        || GENERATORS.iter().any(|name| page.generator.contains(name))
        || page.url.as_ref().is_some_and(is_on_a_forum)
        || (!is_from_a_blog(page) && is_mostly_replies(outline))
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

/// A short post keeps its comments apart, however many it has.
fn is_from_a_blog(page: &Metadata<'_>) -> bool {
    page.has_type(&["NewsArticle", "BlogPosting", "Product"])
        || ["wordpress", "blogger"].iter().any(|name| page.generator.contains(name))
        || page.has_body_class(&["single", "single-post"])
        || page.is_news
        || page.is_product
}

fn is_mostly_replies(outline: &Outline<'_>) -> bool {
    let (mut all, mut weight, mut count) = (0, 0, 0);
    let mut is_reply = vec![false; outline.elements.len()];
    // A class such as `comments-open` may be on the wrapper of an article and its headline.
    let headline = outline.elements.iter().position(|element| element.tag == Tag::H1);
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
