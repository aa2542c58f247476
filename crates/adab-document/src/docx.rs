//! DOCX: the paragraphs, lists and tables of the main part, and then its notes.

use adab_scan::xml::{Element, Step};
use foldhash::HashMap;
use quick_xml::escape::escape;

use crate::html::Metadata;
use crate::package::Package;
use crate::{Document, NoText};

pub(crate) const BODY: &str = "word/document.xml";

pub(crate) fn read(package: &mut Package<'_>) -> Result<Document, NoText> {
    let mut metadata = Metadata::default();
    package.walk("docProps/core.xml", |step, element, _| {
        if step == Step::Close {
            metadata.add_dublin_core(element);
        }
    })?;
    let mut writer = Writer { heading_levels: heading_levels(package)?, ..Writer::default() };
    for part in [BODY, "word/footnotes.xml", "word/endnotes.xml"] {
        package.walk(part, |step, element, ancestors| {
            // Deleted text is no longer said, and a fallback repeats the drawing beside it.
            let is_left_out =
                |it: &Element<'_>| matches!(it.local_name(), "del" | "moveFrom" | "Fallback");
            match step {
                _ if ancestors.iter().any(is_left_out) => {}
                Step::Open => {
                    writer.open(element, ancestors.last().map_or("", Element::local_name))
                }
                Step::Close => writer.close(element),
            }
        })?;
        writer.set_in_list(false);
    }
    Ok(Document { html: metadata.page(&writer.html), truncated: false })
}

/// The heading styles by their ids. An id is in the author's language, but the name behind it is always English.
fn heading_levels(package: &mut Package<'_>) -> Result<HashMap<String, u8>, NoText> {
    let mut levels = HashMap::default();
    package.walk("word/styles.xml", |step, element, ancestors| {
        if step == Step::Open && element.is("name") {
            let name = element.attribute("val").unwrap_or_default().to_ascii_lowercase();
            let level = match name.strip_prefix("heading ") {
                Some(level) => level.parse().ok(),
                None => (name == "title").then_some(1),
            };
            levels.extend(ancestors.last().and_then(|style| style.attribute("styleId")).zip(level));
        }
    })?;
    Ok(levels)
}

#[derive(Default)]
struct Writer {
    heading_levels: HashMap<String, u8>,
    html: String,
    /// The open paragraphs. A text box puts one inside another.
    paragraphs: Vec<Paragraph>,
    run: Run,
    in_list: bool,
}

#[derive(Default)]
struct Paragraph {
    html: String,
    heading_level: Option<u8>,
    is_list_item: bool,
}

/// The properties of the open run of text.
#[derive(Default)]
struct Run {
    is_hidden: bool,
    /// The element that gives the run its meaning, such as `sup`.
    tag: Option<&'static str>,
}

impl Writer {
    fn open(&mut self, element: &Element<'_>, parent: &str) {
        let value = || element.attribute("val").unwrap_or_default();
        let is_on = || !matches!(&*value(), "0" | "false" | "off");
        match (element.local_name(), self.paragraphs.last_mut()) {
            ("p", _) => self.paragraphs.push(Paragraph::default()),
            ("r", _) => self.run = Run::default(),
            ("tbl", _) => self.push_table_tag("<table>"),
            ("tr", _) => self.push_table_tag("<tr>"),
            ("tc", _) => self.push_table_tag("<td>"),
            ("pStyle", Some(paragraph)) => {
                paragraph.heading_level = self.heading_levels.get(&value()).copied();
            }
            ("numId", Some(paragraph)) => paragraph.is_list_item = is_on(),
            ("vanish", _) => self.run.is_hidden = is_on(),
            ("strike" | "dstrike", _) if is_on() => self.run.tag = Some("del"),
            ("vertAlign", _) if value() == "superscript" => self.run.tag = Some("sup"),
            ("vertAlign", _) if value() == "subscript" => self.run.tag = Some("sub"),
            ("tab", Some(paragraph)) if parent == "r" => paragraph.html.push(' '),
            ("br" | "cr", Some(paragraph)) => paragraph.html += "<br>",
            ("noBreakHyphen", Some(paragraph)) => paragraph.html.push('-'),
            _ => {}
        }
    }

    fn close(&mut self, element: &Element<'_>) {
        match (element.local_name(), self.paragraphs.last_mut()) {
            ("t", Some(paragraph)) if !self.run.is_hidden => {
                let text = escape(element.untrimmed_text());
                match self.run.tag {
                    Some(tag) => paragraph.html.extend(["<", tag, ">", &text, "</", tag, ">"]),
                    None => paragraph.html += &text,
                }
            }
            ("p", _) => self.end_paragraph(),
            ("tc", _) => self.push_table_tag("</td>"),
            ("tbl", _) => self.push_table_tag("</table>"),
            _ => {}
        }
    }

    fn end_paragraph(&mut self) {
        let Some(paragraph) = self.paragraphs.pop().filter(|it| !it.html.is_empty()) else {
            return;
        };
        let tag = match paragraph.heading_level {
            Some(level) => format!("h{}", level.clamp(1, 6)),
            None if paragraph.is_list_item => "li".to_owned(),
            None => "p".to_owned(),
        };
        self.set_in_list(tag == "li");
        self.html.extend(["<", &tag, ">", &paragraph.html, "</", &tag, ">\n"]);
    }

    fn push_table_tag(&mut self, tag: &str) {
        self.set_in_list(false);
        self.html += tag;
    }

    fn set_in_list(&mut self, in_list: bool) {
        if std::mem::replace(&mut self.in_list, in_list) != in_list {
            self.html += if in_list { "<ul>" } else { "</ul>" };
        }
    }
}
