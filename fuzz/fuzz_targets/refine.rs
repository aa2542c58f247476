//! The masking, signature and quality of a text.
#![no_main]

use adab_refine::{Language, Words, find_flaw, mask};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let masked = mask(text);
    assert_eq!(masked.found.is_empty(), masked.text == text);
    Words::of(text).signature();
    for language in ["en", "ar", "fr", "zh"] {
        find_flaw(text, Language::named(language));
    }
});
