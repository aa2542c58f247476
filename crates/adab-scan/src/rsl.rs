//! Really Simple Licensing (RSL 1.0) documents, as plain data.

use crate::xml::{self, Element, Step};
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
    /// The type of each `<payment>` in lower case, `free` where it has none. Empty without any.
    pub payments: Vec<String>,
    /// Whether it names an amount other than zero.
    pub priced: bool,
    /// Whether it has a duty to report.
    pub reporting: bool,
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
    let mut rsl: Option<Rsl> = None;
    let whole = xml::walk(unwrapped.unwrap_or(&text), |step, element, parents| {
        match &mut rsl {
            Some(rsl) => visit(rsl, step, element, parents),
            None if element.is("rsl") => {
                let max_age_days = element.attribute("max-age").and_then(|days| days.parse().ok());
                rsl = Some(Rsl { max_age_days, contents: Vec::new() });
            }
            None => {}
        }
        Ok(())
    })?;
    rsl.ok_or(RslError::NotRsl)
        .and_then(|rsl| if whole { Ok(rsl) } else { Err(RslError::Malformed) })
}

fn visit(rsl: &mut Rsl, step: Step, element: &Element, parents: &[Element]) {
    if step == Step::Open && element.is("content") {
        let url = element.attribute("url").unwrap_or_default();
        let server = element.attribute("server").filter(|server| !server.is_empty());
        rsl.contents.push(RslContent { url, server, licenses: Vec::new() });
    }
    let Some(content) = rsl.contents.last_mut() else { return };
    if step == Step::Open && element.is("license") {
        content.licenses.push(RslLicense::default());
    }
    if step == Step::Open || !parents.iter().rev().take(3).any(|parent| parent.is("license")) {
        return;
    }
    let Some(license) = content.licenses.last_mut() else { return };
    let kind =
        |default: &str| element.attribute("type").map_or(default.into(), |it| it.to_lowercase());
    let terms = || {
        let tokens = element.text().split(|it: char| it == ',' || it.is_whitespace());
        let tokens = tokens.filter(|token| !token.is_empty()).map(str::to_lowercase).collect();
        RslTerms { kind: kind("usage"), tokens }
    };
    match element.local_name().to_ascii_lowercase().as_str() {
        "permits" => license.permits.push(terms()),
        "prohibits" => license.prohibits.push(terms()),
        "payment" => license.payments.push(kind("free")),
        "amount" => license.priced |= !element.text().chars().all(|it| "0.,".contains(it)),
        "reporting" => license.reporting = true,
        "standard" => license.standard = Some(element.text().to_owned()),
        _ => {}
    }
}
