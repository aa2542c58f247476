//! The HTML scanner and the wall check, in whatever encoding the page declares.
#![no_main]

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    adab_scan::decode(body, None);
    if let Ok(page) = adab_scan::scan(body, Some("text/html"), adab_scan::MAX_LINKS) {
        assert_eq!(page.links.iter().count(), page.links.len());
        for status in [200, 403] {
            adab_scan::recognise_wall(status, &http::HeaderMap::new(), body, Some(&page));
        }
    }
});
