//! A page's main text, language and licence.
#![no_main]

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let html = String::from_utf8_lossy(body);
    let page = adab_extract::extract(&html, "https://example.org/a/");
    assert!((0.0..=1.0).contains(&page.main_share));
    adab_extract::language(&page.text, page.declared_language.as_deref());
    adab_extract::license_in_link_header([&*html], "https://example.org/a/");
});
