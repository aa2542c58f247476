//! The text of PDF, DOCX and EPUB files.
#![no_main]

libfuzzer_sys::fuzz_target!(
    // The reader catches its PDF library's panics, which libFuzzer's hook would count as crashes.
    init: drop(std::panic::take_hook()),
    |file: &[u8]| {
        adab_document::read(file);
    }
);
