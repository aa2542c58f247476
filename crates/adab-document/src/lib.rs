//! The text of PDF, DOCX and EPUB files. There is no I/O: the caller reads the bytes.
//!
//! A document becomes simple HTML, so that its plain text, its Markdown and its sections come from the same code as
//! a web page's.
//!
//! # Limits
//!
//! A file may unpack to [`MAX_UNPACKED_BYTES`]. Past that it has no text. A PDF is read up to its ten millionth
//! drawing step, or for a minute, and is then marked as [truncated](Document::truncated).

mod docx;
mod epub;
mod html;
mod package;
mod pdf;

/// The most bytes that the parts of one file may unpack to, images apart.
pub const MAX_UNPACKED_BYTES: u64 = 128 << 20;

/// What a file says.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Document {
    /// Its text as a page, with the title, author and language that the file states.
    pub html: String,
    /// Whether it was too large to read to its end.
    pub truncated: bool,
}

/// Why a document has no text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoText {
    /// It needs a password, or is protected by DRM.
    Locked,
    /// Its pages are images, as those of a scan are.
    Scanned,
    /// Its fonts don't say which letters they draw.
    UnmappedFonts,
    /// It cannot be parsed.
    Damaged,
    /// It unpacks to more than [`MAX_UNPACKED_BYTES`].
    TooLarge,
    /// It has neither text nor images.
    Empty,
}

impl NoText {
    /// The reason, for a person to read.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Locked => "the file is locked by a password or by DRM",
            Self::Scanned => "the file holds only images, as a scan does",
            Self::UnmappedFonts => "the file's fonts do not say which letters they draw",
            Self::Damaged => "the file is damaged",
            Self::TooLarge => "the file unpacks to more than 128 MiB",
            Self::Empty => "the file has no text",
        }
    }
}

/// Whether a file that begins with these bytes may be a document. Its first kilobyte is enough to tell.
pub fn may_be_document(start: &[u8]) -> bool {
    pdf::is_pdf(start) || start.starts_with(package::SIGNATURE)
}

/// Reads a document, or returns `None` if the file is of another kind. The kind is told from the bytes, since
/// servers often label documents as `application/octet-stream`.
pub fn read(file: &[u8]) -> Option<Result<Document, NoText>> {
    if !file.starts_with(package::SIGNATURE) {
        return pdf::is_pdf(file).then(|| pdf::read(file));
    }
    let mut package = package::Package::open(file)?;
    if package.has(docx::BODY) {
        Some(docx::read(&mut package))
    } else {
        package.has(epub::CONTAINER).then(|| epub::read(&mut package))
    }
}
