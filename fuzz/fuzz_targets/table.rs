//! Users' lists and tables.
#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let path = std::env::temp_dir().join(format!("adab-fuzz-{}", std::process::id()));
    std::fs::write(&path, file).unwrap();
    adab_table::read_urls(&path, None).into_iter().flatten().for_each(drop);
    adab_table::read_rows(&path).into_iter().flatten().for_each(drop);
    std::fs::remove_file(path).unwrap();
});
