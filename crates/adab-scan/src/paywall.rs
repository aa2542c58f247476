//! schema.org's `isAccessibleForFree`, where it is said of the whole page.

use std::sync::LazyLock;

use encoding_rs::Encoding;
use memchr::memmem::Finder;
use regex::Regex;

use crate::tokenizer::{Name, Token, Tokenizer, tag};
use crate::{Limit, MAX_JSON_DEPTH, MAX_MARKUP_ITEMS};

const PROPERTY: &str = "isAccessibleForFree";
static MENTIONS: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(PROPERTY));

/// The statement, and its offset in the input.
type Found = Option<(String, usize)>;

/// A term without its vocabulary: `https://schema.org/False` and `schema:False` are `False`.
fn term(name: &str) -> &str {
    name.trim().rsplit(['/', ':']).next().unwrap_or_default()
}

fn is_false(value: &str) -> bool {
    term(value).eq_ignore_ascii_case("false")
}

/// Whether the value of this property stands for the page itself, not for a part or a neighbour.
fn is_the_page(property: &str) -> bool {
    matches!(term(property), "" | "@graph" | "mainEntity" | "mainEntityOfPage")
}

/// Of events and places, the flag tells the price of admission.
fn charges_admission(schema_type: &str) -> bool {
    const PLACES: [&str; 14] = [
        "Place",
        "TouristAttraction",
        "TouristDestination",
        "LandmarksOrHistoricalBuildings",
        "CivicStructure",
        "LocalBusiness",
        "Museum",
        "Park",
        "Zoo",
        "Aquarium",
        "Beach",
        "AmusementPark",
        "Festival",
        "Hackathon",
    ];
    let name = term(schema_type);
    name.ends_with("Event") || PLACES.contains(&name)
}

/// An open JSON object or array.
#[derive(Default)]
struct Level<'a> {
    /// The key whose value is being read. An array has the key that it is the value of.
    key: &'a str,
    is_array: bool,
    is_page: bool,
    admission: bool,
    flag: Option<(&'a str, usize)>,
}

/// Sites write JSON-LD by hand, with trailing commas, raw line breaks and wrappers that a JSON
/// parser refuses. A refusal must not be lost to that, so only brackets and strings are followed.
pub(crate) fn in_json_ld(script: &[u8], encoding: &'static Encoding) -> Result<Found, Limit> {
    static LEXEME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)"(?:[^"\\]|\\.)*(?:"(?-u:\s)*:?|\\?\z)|[\[\]{}]|(?i-u:false)"#)
            .expect("valid")
    });
    let says_false = |at: usize| {
        let after = &script[at..script.len().min(at + 200)];
        after.windows(5).any(|word| word.eq_ignore_ascii_case(b"false"))
    };
    if !MENTIONS.find_iter(script).any(says_false) {
        return Ok(None);
    }
    let json = encoding.decode_without_bom_handling(script).0;
    let mut levels: Vec<Level<'_>> = Vec::new();
    let mut lexemes = LEXEME.find_iter(&json);
    let (value, offset) = loop {
        let lexeme = lexemes.next();
        // What a cut script leaves open is closed at its end.
        match lexeme.map_or("}", |it| it.as_str()) {
            bracket @ ("{" | "[") => {
                let is_array = bracket == "[";
                let (key, is_page) = levels.last().map_or(("", true), |it| (it.key, it.is_page));
                let is_page = is_page && is_the_page(key);
                let key = if is_array { key } else { "" };
                levels.push(Level { key, is_array, is_page, ..Level::default() });
                if levels.len() > MAX_JSON_DEPTH {
                    return Err(Limit::JsonDepth);
                }
            }
            "}" | "]" => match levels.pop() {
                Some(Level { flag: Some(flag), is_page: true, admission: false, .. }) => {
                    break flag;
                }
                None if lexeme.is_none() => return Ok(None),
                _ => {}
            },
            text => {
                let word = text.trim_matches(|it: char| "\":".contains(it) || it.is_whitespace());
                if text.ends_with(':') {
                    // A long key is none of ours, and would be reread for each of its values.
                    let key = if word.len() > 100 { "?" } else { word };
                    levels.last_mut().into_iter().for_each(|level| level.key = key);
                    continue;
                }
                let is_wrapper = |it: &Level<'_>| it.is_array || matches!(it.key, "@id" | "@value");
                match levels.iter_mut().rev().find(|level| !is_wrapper(level)) {
                    Some(node) if node.key == "@type" => node.admission |= charges_admission(word),
                    Some(node) if term(node.key) == PROPERTY && is_false(word) => {
                        node.flag = lexeme.map(|it| (word, it.start()));
                    }
                    _ => {}
                }
            }
        }
    };
    // Decoding moves offsets but not line breaks.
    let line = json[..offset].matches('\n').count();
    let offset = memchr::memchr_iter(b'\n', script).take(line).last().map_or(0, |at| at + 1);
    Ok(Some((statement(value), offset)))
}

pub(crate) fn in_microdata(html: &[u8], xml: bool) -> Result<Found, Limit> {
    let follows_itemprop = |at: usize| {
        html[at.saturating_sub(100)..at].windows(8).any(|it| it.eq_ignore_ascii_case(b"itemprop"))
    };
    if !MENTIONS.find_iter(html).any(follows_itemprop) {
        return Ok(None);
    }
    // The open elements, each with whether the item around its content is the page.
    let mut open: Vec<(Name, bool)> = Vec::new();
    let mut awaits_text = None;
    let mut tokens = Tokenizer::new(html, xml);
    while let Some(token) = tokens.next() {
        let attribute = |name| tokens.attribute(name).map(String::from_utf8_lossy);
        let (value, offset) = match (token, awaits_text.take()) {
            (Token::Text(text), Some(offset)) => (String::from_utf8_lossy(text), offset),
            (Token::Text(_), None) => continue,
            (Token::End(name), _) => {
                // Looking only so far up keeps the time linear.
                if let Some(up) = open.iter().rev().take(64).position(|it| it.0 == name) {
                    open.truncate(open.len() - 1 - up);
                }
                continue;
            }
            (Token::Start(start), _) => {
                let in_page = open.last().is_none_or(|it| it.1);
                let property = attribute("itemprop").unwrap_or_default();
                let is_page = in_page
                    && (attribute("itemscope").is_none() && term(&property) != "hasPart"
                        || is_the_page(&property)
                            && !attribute("itemtype").is_some_and(|it| charges_admission(&it)));
                let is_void = matches!(
                    start.name,
                    tag::META
                        | tag::LINK
                        | tag::IMG
                        | tag::BR
                        | tag::HR
                        | tag::INPUT
                        | tag::SOURCE
                        | tag::AREA
                        | tag::BASE
                        | tag::EMBED
                        | tag::WBR
                );
                if !is_void && !start.closed {
                    open.push((start.name, is_page));
                }
                if open.len() > MAX_MARKUP_ITEMS {
                    return Err(Limit::Markup);
                }
                if !in_page || !property.split_ascii_whitespace().any(|it| term(it) == PROPERTY) {
                    continue;
                }
                let Some(value) = ["content", "href", "value"].into_iter().find_map(attribute)
                else {
                    awaits_text = Some(start.offset);
                    continue;
                };
                (value, start.offset)
            }
        };
        if is_false(&value) {
            return Ok(Some((statement(&value), offset)));
        }
    }
    Ok(None)
}

fn statement(value: &str) -> String {
    format!("{PROPERTY}: {}", term(value))
}
