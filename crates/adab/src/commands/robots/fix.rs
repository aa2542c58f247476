//! `adab robots fix`

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use adab_crawl::NetworkOptions;
use adab_lint::{Difference, File, FixOptions, Wish, diff, fix, matrix, unified_diff, wishes};
use adab_report::{Language, counted, printable, printable_lines};
use anyhow::{Context, anyhow};
use serde::Serialize;

use super::intent::IntentArgs;
use super::source;
use crate::exit::{BadInput, Done, Ending};
use crate::output::{Format, json_line};

#[derive(clap::Args)]
#[command(
    after_help = "Example: adab robots fix robots.txt --block training --allow ai-search --write"
)]
pub struct Args {
    /// A robots.txt, `-` for standard input, or any URL of a site
    #[arg(value_name = "FILE_OR_URL")]
    source: PathBuf,
    #[command(flatten)]
    intent: IntentArgs,
    /// Also state --allow and --block in a Content-Signal line
    #[arg(long, alias = "content-signal")]
    signal: bool,
    /// Also correct mistakes where that changes what crawlers do, such as a path without its slash
    #[arg(long)]
    unsafe_fixes: bool,
    /// Change the file, instead of printing a diff
    #[arg(long)]
    write: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    network: NetworkOptions,
}

#[derive(Serialize)]
struct Report<'a> {
    changed: bool,
    diff: &'a str,
    repaired: usize,
    withheld: usize,
    effect: &'a Difference,
    wishes: &'a [Wish],
}

impl Args {
    pub fn run(self) -> Ending {
        let intent = self.intent.intent()?;
        if self.signal && intent.is_empty() {
            return Err(anyhow!("--signal needs --allow or --block, to know what to state"))
                .bad_input();
        }
        let source = source::load(&self.source, &self.network)?;
        let target = match (self.write, &source.path) {
            (true, None) => {
                return Err(anyhow!("--write needs a file; without it, the diff is printed"))
                    .bad_input();
            }
            (write, path) => path.as_deref().filter(|_| write),
        };
        let old = File::read(&source.bytes);
        let options = FixOptions { signal: self.signal, unsafe_fixes: self.unsafe_fixes };
        let fixed = fix(&old, &intent, options)
            .with_context(|| format!("cannot fix {}", source.name))
            .bad_input()?;
        let (new, changed) = (File::read(&fixed.bytes), fixed.bytes != source.bytes);
        if let Some(path) = target.filter(|_| changed) {
            replace(path, &fixed.bytes).with_context(|| format!("cannot write {}", source.name))?;
        }

        let patch = unified_diff(
            if source.path.is_some() { &source.name } else { "robots.txt" },
            &source.bytes,
            &fixed.bytes,
        );
        let (text, effect) = (String::from_utf8_lossy(&patch), diff(&old, &new));
        let wishes = wishes(&intent, &matrix(&new, "/", super::today()));
        let mut out = io::stdout().lock();
        match self.format {
            Format::Json => json_line(
                &mut out,
                &Report {
                    changed,
                    diff: &text,
                    repaired: fixed.repaired,
                    withheld: fixed.withheld,
                    effect: &effect,
                    wishes: &wishes,
                },
            )?,
            Format::Text if self.write => {}
            Format::Text if out.is_terminal() => {
                out.write_all(printable_lines(&text.replace("\r\n", "\n")).as_bytes())?
            }
            Format::Text => out.write_all(&patch)?,
        }
        out.flush()?;
        if self.format == Format::Text {
            if changed {
                eprint!("\n{}", super::diff::as_text(&effect, 3));
            }
            for line in fixed.remaining(&old, &intent, &wishes, 0) {
                eprintln!("{}", line.en);
            }
            if !changed && intent.is_empty() {
                eprintln!("To state a policy, add --allow or --block.");
            }
            eprint!("{}", super::wishes::as_text(&wishes, Language::English));
            if fixed.withheld > 0 {
                eprintln!(
                    "Left out: {} that would change what crawlers do. See --unsafe-fixes.",
                    counted(fixed.withheld as u64, "correction")
                );
            }
            if changed && self.write {
                eprintln!("Wrote {}.", printable(&source.name));
            }
        }
        Ok(Done::Clean)
    }
}

/// A web server may be reading the file, so it never sees half of one.
fn replace(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let path = fs::canonicalize(path)?;
    let old = fs::metadata(&path)?;
    anyhow::ensure!(old.is_file(), "it is not a regular file");
    let mut new = tempfile::NamedTempFile::new_in(path.parent().context("it is in no folder")?)?;
    new.write_all(bytes)?;
    new.as_file().set_permissions(old.permissions())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away; anyone else leaves it theirs, as an editor would.
        let _ = fchown(new.as_file(), Some(old.uid()), Some(old.gid()));
    }
    new.as_file().sync_all()?;
    new.persist(path)?;
    Ok(())
}
