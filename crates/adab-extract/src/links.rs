//! A page's links, with their text.

use url::Url;

use crate::html::tree::{Element, Within};
use crate::html::{Attr, Tag};
use crate::metadata::{MAX_VALUE_BYTES, resolve};
use crate::outline::Outline;
use crate::words::squeeze;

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

/// Which of a page's links to list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WantedLinks {
    /// Every one.
    #[default]
    All,
    /// Those whose text is one of the page's headings, which tell a listing from an article.
    OfHeadings,
    /// No link.
    None,
}

/// The links whose text `is_wanted`. `kept` says which lines are main text.
pub(crate) fn links(
    outline: &Outline<'_>,
    kept: &[bool],
    base: Option<&Url>,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<Link> {
    let link = |(at, element): (usize, &Element)| {
        if element.tag != Tag::A || element.within.contains(Within::UNSEEN) {
            return None;
        }
        let href =
            outline.attribute(element, Attr::Href).filter(|href| href.len() < MAX_VALUE_BYTES)?;
        let mut text = outline.excerpt(element.runs.clone(), MAX_TEXT_BYTES);
        if text.is_empty() {
            let mut inside = outline.elements[at..element.end].iter().take(8);
            let alt =
                inside.find_map(|inner| outline.attribute(inner, Attr::Alt)).unwrap_or_default();
            text = squeeze(&alt[..alt.floor_char_boundary(MAX_TEXT_BYTES)]);
        }
        if !is_wanted(&text) {
            return None;
        }
        let mut url = resolve(base, &href)?;
        url.set_fragment(None);
        Some(Link {
            url: url.into(),
            text,
            nofollow: ["nofollow", "ugc", "sponsored"]
                .iter()
                .any(|word| outline.lists(element, Attr::Rel, word)),
            in_main_text: outline.lines_of(at).next().is_some_and(|line| kept[line]),
        })
    };
    let mut total = 0;
    let fits = |link: &Link| {
        total += link.url.len() + link.text.len();
        total <= MAX_TOTAL_BYTES
    };
    outline.elements.iter().enumerate().filter_map(link).take_while(fits).collect()
}
