//! Tells whether a notice of rights is about the page, or about a picture, a theme or a quotation.

use std::ops::Range;

use crate::html::tree::Element;
use crate::html::{Attr, Tag};
use crate::marks::{self, Hint, Marks};
use crate::metadata::{Metadata, resolve};
use crate::outline::{Line, Outline};
use crate::words::is_letter_or_digit;

const CREDIT_CLASSES: [&str; 9] =
    ["caption", "credit", "photo", "image", "img", "figure", "thumb", "gallery", "picture"];
/// The beginnings of words for a picture, a theme and the like.
const PART_WORDS: &str = "photo image picture illustration icon logo flickr video music font emoji map openstreetmap \
    theme template design foto bild titelbild imagen immagin thème plantilla vorlage \
    صورة الصورة الصور تصوير قالب القالب تصميم التصميم أيقون الأيقون عکس фото изображени 사진";
const UNSPACED_PART_WORDS: [&str; 5] = ["写真", "画像", "图片", "照片", "圖片"];
/// The beginnings of words for what a page says.
const CONTENT_WORDS: &str = "text content contenu conteni conteúdo inhalt material النص النصوص المحتوى محتوى محتويات المواد текст материал";
const PAGE_PHRASES: [&str; 24] = [
    "this work",
    "this article",
    "this post",
    "this page",
    "this site",
    "this website",
    "this blog",
    "this document",
    "this book",
    "this story",
    "open access article",
    "open-access article",
    "هذا العمل",
    "هذا المصنف",
    "هذا المُصنَّف",
    "هذا المقال",
    "هذه المقالة",
    "هذه الصفحة",
    "هذا الموقع",
    "هذه المدونة",
    "cette œuvre",
    "esta obra",
    "dieses werk",
    "quest'opera",
];
const GRANT_WORDS: &str = "licen lizenz under available published رخص مرخص مرخّص برخصة لرخصة بموجب تحت متاح منشور sous bajo unter";

/// A link to a licence or a line about rights, with the words around it.
pub(super) struct Notice<'a> {
    outline: &'a Outline<'a>,
    element: usize,
    /// The line that it is on. A badge has none.
    line: Option<&'a Line>,
    /// In lower case.
    text: String,
    is_in_main_text: bool,
}

impl<'a> Notice<'a> {
    pub fn around(outline: &'a Outline<'a>, link: usize, kept: &[bool]) -> Self {
        let element = &outline.elements[link];
        let line = outline.lines_of(link).next().map(|line| &outline.lines[line]);
        // A badge is explained by the block that it stands in.
        let runs = line.map_or(&outline.elements[element.block].runs, |line| &line.runs);
        Self::new(
            outline,
            link,
            line,
            runs.start.max(element.runs.start.saturating_sub(12))..runs.end,
            kept,
        )
    }

    pub fn on_line(outline: &'a Outline<'a>, line: &'a Line, kept: &[bool]) -> Self {
        Self::new(outline, line.element, Some(line), line.runs.clone(), kept)
    }

    fn new(
        outline: &'a Outline<'a>,
        element: usize,
        line: Option<&'a Line>,
        runs: Range<usize>,
        kept: &[bool],
    ) -> Self {
        let at = outline.elements[element].runs.start;
        let is_kept = |run: usize| run < outline.runs.len() && kept[outline.line_of(run)];
        let is_in_main_text = is_kept(at) && (line.is_some() || is_kept(at.wrapping_sub(1)));
        Notice {
            outline,
            element,
            line,
            text: outline.excerpt(runs, 600).to_lowercase(),
            is_in_main_text,
        }
    }

    pub fn is_in_main_text(&self) -> bool {
        self.is_in_main_text
    }

    /// Whether it grants something for the page, as against mentioning a licence.
    pub fn speaks_of_the_page(&self) -> bool {
        let names_the_page = PAGE_PHRASES.iter().any(|phrase| self.text.contains(phrase));
        let grants = self.has_word(GRANT_WORDS);
        let weight = self.line.map_or(0, |line| line.counts.weight - line.linked);
        if self.has_mark(Marks::FOOTER | Marks::FOOTER_TAG) {
            // A bare name or badge will do in the footer, but not the credit of another's work.
            let is_credit = self.text.contains(" by ")
                && !self.text.contains("cc by")
                && !self.text.contains('©');
            return names_the_page
                || self.has_word(CONTENT_WORDS)
                || (!is_credit && (grants || weight < 60));
        }
        let is_badge = self.line.is_none() && !self.is_in_main_text;
        is_badge
            || (grants
                && (names_the_page
                    || (self.has_word(CONTENT_WORDS) && (!self.is_in_main_text || weight < 120))))
    }

