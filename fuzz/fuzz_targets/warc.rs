//! Anyone's WARC, and the HTTP responses in it.
#![no_main]

use adab_warc::{Reader, Response, Salvage};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    Salvage::new(std::io::Cursor::new(file), 1 << 20).into_iter().flatten().for_each(drop);
    for record in
        Reader::new(file).into_iter().flat_map(|reader| reader.block_limit(1 << 20)).flatten()
    {
        record.digests_hold();
        _ = Response::parse(&record.block).map(|response| response.body(1 << 20));
    }
});
