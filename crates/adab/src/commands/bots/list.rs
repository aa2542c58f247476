//! `adab bots list`.

use std::io::{self, Write};

use adab_bots::{Confirmed, Crawler, Obedience, Role, registry};
use adab_report::Table;

use crate::exit::{BadInput, Done, Ending};
use crate::output::{Format, json_line};

#[derive(clap::Args)]
pub struct Args {
    /// Show everything that is known of these crawlers, or of these operators' crawlers
    #[arg(value_name = "TOKEN")]
    tokens: Vec<String>,
    /// Only crawlers with this use: training, search, ai-search or user-fetch
    #[arg(long)]
    purpose: Option<Role>,
    /// JSON is a line for each crawler, with null for what is unknown
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Ending {
    let mut crawlers: Vec<&Crawler> = match &args.tokens[..] {
        [] => registry().all().iter().collect(),
        names => {
            names.iter().map(|it| named(it)).collect::<Result<Vec<_>, _>>().bad_input()?.concat()
        }
    };
    crawlers
        .retain(|crawler| args.purpose.is_none_or(|purpose| crawler.purposes.contains(&purpose)));
    let mut out = io::stdout().lock();
    match args.format {
        Format::Json => crawlers.iter().try_for_each(|crawler| json_line(&mut out, crawler))?,
        Format::Text if args.tokens.is_empty() => write!(out, "{}", overview(&crawlers))?,
        Format::Text => {
            let entries: Vec<_> =
                crawlers.iter().map(|crawler| details(crawler).to_string()).collect();
            write!(out, "{}", entries.join("\n"))?;
        }
    }
    Ok(Done::Clean)
}

/// The crawler with this token, or else those of the operator with this name.
fn named(name: &str) -> anyhow::Result<Vec<&'static Crawler>> {
    let operated = registry().all().iter().filter(|it| it.operator.eq_ignore_ascii_case(name));
    match (super::known(name), operated.collect::<Vec<_>>()) {
        (Err(_), operated) if !operated.is_empty() => Ok(operated),
        (crawler, _) => Ok(vec![crawler?]),
    }
}

fn overview(crawlers: &[&Crawler]) -> Table {
    let mut table =
        Table::new(["Token", "Operator", "Kind", "Obeys", "Crawl-delay", "Check by", "Quirks"]);
    for crawler in crawlers {
        let checks = [("list", &crawler.range_lists), ("DNS", &crawler.dns_suffixes)];
        let checks: Vec<_> =
            checks.iter().filter(|(_, data)| !data.is_empty()).map(|it| it.0).collect();
        table.row([
            &crawler.token,
            &crawler.operator,
            crawler.kind.as_str(),
            obeys(crawler),
            yes_or_no(crawler.obeys_crawl_delay),
            &checks.join(", "),
            &quirks(crawler).join("; "),
        ]);
    }
    table
}

fn details(crawler: &Crawler) -> Table {
    let uses = crawler.purposes.iter().map(|purpose| {
        let token = crawler.control_tokens.get(purpose).map(|token| format!("the token {token}"));
        let tag = crawler.page_opt_outs.get(purpose).map(|tag| format!("the robots tag {tag}"));
        token.or(tag).map_or(purpose.to_string(), |way| format!("{purpose} (refused by {way})"))
    });
    let confirmed = match crawler.confirmed {
        Confirmed::Operator if crawler.third_party_fields.is_empty() => "the operator".into(),
        Confirmed::Operator => {
            format!("the operator, apart from {}", crawler.third_party_fields.join(", "))
        }
        Confirmed::ThirdParty => "third parties only".into(),
    };
    let one = |text: &str| vec![text.to_owned()];
    let mut table = Table::new(["", ""]);
    for (label, values) in [
        ("Token", one(&crawler.token)),
        ("Operator", one(&crawler.operator)),
        ("Kind", one(crawler.kind.as_str())),
        ("Uses", uses.collect()),
        ("Obeys robots.txt", one(obeys(crawler))),
        ("Obeys Crawl-delay", one(yes_or_no(crawler.obeys_crawl_delay))),
        ("Quirks", quirks(crawler)),
        ("User-Agent", Vec::from_iter(crawler.user_agent.clone())),
        ("Reverse DNS", crawler.dns_suffixes.clone()),
        ("Address lists", crawler.range_lists.clone()),
        ("Note", Vec::from_iter(crawler.note.clone())),
        ("Source", one(crawler.source.as_deref().unwrap_or("unknown"))),
        ("Source read in", Vec::from_iter(crawler.source_date.clone())),
        ("On the word of", vec![confirmed]),
    ] {
        for (index, value) in values.iter().enumerate() {
            table.row([if index == 0 { label } else { "" }, value]);
        }
    }
    table
}

fn obeys(crawler: &Crawler) -> &'static str {
    match crawler.obeys_robots_txt {
        Some(Obedience::MayNot) => "not always",
        stated => yes_or_no(stated.map(|it| it == Obedience::Yes)),
    }
}

fn yes_or_no(fact: Option<bool>) -> &'static str {
    fact.map_or("unknown", |fact| if fact { "yes" } else { "no" })
}

fn quirks(crawler: &Crawler) -> Vec<String> {
    let flag = |holds: bool, text: &str| holds.then(|| text.to_owned());
    let listing = |text: &str, tokens: &[String]| {
        (!tokens.is_empty()).then(|| format!("{text} {}", tokens.join(", ")))
    };
    let quirks = [
        flag(crawler.retired, "retired"),
        listing("replaced by", crawler.successor.as_slice()),
        flag(crawler.crawls == Some(false) && !crawler.retired, "never crawls"),
        listing("governs", &crawler.controls),
        listing("falls back to", crawler.fallbacks()),
        flag(crawler.borrows_unnamed_groups, "borrows others' rules"),
        flag(crawler.skips_star == Some(true), "skips *"),
        flag(crawler.reads_first_group_only, "reads its first group only"),
    ];
    quirks.into_iter().flatten().collect()
}
