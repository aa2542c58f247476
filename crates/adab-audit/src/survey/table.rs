//! The survey's files. `survey.jsonl` grows by a row as each host ends, and the other two are made from it.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use adab_bots::registry;
use adab_crawl::Error;
use adab_folder::FolderError;
use adab_policy::fingerprint;
use adab_report::spreadsheet_safe;
use adab_signals::{Purpose, SignalKind};
use foldhash::HashSet;

use super::census::Census;
use super::html::Showcase;
use super::row::{HostRow, VERSION};

pub(super) struct Table {
    path: PathBuf,
    file: File,
    /// The origins that have a row, or are being asked. It is all that grows with the list.
    claimed: HashSet<i64>,
}

impl Table {
    /// Keeps the final rows. The other hosts go to the client again, which knows when they may be asked.
    pub(super) fn open(folder: &Path, refresh: bool) -> Result<Self, Error> {
        let (path, rewritten) = (folder.join("survey.jsonl"), folder.join("survey.jsonl.new"));
        let file = File::create(&rewritten).map_err(FolderError::io(&rewritten))?;
        let mut table = Self { path, file, claimed: HashSet::default() };
        if !refresh && table.path.exists() {
            each_row(&table.path.clone(), |row| {
                if row.is_final() && table.claim(&row.origin) {
                    table.add(&row)?;
                }
                Ok(())
            })?;
        }
        if refresh {
            // If this start is killed, the last survey's table and report must not pass for its own.
            for stale in ["csv", "html"]
                .map(|it| table.path.with_extension(it))
                .iter()
                .filter(|it| it.exists())
            {
                fs::remove_file(stale).map_err(FolderError::io(stale))?;
            }
        }
        let replaced = table.file.sync_all().and_then(|()| fs::rename(&rewritten, &table.path));
        replaced.map_err(FolderError::io(&table.path))?;
        Ok(table)
    }

    /// Whether the origin is new.
    pub(super) fn claim(&mut self, origin: &str) -> bool {
        self.claimed.insert(fingerprint(origin))
    }

    /// One write a row, so that a kill costs only the hosts in hand.
    pub(super) fn add(&mut self, row: &HostRow) -> Result<(), Error> {
        let line = serde_json::to_string(row).map_err(io::Error::from);
        let written = line.and_then(|line| self.file.write_all((line + "\n").as_bytes()));
        Ok(written.map_err(FolderError::io(&self.path))?)
    }

    /// Writes the CSV table, and returns the counts, the hosts for the report, and the table's path.
    pub(super) fn finish(&self) -> Result<(Census, Showcase, PathBuf), Error> {
        self.file.sync_all().map_err(FolderError::io(&self.path))?;
        let sheet = self.path.with_extension("csv");
        let failed = |error: csv::Error| Error::from(FolderError::io(&sheet)(error.into()));
        let file = File::create(&sheet).map_err(FolderError::io(&sheet))?;
        let mut csv = csv::Writer::from_writer(BufWriter::new(file));
        csv.write_record(headings()).map_err(failed)?;
        let (mut census, mut showcase) = (Census::new(), Showcase::default());
        each_row(&self.path, |row| {
            let cells = cells(&row).into_iter().map(|cell| spreadsheet_safe(&cell).into_owned());
            csv.write_record(cells).map_err(failed)?;
            census.add(&row);
            showcase.offer(row);
            Ok(())
        })?;
        csv.flush().map_err(FolderError::io(&sheet))?;
        census.rank();
        Ok((census, showcase, sheet))
    }
}

/// A line that a kill tore is passed over, and its host is asked again.
fn each_row(path: &Path, mut visit: impl FnMut(HostRow) -> Result<(), Error>) -> Result<(), Error> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: u32,
    }
    for line in BufReader::new(File::open(path).map_err(FolderError::io(path))?).split(b'\n') {
        let line = line.map_err(FolderError::io(path))?;
        match serde_json::from_slice::<HostRow>(&line) {
            Ok(row) if row.version == VERSION => visit(row)?,
            _ if let Ok(Versioned { version }) = serde_json::from_slice(&line) => {
                adab_io::check_format(path.display(), version, VERSION)
                    .map_err(|error| Error::Input(error.to_string()))?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn headings() -> Vec<String> {
    let fixed = ["host", "origin", "time", "robots", "robots_status", "home_read", "reason"];
    (fixed.into_iter().chain(Purpose::FOR_OWNERS.map(Purpose::owners_key)).map(str::to_owned))
        .chain(registry().major().map(|crawler| crawler.token.clone()))
        .chain(SignalKind::all().iter().map(|kind| kind.key.to_owned()))
        .chain(["signals", "reserved_paths"].map(str::to_owned))
        .collect()
}

fn cells(row: &HostRow) -> Vec<String> {
    fn or_empty(value: Option<impl ToString>) -> String {
        value.as_ref().map(ToString::to_string).unwrap_or_default()
    }
    let fixed = [
        row.host.clone(),
        row.origin.clone(),
        format!("{:.0}", row.time),
        row.robots.to_string(),
        or_empty(row.robots_status),
        row.home_read.to_string(),
        or_empty(row.reason.as_ref()),
    ];
    let signals: Vec<String> =
        row.signals.iter().map(|it| format!("{} {}: {}", it.source, it.name, it.value)).collect();
    (fixed.into_iter().chain(Purpose::FOR_OWNERS.map(|about| or_empty(row.uses.get(&about)))))
        .chain(registry().major().map(|crawler| or_empty(row.crawlers.get(&crawler.token))))
        .chain(SignalKind::all().iter().map(|kind| or_empty(row.sets(kind))))
        .chain([
            adab_report::printable(&signals.join(" | ")).into_owned(),
            row.reserved_paths.join(" "),
        ])
        .collect()
}
