//! Finds the licence of a page as a whole, as against that of a picture in it.

use url::Url;

use crate::hint::{self, Hint};
use crate::metadata::{Metadata, is_license_link, is_rsl, resolve};
use crate::outline::{Element, Outline};
use crate::spdx::License;
use crate::tree::lists;

/// No page has more licence links than this that are about the page.
const MAX_ANCHORS: usize = 200;
const CREDIT_CLASSES: [&str; 9] =
    ["caption", "credit", "photo", "image", "img", "figure", "thumb", "gallery", "picture"];
const PICTURE_WORDS: [&str; 22] = [
    "photo",
    "image",
    "picture",
    "illustration",
    "icon",
    "logo",
    "flickr",
    "video",
    "music",
    "foto",
    "bild",
    "titelbild",
    "imagen",
    "immagin",
    "صورة",
    "الصورة",
    "الصور",
    "تصوير",
    "عکس",
    "фото",
    "изображени",
    "사진",
];
const UNSPACED_PICTURE_WORDS: [&str; 5] = ["写真", "画像", "图片", "照片", "圖片"];
const PAGE_WORDS: [&str; 10] = [
    "text",
    "content",
    "contenu",
    "conteni",
    "inhalt",
    "النص",
    "المحتوى",
    "محتوى",
    "текст",
    "материал",
];

/// Where a licence is stated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LicenseSource {
    /// In `<link rel=license>`, JSON-LD or a meta tag such as `DC.Rights`.
    Metadata,
    /// In a link with `rel=license`.
    RelLicense,
    /// In a notice or a badge that links to the licence.
    Notice,
    /// In the response's `Link` header: see [`license_in_link_header`].
    Header,
}

impl LicenseSource {
    /// The name that releases use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Metadata => "metadata",
            Self::RelLicense => "rel_license",
            Self::Notice => "notice",
            Self::Header => "header",
        }
    }
}

pub(crate) fn of_page(outline: &Outline<'_>, page: &Metadata) -> Option<(License, LicenseSource)> {
    let read = |written: &str| match License::named(written) {
        // A sentence, or a link to one on this page, names no licence.
        None if written.trim().contains(' ')
            || written.trim().is_empty()
            || written.starts_with('#') =>
        {
            None
        }
        None => resolve(page.base.as_ref(), written).map(License::at),
        named => named,
    };
    let anchors = outline
        .elements
        .iter()
        .enumerate()
        .filter(|(_, element)| element.tag() == "a" && is_license_link(element.node));
    let anchors = anchors.take(MAX_ANCHORS).filter(|&(at, _)| !is_about_a_part(outline, at, page));
    let (known, unknown): (Vec<License>, Vec<License>) = anchors
        .filter_map(|(_, element)| read(element.node.attribute("href")?))
        .partition(|license| license.spdx.is_some());
    // Beside a known licence, an unknown link in the body is commonly the site's own page about it.
    let stated = page.licenses.iter().filter_map(|written| read(written));
    let license = strictest(stated.clone().chain(known)).or_else(|| unknown.into_iter().next())?;
    let is_stated = stated.into_iter().any(|stated| stated == license);
    Some((license, if is_stated { LicenseSource::Metadata } else { LicenseSource::RelLicense }))
}

/// The licence in the values of a response's `Link` headers, as in `<URL>; rel="license"`.
///
/// `url` is that of the response. RSL documents, and links whose `anchor` is something else, do not count.
pub fn license_in_link_header<'a>(
    values: impl IntoIterator<Item = &'a str>,
    url: &str,
) -> Option<License> {
    let base = Url::parse(url).ok();
    let license = |link: &str| {
        let (target, parameters) = link.trim_start().strip_prefix('<')?.split_once('>')?;
        let parameter = |name: &str| {
            let mut pairs = split_unquoted(parameters, ';').filter_map(|pair| pair.split_once('='));
            pairs
                .find(|(key, _)| key.trim().eq_ignore_ascii_case(name))
                .map(|(_, value)| value.trim().trim_matches('"'))
        };
        let is_ours =
            parameter("anchor").is_none_or(|anchor| resolve(base.as_ref(), anchor) == base);
        let counts = lists(parameter("rel")?, "license")
            && !parameter("type").is_some_and(is_rsl)
            && is_ours;
        resolve(base.as_ref(), target).filter(|_| counts).map(License::at)
    };
    strictest(values.into_iter().flat_map(|value| split_unquoted(value, ',')).filter_map(license))
}

