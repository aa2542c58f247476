//! What people type or paste: a block list, a URL, a path, a crawler's name and a signed note.
#![no_main]

use adab_policy::{Blocklist, page_key, parse_url};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut blocklist = Blocklist::default();
    for line in text.lines() {
        _ = blocklist.add(line);
        if let Ok(url) = parse_url(line) {
            blocklist.blocks(&url);
            page_key(&url);
        }
        adab_lint::path_meant(line);
        adab_lint::token_meant(line);
    }
    if let Some(note) = adab_signing::Note::parse(text) {
        note.signer_in(&adab_signing::KeyDirectory::of([]));
    }
});
