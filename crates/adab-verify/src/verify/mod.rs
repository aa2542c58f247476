//! Replays a crawl from its own evidence, offline.
//!
//! The first pass follows each log's chain and indexes its documents. The second replays each line and reads its
//! records, on every core. What spans many lines, a host's pace and the gaps in the archive, is sorted on disk and
//! checked last.

mod chain;
mod documents;
mod files;
mod lines;
mod older;
mod records;
mod replay;
mod report;
mod signatures;
mod sweep;
mod tail;
mod takedowns;
mod timeline;

use std::collections::BTreeSet;

use adab_folder::{Chain, FolderError, Output};
use adab_io::joined;
use adab_signing::KeyDirectory;

use self::chain::{Followed, Gathered, follow_log};
use self::documents::Documents;
use self::files::Downloads;
use self::lines::{Harvest, Pass};
use self::records::{Warc, Warcs};
use self::report::Findings;
pub use self::report::{Check, Finding, LogEnd, Promise, Verification};
use self::sweep::Sweep;
use self::tail::Tail;
use crate::sorter::spill_failure;

/// Checks that a crawl kept every promise that its folders can show. Nothing in them is changed.
///
/// Damage to the evidence is a finding. An `Err` means that the machine could not read it.
pub fn verify(output: &Output) -> Result<Verification, FolderError> {
    verify_against(output, &[], None)
}

/// As [`verify`], and also checks that the logs still lead through these links, which were published earlier,
/// and that they are signed with these keys.
pub fn verify_against(
    output: &Output,
    links: &[Chain],
    keys: Option<&KeyDirectory>,
) -> Result<Verification, FolderError> {
    let findings = Findings::default();
    let mut gathered = Gathered { unseen_links: links.to_vec(), ..Gathered::default() };
    let logs: Vec<Followed> = (0..output.folders().len())
        .map(|folder| follow_log(output, folder, &mut gathered, &findings))
        .collect::<Result<_, _>>()?;
    if let Some(first) = logs.first() {
        for link in &gathered.unseen_links {
            let message =
                format!("no line has the link {link}: the log is not the one that was published");
            findings.at(&first.end.file).broken(Promise::Log, message);
        }
    }
    let mut signed_by = BTreeSet::new();
    for (folder, log) in logs.iter().enumerate() {
        signed_by.extend(signatures::check(output, folder, log.is_live, keys, &findings)?);
    }
    let (documents, warcs) = (&Documents::new(output, gathered.documents), &list_warcs(output)?);
    let pass =
        Pass { output, documents, takedowns: &gathered.takedowns, warcs, findings: &findings };
    let Harvest { requests, events, claims, revisits, downloads } = pass.run()?;

    let mut tails = Vec::new();
    for (folder, paths) in output.folders().iter().enumerate() {
        let (settings, is_live) = (paths.settings()?.pop(), logs[folder].is_live);
        if let Some(other) = settings.as_ref().filter(|it| it.version != env!("CARGO_PKG_VERSION"))
        {
            let note = format!(
                "adab {} wrote it, and may have read some signals differently",
                other.version
            );
            findings.at(paths.path()).note(&note);
        }
        let strays = Vec::new();
        tails.push(Tail {
            output,
            documents,
            findings: &findings,
            folder,
            settings,
            is_live,
            strays,
        });
    }
    let sweep =
        Sweep { output, warcs, findings: &findings, revisits: &revisits, tails, records: 0 };
    let (records, files) = std::thread::scope(|scope| {
        let records = scope.spawn(|| sweep.run(claims.sorted()));
        timeline::check(events.sorted(), output, &findings).map_err(spill_failure)?;
        let mut files = 0;
        for (index, folder) in output.folders().iter().enumerate() {
            let lines = downloads.iter().filter(|(of, ..)| *of == index);
            let lines = lines.map(|(_, number, line)| (*number, line));
            files += Downloads::new(output, folder, lines, &findings).check(logs[index].is_live)?;
        }
        Ok::<_, FolderError>((joined(records)?, files))
    })?;

    output.check_reads()?;
    let (checks, findings, notes) = findings.into_parts();
    Ok(Verification {
        ok: findings.is_empty(),
        requests,
        records,
        files,
        logs: logs.into_iter().map(|log| log.end).collect(),
        signed_by,
        checks,
        findings,
        notes,
        cannot_prove: Verification::CANNOT_PROVE,
    })
}

fn list_warcs(output: &Output) -> Result<Warcs, FolderError> {
    let mut warcs = Vec::new();
    for folder in 0..output.folders().len() {
        for path in output.warc_files(folder)? {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            warcs.push(Warc { name, path, folder });
        }
    }
    warcs.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(Warcs(warcs))
}
