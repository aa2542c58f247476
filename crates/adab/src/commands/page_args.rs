//! `--html` and `--lang`, for the reports that also come as a page.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use adab_report::{Language, Page};
use anyhow::{Context, anyhow};

use crate::exit::{BadInput, Failure};
use crate::output::PageFormat;

#[derive(clap::Args)]
pub struct PageArgs {
    /// Write a self-contained page to this file too, or to standard output
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    pub html: Option<PathBuf>,
    /// The language of the text and the page: en or ar
    #[arg(long = "lang", value_name = "LANGUAGE", default_value = "en")]
    pub language: Language,
}

impl PageArgs {
    fn file(&self) -> Option<&Path> {
        self.html.as_deref().filter(|path| *path != "-")
    }

    /// Refuses a file that cannot be written or is not a report, before the work begins.
    ///
    /// In `adab logs --html a.log b.log`, the option has taken a log for its file.
    pub fn check(&self) -> Result<(), Failure> {
        let Some(path) = self.file() else { return Ok(()) };
        let is_other_file = path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0)
            && !fs::File::open(path).is_ok_and(Page::is_report);
        let problem = if is_other_file {
            "it exists, and is not one of adab's reports"
        } else if path.is_dir() {
            "it is a folder"
        } else if path.parent().is_some_and(|folder| folder != "" && !folder.is_dir()) {
            "its folder does not exist"
        } else {
            return Ok(());
        };
        Err(anyhow!("--html cannot write {}: {problem}", path.display())).bad_input()
    }

    /// Writes the page wherever it was asked for, and tells whether that was standard output.
    pub fn write(
        &self,
        format: PageFormat,
        page: impl Fn(Language) -> Page,
    ) -> Result<bool, Failure> {
        if let Some(path) = self.file() {
            let written = fs::write(path, page(self.language).to_html());
            written.with_context(|| format!("cannot write {}", path.display()))?;
        }
        let is_printed =
            format == PageFormat::Html || self.html.as_deref().is_some_and(|path| path == "-");
        if is_printed {
            io::stdout().write_all(page(self.language).to_html().as_bytes())?;
        }
        Ok(is_printed)
    }
}
