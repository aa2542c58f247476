//! PDF: the glyphs that each page draws become lines in reading order, and the lines become paragraphs.

mod alef;
mod bidi;
mod glyphs;
mod lines;
mod paragraphs;
mod unpacking;

use std::panic::{AssertUnwindSafe, catch_unwind};

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};

use self::glyphs::Collector;
use crate::html::Metadata;
use crate::{Document, NoText};

/// Readers accept up to a kilobyte of anything before the header, but a page that only mentions it is no PDF.
pub(crate) fn is_pdf(file: &[u8]) -> bool {
    let start = &file[..file.len().min(1024)];
    memchr::memmem::find(start, b"%PDF-").is_some_and(|header| {
        let before = &start[..header];
        before.is_empty() || (!before.contains(&b'<') && !before.ends_with(b" "))
    })
}

pub(crate) fn read(file: &[u8]) -> Result<Document, NoText> {
    // A fault in the parser must cost only this file.
    catch_unwind(|| read_pages(file)).unwrap_or(Err(NoText::Damaged))
}

fn read_pages(file: &[u8]) -> Result<Document, NoText> {
    unpacking::check_structure(file)?;
    let pdf = Pdf::new(file.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => NoText::Locked,
        LoadPdfError::Invalid => NoText::Damaged,
    })?;
    unpacking::check_streams(&pdf)?;

    let (cache, mut collector) = (InterpreterCache::new(), Collector::new());
    let (mut pages, mut truncated) = (Vec::new(), false);
    for page in pdf.pages().iter() {
        let drawn = catch_unwind(AssertUnwindSafe(|| collector.draw(page, &cache)));
        pages.push(lines::of_page(collector.take_glyphs()));
        if drawn.is_err() {
            truncated = true;
            break;
        }
    }
    if collector.unmapped > collector.mapped {
        return Err(NoText::UnmappedFonts);
    }
    if pages.iter().all(Vec::is_empty) {
        return Err(match collector.has_images {
            _ if truncated || pages.is_empty() => NoText::Damaged,
            true => NoText::Scanned,
            false => NoText::Empty,
        });
    }
    let stated = |text: &Option<Box<[u8]>>| {
        text.as_deref().map(text_string).filter(|it| !it.trim().is_empty())
    };
    let metadata = Metadata {
        title: stated(&pdf.metadata().title),
        authors: stated(&pdf.metadata().author).into_iter().collect(),
        ..Metadata::default()
    };
    Ok(Document { html: metadata.page(&paragraphs::to_html(pages)), truncated })
}

/// A text string is Unicode behind a byte order mark, or else in an encoding that is close to Windows-1252.
fn text_string(bytes: &[u8]) -> String {
    encoding_rs::WINDOWS_1252.decode(bytes).0.replace('\0', "")
}
