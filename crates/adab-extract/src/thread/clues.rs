//! What tells a forum, whose replies are its text, from a site with comments.

use url::Url;

use super::first_h1;
use crate::block::contains_ignoring_case;
use crate::html::Attr;
use crate::html::tree::Element;
use crate::marks::Marks;
use crate::metadata::Metadata;
use crate::outline::Outline;

const GENERATORS: [&str; 6] = ["discourse", "vbulletin", "phpbb", "mybb", "xenforo", "flarum"];
/// The parts of a thread's address.
const OF_THREADS: [&str; 9] = [
    "/threads/",
    "/thread/",
    "/thread-",
    "/showthread.php",
    "/viewtopic.php",
    "/questions/",
    "/discussion/",
    "/discussions/",
    "/comments/",
];
/// A link or a question that others discuss is no longer than this, which is about 300 words.
const OPENING_WEIGHT: u32 = 1500;
const FEWEST_REPLY_LINES: usize = 6;

/// Whether its metadata or its address says so, or it is little but replies.
pub(super) fn is_on_a_forum(outline: &Outline<'_>, page: &Metadata<'_>) -> bool {
    let is_forum_url = |url: &Url| {
        let (host, path) = (url.host_str().unwrap_or_default(), url.path());
        // A magazine's topics are numbered too, and have no members.
        let is_thread =
            || is_thread_url(url) || (is_numbered_topic(url) && members(outline).next().is_some());
        ["/forum/", "/forums/"].iter().any(|folder| path.contains(folder))
            || ["forum", "discuss"].iter().any(|name| host.starts_with(name))
            || is_thread()
    };
    page.is_forum
        || page.has_type(&["DiscussionForumPosting", "QAPage"])
        || GENERATORS.iter().any(|name| page.generator.contains(name))
        || [&page.url, &page.canonical].into_iter().flatten().any(is_forum_url)
        || (!is_from_a_blog(page) && is_mostly_replies(outline))
}

/// Whether it looks like the address of a thread.
pub(crate) fn is_address(url: &Url) -> bool {
    is_thread_url(url) || is_numbered_topic(url)
}

fn is_thread_url(url: &Url) -> bool {
    let is_numbered = |rest: &str| rest.split('/').any(|part| part.parse::<u32>().is_ok());
    OF_THREADS.iter().any(|part| url.path().contains(part))
        || url.path().strip_prefix("/t/").is_some_and(is_numbered)
        || url.query().is_some_and(|query| query.starts_with("topic="))
}

fn is_numbered_topic(url: &Url) -> bool {
    let is_numbered = |rest: &str| rest.split(['/', '-']).any(|part| part.parse::<u32>().is_ok());
    url.path().split_once("/topic/").is_some_and(|(_, rest)| is_numbered(rest))
}

/// Whether it names as many members as the shortest thread does.
pub(super) fn names_members(outline: &Outline<'_>) -> bool {
    members(outline).nth(1).is_some()
}

fn members<'a>(outline: &'a Outline<'_>) -> impl Iterator<Item = &'a Element> {
    outline.elements.iter().filter(|it| !it.runs.is_empty() && names_member(outline, it))
}

/// Whether it is a link to a member's profile, or is marked as a member's name.
pub(crate) fn names_member(outline: &Outline<'_>, element: &Element) -> bool {
    (element.marks.contains(Marks::USER)
        && outline.classes(element).any(|class| contains_ignoring_case(class, "name")))
        || outline.raw(element, Attr::Href).is_some_and(is_profile)
}

/// Whether it looks like the address of a member's profile.
pub(crate) fn is_profile(href: &str) -> bool {
    let is_of_members = |part: &str| {
        matches!(part, "u" | "user" | "users" | "member" | "members" | "memberlist")
            || matches!(part, "profile" | "action=profile")
            || part.strip_prefix("user-").is_some_and(|id| id.parse::<u32>().is_ok())
    };
    href.split(['/', '?', '.', ';', '&']).any(is_of_members)
        && !["login", "register"].iter().any(|action| href.contains(action))
}

/// News sites and societies have such names too, so this alone makes no thread.
pub(super) fn is_called_a_forum(page: &Metadata<'_>) -> bool {
    let host = page.url.as_ref().and_then(Url::host_str);
    [host, page.title.as_deref(), page.site_name.as_deref()].into_iter().flatten().any(|name| {
        let name = name.to_lowercase();
        ["forum", "community", "منتد", "ملتقى"].iter().any(|word| name.contains(word))
    })
}

/// A short post keeps its comments apart, however many it has.
pub(super) fn is_from_a_blog(page: &Metadata<'_>) -> bool {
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
