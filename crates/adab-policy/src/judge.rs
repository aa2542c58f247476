//! From signals to a verdict for each purpose: the table of part U.

use jiff::Timestamp;

use crate::signals::{Directives, Signal, Source, content_signal, content_usage, name, rsl, tdm};
use crate::{AsUrl, Policy, Rule, Verdicts};

/// The verdicts for a URL, from the signals alone. A log line holds them all, so it can be judged again.
pub fn judge(signals: &[Signal], url: &dyn AsUrl, policy: &Policy, now: Timestamp) -> Verdicts {
    let mut verdicts = Verdicts::ALLOWED;
    Directives::read(signals, policy.identity.token(), now).apply(&mut verdicts);
    content_signal::apply(signals, url, &mut verdicts);
    content_usage::apply(signals, url, &mut verdicts);
    tdm::apply(signals, &mut verdicts);
    rsl::apply(signals, &mut verdicts);
    for signal in signals {
        match (signal.source, &*signal.name) {
            (Source::Robots, name::USAGE_TOKEN) => verdicts.apply(Rule::UsageToken),
            (Source::Robots, name::AI_CRAWLER) => verdicts.apply(Rule::AiCrawlersBlocked),
            (Source::Markup, name::PAYWALL) => verdicts.apply(Rule::Paywall),
            (Source::Embedded, _) if refuses_mining(signal) => {
                verdicts.apply(Rule::EmbeddedReserved)
            }
            (Source::Referrer | Source::Resource, name::REFUSAL) => {
                for (purpose, rule) in
                    signal.value.split(' ').filter_map(|pair| pair.split_once('='))
                {
                    if let (Ok(purpose), Ok(rule)) = (purpose.parse(), rule.parse()) {
                        verdicts.apply_to(purpose, rule);
                    }
                }
            }
            _ => {}
        }
    }
    verdicts
}

fn refuses_mining(signal: &Signal) -> bool {
    match &*signal.name {
        name::DATA_MINING => signal.value.to_ascii_uppercase().contains("DMI-PROHIBITED"),
        name::TDM_RESERVATION => tdm::reserves(&signal.value),
        other => other == name::UNAVAILABLE,
    }
}
