//! Searching a file of any size through a window.

use std::io::{self, Read, Seek, SeekFrom};

use regex::bytes::Regex;

const WINDOW: usize = 256 << 10;
/// The longest match, and how much of what precedes it is passed along.
const CONTEXT: usize = 4096;

/// Up to `length` bytes from `offset`.
pub(super) fn read_at(
    file: &mut (impl Read + Seek),
    offset: u64,
    length: usize,
) -> io::Result<Vec<u8>> {
    file.seek(SeekFrom::Start(offset))?;
    let mut bytes = Vec::with_capacity(length.min(WINDOW + 2 * CONTEXT));
    file.take(length as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) struct Hit<'a> {
    pub offset: u64,
    pub text: &'a [u8],
    /// What precedes it, back to the hit before at most.
    pub before: &'a [u8],
}

/// Calls `visit` for each match. It may move about in the file.
pub(super) fn each_match<F: Read + Seek>(
    file: &mut F,
    pattern: &Regex,
    mut visit: impl FnMut(&mut F, Hit<'_>) -> io::Result<()>,
) -> io::Result<()> {
    for start in (0u64..).step_by(WINDOW) {
        let base = start.saturating_sub(CONTEXT as u64);
        let lead = (start - base) as usize;
        let window = read_at(file, base, lead + WINDOW + CONTEXT)?;
        let mut previous = 0;
        for found in pattern.find_iter(&window) {
            if (lead..lead + WINDOW).contains(&found.start()) {
                let before =
                    &window[found.start().saturating_sub(CONTEXT).max(previous)..found.start()];
                visit(
                    file,
                    Hit { offset: base + found.start() as u64, text: found.as_bytes(), before },
                )?;
            }
            previous = found.end();
        }
        if window.len() <= lead + WINDOW {
            break;
        }
    }
    Ok(())
}
