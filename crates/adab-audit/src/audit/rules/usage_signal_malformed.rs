//! An unreadable preference counts as none. Lint covers robots.txt; this covers headers, tags and tdmrep.json.

use adab_i18n::{Text, text};
use adab_lint::{Check, File, Intent, lint};
use adab_policy::Source;
use adab_policy::signals::name;
use foldhash::HashSet;
use serde_json::Value;

use super::Review;
use crate::audit::evidence::Visit;
use crate::declaration::{described, quoted};

const CHECK: Check = Check::UsageSignalMalformed;
const TYPOGRAPHIC_QUOTES: [char; 8] = ['“', '”', '„', '‘', '’', '«', '»', '″'];

pub(super) fn check(review: &mut Review<'_>) {
    let evidence = review.evidence;
    // A template's mistake is on every page, and is reported once.
    let mut seen = HashSet::default();
    for page in evidence.pages() {
        let own = page
            .line
            .signals
            .iter()
            .filter(|it| matches!(it.source, Source::Header | Source::Meta));
        for signal in own.filter(|it| seen.insert((it.name.to_string(), it.value.clone()))) {
            let what = described(std::slice::from_ref(signal));
            match &*signal.name {
                name::CONTENT_SIGNAL | name::CONTENT_USAGE => {
                    let value = signal.value.replace(['\r', '\n'], " ");
                    let as_a_line = format!("User-agent: *\n{}: {value}\n", signal.name);
                    let findings = lint(&File::read(as_a_line.as_bytes()), &Intent::default());
                    for found in findings.into_iter().filter(|it| it.check == CHECK) {
                        let message =
                            text!("{what}: {why}", "{what}: {why}", what, why = found.message);
                        let finding = review.report(CHECK, &page.url, None, message);
                        finding.severity(found.severity).help(found.help);
                    }
                }
                name::TDM_RESERVATION
                    if !signal.value.split(',').all(|it| matches!(it.trim(), "0" | "1")) =>
                {
                    let message = text!(
                        "{what} is neither 0 nor 1, so it counts as unset",
                        "قيمة {what} ليست 0 ولا 1، فكأنها غير موجودة",
                        what
                    );
                    review.report(CHECK, &page.url, None, message).help(Text::new(
                        "write `tdm-reservation: 1`, or 0",
                        "اكتب `tdm-reservation: 1`، أو اجعل القيمة 0",
                    ));
                }
                _ => {}
            }
        }
        for meta in page.page.iter().flat_map(|page| &page.metas) {
            let tag = format!("<meta name={} content={}>", meta.name, meta.content);
            let addressee = meta.name.trim_matches(TYPOGRAPHIC_QUOTES);
            if (addressee == "robots" || adab_bots::registry().get(addressee).is_some())
                && tag.contains(TYPOGRAPHIC_QUOTES)
                && seen.insert((tag.clone(), String::new()))
            {
                let message = text!(
                    "{tag} has typographic quotes, which crawlers do not read",
                    "في الوسم {tag} علامات اقتباس طباعية لا تقرؤها الزواحف",
                    tag = quoted(&tag)
                );
                review.report(CHECK, &page.url, None, message).help(Text::new(
                    "retype it with plain quotes",
                    "أعد كتابته بعلامات اقتباس مستقيمة",
                ));
            }
        }
    }
    if let Some((file, fault)) =
        evidence.tdmrep.as_ref().and_then(|it| Some((it, tdmrep_fault(it)?)))
    {
        (review.report(
            CHECK,
            &file.url,
            None,
            text!("tdmrep.json {fault}", "الملف tdmrep.json {fault}", fault),
        ))
        .help(Text::new(
            r#"write an array such as `[{"location": "/", "tdm-reservation": 1}]`"#,
            r#"اكتب مصفوفة مثل `[{"location": "/", "tdm-reservation": 1}]`"#,
        ));
    }
}

fn tdmrep_fault(file: &Visit) -> Option<Text> {
    let text = encoding_rs::UTF_8.decode(file.body.as_deref()?).0;
    // Sites answer any path with a page or an error object. That means only that there is no file.
    let is_labelled = file.line.content_type.as_deref().is_some_and(|it| it.contains("json"));
    let is_meant = text.contains("tdm-") || text.contains("location");
    if text.trim_start().starts_with('<') || text.trim().is_empty() {
        return None;
    }
    let entries = match serde_json::from_str(&text) {
        Ok(Value::Array(entries)) => entries,
        Ok(_) => {
            return is_meant.then(|| {
                Text::new(
                    "is not a JSON array, so it may count as no file",
                    "ليس مصفوفة JSON، فقد يُعدّ غير موجود",
                )
            });
        }
        Err(error) => {
            return (is_meant || is_labelled)
                .then(|| text!("is not JSON: {error}", "ليس بصيغة JSON: `{error}`"));
        }
    };
    entries.iter().zip(1..).find_map(|(entry, number): (_, usize)| {
        let reservation = entry[name::TDM_RESERVATION].to_string();
        if !entry["location"].is_string() {
            Some(text!(
                "has no `location` in entry {number}",
                "ينقصه `location` في العنصر {number}"
            ))
        } else {
            (!matches!(reservation.trim_matches('"'), "0" | "1")).then(|| {
                text!(
                    "has no `tdm-reservation` of 0 or 1 in entry {number}",
                    "ينقصه `tdm-reservation` بقيمة 0 أو 1 في العنصر {number}"
                )
            })
        }
    })
}
