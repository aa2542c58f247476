//! A page's links, with their text.

use url::Url;

use crate::content::Content;
use crate::metadata::resolve;
use crate::outline::{Element, Outline, push_words};
use crate::parse::MAX_ATTRIBUTE_BYTES;

const MAX_TEXT_BYTES: usize = 300;
const MAX_TOTAL_BYTES: usize = 16 << 20;

/// A link to another page, or to this one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// Where it leads: absolute, and without a fragment.
    pub url: String,
    /// The start of its text, else its image's `alt`. It may be empty.
    pub text: String,
    /// Whether its `rel` has `nofollow`, `ugc` or `sponsored`.
    pub nofollow: bool,
    /// Whether it stands in the main text, rather than in a menu or the like.
    pub in_main_text: bool,
}

pub(crate) fn links(outline: &Outline<'_>, content: &Content<'_>, base: Option<&Url>) -> Vec<Link> {
    let link = |(at, element): (usize, &Element<'_>)| {
        let href = element.node.attribute("href").filter(|_| element.tag() == "a")?;
        let was_cut = href.len() + char::MAX.len_utf8() > MAX_ATTRIBUTE_BYTES;
        let mut url = resolve(base, href).filter(|_| !was_cut)?;
        url.set_fragment(None);
        let mut text = outline.excerpt(element.runs.clone(), MAX_TEXT_BYTES);
        if text.is_empty() {
            let shown = outline.elements[at..element.end]
                .iter()
                .take(8)
                .filter(|inner| !inner.within.nosnippet);
            push_words(
                &mut text,
                shown.filter_map(|inner| inner.node.attribute("alt")).next().unwrap_or_default(),
            );
        }
        Some(Link {
            url: url.into(),
            text,
            nofollow: ["nofollow", "ugc", "sponsored"]
                .iter()
                .any(|word| element.node.lists("rel", word)),
            in_main_text: element.runs.clone().next().is_some_and(|run| content.has_run(run)),
        })
    };
    let mut total = 0;
    let fits = |link: &Link| {
        total += link.url.len() + link.text.len();
        total <= MAX_TOTAL_BYTES
    };
    outline.elements.iter().enumerate().filter_map(link).take_while(fits).collect()
}
