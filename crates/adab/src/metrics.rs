//! `--metrics`: Prometheus metrics at `/metrics`, and a health check at `/health`.

use std::fmt::{Display, Write};
use std::net::SocketAddr;

use adab_crawl::{Monitor, Progress};
use adab_report::serve::{Server, StatusCode, refuse, respond};
use anyhow::Context;

/// Serves until the process ends.
pub(super) fn serve(address: SocketAddr, monitor: Monitor) -> anyhow::Result<()> {
    let server = Server::bind_openly(address).with_context(|| format!("--metrics {address}"))?;
    std::thread::spawn(move || {
        server.run(move |request| match (request.uri().path(), monitor.progress()) {
            ("/metrics", progress) => respond(
                StatusCode::OK,
                "text/plain; version=0.0.4; charset=utf-8",
                exposition(&progress),
            ),
            ("/health", Progress { cut_off: true, .. }) => {
                refuse(StatusCode::SERVICE_UNAVAILABLE, "cut off from the database")
            }
            ("/health", _) => respond(StatusCode::OK, "text/plain", "ok\n"),
            _ => refuse(StatusCode::NOT_FOUND, "There are /metrics and /health."),
        })
    });
    Ok(())
}

/// Every label's value is one of adab's own names, so none needs escaping and their number is bounded.
fn exposition(progress: &Progress) -> String {
    let tally = &progress.tally;
    let one = |value: &dyn Display| vec![format!(" {value}")];
    let decisions = tally.decisions.iter().flat_map(|(decision, rules)| {
        rules.iter().map(move |(rule, count)| {
            format!("{{decision=\"{decision}\",rule=\"{rule}\"}} {count}")
        })
    });
    let outcomes =
        tally.outcomes.iter().map(|(outcome, count)| format!("{{outcome=\"{outcome}\"}} {count}"));
    let metrics = [
        ("requests_total", "Requests of every kind.", one(&tally.requests)),
        ("received_bytes_total", "Bytes of body received.", one(&tally.bytes)),
        ("decisions_total", "Pages by decision and rule.", decisions.collect()),
        ("outcomes_total", "Pages by outcome.", outcomes.collect()),
        ("hosts", "Hosts that this worker holds.", one(&progress.hosts)),
        ("hosts_waiting", "Hosts that are waiting for their turn.", one(&progress.hosts_waiting)),
        ("requests_in_flight", "Requests in flight.", one(&progress.in_flight)),
        (
            "cut_off",
            "1 while the worker sends nothing because it cannot renew its lease.",
            one(&u8::from(progress.cut_off)),
        ),
    ];
    let mut text = String::new();
    for (name, help, samples) in metrics {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        _ = writeln!(text, "# HELP adab_{name} {help}\n# TYPE adab_{name} {kind}");
        samples.iter().for_each(|sample| _ = writeln!(text, "adab_{name}{sample}"));
    }
    text
}
