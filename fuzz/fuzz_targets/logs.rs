//! Access logs, in every format. A first line that is a `log_format` is taken as one.
#![no_main]

use adab_traffic::{Analysis, Options};

libfuzzer_sys::fuzz_target!(|log: &[u8]| {
    let log_format = String::from_utf8_lossy(log).lines().next().and_then(|it| it.parse().ok());
    let mut analysis = Analysis::new(Options { log_format, ..Options::default() });
    _ = analysis.read("access.log", log);
    analysis.finish();
});
