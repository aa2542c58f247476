//! Tells whether a file is in a form that can be read.

use std::fmt::{self, Display};

/// Something that a later release wrote.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{what} is in format {found}, from a newer adab; this one reads format {known}")]
pub struct NewerFormat {
    what: String,
    found: u32,
    known: u32,
}

/// Fails where a file's format is later than the latest that is known.
pub fn check_format(what: impl Display, found: u32, known: u32) -> Result<(), NewerFormat> {
    if found > known { Err(NewerFormat { what: what.to_string(), found, known }) } else { Ok(()) }
}

/// How a file is compressed or archived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the name of its format")]
pub enum Packing {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
    Zip,
}

impl Packing {
    /// By a file's first six bytes or more, whatever its name says.
    pub fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Some(Self::Zstd),
            [0xfd, b'7', b'z', b'X', b'Z', ..] => Some(Self::Xz),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some(Self::Bzip2),
            [b'P', b'K', 3, 4, ..] => Some(Self::Zip),
            _ => None,
        }
    }
}

impl Display for Packing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}
