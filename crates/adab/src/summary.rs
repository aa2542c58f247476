//! What a crawl came to, for a person.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use adab_crawl::{Decision, HostProblem, LeftOut, Outcome, Summary, Tally};
use adab_folder::Turnover;
use adab_report::{Cell, Table, byte_size, counted, printable, readable_url, thousands};

/// The rest are in `--format json` and `adab status`.
const MOST_TROUBLES: usize = 50;

pub(super) fn write(
    out: &mut impl Write,
    summary: &Summary,
    folder: &Path,
    took: Duration,
) -> io::Result<()> {
    let tally = &summary.tally;
    let mut table = Table::new(["Decision", "Rule", "URLs", "Meaning"]);
    for (decision, rules) in &tally.decisions {
        for (rule, &count) in rules {
            table.row([
                Cell::from(decision.to_string()),
                rule.to_string().into(),
                count.into(),
                rule.meaning().into(),
            ]);
        }
    }
    if !table.is_empty() {
        writeln!(out, "{table}")?;
    }
    let others = [
        (Outcome::NotModified, "unchanged"),
        (Outcome::Redirect, "redirected"),
        (Outcome::HttpError, "answered with an error"),
        (Outcome::Failed, "gave no whole answer"),
    ];
    let others =
        others.into_iter().map(|(outcome, words)| (tally.count(outcome), words.to_owned()));
    let limits =
        tally.limits.iter().map(|(limit, &count)| (count, format!("past the {limit} limit")));
    let others: Vec<String> = others
        .chain(limits)
        .filter(|(count, _)| *count > 0)
        .map(|(count, words)| format!("{} {words}", thousands(count)))
        .collect();
    if !others.is_empty() {
        writeln!(out, "URLs: {}.", others.join(", "))?;
    }
    let unchanged = tally.count(Outcome::NotModified);
    // "Kept 0 pages" would read as if the folder had been emptied.
    if !(summary.resumed && tally.requests == 0 && tally.decisions.is_empty()) {
        writeln!(
            out,
            "Kept {} in {}, from {} and {} in {:.1} s.",
            counted(summary.stored(), if unchanged > 0 { "new or changed page" } else { "page" }),
            printable(&folder.to_string_lossy()),
            counted(tally.requests, "request"),
            byte_size(tally.bytes),
            took.as_secs_f64(),
        )?;
    }
    if summary.stored() + unchanged == 0 {
        writeln!(out, "{}", printable(&why_nothing(summary)))?;
    }
    write_troubles(out, &summary.troubles)?;
    write_unfinished(out, summary)
}

/// Counts the links that were not followed, and names the option that would help where little was kept.
pub(super) fn write_left_out(
    out: &mut impl Write,
    summary: &Summary,
    left_out: &LeftOut,
) -> io::Result<()> {
    const FEW_PAGES: u64 = 3;
    let reasons = [
        (left_out.out_of_scope, "out of scope"),
        (left_out.excluded, "by --include, --exclude or a block list"),
        (left_out.past_domain_hosts, "past --max-domain-hosts"),
    ];
    let reasons: Vec<String> = reasons
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, words)| format!("{} {words}", thousands(count)))
        .collect();
    if !reasons.is_empty() {
        writeln!(out, "Links left out: {}.", reasons.join(", "))?;
    }
    let tally = &summary.tally;
    let kept: u64 = [Outcome::Stored, Outcome::Indexed, Outcome::NotModified]
        .map(|it| tally.count(it))
        .iter()
        .sum();
    if left_out.need_scripts > 0 && left_out.need_scripts * 2 >= kept {
        let pages = counted(left_out.need_scripts, "page");
        writeln!(
            out,
            "{pages} had nothing to show without scripts. To run them, add --render --refresh."
        )?;
    }
    // A crawl that was cut short, or that only finished an earlier one's work, is small for that reason.
    if kept > FEW_PAGES || !summary.finished || summary.resumed {
        return Ok(());
    }
    if left_out.on_same_host > 0 {
        writeln!(
            out,
            "The scope is the seed's folder. For the rest of its host, add --scope host --refresh."
        )
    } else if left_out.in_same_domain > 0 {
        writeln!(
            out,
            "Links lead to other hosts of the domain. To follow them, add --scope domain --refresh."
        )
    } else if left_out.out_of_scope > 0 && kept <= 1 && left_out.need_scripts == 0 {
        writeln!(
            out,
            "Links lead only to other sites. To fetch those pages, add --scope any --depth 1 --refresh."
        )
    } else {
        Ok(())
    }
}

/// Says what a refresh did to the pages that were kept before it.
pub(super) fn write_turnover(out: &mut impl Write, turnover: &Turnover) -> io::Result<()> {
    let reasons = turnover.removed.iter().map(|(removal, &count)| {
        format!("{} {}", thousands(count), removal.to_string().replace('_', " "))
    });
    let reasons: Vec<String> = reasons.collect();
    if !reasons.is_empty() {
        writeln!(out, "Left the crawl: {}. The next release leaves them out.", reasons.join(", "))?;
    }
    if turnover.unasked > 0 {
        let pages = counted(turnover.unasked, "page");
        writeln!(
            out,
            "{pages} could not be asked for. The earlier copies stay for up to 30 days."
        )?;
    }
    Ok(())
}

fn why_nothing(summary: &Summary) -> String {
    let Tally { decisions, first_error, .. } = &summary.tally;
    let refusals = decisions
        .iter()
        .filter(|(decision, _)| **decision != Decision::Fetch)
        .flat_map(|(_, rules)| rules);
    let errors = summary.tally.count(Outcome::HttpError) + summary.tally.count(Outcome::Failed);
    let commonest = refusals.max_by_key(|(_, count)| **count);
    match (commonest.filter(|(_, count)| **count >= errors || first_error.is_none()), first_error) {
        (Some((rule, _)), _) => {
            format!("Nothing was kept. The main reason is {rule}: {}.", rule.meaning())
        }
        (None, Some((url, error))) => format!("Nothing was kept: {url} ended in {error}."),
        (None, None) if !summary.finished => "Nothing was kept before the crawl ended.".to_owned(),
        (None, None) if summary.resumed => {
            "Nothing was left to do in this folder. --refresh begins a new run.".to_owned()
        }
        (None, None) => "Nothing was kept, since no seed led to a page.".to_owned(),
    }
}

pub(crate) fn write_troubles(out: &mut impl Write, troubles: &[HostProblem]) -> io::Result<()> {
    for trouble in troubles.iter().take(MOST_TROUBLES) {
        let state = trouble.rule.map_or_else(
            || "unreachable".to_owned(),
            |rule| format!("{} ({rule})", rule.meaning()),
        );
        writeln!(
            out,
            "\n{}: {state}\n  {}: {}\n  {}",
            trouble.host,
            readable_url(&trouble.url),
            printable(&trouble.evidence),
            trouble.advice()
        )?;
    }
    if troubles.len() > MOST_TROUBLES {
        writeln!(
            out,
            "\n{} more hosts are stopped or unavailable; --format json lists them all.",
            thousands((troubles.len() - MOST_TROUBLES) as u64)
        )?;
    }
    Ok(())
}

pub(super) fn write_unfinished(out: &mut impl Write, summary: &Summary) -> io::Result<()> {
    if summary.finished {
        Ok(())
    } else {
        writeln!(out, "\nThere is more to fetch. The same command goes on from here.")
    }
}
