//! What an element's tag, role, class and id say about its purpose.

use crate::outline::{Element, Within, is_block};
use crate::tree::Node;

/// In rising order of how surely the element is not main text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hint {
    None,
    /// Beside the point in a news article, but part of the text in a manual: a sidebar, a caption.
    Aside,
    /// Menus, adverts, buttons, and whatever is hidden.
    Furniture,
    Comments,
}

pub(crate) fn of(node: &Node, parent: &Node, within: Within) -> Hint {
    let tag = &**node.tag();
    let by_tag = match tag {
        "html" | "body" | "main" => return Hint::None,
        "nav" | "footer" | "button" | "dialog" | "noscript" | "label" => Hint::Furniture,
        "aside" | "header" | "figcaption" | "form" => Hint::Aside,
        _ => Hint::None,
    };
    let by_role = match node.attribute("role").unwrap_or_default() {
        "navigation" | "banner" | "contentinfo" | "dialog" | "alertdialog" | "menu" | "menubar"
        | "search" | "toolbar" | "tooltip" => Hint::Furniture,
        "complementary" => Hint::Aside,
        _ if is_hidden(node) => Hint::Furniture,
        _ => Hint::None,
    };
    // In code, classes name syntax. In and around headings, ids repeat the heading's words.
    let is_anchor = within.heading
        || matches!(tag, "a" | "dt")
        || (tag == "section" && parent.tag() == "section");
    let id =
        node.attribute("id").filter(|id| !is_anchor && !id.contains('.') && words(id).count() <= 3);
    let classes = node.attribute("class").unwrap_or_default().split_ascii_whitespace();
    let names = classes.chain(id).chain(node.attribute("itemprop")).filter(|_| !within.code);
    match names.map(of_name).fold(by_tag.max(by_role), Hint::max) {
        // A few words are a count of comments, or a remark in a listing.
        Hint::Comments if !is_block(tag) && !tag.contains('-') => Hint::Aside,
        hint => hint,
    }
}

fn is_hidden(node: &Node) -> bool {
    let hides = |style: &str| {
        let style = style.to_ascii_lowercase().replace(' ', "");
        style.contains("display:none") || style.contains("visibility:hidden")
    };
    node.attribute("hidden").is_some_and(|value| value != "until-found")
        || node.attribute("aria-hidden") == Some("true")
        || node.attribute("style").is_some_and(hides)
}

fn of_name(name: &str) -> Hint {
    if matches!(
        name,
        "hidden"
            | "sr-only"
            | "visually-hidden"
            | "visuallyhidden"
            | "screen-reader-text"
            | "headerlink"
            | "doc-anchor"
    ) {
        return Hint::Furniture;
    }
    let mut hint = Hint::None;
    let mut buffer = [0; 16];
    for (at, word) in words(name).enumerate() {
        let Some(lower) = buffer.get_mut(..word.len()) else { continue };
        lower.copy_from_slice(word);
        lower.make_ascii_lowercase();
        match &*lower {
            // What follows is a topic or a state, as in `tag-social` and `has-sidebar`.
            b"tag" | b"category" if at == 0 => break,
            b"widget" if at == 0 => hint = Hint::Aside,
            // A quoted post is part of the text, and a long name is a sentence about something else.
            b"embed" => return Hint::None,
            _ if at > 4 => return Hint::None,
            b"has" | b"with" | b"no" | b"not" | b"is" => break,
            word => hint = hint.max(of_word(word)),
        }
    }
    hint
}

fn of_word(word: &[u8]) -> Hint {
    match word {
        b"comment" | b"comments" | b"commentlist" | b"disqus" | b"respond" | b"replies" => {
            Hint::Comments
        }
        b"navigation" | b"navbar" | b"menu" | b"submenu" | b"toolbar" | b"breadcrumb"
        | b"breadcrumbs" | b"pagination" | b"pager" | b"skip" | b"footer" | b"masthead"
        | b"banner" | b"copyright" | b"ad" | b"ads" | b"advert" | b"advertisement"
        | b"advertising" | b"adsense" | b"sponsor" | b"sponsored" | b"promo" | b"cta"
        | b"outbrain" | b"taboola" | b"share" | b"shares" | b"sharing" | b"sharedaddy"
        | b"addthis" | b"likes" | b"related" | b"relatedposts" | b"recommended"
        | b"recommendations" | b"popular" | b"trending" | b"recirc" | b"newsletter"
        | b"subscribe" | b"subscription" | b"signup" | b"login" | b"cookie" | b"cookies"
        | b"consent" | b"gdpr" | b"modal" | b"popup" | b"noprint" | b"nocontent"
        | b"editsection" => Hint::Furniture,
        _ if word.ends_with(b"nav") || word.starts_with(b"nav") && word.len() <= 9 => {
            Hint::Furniture
        }
        b"sidebar" | b"aside" | b"rail" | b"header" | b"social" | b"teaser" | b"caption"
        | b"credit" | b"credits" | b"gallery" | b"slideshow" | b"carousel" | b"meta"
        | b"byline" | b"author" | b"bio" | b"date" | b"timestamp" | b"tags" | b"btn"
        | b"button" | b"disclaimer" => Hint::Aside,
        _ => Hint::None,
    }
}

/// The words of `post-footer`, `post_footer2` or `postFooter`.
pub(crate) fn words(name: &str) -> impl Iterator<Item = &[u8]> {
    let joined = |a: &u8, b: &u8| {
        a.is_ascii_alphabetic()
            && (b.is_ascii_lowercase() || (a.is_ascii_uppercase() && b.is_ascii_uppercase()))
    };
    name.as_bytes().chunk_by(joined).filter(|word| word[0].is_ascii_alphabetic())
}

pub(crate) fn is_marked_main(element: &Element<'_>) -> bool {
    element.tag() == "main"
        || element.node.lists("role", "main")
        || element.node.lists("itemprop", "articleBody")
}

/// Whether an element has one of the usual classes for the text of a post.
pub(crate) fn is_marked_body(element: &Element<'_>) -> bool {
    let mut classes = element.node.attribute("class").unwrap_or_default().split_ascii_whitespace();
    classes.any(|class| {
        matches!(
            class,
            "entry-content" | "post-body" | "post-content" | "article-body" | "article-content"
        )
    })
}

/// Whether an element is a part of a document's own structure, in HTML's words or DocBook's.
pub(crate) fn is_division(element: &Element<'_>) -> bool {
    const CLASSES: [&str; 9] = [
        "section", "sect1", "sect2", "sect3", "chapter", "appendix", "preface", "book", "refentry",
    ];
    is_marked_main(element)
        || element.tag() == "article"
        || element.node.attribute("class").is_some_and(|class| CLASSES.contains(&class))
}
