//! `adab status`.

use std::io::{self, Write};
use std::path::PathBuf;

use adab_folder::Output;
use adab_i18n::{Language, text};
use adab_report::{byte_size, printable, readable_host, thousands};
use adab_verify::{Status, status};
use anyhow::anyhow;

use super::page_args::PageArgs;
use crate::exit::{BadInput, Done, Ending, folder_failure};
use crate::locations::{Locations, Part};
use crate::output::{PageFormat, json_line};

/// The rest are in `--format json` and `--html`.
const MOST_HOSTS: usize = 10;
const MOST_ACTIONS: usize = 1000;

#[derive(clap::Args)]
pub struct Args {
    /// The crawl's folder, or the folders of a fleet's workers
    #[arg(value_name = "DIR", required_unless_present = "html")]
    crawl: Vec<PathBuf>,
    /// Say only how many pages the last refresh removed, and why
    #[arg(long, conflicts_with = "html")]
    removed: bool,
    #[command(flatten)]
    page: PageArgs,
    /// The form of the summary
    #[arg(long, value_enum, default_value_t)]
    format: PageFormat,
}

impl Args {
    pub fn run(mut self) -> Ending {
        // In `adab status --html DIR`, the option has taken the folder for its file.
        if self.crawl.is_empty() {
            let folder = self.page.html.replace("-".into()).filter(|path| path.is_dir());
            self.crawl.push(folder.ok_or_else(|| anyhow!("give the crawl's folder")).bad_input()?);
        }
        self.page.check()?;
        let locations = Locations::reach(&self.crawl, Part::Logs)?;
        let output = locations.open()?;
        if self.removed {
            return write_removed(&output, self.format);
        }
        let status = status(&output).map_err(folder_failure)?;
        if !self.page.write(self.format, |language| status.to_page(language))? {
            let mut out = io::stdout().lock();
            match self.format {
                PageFormat::Json => json_line(&mut out, &status)?,
                _ => write_status(&mut out, &status, self.page.language)?,
            }
        }
        Ok(Done::Clean)
    }
}

fn write_removed(output: &Output, format: PageFormat) -> Ending {
    let turnover = output.turnover().map_err(folder_failure)?.unwrap_or_default();
    let mut out = io::stdout().lock();
    if matches!(format, PageFormat::Json) {
        json_line(&mut out, &turnover)?;
        return Ok(Done::Clean);
    }
    if turnover.removed.is_empty() {
        writeln!(out, "No page has left the crawl.")?;
    }
    crate::summary::write_turnover(&mut out, &turnover)?;
    Ok(Done::Clean)
}

fn write_status(out: &mut impl Write, status: &Status, language: Language) -> io::Result<()> {
    writeln!(out, "{}", printable(status.headline().get(language)))?;
    let [hosts, requests] = [status.hosts, status.tally.requests].map(thousands);
    let size = byte_size(status.tally.bytes);
    let totals = text!(
        "Hosts: {hosts}, requests: {requests}, received: {size}.",
        "المضيفات: {hosts}، الطلبات: {requests}، الحجم المستلم: {size}."
    );
    writeln!(out, "{}", totals.get(language))?;
    if let Some(queue) = &status.queue {
        writeln!(out, "{}", Status::what_is_left(queue).get(language))?;
    }
    let rules = status.rule_table(language);
    if !rules.is_empty() {
        write!(out, "\n{rules}")?;
    }
    if let Some(others) = status.other_urls() {
        writeln!(out, "{}", others.get(language))?;
    }
    if status.hosts > 0 {
        write!(out, "\n{}", status.host_table(MOST_HOSTS, language))?;
    }
    if let Some(rest @ 1..) = status.hosts.checked_sub(MOST_HOSTS as u64) {
        writeln!(
            out,
            "{}",
            text!("and {rest} more", "و{rest} غيرها", rest = thousands(rest)).get(language)
        )?;
    }
    write_actions(out, status, language)
}

fn write_actions(out: &mut impl Write, status: &Status, language: Language) -> io::Result<()> {
    let count = status.hosts_needing_action();
    if count > 0 {
        writeln!(
            out,
            "\n{}: {}.",
            language.pick("Hosts that need action", "المضيفات التي تحتاج إلى إجراء"),
            thousands(count)
        )?;
    }
    for (host, texts) in status.actions().take(MOST_ACTIONS) {
        let [label, what, advice] = texts.each_ref().map(|it| printable(it.get(language)));
        writeln!(out, "\n{}: {label}\n  {what}\n  {advice}", readable_host(host))?;
    }
    if let Some(rest @ 1..) = count.checked_sub(MOST_ACTIONS as u64) {
        let more = text!(
            "and {rest} more, which --html lists",
            "و{rest} غيرها يعرضها الخيار `--html`",
            rest = thousands(rest)
        );
        writeln!(out, "\n{}", more.get(language))?;
    }
    Ok(())
}
