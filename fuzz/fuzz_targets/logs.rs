//! Access logs, in every format.
#![no_main]

use adab_traffic::{Analysis, Options};

libfuzzer_sys::fuzz_target!(|log: &[u8]| {
    let mut analysis = Analysis::new(Options::default());
    _ = analysis.read("access.log", log);
    analysis.finish();
});
