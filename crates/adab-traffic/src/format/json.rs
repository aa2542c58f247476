//! A JSON object a line: Caddy, Traefik, Cloudflare, CloudFront, Google Cloud, and nginx under its variables' names.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::fields::{Field, Values};
use super::{Cause, Parsed};

pub fn parse(line: &[u8]) -> Parsed<'_> {
    let mut object = Object::default();
    let text = str::from_utf8(line).or(Err(Cause::NotUtf8))?;
    let mut reader = serde_json::Deserializer::from_str(text);
    object.deserialize(&mut reader).and_then(|()| reader.end()).or(Err(Cause::BrokenJson))?;
    let format = object.product.unwrap_or("JSON");
    // Caddy's proxy tells of the same request again, under another logger's name.
    let logger = object.logger.unwrap_or_default();
    if logger.starts_with(b"http.") && !logger.starts_with(b"http.log.access") {
        return Ok(None);
    }
    match object.values.into_request(format) {
        Err(Cause::NoRequest) if object.has_level => Ok(None),
        request => Ok(Some((request?, format))),
    }
}

#[derive(Default)]
struct Object<'a> {
    values: Values<'a>,
    product: Option<&'static str>,
    logger: Option<Cow<'a, [u8]>>,
    /// Servers mix their own messages, which have a level, with the requests.
    has_level: bool,
    depth: u8,
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> DeserializeSeed<'a> for &mut Object<'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for &mut Object<'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or a request line")
    }

    /// nginx's `request` is the request line.
    fn visit_str<E>(self, line: &str) -> Result<(), E> {
        self.values.set(Field::Target, line.as_bytes().to_vec().into());
        Ok(())
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some(Key(key)) = map.next_key()? {
            let (field, product) = match self.depth {
                ..2 => Field::named(key.as_bytes()),
                _ => (Field::of_header(&key), None),
            };
            self.product = self.product.or(product);
            match (self.depth, &*key, field) {
                // Caddy and Google Cloud have the request in an object, and Caddy its headers in one inside that.
                (0, "request" | "httpRequest", _) | (1, "headers", _) => {
                    self.depth += 1;
                    map.next_value_seed(&mut *self)?;
                    self.depth -= 1;
                }
                (0, "logger", _) => self.logger = text(map.next_value()?),
                (_, _, Some(field)) => {
                    if let Some(value) = text(map.next_value()?) {
                        self.values.set(field, value);
                    }
                }
                _ => {
                    self.has_level |= key == "level";
                    map.next_value::<IgnoredAny>()?;
                }
            }
        }
        Ok(())
    }
}

/// A string's content, a number's digits, or the same of a list's last item.
fn text(value: &RawValue) -> Option<Cow<'_, [u8]>> {
    let json = value.get();
    match json.as_bytes() {
        [b'"', plain @ .., b'"'] | [b'[', b'"', plain @ .., b'"', b']']
            if memchr::memchr2(b'"', b'\\', plain).is_none() =>
        {
            Some(plain.into())
        }
        [b'"', ..] => Some(serde_json::from_str::<String>(json).ok()?.into_bytes().into()),
        [b'[', ..] => {
            let last = serde_json::from_str::<Vec<&RawValue>>(json).ok()?.pop()?;
            if last.get().starts_with('[') { None } else { text(last) }
        }
        digits @ [b'0'..=b'9', ..] => Some(digits.into()),
        _ => None,
    }
}
