//! Chooses the images that belong to the main text, and finds their addresses.

use std::borrow::Cow;
use std::collections::VecDeque;

use foldhash::HashSet;

use super::Writer;
use super::inline::push_escaped;
use crate::html::tree::{Element, Within};
use crate::html::{Attr, Tag};
use crate::marks::{self, Hint, Marks};
use crate::outline::Outline;
use crate::words::squeeze;

const MAX_IMAGES: usize = 2000;
/// A narrower image is an icon or a counter.
const LEAST_WIDTH: u32 = 50;
const CAPTION_LINES: usize = 2;
const OTHER_PARTS: Marks = Marks::AUTHOR.union(Marks::USER).union(Marks::TEASER).union(Marks::CARD);
const ORNAMENTS: [&str; 7] = ["icon", "emoji", "smiley", "smilie", "avatar", "logo", "spacer"];

/// The images of the main text, in order.
pub(super) fn find(outline: &Outline<'_>, kept: &[bool]) -> VecDeque<usize> {
    let mut seen = HashSet::default();
    // Of a picture's copies for several screens, or for browsers without scripts, one is enough.
    let is_new = |&at: &usize| {
        let image = &outline.elements[at];
        let alt = outline.raw(image, Attr::Alt).filter(|alt| !alt.is_empty());
        address(outline, image).is_some_and(|address| {
            seen.insert((image.runs.start, alt.map_or(address, Cow::Borrowed)))
        })
    };
    let images = (0..outline.elements.len()).filter(|&at| outline.elements[at].tag == Tag::Img);
    let images = images.take(MAX_IMAGES).filter(|&at| !is_ornament(outline, &outline.elements[at]));
    images.filter(|&at| is_in_main_text(outline, at, kept)).filter(is_new).collect()
}

fn is_ornament(outline: &Outline<'_>, image: &Element) -> bool {
    let width = outline.raw(image, Attr::Width).and_then(|width| width.parse::<u32>().ok());
    let mut words = outline.classes(image).flat_map(marks::words);
    width.is_some_and(|width| width < LEAST_WIDTH)
        || outline.classes(image).any(|class| class.starts_with("mwe-math"))
        || image.within.intersects(Within::UNSEEN | Within::HEADING | Within::CODE)
        || words.any(|word| ORNAMENTS.iter().any(|it| word.eq_ignore_ascii_case(it)))
}

/// Whether it stands next to main text in one element, and is not marked as something else on the way up to that.
fn is_in_main_text(outline: &Outline<'_>, image: usize, kept: &[bool]) -> bool {
    let place = outline.elements[image].runs.start;
    for at in outline.lineage(image).skip(1) {
        let element = &outline.elements[at];
        let marks = element.marks.difference(Marks::NOSCRIPT);
        let is_kept = |run: usize| element.runs.contains(&run) && kept[outline.line_of(run)];
        let is_page = matches!(element.tag, Tag::Body | Tag::Html) || at == 0;
        let (follows_text, precedes_text) = (is_kept(place.wrapping_sub(1)), is_kept(place));
        if follows_text || (precedes_text && !is_page) {
            return true;
        }
        if marks.hint() >= Hint::Furniture || marks.intersects(OTHER_PARTS) {
            return false;
        }
        // A caption may be left out where its picture is not, so the text may be a few lines away.
        let lines = outline.lines_of(at);
        if lines.len() > CAPTION_LINES {
            let next = outline.line_of(place.min(element.runs.end - 1));
            let before = next.saturating_sub(CAPTION_LINES + 1).max(lines.start)..next;
            let after = next..(next + CAPTION_LINES + 1).min(lines.end);
            return kept[before].contains(&true) && kept[after].contains(&true);
        }
    }
    false
}

/// Pages that load images late have a placeholder in `src`.
fn address<'a>(outline: &Outline<'a>, image: &Element) -> Option<Cow<'a, str>> {
    [Attr::LazySrc, Attr::Src, Attr::Srcset].into_iter().find_map(|attribute| {
        let value = outline.raw(image, attribute)?.trim();
        let address = match attribute {
            Attr::Srcset => value.split_ascii_whitespace().next()?.trim_end_matches(','),
            _ => value,
        };
        let is_real = !address.is_empty() && !address.starts_with("data:");
        is_real.then(|| htmlize::unescape_attribute(address))
    })
}

impl Writer<'_> {
    /// Writes each waiting image that comes no later than this run, as a paragraph in the containers that it is in.
    pub(super) fn images_up_to(&mut self, run: usize) {
        let outline = self.outline;
        while let Some(at) = self.images.pop_front_if(|at| outline.elements[*at].runs.start <= run)
        {
            let image = &outline.elements[at];
            let Some(url) = address(outline, image).and_then(|address| self.target(&address))
            else {
                continue;
            };
            self.containers.retain(|&(container, _)| outline.contains(container, at));
            let indent = self.indent();
            if !self.text.is_empty() {
                self.text.extend(["\n", indent.trim_end(), "\n"]);
            }
            self.text.extend([&indent, "!["]);
            let alt = squeeze(&outline.attribute(image, Attr::Alt).unwrap_or_default());
            push_escaped(&mut self.text, &alt, false);
            self.text.extend(["](", &url, ")"]);
        }
    }
}
