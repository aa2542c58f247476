//! Tells how a response holds refused text, and so what of it the archive may keep after a takedown.

use adab_extract::{Extract, Source};
use url::Url;

use super::cut::GAP;
use super::markup::{Markup, Piece, pieces, without_markup};
use super::words::{STRIDE, words};
use super::{RefusedText, Role, Windows, is_feed, loose_text};
use crate::page_key;

/// A response that holds refused text.
pub enum Holder {
    /// A feed, or a file that has no main text.
    File,
    /// A listing or a front page.
    Listing,
    /// A page or a document that is mostly that text.
    Copy(Box<Extract>),
    /// One that is mostly its own.
    Quote,
}

/// All the words of a response, menus included, unless it is a binary file that is no document.
pub(crate) fn all_text(source: &Source<'_>) -> Option<String> {
    match source.rendered {
        Some(rendered) => loose_text(Some("text/html; charset=utf-8"), rendered),
        None if source.is_document() => Some(source.read()?.text),
        None => loose_text(source.content_type, source.body),
    }
}

impl Windows {
    /// Those of all the words in a response. Only a document is extracted for that.
    pub fn of_source(source: &Source<'_>) -> Self {
        Self::of(&all_text(source).unwrap_or_default())
    }
}

impl RefusedText {
    /// How a response with [these windows](Windows::of_source) holds the text, if it does.
    pub fn holder(&self, source: &Source<'_>, url: &Url, windows: &Windows) -> Option<Holder> {
        // Each window may take the words on both its sides with it.
        let most_words: usize = self.covered(windows).map(|new| new + 2 * (STRIDE - 1)).sum();
        if most_words == 0 {
            return None;
        }
        if is_feed(source.content_type, source.body) {
            return Some(Holder::File);
        }
        let Some(page) = source.read() else { return Some(Holder::File) };
        // A front page shows the latest post, and some sites name it as every page's canonical URL.
        let is_front_page = !page_key(url).contains(['/', '?']);
        let is_much_longer = || words(&page.text).nth(2 * most_words).is_some();
        Some(if is_front_page || Role::of(&page, url) == Role::Listing {
            Holder::Listing
        } else if !is_much_longer() && self.find(&page.text).are_most() {
            Holder::Copy(Box::new(page))
        } else {
            Holder::Quote
        })
    }

    /// A listing's HTML without the refused passages, or `None` if some would still be there.
    pub fn cut_html(&self, html: &str) -> Option<String> {
        let passages = self.find_in(&without_markup(html, Markup::Blanked), Role::Listing);
        let mut rest = String::with_capacity(html.len());
        let mut copied = 0;
        for range in passages.ranges {
            rest.extend([&html[copied..range.start], GAP]);
            // The tags stay, so that what follows keeps its place in the page.
            for piece in pieces(&html[range.clone()]) {
                if let Piece::Tag(tag) = piece {
                    rest.push_str(tag);
                }
            }
            copied = range.end;
        }
        rest.push_str(&html[copied..]);

        // A description or a tooltip is an attribute's value, and goes with its tag.
        let holds =
            |markup: &str| self.is_in(&Windows::of(&without_markup(markup, Markup::Dropped)));
        let kept = pieces(&rest).map(|piece| match piece {
            Piece::Tag(tag) if holds(&tag[1..].replace('=', " ")) => "",
            Piece::Tag(text) | Piece::Text(text) => text,
        });
        Some(kept.collect::<String>()).filter(|rest| !holds(rest))
    }
}
