//! `adab robots check`

use std::io::{self, BufRead, BufReader, BufWriter, IsTerminal, Write};
use std::path::PathBuf;

use adab_bots::{Obedience, registry};
use adab_crawl::NetworkOptions;
use adab_lint::{Citation, File, Followed, Row, Via, as_meant, matrix, token_meant};
use adab_report::{Language, readable_url};
use adab_robots::Dialect;
use anyhow::anyhow;
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Serialize;

use super::source;
use crate::exit::{BadInput, Done, Ending, Failure};
use crate::output::{Format, json_line};

#[derive(clap::Args)]
#[command(
    after_help = "Exits 1 if a URL is disallowed: for --agent, or else for crawlers that the file does not name."
)]
pub struct Args {
    /// A robots.txt, `-` for standard input, or any URL of a site
    #[arg(value_name = "FILE_OR_URL")]
    source: PathBuf,
    /// What to check [default: each line of standard input, or else the URL given, or /]
    #[arg(value_name = "URL_OR_PATH")]
    urls: Vec<String>,
    /// One crawler's token or User-Agent [default: a table of the major crawlers]
    #[arg(long, alias = "user-agent", value_name = "TOKEN")]
    agent: Option<String>,
    /// Whose reading of the file to follow [default: Google's for Google's crawlers, and else rfc]
    #[arg(long, value_enum, requires = "agent")]
    dialect: Option<DialectName>,
    /// Leave out what is known of the crawler, such as that Applebot falls back to Googlebot's group
    #[arg(long, requires = "agent")]
    no_fallback: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    network: NetworkOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DialectName {
    /// RFC 9309, forgiving common slips
    Rfc,
    /// Google's matcher, which takes URLs as they are: give them percent-encoded
    Google,
}

#[derive(Serialize)]
struct Checked<'a> {
    url: &'a str,
    allowed: bool,
    rule: Option<String>,
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    crawlers: Option<Vec<Row>>,
}

impl Args {
    pub fn run(self) -> Ending {
        let token = self.urls.iter().find(|url| registry().get(url).is_some());
        if let (Some(token), None) = (token, &self.agent) {
            return Err(anyhow!("{token} is a crawler, not a path; give it as --agent {token}"))
                .bad_input();
        }
        let source = source::load(&self.source, &self.network)?;
        let file = File::read(&source.bytes);
        let token = &self.agent.as_deref().map_or("*".into(), token_meant);
        let quirks = !self.no_fallback;
        let followed = match (self.dialect, registry().get(token)) {
            (None, Some(crawler)) if quirks => file.followed_by(crawler),
            (Some(DialectName::Google), _) => {
                file.followed_by_token(token, Dialect::Google, quirks)
            }
            _ => file.followed_by_token(token, Dialect::Rfc, quirks),
        };
        let takes_urls_as_given = matches!(self.dialect, Some(DialectName::Google));
        if file.markup_line().is_some() {
            eprintln!("Note: this is a web page or other markup, not a robots.txt.");
        }
        if quirks {
            tell_quirks(token, &followed);
        }

        let mut out = BufWriter::new(io::stdout().lock());
        let mut disallowed = false;
        self.each_url(source.page.as_deref().unwrap_or("/"), |url, last_for_now| {
            let meant = if takes_urls_as_given { url.into() } else { as_meant(url) };
            let policy = &followed.policy;
            let verdict =
                if takes_urls_as_given { policy.rules.check(&meant) } else { policy.check(&meant) };
            disallowed |= !verdict.allowed;
            let crawlers = self.agent.is_none().then(|| matrix(&file, &meant, super::today()));
            let said = if verdict.allowed { "allowed" } else { "disallowed" };
            let reason = || {
                verdict
                    .rule
                    .map(Citation::from)
                    .map_or("no rule matches".into(), |by| format!("line {}: {}", by.line, by.rule))
            };
            match (self.format, crawlers) {
                (Format::Json, crawlers) => {
                    let (rule, line) =
                        verdict.rule.map(|rule| (rule.to_string(), rule.line())).unzip();
                    json_line(
                        &mut out,
                        &Checked { url, allowed: verdict.allowed, rule, line, crawlers },
                    )?;
                }
                (Format::Text, None) => {
                    writeln!(out, "{said:10}  {}  ({})", readable_url(&meant), reason())?
                }
                (Format::Text, Some(rows)) => {
                    writeln!(
                        out,
                        "{}\n\n{}",
                        readable_url(&meant),
                        super::matrix::as_text(&rows, Language::English)
                    )?;
                    writeln!(out, "Any other crawler: {said} ({})\n", reason())?;
                }
            }
            if last_for_now { out.flush() } else { Ok(()) }
        })?;
        out.flush()?;
        Ok(Done::found_if(disallowed))
    }

    /// Tells `visit` too whether the next URL has yet to arrive, so that a waiting caller gets its answer.
    fn each_url(
        &self,
        default: &str,
        mut visit: impl FnMut(&str, bool) -> io::Result<()>,
    ) -> Result<(), Failure> {
        if !self.urls.is_empty() {
            return Ok(self.urls.iter().try_for_each(|url| visit(url, false))?);
        }
        let mut any = false;
        if !io::stdin().is_terminal() {
            let mut input =
                BufReader::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(io::stdin()));
            let mut line = String::new();
            while input
                .read_line(&mut line)
                .map_err(|error| anyhow!("cannot read URLs from standard input: {error}"))
                .bad_input()?
                > 0
            {
                let urls: Vec<&str> = line
                    .split('\r')
                    .map(str::trim)
                    .filter(|url| !url.is_empty() && !url.starts_with('#'))
                    .collect();
                any |= !urls.is_empty();
                urls.into_iter().try_for_each(|url| visit(url, input.buffer().is_empty()))?;
                line.clear();
            }
        }
        Ok(if any { Ok(()) } else { visit(default, true) }?)
    }
}

fn tell_quirks(token: &str, followed: &Followed) {
    let Some(crawler) = registry().get(token) else { return };
    let token = &crawler.token;
    match &followed.via {
        Via::Fallback(lender) => {
            eprintln!("Note: {token} is not named, so it follows the group for {lender}.")
        }
        Via::Nothing if crawler.skips_star == Some(true) => {
            eprintln!("Note: {token} is not named, and skips the * group.")
        }
        Via::Star | Via::Nothing if crawler.borrows_unnamed_groups => {
            eprintln!(
                "Note: {token} is not named, and may follow the rules for search crawlers instead."
            );
        }
        _ => {}
    }
    match crawler.obeys_robots_txt {
        Some(Obedience::No) => eprintln!("Note: {token} does not obey robots.txt."),
        Some(Obedience::MayNot) => eprintln!("Note: {token} may not obey robots.txt."),
        _ if !crawler.controls.is_empty() => {
            eprintln!(
                "Note: {token} never crawls; it governs a use of what {} fetches.",
                crawler.controls.join(" and ")
            );
        }
        _ => {}
    }
}
