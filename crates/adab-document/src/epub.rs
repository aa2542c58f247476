//! EPUB: the chapters of the spine, in order.

use adab_scan::xml::Step;
use foldhash::HashMap;
use percent_encoding::percent_decode_str;
use url::Url;

use crate::html::Metadata;
use crate::package::Package;
use crate::{Document, NoText};

pub(crate) const CONTAINER: &str = "META-INF/container.xml";

pub(crate) fn read(package: &mut Package<'_>) -> Result<Document, NoText> {
    let roots = attributes(package, CONTAINER, "rootfile", "full-path")?;
    let root = roots.first().ok_or(NoText::Damaged)?;
    let (mut metadata, mut files, mut spine) =
        (Metadata::default(), HashMap::default(), Vec::new());
    package.walk(root, |step, element, _| match (step, element.local_name()) {
        (Step::Open, "item") => {
            files.extend(element.attribute("id").zip(element.attribute("href")))
        }
        (Step::Open, "itemref") => spine.extend(element.attribute("idref")),
        (Step::Close, _) => metadata.add_dublin_core(element),
        (Step::Open, _) => {}
    })?;
    let chapters: Vec<String> =
        spine.iter().filter_map(|id| part_name(root, &files.remove(id)?)).collect();

    // Fonts are often obfuscated by the same means, which locks no text.
    let encrypted = attributes(package, "META-INF/encryption.xml", "CipherReference", "URI")?;
    if encrypted.iter().filter_map(|uri| part_name("", uri)).any(|name| chapters.contains(&name)) {
        return Err(NoText::Locked);
    }
    let mut body = String::new();
    for chapter in &chapters {
        body.extend(["<section>", &body_of(&package.text(chapter)?), "</section>"]);
    }
    Ok(Document { html: metadata.page(&body), truncated: false })
}

/// The values of one attribute on the elements of one name.
fn attributes(
    package: &mut Package<'_>,
    part: &str,
    name: &str,
    attribute: &str,
) -> Result<Vec<String>, NoText> {
    let mut values = Vec::new();
    package.walk(part, |step, element, _| {
        if step == Step::Open && element.is(name) {
            values.extend(element.attribute(attribute));
        }
    })?;
    Ok(values)
}

fn part_name(base: &str, href: &str) -> Option<String> {
    let url = Url::parse("epub:/").ok()?.join(base).ok()?.join(href).ok()?;
    Some(percent_decode_str(url.path().strip_prefix('/')?).decode_utf8().ok()?.into_owned())
}

/// A chapter's body as HTML, which differs from XHTML in that `<script/>` and `<a/>` do not close themselves.
fn body_of(xhtml: &str) -> String {
    let start = xhtml.find("<body").and_then(|tag| Some(tag + xhtml[tag..].find('>')? + 1));
    let body = &xhtml[start.unwrap_or(xhtml.len())..];
    let mut html = String::with_capacity(body.len());
    for piece in body[..body.rfind("</body").unwrap_or(body.len())].split_inclusive("/>") {
        html += piece;
        let tag = piece.strip_suffix("/>").and_then(|piece| piece.rsplit_once('<'));
        let name = tag.and_then(|(_, tag)| tag.split_whitespace().next());
        // A browser reads `</br>` as another line break.
        if let Some(name) =
            name.filter(|name| *name != "br" && name.chars().all(char::is_alphanumeric))
        {
            html.extend(["</", name, ">"]);
        }
    }
    html
}
