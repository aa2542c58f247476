//! Says what a report's figures leave out, and what to do about it.

use adab_bots::registry;
use adab_report::thousands;

use crate::{Analysis, CrawlerReport, MAX_DNS_LOOKUPS, Report};

pub fn about(analysis: &Analysis, report: &Report) -> Vec<String> {
    let mut notes = Vec::new();
    about_files(report, &mut notes);
    about_hosts(analysis, &mut notes);
    if !report.crawlers.is_empty() {
        about_identity(analysis, report, &mut notes);
        about_robots(analysis, &mut notes);
    }
    notes
}

fn about_files(report: &Report, notes: &mut Vec<String>) {
    for file in &report.files {
        let name = &file.name;
        if let Some(error) = &file.error {
            notes.push(format!(
                "{name} could be read only up to line {}: {error}.",
                thousands(file.lines)
            ));
        }
        if file.requests > 0 && file.with_user_agent == 0 {
            notes.push(format!(
                "{name} has no User-Agents, so it names no crawler. Have the server log that header."
            ));
        }
    }
}

fn about_hosts(analysis: &Analysis, notes: &mut Vec<String>) {
    if analysis.for_other_hosts > 0 {
        notes.push(format!(
            "Requests left out as being for other hosts: {}.",
            thousands(analysis.for_other_hosts)
        ));
    }
    if let (Some(host), count @ 1..) = (&analysis.host, analysis.without_host) {
        notes.push(format!(
            "Requests that name no host, taken to be for {host}: {}.",
            thousands(count)
        ));
    }
    if analysis.hosts.len() > 1 {
        let hosts =
            analysis.hosts.iter().map(|(host, count)| format!("{host} ({})", thousands(*count)));
        notes.push(format!(
            "One robots.txt was held against requests for several hosts, among them {}. Choose one with --host.",
            hosts.collect::<Vec<_>>().join(", ")
        ));
    }
}

fn about_identity(analysis: &Analysis, report: &Report, notes: &mut Vec<String>) {
    let verifier = &analysis.verifier;
    let unsettled = || {
        let open = |crawler: &&CrawlerReport| crawler.identity.unknown > 0;
        report.crawlers.iter().filter(open).filter_map(|crawler| registry().get(crawler.token))
    };
    if unsettled().any(|crawler| !crawler.range_lists.is_empty()) {
        notes.push(match verifier.ranges.is_empty() {
            true => "There are no address lists to verify crawlers by. `adab bots update` fetches them.".into(),
            false => "An address stays unknown where it is a private one, or its crawler's list is missing or \
                      from another time. `adab bots verify` gives the reason for any one."
                .into(),
        });
    }
    if !verifier.uses_dns() && unsettled().any(|crawler| !crawler.dns_suffixes.is_empty()) {
        notes.push(
            "Nothing was sent over the network. --verify-dns checks crawlers by reverse DNS."
                .into(),
        );
    }
    if analysis.without_address > 0 {
        let count = thousands(analysis.without_address);
        notes.push(format!("Crawlers' requests with no readable address to verify: {count}."));
    }
    if verifier.gave_up {
        notes.push(format!(
            "DNS answered none of the first {} look-ups, and was not asked again.",
            verifier.failures
        ));
    } else if verifier.failures > 0 {
        notes.push(format!("DNS look-ups that failed: {}.", thousands(verifier.failures as u64)));
    }
    if verifier.hit_limit {
        notes.push(format!(
            "DNS was asked about the first {} addresses only.",
            thousands(MAX_DNS_LOOKUPS as u64)
        ));
    }
    let settled = report.crawlers.iter().filter(|it| it.identity.unknown < it.requests);
    if settled.clone().count() > 1 && settled.clone().all(|crawler| crawler.identity.verified == 0)
    {
        notes.push(
            "No crawler was verified. If the log holds the addresses of a CDN or a proxy, use --behind-proxy.".into(),
        );
    }
}

fn about_robots(analysis: &Analysis, notes: &mut Vec<String>) {
    match &analysis.robots.versions[..] {
        [] => notes.push("--robots FILE shows the requests that broke robots.txt.".into()),
        [only] if only.from.is_none() => notes.push(format!(
            "{} was taken to be in force throughout. If it changed, give each version as --robots DATE=FILE.",
            only.name
        )),
        _ if analysis.before_robots > 0 => notes.push(format!(
            "Crawlers' requests from before the first version of robots.txt, not checked: {}.",
            thousands(analysis.before_robots)
        )),
        _ => {}
    }
}
