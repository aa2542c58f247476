//! A JSON object a line: Caddy, Traefik, Cloudflare, CloudFront, and nginx under its variables' names.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::Parsed;
use super::fields::{Field, Values};

pub fn parse(line: &[u8]) -> Parsed<'_> {
    let mut object = Object::default();
    let text = str::from_utf8(line).or(Err("JSON that is not in UTF-8"))?;
    object.read(text).or(Err("broken JSON"))?;
    let format = object.product.unwrap_or("JSON");
    match object.values.into_request(format) {
        // Caddy's proxy tells of the same request again.
        _ if object.logger.is_some_and(|name| {
            name.starts_with(b"http.") && !name.starts_with(b"http.log.access")
        }) =>
        {
            Ok(None)
        }
        Err("no request") if object.has_level => Ok(None),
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

impl<'a> Object<'a> {
    fn read(&mut self, json: &'a str) -> serde_json::Result<()> {
        let mut reader = serde_json::Deserializer::from_str(json);
        reader.deserialize_map(self)?;
        reader.end()
    }

    fn add(&mut self, key: &[u8], json: &'a str) -> serde_json::Result<()> {
        match key {
            // Caddy has the request in an object, and its headers in one inside that.
            b"request" | b"headers" if json.starts_with('{') && self.depth < 2 => {
                self.depth += 1;
                self.read(json)?;
                self.depth -= 1;
            }
            b"logger" => self.logger = text(json),
            b"level" => self.has_level = true,
            _ => {
                let (field, product) = Field::named(key);
                self.product = self.product.or(product);
                // A visitor can send a header named after any field.
                let trusted = |field: &Field| {
                    self.depth < 2 || matches!(field, Field::UserAgent | Field::ForwardedFor)
                };
                if let Some(field) = field.filter(trusted)
                    && let Some(value) = text(json)
                {
                    self.values.set(field, value);
                }
            }
        }
        Ok(())
    }
}

impl<'a> Visitor<'a> for &mut Object<'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            let key = text(key.get()).unwrap_or_default();
            self.add(&key, value.get()).map_err(serde::de::Error::custom)?;
        }
        Ok(())
    }
}

/// A string's content, a number's digits, or the same of a list's last item.
fn text(json: &str) -> Option<Cow<'_, [u8]>> {
    match json.as_bytes() {
        [b'"', plain @ .., b'"'] if !plain.contains(&b'\\') => Some(plain.into()),
        [b'"', ..] => Some(serde_json::from_str::<String>(json).ok()?.into_bytes().into()),
        [b'[', ..] => {
            let last = serde_json::from_str::<Vec<&RawValue>>(json).ok()?.pop()?.get();
            if last.starts_with('[') { None } else { text(last) }
        }
        digits @ [b'0'..=b'9', ..] => Some(digits.into()),
        _ => None,
    }
}
