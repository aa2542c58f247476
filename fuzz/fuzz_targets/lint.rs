//! Any robots.txt can be linted, and fixing a fixed one changes nothing.
#![no_main]

use adab_lint::{File, FixOptions, Intent, Role, fix, lint};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let intent = Intent::new([], [Role::Training]).unwrap();
    lint(&File::read(input), &intent);
    if let Ok(once) = fix(&File::read(input), &intent, FixOptions::default()) {
        let twice = fix(&File::read(&once.bytes), &intent, FixOptions::default()).unwrap();
        assert_eq!(once.bytes, twice.bytes);
    }
});
