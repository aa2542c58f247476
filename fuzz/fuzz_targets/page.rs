//! The HTML scanner and the wall check, in whatever encoding the page declares.
#![no_main]

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    adab_page::decode(body, None);
    if let Ok(page) = adab_page::scan(body, Some("text/html"), adab_page::MAX_LINKS) {
        assert_eq!(page.links.iter().count(), page.links.len());
        for status in [200, 403] {
            adab_page::recognise_wall(status, &http::HeaderMap::new(), body, Some(&page));
        }
    }
});
