//! URLs that are judged by their text, since parsing one takes longer than judging it.

use std::cell::OnceCell;

use url::Url;

use crate::origin_of;

/// A [normalised](crate::normalise) URL, parsed or not.
pub trait AsUrl {
    /// Its text.
    fn as_str(&self) -> &str;
    /// Itself, parsed.
    fn parsed(&self) -> &Url;
    /// Any URL of its origin.
    fn sibling(&self) -> &Url;
}

impl AsUrl for Url {
    fn as_str(&self) -> &str {
        self.as_str()
    }

    fn parsed(&self) -> &Url {
        self
    }

    fn sibling(&self) -> &Url {
        self
    }
}

/// Text that [`parse_url`](crate::parse_url) would leave as it is.
pub struct Unparsed<'a> {
    text: &'a str,
    sibling: &'a Url,
    parsed: OnceCell<Url>,
}

impl<'a> Unparsed<'a> {
    /// `None` unless the text is this URL's origin and then a path that is plainly in its normal form.
    pub fn beside(text: &'a str, sibling: &'a Url) -> Option<Self> {
        let path = text.strip_prefix(origin_of(sibling))?.as_bytes();
        // Without early exits, these loops take many bytes at a time.
        let is_plain = path.iter().fold(true, |plain, &byte| plain & stays_unescaped(byte));
        let may_have_dots = path
            .iter()
            .zip(path.get(1..)?)
            .zip(path.get(2..).unwrap_or_default())
            .fold(path.ends_with(b"/."), |found, ((&first, &second), &third)| {
                found
                    | ((first == b'/') & ((second == b'.') | ((second == b'%') & (third == b'2'))))
            });
        (path[0] == b'/' && is_plain && !may_have_dots).then(|| Self {
            text,
            sibling,
            parsed: OnceCell::new(),
        })
    }
}

/// In a path and in a query alike.
fn stays_unescaped(byte: u8) -> bool {
    matches!(byte, b'$'..=b'&' | b'('..=b';' | b'=' | b'?'..=b'Z' | b'_' | b'a'..=b'z' | b'~')
}

impl AsUrl for Unparsed<'_> {
    fn as_str(&self) -> &str {
        self.text
    }

    fn parsed(&self) -> &Url {
        self.parsed.get_or_init(|| self.text.parse().expect("its origin is valid, and any path is"))
    }

    fn sibling(&self) -> &Url {
        self.sibling
    }
}
