//! `adab bots verify`.

use std::io::{self, Write};
use std::net::{IpAddr, SocketAddr};

use adab_bots::{Crawler, Evidence, Identity, ListFinding, registry};
use adab_report::printable;
use jiff::Timestamp;
use serde_json::json;

use super::{dns, ranges};
use crate::exit::{BadInput, Done, Ending, Failure};
use crate::output::{Format, json_line};

#[derive(clap::Args)]
pub struct Args {
    /// The address that the request came from
    address: IpAddr,
    /// The request's User-Agent, or a crawler's token
    #[arg(long, value_name = "USER_AGENT")]
    agent: String,
    #[command(flatten)]
    ranges: ranges::Args,
    /// Ask this DNS server in place of the system's
    #[arg(long, value_name = "ADDRESS[:PORT]", value_parser = adab_crawl::parse_dns_server)]
    dns: Option<SocketAddr>,
    /// Go by the address lists alone, and send nothing over the network
    #[arg(long, conflicts_with = "dns")]
    no_dns: bool,
    /// The form of the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Ending {
    let crawler = registry().identify(&args.agent);
    let (identity, reason) = match crawler {
        Some(crawler) => check(crawler, &args)?,
        None if registry().get(&args.agent).is_some() => (
            Identity::Unknown,
            format!("{} is a name in robots.txt, and sends no requests", args.agent),
        ),
        None => (Identity::Unknown, "the User-Agent names no crawler that adab knows".into()),
    };
    let token = crawler.map(|crawler| &crawler.token);
    let mut out = io::stdout().lock();
    match args.format {
        Format::Json => json_line(
            &mut out,
            &json!({ "address": args.address, "crawler": token, "verdict": identity, "reason": reason }),
        )?,
        Format::Text => {
            let claim = token.map(|token| format!(" {token}")).unwrap_or_default();
            writeln!(out, "{identity}{claim}: {}", printable(&reason))?;
        }
    }
    // A script must be able to tell "not settled" from both "let it in" and "block it".
    match identity {
        Identity::Unknown => Err(anyhow::anyhow!("the claim could not be checked").into()),
        settled => Ok(Done::found_if(settled == Identity::Spoofed)),
    }
}

fn check(crawler: &Crawler, args: &Args) -> Result<(Identity, String), Failure> {
    let ranges = args.ranges.load(Some(crawler)).bad_input()?;
    let list = ranges.check(crawler, args.address, Timestamp::now());
    let by_list = Evidence { crawler, address: args.address, list, dns: None };
    let finding = match by_list.needs_dns() && !args.no_dns {
        true => dns::resolver(args.dns)?.check(&[(crawler, args.address)]).pop(),
        false => None,
    };
    let evidence = Evidence { dns: finding.as_ref(), ..by_list };
    let outdated = matches!(list, ListFinding::Missing(_) | ListFinding::AbsentFromOld(_));
    let advice = match evidence.identity() {
        Identity::Unknown if outdated && !crawler.range_lists.is_empty() => {
            "; `adab bots update` fetches it"
        }
        _ => "",
    };
    Ok((evidence.identity(), format!("{evidence}{advice}")))
}
