//! Really Simple Licensing (RSL 1.0) documents, as plain data.

use std::sync::LazyLock;

use regex::Regex;

use crate::broken_meta::unquoted;
use crate::xml::{self, Element, Step, split_name};
use crate::{Limit, decode};

/// A licence document.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rsl {
    /// How long a copy may be used.
    pub max_age_days: Option<u32>,
    /// Its `<content>` elements.
    pub contents: Vec<RslContent>,
}

/// The licences of some URLs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RslContent {
    /// A robots.txt pattern. Empty means whatever the document is attached to.
    pub url: String,
    /// A licence server, from which a token must be had.
    pub server: Option<String>,
    /// Its `<license>` elements.
    pub licenses: Vec<RslLicense>,
}

/// One set of terms.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RslLicense {
    /// Closed lists of what is allowed.
    pub permits: Vec<RslTerms>,
    /// What is refused.
    pub prohibits: Vec<RslTerms>,
    /// The type of each `<payment>` in lower case, which is empty where it has none. Empty without any.
    pub payments: Vec<String>,
    /// Whether it names an amount other than zero.
    pub priced: bool,
    /// Whether it has a duty to report.
    pub reporting: bool,
    /// Whether a payment has terms of its own or accepts some means of paying.
    pub custom: bool,
    /// Whether it has an element that RSL does not define, which may be a misspelt refusal.
    pub has_unknown: bool,
    /// The URL of a standard licence, such as one of Creative Commons.
    pub standard: Option<String>,
}

/// A `<permits>` or a `<prohibits>`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RslTerms {
    /// `usage` (the default), `user` or `geo`.
    pub kind: String,
    /// In lower case.
    pub tokens: Vec<String>,
}

/// Why a licence was not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RslError {
    /// It is nested too deeply.
    #[error(transparent)]
    Limit(#[from] Limit),
    /// It has no `<rsl>` element.
    #[error("not an RSL document")]
    NotRsl,
    /// Its markup is broken or cut short, so a prohibition may be missing.
    #[error("the RSL document is not well-formed")]
    Malformed,
}

/// Reads a licence document, with any namespace prefix and in any encoding.
pub fn read_rsl(xml: &[u8]) -> Result<Rsl, RslError> {
    let text = decode(xml, Some("text/xml")).text;
    // A script in XHTML wraps its text.
    let unwrapped = text.trim().strip_prefix("<![CDATA[").and_then(|it| it.strip_suffix("]]>"));
    let mut root = None;
    let mut contents = Contents::default();
    let whole = xml::walk(unwrapped.unwrap_or(&text), |step, element, parents| {
        if root.is_some() {
            contents.visit(step, element, parents);
        } else if element.is("rsl") {
            let max_age_days = element.attribute("max-age").and_then(|days| days.parse().ok());
            root = Some(Rsl { max_age_days, contents: Vec::new() });
        }
        Ok(())
    })?;
    let root = root.ok_or(RslError::NotRsl)?;
    if whole { Ok(Rsl { contents: contents.found, ..root }) } else { Err(RslError::Malformed) }
}

/// The prefix that RSL's elements have inside another document, if it has any. It may be empty.
pub(crate) fn prefix_in(xml: &str) -> Option<&str> {
    static DECLARED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)xmlns(?::([\w.-]+))?\s*=\s*["']https?://(?:www\.)?rslstandard\.org"#)
            .expect("valid")
    });
    if xml.contains("<rsl:") {
        return Some("rsl");
    }
    let declaration = xml.contains("rslstandard.org").then(|| DECLARED.captures(xml))??;
    Some(declaration.get(1).map_or("", |prefix| prefix.as_str()))
}

/// The licence that an XMP packet or an EPUB's package holds, as a document of its own.
pub(crate) fn document_in(xml: &str) -> Option<String> {
    let name = match prefix_in(xml)? {
        "" => "content".to_owned(),
        prefix => format!("{prefix}:content"),
    };
    let contents = &xml[xml.find(&format!("<{name}"))?..];
    let end_tag = format!("</{name}>");
    let end = contents.rfind(&end_tag).map_or(0, |at| at + end_tag.len());
    Some(format!("<rsl>{}</rsl>", &contents[..end]))
}

/// Collects `<content>` elements from a walk over a licence document or a feed.
#[derive(Default)]
pub(crate) struct Contents {
    pub found: Vec<RslContent>,
    /// How many ancestors the open `<content>` has, and the open element of another vocabulary.
    depth: Option<usize>,
    foreign_depth: Option<usize>,
}

impl Contents {
    pub fn is_open(&self) -> bool {
        self.depth.is_some()
    }

    pub fn visit(&mut self, step: Step, element: &Element, parents: &[Element]) {
        let ends = |depth: &mut usize| step == Step::Close && parents.len() <= *depth;
        let was_foreign = self.foreign_depth.is_some();
        self.foreign_depth.take_if(ends);
        self.depth.take_if(ends);
        match self.depth {
            _ if was_foreign => {}
            None if step == Step::Open && element.is("content") => {
                let url = attribute(element, "url").unwrap_or_default();
                let server = attribute(element, "server").filter(|server| !server.is_empty());
                self.found.push(RslContent { url, server, licenses: Vec::new() });
                self.depth = Some(parents.len());
            }
            None => {}
            Some(depth) if is_foreign(element, &parents[depth]) => {
                self.foreign_depth = Some(parents.len());
            }
            Some(depth) => {
                let Some(content) = self.found.last_mut() else { return };
                let inside = &parents[depth + 1..];
                let is_in_licence = inside.first().is_some_and(is_licence);
                match (step, content.licenses.last_mut()) {
                    (Step::Open, _) if inside.is_empty() && is_licence(element) => {
                        content.licenses.push(RslLicense::default());
                    }
                    (Step::Close, Some(licence)) if is_in_licence => {
                        read_term(licence, element, inside.len() == 1);
                    }
                    _ => {}
                }
            }
        }
    }
}

fn is_licence(element: &Element) -> bool {
    element.is("license") || element.is("licence")
}

fn is_foreign(element: &Element, content: &Element) -> bool {
    let prefix = split_name(element.name()).0;
    let declares_another =
        |(name, uri): (&str, String)| name == "xmlns" && !uri.contains("rslstandard");
    !["", "rsl", split_name(content.name()).0].contains(&prefix)
        || element.attributes().any(declares_another)
}

fn attribute(element: &Element, name: &str) -> Option<String> {
    element.attribute(name).map(|value| unquoted(&value).to_owned())
}

fn read_term(licence: &mut RslLicense, element: &Element, is_child: bool) {
    let kind = attribute(element, "type").map(|kind| kind.to_lowercase());
    let terms = || {
        let tokens = element.text().split(|it: char| it == ',' || it.is_whitespace());
        let tokens = tokens.filter(|token| !token.is_empty()).map(str::to_lowercase).collect();
        RslTerms { kind: kind.clone().unwrap_or("usage".into()), tokens }
    };
    match element.local_name().to_ascii_lowercase().as_str() {
        "permits" | "permit" => licence.permits.push(terms()),
        "prohibits" | "prohibit" => licence.prohibits.push(terms()),
        "payment" => licence.payments.push(kind.unwrap_or_default()),
        "amount" => licence.priced |= !element.text().chars().all(|it| "0.,".contains(it)),
        "reporting" => licence.reporting = true,
        "standard" => licence.standard = Some(element.text().to_owned()),
        "custom" | "accepts" => licence.custom = true,
        "legal" | "terms" | "copyright" | "schema" | "alternate" => {}
        _ => licence.has_unknown |= is_child,
    }
}
