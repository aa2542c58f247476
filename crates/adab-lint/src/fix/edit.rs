//! Changes to a file that leave every other byte alone.

use std::ops::Range;

use adab_robots::Line;

use crate::File;
use crate::finding::Repair;

/// Replacements in a file's text. In what they insert, a line feed stands for the file's own line ending.
pub(super) struct Edits<'a> {
    file: &'a File<'a>,
    repairs: Vec<Repair>,
}

impl<'a> Edits<'a> {
    pub(super) fn new(file: &'a File<'a>) -> Self {
        Self { file, repairs: Vec::new() }
    }

    pub(super) fn replace(&mut self, span: Range<usize>, with: impl Into<Vec<u8>>) {
        self.repairs.push(Repair { span, with: with.into() });
    }

    /// Removes a line, but not its comment.
    pub(super) fn remove(&mut self, line: &Line) {
        let reading = &self.file.rfc;
        let comment = memchr::memchr(b'#', reading.text(&line.span)).map(|at| line.span.start + at);
        let next = reading
            .lines
            .get(line.number as usize)
            .map_or(reading.robots.text().len(), |next| next.span.start);
        self.replace(line.span.start..comment.unwrap_or(next), "");
    }

    /// Adds lines, each ending in a line feed, below one.
    pub(super) fn insert_after(&mut self, line: &Line, lines: &[u8]) {
        match self.file.rfc.lines.get(line.number as usize) {
            Some(next) => self.replace(next.span.start..next.span.start, lines),
            None => self.append(lines),
        }
    }

    /// Adds lines, each ending in a line feed, at the end.
    pub(super) fn append(&mut self, lines: &[u8]) {
        let text = self.file.robots().text();
        let end = text.len()..text.len();
        if !matches!(text.last(), None | Some(b'\n' | b'\r'))
            && self.repairs.iter().all(|repair| repair.span != end)
        {
            self.replace(end.clone(), "\n");
        }
        self.replace(end, lines);
    }

    /// The new file and how many edits went into it, if any did. Of edits that overlap, the first is made.
    pub(super) fn apply(mut self) -> Option<(Vec<u8>, usize)> {
        if self.repairs.is_empty() {
            return None;
        }
        let (bytes, text) = (self.file.bytes(), self.file.robots().text());
        let ending: &[u8] = match memchr::memchr2(b'\n', b'\r', text).map(|at| &text[at..]) {
            Some([b'\r', b'\n', ..] | [b'\r', b'\r', b'\n', ..]) => b"\r\n",
            Some([b'\r', ..]) => b"\r",
            _ => b"\n",
        };
        self.repairs.sort_by_key(|repair| (repair.span.start, repair.span.end));
        let mut new = bytes[..bytes.len() - text.len()].to_vec();
        let (mut copied, mut made) = (0, 0);
        for repair in self.repairs {
            if repair.span.start >= copied {
                new.extend_from_slice(&text[copied..repair.span.start]);
                new.extend(
                    repair.with.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(ending),
                );
                (copied, made) = (repair.span.end, made + 1);
            }
        }
        new.extend_from_slice(&text[copied..]);
        Some((new, made))
    }
}
