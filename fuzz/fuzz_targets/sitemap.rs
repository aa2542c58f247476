//! Sitemaps, feeds and RSL licences.
#![no_main]

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    _ = adab_scan::read_sitemap(body);
    _ = adab_scan::read_rsl(body);
});