/// Splits at the separators that are outside `"…"` and `<…>`.
fn split_unquoted(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut closer, mut escaped) = (None, false);
    text.split(move |c: char| {
        match (closer, c) {
            _ if escaped => escaped = false,
            (Some('"'), '\\') => escaped = true,
            (Some(end), _) if c == end => closer = None,
            (None, '"') => closer = Some('"'),
            (None, '<') => closer = Some('>'),
            (None, _) => return c == separator,
            _ => {}
        }
        false
    })
}

fn strictest(licenses: impl Iterator<Item = License>) -> Option<License> {
    licenses.min_by_key(|license| std::cmp::Reverse(license.strictness()))
}

/// Whether a licence link is a picture's credit, or stands in a quotation or a reader's comment.
fn is_about_a_part(outline: &Outline<'_>, anchor: usize, page: &Metadata) -> bool {
    // Wrappers of the whole page have all sorts of classes.
    let near = |at: &usize| {
        outline.lines_of(*at).len() <= 8
            && !matches!(outline.elements[*at].tag(), "body" | "html" | "")
    };
    let is_credit = |element: &Element<'_>| {
        let mut words = hint::words(element.node.attribute("class").unwrap_or_default());
        element.hint == Hint::Comments
            || words.any(|word| {
                CREDIT_CLASSES.iter().any(|class| word.eq_ignore_ascii_case(class.as_bytes()))
            })
    };
    let is_a_part = |element: &Element<'_>| {
        let is_about_another = element.node.attribute("about").is_some_and(|about| {
            !about.is_empty() && resolve(page.base.as_ref(), about) != page.url
        });
        is_about_another || matches!(element.tag(), "figure" | "figcaption" | "blockquote")
    };
    outline.lineage(anchor).any(|at| is_a_part(&outline.elements[at]))
        || outline.lineage(anchor).take_while(near).any(|at| is_credit(&outline.elements[at]))
        || speaks_of_a_picture(outline, anchor)
        || follows_a_picture(outline, anchor)
}

fn speaks_of_a_picture(outline: &Outline<'_>, anchor: usize) -> bool {
    let element = &outline.elements[anchor];
    // A badge has no line of its own, and is explained by the block that it stands in.
    let runs = match outline.lines_of(anchor).next() {
        Some(line) => outline.lines[line].runs.clone(),
        None => outline.elements[element.block].runs.clone(),
    };
    let text = outline
        .excerpt(runs.start.max(element.runs.start.saturating_sub(12))..runs.end, 600)
        .to_lowercase();
    let has = |stems: &[&str]| {
        text.split(|c: char| !c.is_alphabetic())
            .any(|word| stems.iter().any(|stem| word.starts_with(stem)))
    };
    (has(&PICTURE_WORDS) || UNSPACED_PICTURE_WORDS.iter().any(|word| text.contains(word)))
        && !has(&PAGE_WORDS)
}

/// Whether the link's line comes straight after a picture other than a licence's badge or a footer's logo.
fn follows_a_picture(outline: &Outline<'_>, anchor: usize) -> bool {
    let Some(line) = outline.lines_of(anchor).next() else { return false };
    let line_start = outline.lines[line].runs.start;
    let before = outline.elements[..anchor]
        .iter()
        .rev()
        .take(30)
        .take_while(|element| element.runs.start >= line_start);
    let is_badge = |image: &Element<'_>| {
        let alt = image.node.attribute("alt").unwrap_or_default().to_lowercase();
        is_license_link(outline.elements[image.parent].node)
            || alt.contains("creative commons")
            || alt.starts_with("cc")
    };
    let in_footer = outline.lineage(anchor).any(|at| outline.elements[at].hint == Hint::Furniture);
    !in_footer && before.filter(|element| element.tag() == "img").any(|image| !is_badge(image))
}
