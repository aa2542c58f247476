//! Log lines that are written out ahead of their turn, since only their links must be made one after another.

use crate::Line;
use crate::chain::write_unlinked;

const BLANK_URL: &[u8] = b",\"url\":\"\"";
/// Room that is not used costs nothing, and growing would copy every line again.
const USUAL_BYTES: usize = 256 << 10;
const MOST_FORMS: usize = 8;

/// Lines for [`Chain::link`](crate::Chain::link). It is quickest with lines that differ in their URL alone.
#[derive(Default)]
pub struct Unlinked {
    text: Vec<u8>,
    forms: Vec<Form>,
}

/// A line without its URL, and its text on each side of where that goes.
struct Form {
    line: Line,
    before: Vec<u8>,
    after: Vec<u8>,
}

impl Form {
    fn of(line: Line) -> Self {
        let mut before = Vec::with_capacity(1024);
        write_unlinked(&line, &mut before);
        // Within a string its quotes would be escaped, so the first match is the field.
        let field = memchr::memmem::find(&before, BLANK_URL).expect("a line has a URL");
        let after = before.split_off(field + BLANK_URL.len());
        before.truncate(before.len() - b"\"\"".len());
        Self { line, before, after }
    }
}

impl Unlinked {
    /// Adds a line, and leaves it as it was.
    pub fn push(&mut self, line: &mut Line) {
        let url = std::mem::take(&mut line.url);
        let known = self.forms.iter().rposition(|form| form.line == *line);
        let index = known.unwrap_or_else(|| {
            if self.forms.len() == MOST_FORMS {
                self.forms.clear();
            }
            self.forms.push(Form::of(line.clone()));
            self.forms.len() - 1
        });
        let Form { before, after, .. } = &self.forms[index];
        if self.text.is_empty() {
            self.text.reserve(USUAL_BYTES);
        }
        self.text.extend_from_slice(before);
        // Without an early exit, this loop takes many bytes at a time.
        if url
            .bytes()
            .fold(false, |found, byte| found | (byte < b' ') | (byte == b'"') | (byte == b'\\'))
        {
            serde_json::to_writer(&mut self.text, &url).expect("a Vec takes any text");
        } else {
            [b"\"", url.as_bytes(), b"\""]
                .iter()
                .for_each(|part| self.text.extend_from_slice(part));
        }
        self.text.extend_from_slice(after);
        line.url = url;
    }

    /// The bytes that the lines take.
    pub fn size(&self) -> usize {
        self.text.len()
    }

    /// The lines, each with its line end.
    pub fn into_text(self) -> Vec<u8> {
        self.text
    }
}
