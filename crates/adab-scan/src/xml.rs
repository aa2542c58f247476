//! A forgiving walk over XML, shared by sitemaps, licences, embedded metadata and documents.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::{Limit, MAX_XML_DEPTH};

/// An element. Entities of a DTD are never expanded.
pub struct Element<'a> {
    start: BytesStart<'a>,
    /// The length of its name without the prefix.
    local_length: usize,
    /// The text directly inside it, complete at [`Step::Close`].
    text: String,
    keeps_space: bool,
}

impl Element<'_> {
    /// The name as written, prefix included.
    pub fn name(&self) -> &str {
        self.start.name().into_inner()
    }

    /// The name without its prefix.
    pub fn local_name(&self) -> &str {
        &self.name()[self.name().len() - self.local_length..]
    }

    /// Whether it has this name, whatever the prefix and the letter case.
    pub fn is(&self, name: &str) -> bool {
        self.local_name().eq_ignore_ascii_case(name)
    }

    /// The text directly inside it, trimmed.
    pub fn text(&self) -> &str {
        self.text.trim()
    }

    /// The same with its spaces, which are whole where the element has `xml:space`.
    pub fn untrimmed_text(&self) -> &str {
        &self.text
    }

    /// Names as written, and trimmed values.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, String)> {
        let mut attributes = self.start.html_attributes();
        // Looking for repeated names would take quadratic time.
        attributes.with_checks(false);
        attributes.map_while(Result::ok).map(|it| (it.key.into_inner(), unescape(it.value.trim())))
    }

    /// The value of the attribute that has this name, whatever the prefix and the letter case.
    pub fn attribute(&self, name: &str) -> Option<String> {
        self.attributes().find(|it| split_name(it.0).1.eq_ignore_ascii_case(name)).map(|it| it.1)
    }
}

/// The prefix, which may be empty, and the local name.
pub(crate) fn split_name(name: &str) -> (&str, &str) {
    name.split_once(':').unwrap_or(("", name))
}

/// A bare `&`, which sites often leave in URLs, stays.
fn unescape(text: &str) -> String {
    htmlize::unescape_attribute(text).into_owned()
}

/// Where a walk is in an element.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// At its start tag.
    Open,
    /// At its end tag.
    Close,
}

/// Calls `visit` as each element opens and closes, with the element and its ancestors, outermost
/// first. Stops at broken markup, and returns whether the document was whole.
pub fn walk<'a>(
    xml: &'a str,
    mut visit: impl FnMut(Step, &Element<'a>, &[Element<'a>]) -> Result<(), Limit>,
) -> Result<bool, Limit> {
    let mut reader = Reader::from_str(xml);
    let config = reader.config_mut();
    config.allow_dangling_amp = true;
    config.allow_unmatched_ends = true;
    config.check_end_names = false;
    config.expand_empty_elements = true;
    let mut open: Vec<Element<'a>> = Vec::new();
    let mut whole = true;
    loop {
        let text = match reader.read_event() {
            Ok(Event::Start(_)) if open.len() == MAX_XML_DEPTH => return Err(Limit::XmlDepth),
            Ok(Event::Start(start)) => {
                let local_length = split_name(start.name().into_inner()).1.len();
                let keeps_space = start.contains("xml:space");
                let element = Element { start, local_length, text: String::new(), keeps_space };
                visit(Step::Open, &element, &open)?;
                open.push(element);
                continue;
            }
            Ok(Event::End(end)) => {
                // Elements left open inside this one, such as a <br> in a feed, end with it.
                let name = end.name().into_inner();
                let index = open.iter().rposition(|it| it.name().eq_ignore_ascii_case(name));
                whole &= index.is_some_and(|index| index + 1 == open.len());
                if let Some(index) = index {
                    visit(Step::Close, &open[index], &open[..index])?;
                    open.truncate(index);
                }
                continue;
            }
            Ok(Event::Text(text)) => text.into_inner(),
            Ok(Event::CData(text)) => text.into_inner(),
            Ok(Event::GeneralRef(name)) => {
                Cow::Owned(unescape(&format!("&{};", name.into_inner())))
            }
            Ok(Event::Eof) => return Ok(whole && open.is_empty()),
            Ok(_) => continue,
            Err(_) => return Ok(false),
        };
        if let Some(element) = open.last_mut() {
            let is_leading = element.text.is_empty() && !element.keeps_space;
            element.text.push_str(if is_leading { text.trim_start() } else { &text });
        }
    }
}
