//! Says what a report's figures leave out, and what to do about it.

use adab_bots::{Proxy, registry};
use adab_i18n::{Text, joined, text};
use adab_report::{readable_host, thousands};

use crate::{Analysis, CrawlerReport, MAX_DNS_LOOKUPS, Report};

pub fn about(analysis: &Analysis, report: &Report) -> Vec<Text> {
    let mut notes = Vec::new();
    about_files(report, &mut notes);
    about_hosts(analysis, &mut notes);
    if !report.crawlers.is_empty() {
        notes.extend(about_proxies(analysis, report));
        about_identity(analysis, report, &mut notes);
        notes.extend(about_robots(analysis));
    }
    notes
}

fn about_files(report: &Report, notes: &mut Vec<Text>) {
    for file in &report.files {
        let (name, lines) = (&file.name, thousands(file.lines));
        if let Some(error) = &file.error {
            notes.push(text!(
                "{name} could be read only up to line {lines}: {error}.",
                "لم يُقرأ الملف `{name}` إلا حتى السطر {lines}: `{error}`."
            ));
        }
        if file.requests > 0 && file.with_user_agent == 0 {
            notes.push(text!(
                "{name} has no User-Agents, so it names no crawler. Have the server log that header.",
                "ليس في الملف `{name}` ترويسة User-Agent، فلا يُعرف منه أي زاحف. اضبط الخادم ليسجّلها."
            ));
        }
    }
    if report.unreadable > 0 {
        notes.push(Text::new(
            "If nginx writes these logs in a format of your own, give its log_format string with --log-format.",
            "إن كان nginx يكتب هذه السجلات بصيغة خاصة بك فمرّر نص `log_format` بالخيار `--log-format`.",
        ));
    }
}

fn about_hosts(analysis: &Analysis, notes: &mut Vec<Text>) {
    if analysis.for_other_hosts > 0 {
        let count = thousands(analysis.for_other_hosts);
        notes.push(text!(
            "Requests left out as being for other hosts: {count}.",
            "الطلبات المستبعدة لأنها لمضيفات أخرى: {count}."
        ));
    }
    if let (Some(host), count @ 1..) = (&analysis.host, analysis.without_host) {
        let (host, count) = (readable_host(host), thousands(count));
        notes.push(text!(
            "Requests that name no host, taken to be for {host}: {count}.",
            "الطلبات التي لا تذكر مضيفًا فحُسبت للمضيف `{host}`: {count}."
        ));
    }
    if analysis.hosts.len() > 1 {
        let counted = |(host, count): (&String, &u64)| {
            Text::verbatim(format!("{} ({})", readable_host(host), thousands(*count)))
        };
        notes.push(text!(
            "One robots.txt was held against requests for several hosts, among them {hosts}. Choose one with --host.",
            "قورنت طلبات عدة مضيفات بملف robots.txt واحد، ومنها {hosts}. اختر أحدها بالخيار `--host`.",
            hosts = joined(&analysis.hosts.iter().map(counted).collect::<Vec<_>>())
        ));
    }
}

fn about_proxies(analysis: &Analysis, report: &Report) -> Option<Text> {
    let remedy = if analysis.proxies.is_mostly_forwarded() {
        Text::new(
            "The log has X-Forwarded-For: add --behind-proxy to use it.",
            "في السجل ترويسة X-Forwarded-For، فأضف `--behind-proxy` لاستعمالها.",
        )
    } else {
        Text::new(
            "Have the server log the visitor's address (real_ip_header in nginx, RemoteIPHeader in Apache), or log \
             X-Forwarded-For and add --behind-proxy.",
            "اضبط الخادم ليسجّل عنوان الزائر (`real_ip_header` في nginx، و`RemoteIPHeader` في Apache)، أو سجّل \
             ترويسة X-Forwarded-For وأضف `--behind-proxy`.",
        )
    };
    let identities = || report.crawlers.iter().map(|it| it.identity);
    let all_spoofed =
        identities().any(|it| it.spoofed > 0) && identities().all(|it| it.verified == 0);
    let finding = match analysis.proxies.known.first() {
        Some(Proxy::Cdn(name)) => text!(
            "Crawlers came through {name}, and the log has its addresses, so who sent those requests is unknown.",
            "وصلت زواحف عبر {name}، وفي السجل عناوينها هي، فلا يُعرف من أرسل تلك الطلبات."
        ),
        known if known.is_some() || analysis.is_proxied => Text::new(
            "The log seems to have the addresses of a proxy or a CDN, so who sent those requests is unknown.",
            "يبدو أن في السجل عناوين خادم وكيل أو شبكة توزيع محتوى، فلا يُعرف من أرسل تلك الطلبات.",
        ),
        _ if all_spoofed => Text::new(
            "No crawler was verified. If the site is behind a proxy or a CDN, the impostors may be genuine.",
            "لم تثبت هوية أي زاحف. إن كان الموقع خلف خادم وكيل أو شبكة توزيع محتوى فقد يكون المنتحلون زواحف حقيقية.",
        ),
        _ => return None,
    };
    Some(text!("{finding} {remedy}", "{finding} {remedy}", finding, remedy))
}