    /// Whether it is the credit of a picture or a theme, or stands in a quotation or a reader's comment.
    pub fn is_about_a_part(&self, page: &Metadata<'_>) -> bool {
        let outline = self.outline;
        // Wrappers of the whole page have all sorts of classes.
        let is_near = |&at: &usize| {
            at > 0
                && outline.lines_of(at).len() <= 8
                && !matches!(outline.elements[at].tag, Tag::Body | Tag::Html)
        };
        let is_credit = |element: &Element| {
            let mut words = outline.classes(element).flat_map(marks::words);
            element.marks.contains(Marks::COMMENTS)
                || words
                    .any(|word| CREDIT_CLASSES.iter().any(|class| word.eq_ignore_ascii_case(class)))
        };
        let is_a_part = |element: &Element| {
            let about = outline.attribute(element, Attr::About).filter(|about| !about.is_empty());
            about.is_some_and(|about| resolve(page.base.as_ref(), &about) != page.url)
                || matches!(element.tag, Tag::Figure | Tag::Figcaption | Tag::Blockquote)
        };
        outline.lineage(self.element).any(|at| is_a_part(&outline.elements[at]))
            || outline
                .lineage(self.element)
                .take_while(is_near)
                .any(|at| is_credit(&outline.elements[at]))
            || self.speaks_of_a_part()
            || self.follows_a_picture()
    }

    /// Whether the sentence with the link names a part, and not the content too. A footer may credit a theme beside it.
    fn speaks_of_a_part(&self) -> bool {
        let own = self
            .outline
            .excerpt(self.outline.elements[self.element].runs.clone(), 600)
            .to_lowercase();
        let is_link = self.outline.elements[self.element].tag == Tag::A;
        let is_own = |sentence: &&str| {
            if is_link {
                !own.is_empty() && sentence.contains(&own)
            } else {
                super::reserves_rights(sentence)
            }
        };
        let mut sentences = self.text.split(" | ").flat_map(|part| part.split(". "));
        let (mut before, mut sentence) = ("", &*self.text);
        for next in &mut sentences {
            if is_own(&next) {
                sentence = next;
                break;
            }
            before = next;
        }
        let names_a_part = |text: &str| {
            has_word(text, PART_WORDS) || UNSPACED_PART_WORDS.iter().any(|word| text.contains(word))
        };
        let names_content = has_word(sentence, CONTENT_WORDS)
            || PAGE_PHRASES.iter().any(|phrase| sentence.contains(phrase));
        let is_theme =
            has_word(sentence, "theme template قالب") && !has_word(sentence, CONTENT_WORDS);
        is_theme || (!names_content && (names_a_part(sentence) || names_a_part(before)))
    }

    /// Whether its line comes straight after a picture other than a licence's badge or a footer's logo.
    fn follows_a_picture(&self) -> bool {
        let (outline, Some(line)) = (self.outline, self.line) else { return false };
        let before = outline.elements[..self.element].iter().rev().take(30);
        let before = before.take_while(|element| element.runs.start >= line.runs.start);
        let is_badge = |image: &Element| {
            let alt = outline.raw(image, Attr::Alt).unwrap_or_default().to_lowercase();
            let link = &outline.elements[image.parent];
            let addresses = [outline.raw(link, Attr::Href), outline.raw(image, Attr::Src)];
            outline.lists(link, Attr::Rel, "license")
                || addresses
                    .into_iter()
                    .flatten()
                    .any(|it| it.contains("creativecommons") || it.contains("licensebuttons"))
                || alt.contains("creative commons")
                || alt.starts_with("cc")
        };
        let is_in_furniture = outline
            .lineage(self.element)
            .any(|at| outline.elements[at].marks.hint() == Hint::Furniture);
        let names_the_page = PAGE_PHRASES.iter().skip(1).any(|phrase| self.text.contains(phrase));
        !is_in_furniture
            && !names_the_page
            && before.filter(|element| element.tag == Tag::Img).any(|image| !is_badge(image))
    }

    fn has_mark(&self, marks: Marks) -> bool {
        self.outline
            .lineage(self.element)
            .any(|at| self.outline.elements[at].marks.intersects(marks))
    }

    fn has_word(&self, stems: &str) -> bool {
        has_word(&self.text, stems)
    }
}

/// Whether a word of the text begins with one of the stems, which spaces separate.
fn has_word(text: &str, stems: &str) -> bool {
    let stems: Vec<&str> = stems.split_ascii_whitespace().collect();
    let mut words = text.split(|c| !is_letter_or_digit(c)).filter(|word| !word.is_empty());
    words.any(|word| stems.iter().any(|stem| word.starts_with(stem)))
}
