//! A page's main text, as plain text and as Markdown, and its language and licence.
#![no_main]

use adab_extract::{Options, TextFormat, extract_with};

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let html = String::from_utf8_lossy(body);
    for format in [TextFormat::Plain, TextFormat::Markdown] {
        let options = Options { format, ..Options::default() };
        let page = extract_with(&html, "https://example.org/a/", &options);
        assert!((0.0..=1.0).contains(&page.main_share));
        assert!(page.sections.iter().all(|section| page.text.get(section.range.clone()).is_some()));
        adab_extract::language(&page.text, page.declared_language.as_deref());
    }
    adab_extract::license_in_link_header([&*html], "https://example.org/a/");
});
