//! Metadata in images, PDF and EPUB.
#![no_main]

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    adab_scan::embedded_rights(body);
});
