//! Refuses a PDF whose streams unpack past the limit, before the parser, which has no limit, unpacks them.

use std::io::{self, Read};

use flate2::bufread::ZlibDecoder;
use hayro_interpret::hayro_syntax::object::{Array, Name, Object, Stream};
use hayro_interpret::hayro_syntax::{Filter, Pdf};
use memchr::memmem;

use crate::{MAX_UNPACKED_BYTES, NoText};

/// Checks the object streams and cross-reference streams, which are unpacked while the file is being opened.
pub(super) fn check_structure(file: &[u8]) -> Result<(), NoText> {
    let mut marks: Vec<usize> =
        memmem::find_iter(file, b"/ObjStm").chain(memmem::find_iter(file, b"/XRef")).collect();
    marks.sort_unstable();
    let (mut total, mut reached) = (0, 0);
    for mark in marks {
        if mark < reached {
            continue;
        }
        let Some(keyword) = memmem::find(&file[mark..], b"stream") else { break };
        reached = mark + keyword + "stream".len();
        total += inflated_length(file[reached..].trim_ascii_start());
        within_limit(total)?;
    }
    Ok(())
}

/// Checks all streams but images and attachments, which are never unpacked, and then each page's contents.
pub(super) fn check_streams(pdf: &Pdf) -> Result<(), NoText> {
    let (mut total, mut lengths) = (0, foldhash::HashMap::default());
    for stream in pdf.objects().into_iter().filter_map(Object::into_stream) {
        let is = |key: &[u8], value: &str| {
            stream.dict().get::<Name<'_>>(key).is_some_and(|it| it.as_str() == value)
        };
        if !is(b"Subtype", "Image") && !is(b"Type", "EmbeddedFile") {
            let length = unpacked_length(&stream);
            lengths.insert(stream.obj_id(), length);
            total = within_limit(length.saturating_add(total))?;
        }
    }
    // Pages may name one stream many times, or a stream that calls itself an image.
    let mut total = 0;
    for page in pdf.pages().iter() {
        let several = page.raw().get::<Array<'_>>(b"Contents");
        let several = several.iter().flat_map(Array::iter::<Stream<'_>>);
        for stream in page.raw().get::<Stream<'_>>(b"Contents").into_iter().chain(several) {
            let length =
                *lengths.entry(stream.obj_id()).or_insert_with(|| unpacked_length(&stream));
            total = within_limit(length.saturating_add(total))?;
        }
    }
    Ok(())
}

fn within_limit(length: u64) -> Result<u64, NoText> {
    if length > MAX_UNPACKED_BYTES { Err(NoText::TooLarge) } else { Ok(length) }
}

fn unpacked_length(stream: &Stream<'_>) -> u64 {
    let (data, filters) = (stream.raw_data(), stream.filters());
    if filters[..] == [Filter::FlateDecode] {
        return inflated_length(&data);
    }
    // Rarer filters are left to the parser, where even their highest ratio could not use up the memory.
    let highest_ratio = |filter: &Filter| match filter {
        Filter::FlateDecode => 1032,
        Filter::LzwDecode => 1400,
        Filter::RunLengthDecode => 64,
        _ => 1,
    };
    match filters.iter().map(highest_ratio).fold(data.len() as u64, u64::saturating_mul) {
        most if most > 4 * MAX_UNPACKED_BYTES => most,
        _ => stream.decoded().map_or(0, |data| data.len() as u64),
    }
}

/// Counts up to the limit, or up to the first damage.
fn inflated_length(data: &[u8]) -> u64 {
    let mut inflated = ZlibDecoder::new(data).take(MAX_UNPACKED_BYTES + 1);
    _ = io::copy(&mut inflated, &mut io::sink());
    inflated.into_inner().total_out()
}
