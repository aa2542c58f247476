//! Replaces a file whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// Writes a file beside `path`, syncs it and moves it there, so that a reader or a crash finds the old file or the new.
///
/// The draft has a fixed name, unlike a temporary file's, so that the next attempt removes what a kill has left. Two
/// processes must therefore not replace one file at once.
pub fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let draft = path.with_added_extension("new");
    let replace = || {
        let file = File::create(&draft)?;
        let mut out = BufWriter::new(&file);
        write(&mut out)?;
        out.flush()?;
        file.sync_all()?;
        fs::rename(&draft, path)
    };
    replace().inspect_err(|_| _ = fs::remove_file(&draft))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file.json");
        fs::write(folder.path().join("file.json.new"), "what a kill left").unwrap();
        replace_file(&path, |out| out.write_all(b"old")).unwrap();

        let failed =
            replace_file(&path, |out| out.write_all(b"new").and(Err(io::Error::other("full"))));

        assert!(failed.is_err());
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