fn about_identity(analysis: &Analysis, report: &Report, notes: &mut Vec<Text>) {
    let verifier = &analysis.verifier;
    let unsettled = || {
        let open = |crawler: &&CrawlerReport| crawler.identity.unknown > 0;
        report.crawlers.iter().filter(open).filter_map(|crawler| registry().get(crawler.token))
    };
    if unsettled().any(|crawler| !crawler.range_lists.is_empty()) {
        notes.push(match verifier.ranges.is_empty() {
            true => Text::new(
                "There are no address lists to verify crawlers by. `adab bots update` fetches them.",
                "لا توجد قوائم عناوين للتحقق من الزواحف. يجلبها الأمر `adab bots update`.",
            ),
            false => Text::new(
                "An address stays unknown where it is a proxy's, or its crawler's list is missing or from another \
                 time. `adab bots verify` gives the reason for any one.",
                "يبقى العنوان مجهولًا إن كان لخادم وكيل، أو كانت قائمة زاحفه مفقودة أو من فترة أخرى. يبيّن الأمر \
                 `adab bots verify` السبب لأي عنوان.",
            ),
        });
    }
    if !verifier.uses_dns() && unsettled().any(|crawler| !crawler.dns_suffixes.is_empty()) {
        notes.push(Text::new(
            "Nothing was sent over the network. --verify-dns checks crawlers by reverse DNS.",
            "لم يُرسل شيء عبر الشبكة. الخيار `--verify-dns` يتحقق من الزواحف باستعلام DNS العكسي.",
        ));
    }
    if analysis.without_address > 0 {
        let count = thousands(analysis.without_address);
        notes.push(text!(
            "Crawlers' requests with no readable address to verify: {count}.",
            "طلبات الزواحف التي ليس فيها عنوان مقروء يُتحقق منه: {count}."
        ));
    }
    let failures = thousands(verifier.failures as u64);
    if verifier.gave_up {
        notes.push(text!(
            "DNS answered none of the first {failures} look-ups, and was not asked again.",
            "لم يُجب خادم DNS عن شيء من الاستعلامات الأولى (وعددها {failures})، فلم يُسأل بعدها."
        ));
    } else if verifier.failures > 0 {
        notes.push(text!(
            "DNS look-ups that failed: {failures}.",
            "استعلامات DNS التي أخفقت: {failures}."
        ));
    }
    if verifier.hit_limit {
        let most = thousands(MAX_DNS_LOOKUPS as u64);
        notes.push(text!(
            "DNS was asked about the first {most} addresses only.",
            "لم يُسأل خادم DNS إلا عن أول {most} عنوان."
        ));
    }
}

fn about_robots(analysis: &Analysis) -> Option<Text> {
    match &analysis.robots.versions[..] {
        [only] if only.from.is_none() => Some(text!(
            "{name} was taken to be in force throughout. If it changed, give each version as --robots DATE=FILE.",
            "افتُرض أن `{name}` كان ساريًا طوال المدة. إن كان قد تغيّر فمرّر كل نسخة بالصيغة `--robots DATE=FILE`.",
            name = only.name
        )),
        _ if analysis.before_robots > 0 => Some(text!(
            "Crawlers' requests from before the first version of robots.txt, not checked: {count}.",
            "طلبات الزواحف التي سبقت أول نسخة من robots.txt فلم تُفحص: {count}.",
            count = thousands(analysis.before_robots)
        )),
        _ => None,
    }
}
