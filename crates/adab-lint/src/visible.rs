//! Quoting a file's bytes so that everything in them can be seen.

use std::fmt::Write;

use adab_robots::is_invisible;

/// Text with invisible and control characters shown as `<U+200F>`, and bytes that are not UTF-8 as `<E9>`.
pub fn visible(bytes: &[u8]) -> String {
    let mut shown = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                ' '..='~' => shown.push(character),
                '\t' => shown.push(' '),
                _ if character.is_control() || is_invisible(character) => {
                    _ = write!(shown, "<U+{:04X}>", u32::from(character))
                }
                _ => shown.push(character),
            }
        }
        chunk.invalid().iter().for_each(|byte| _ = write!(shown, "<{byte:02X}>"));
    }
    shown
}

/// As [`visible`], cut to about `most` bytes.
pub(crate) fn clipped(bytes: &[u8], most: usize) -> String {
    if bytes.len() <= most {
        return visible(bytes);
    }
    let end =
        (most.saturating_sub(3)..=most).rev().find(|&at| bytes[at] & 0xC0 != 0x80).unwrap_or(most);
    visible(&bytes[..end]) + "…"
}

/// A piece of a file, as a message quotes it.
pub(crate) fn quoted(bytes: impl AsRef<[u8]>) -> String {
    format!("`{}`", clipped(bytes.as_ref(), 100))
}
