//! Files as people save them, read through the public interface.

mod faults;
mod filtering;
mod formats;
#[cfg(feature = "parquet")]
mod parquet;
mod properties;
mod rows;

use std::io::Write;
use std::path::{Path, PathBuf};

use adab_table::{TableError, Urls};
use tempfile::TempDir;

fn file(name: &str, content: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, content).unwrap();
    (folder, path)
}

/// The values, with `!N` for a bad line N and the message for any other error.
fn shown(urls: Result<Urls, TableError>) -> Vec<String> {
    let error =
        |error: TableError| error.line().map_or(error.to_string(), |line| format!("!{line}"));
    match urls {
        Ok(urls) => urls.map(|cell| cell.map_or_else(error, |cell| cell.text)).collect(),
        Err(failure) => vec![error(failure)],
    }
}

fn urls(content: impl AsRef<[u8]>) -> Vec<String> {
    shown(adab_table::read_urls(&file("list", content).1, None))
}

/// Copies the rows whose URL is wanted, and counts those kept, those dropped and the bad ones.
fn filter(input: &Path, output: &Path, is_wanted: impl Fn(&str) -> bool) -> (u64, usize, usize) {
    let urls: Vec<_> = adab_table::read_urls(input, None).unwrap().map(Result::ok).collect();
    let mut keeps = urls.iter().map(|url| url.as_ref().is_some_and(|url| is_wanted(&url.text)));
    let kept = adab_table::filter_rows(input, output, None, || keeps.next().unwrap()).unwrap();
    assert_eq!(keeps.next(), None);
    let good = urls.iter().flatten().count();
    (kept, good - kept as usize, urls.len() - good)
}

fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(content.as_ref()).unwrap();
    encoder.finish().unwrap()
}
