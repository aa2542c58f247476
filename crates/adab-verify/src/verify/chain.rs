//! The first pass over a log: follows its chain, and notes where the documents and takedowns are.

use adab_folder::{Chain, FolderError, Line, Output};
use adab_policy::Rule;
use memchr::memmem::Finder;

use super::documents::DocumentIndex;
use super::report::{Findings, LogEnd, Promise, Spot};
use super::takedowns::TakedownLines;

/// What the first pass learns of one log.
pub(super) struct Followed {
    pub(super) end: LogEnd,
    /// Whether a crawl is writing to the folder.
    pub(super) is_live: bool,
}

/// What the first pass gathers from all logs.
#[derive(Default)]
pub(super) struct Gathered {
    pub(super) documents: DocumentIndex,
    pub(super) takedowns: TakedownLines,
    /// The published links that no log has had so far.
    pub(super) unseen_links: Vec<Chain>,
}

pub(super) fn follow_log(
    output: &Output,
    folder: usize,
    gathered: &mut Gathered,
    findings: &Findings,
) -> Result<Followed, FolderError> {
    let paths = &output.folders()[folder];
    let file = paths.log_path();
    let spot = findings.at(&file);
    let committed =
        paths.checkpoint().map(|found| found.map(|it| (it.written.log, it.written.chain)));
    let mark = committed.as_ref().ok().copied().flatten();
    let (page, takedown) = (Finder::new(br#""kind":"page""#), Rule::Takedown.to_string());
    let takedown = Finder::new(&takedown);

    let mut log = output.log(folder)?;
    let (mut chain, mut length, mut lines) = (Chain::default(), 0, 0);
    let mut reached_mark = mark.is_some_and(|(length, _)| length == 0);
    while let Some(raw) = log.next_raw()? {
        let follows = chain.follow(raw.bytes);
        let is_title_erased = Chain::is_title_erased(raw.bytes);
        let erased = if is_title_erased { raw.parse::<Line>().ok() } else { None };
        let erased = erased.filter(|line| line.title.is_none());
        let is_covered = erased.as_ref().is_some_and(|line| output.takedowns().covers_line(line));
        let is_older = erased.as_ref().is_some_and(|line| {
            output.settings_of(line).is_ok_and(|settings| settings.policy.revision == 1)
        });
        if erased.is_some() && !is_covered {
            spot.line(raw.number)
                .broken(Promise::Takedowns, "its title is erased, but no takedown covers it");
        }
        if !follows && is_covered && is_older {
            spot.note("a takedown erased titles that adab 0.1.0 had logged, so a later link does not vouch for those lines or the ones before them");
        } else if !follows {
            spot.line(raw.number).broken(
                Promise::Log,
                "the chain breaks here: this line was edited, or lines before it were removed, added or moved",
            );
        }
        // Most lines are pages, which are parsed once, in the second pass. That one reports what cannot be parsed.
        if (page.find(raw.bytes).is_none() || takedown.find(raw.bytes).is_some())
            && let Ok(line) = raw.parse::<Line>()
        {
            gathered.documents.add(&line, folder, length);
            gathered.takedowns.add(&line, folder, raw.number);
        }
        (length, lines) = (length + raw.bytes.len() as u64 + 1, raw.number);
        reached_mark |= mark == Some((length, chain));
        gathered.unseen_links.retain(|&link| link != chain);
    }

    let mut beyond = paths.log()?;
    beyond.skip_to(length)?;
    let is_live = beyond.next_raw()?.is_some()
        || (matches!(committed, Ok(None)) && paths.state_path().exists());
    match committed {
        Err(error) => spot.broken(Promise::Log, format!("its end cannot be checked: {error}")),
        Ok(_) if is_live => spot.note(
            "the crawl is running, so the ends of the log and the archive were not checked",
        ),
        Ok(None) => spot.note(
            "the folder has no state, so only a published link can show that the last lines were removed",
        ),
        Ok(Some((committed, _))) if length > committed && was_closed(paths) => spot.broken(Promise::Log, "lines were added after the crawl had closed it; if the state is an older copy, run `adab rebuild`"),
        Ok(Some((committed, _))) => check_end(spot, length, committed, reached_mark),
    }
    Ok(Followed { end: LogEnd { file, lines, last_link: chain }, is_live })
}

/// Whether the last process left nothing past its last commit, as a kill may.
pub(super) fn was_closed(folder: &adab_folder::Folder) -> bool {
    matches!(folder.checkpoint(), Ok(Some(checkpoint)) if checkpoint.closed)
}

fn check_end(spot: Spot<'_>, length: u64, committed: u64, reached_mark: bool) {
    if length < committed && !reached_mark {
        spot.broken(
            Promise::Log,
            format!(
                "it holds {length} bytes, but the crawl committed {committed}: lines were removed or edited, or lost in a power cut"
            ),
        );
    } else if !reached_mark {
        spot.broken(Promise::Log, "it is not the log that the crawl committed: it was rewritten");
    } else if length > committed {
        spot.note("its last lines were never committed, as after a kill or with an older state; a resume takes them up");
    }
}
