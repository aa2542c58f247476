//! A version's changes in words, for the pages and the feed.

use adab_i18n::{Language, Text, joined, text};
use adab_policy::{Purpose, Rule};
use serde_json::Value;

use crate::changes::{Change, Version};

/// One line of the changelog.
#[derive(PartialEq)]
pub(crate) struct Entry {
    pub subject: String,
    /// The earlier and the new value, where they are short enough to show.
    pub values: Option<[String; 2]>,
}

impl Version {
    pub(crate) fn entries(&self, language: Language) -> Vec<Entry> {
        let mut entries: Vec<Entry> = Vec::new();
        for change in &self.changes {
            let entry = match self.as_sentence(change) {
                Some(sentence) => {
                    Entry { subject: sentence.get(language).to_owned(), values: None }
                }
                None => Entry {
                    subject: label(&change.setting).get(language).to_owned(),
                    values: Some(
                        [&change.from, &change.to].map(|it| shown(it).get(language).to_owned()),
                    ),
                },
            };
            if !entries.contains(&entry) {
                entries.push(entry);
            }
        }
        if entries.is_empty() {
            let subject = language.pick("First published.", "نُشرت السياسة أول مرة.").to_owned();
            entries.push(Entry { subject, values: None });
        }
        entries
    }

    /// A rule or a piece of advice has several fields, and gets one sentence for them all.
    fn as_sentence(&self, change: &Change) -> Option<Text> {
        if change.setting.starts_with("opt_outs.") {
            return Some(Text::new("The advice on opting out changed.", "تغيّرت إرشادات الاستثناء."));
        }
        if change.setting.starts_with("about") {
            return Some(Text::new("The operator's description changed.", "تغيّر وصف المشغّل."));
        }
        let path = change.setting.strip_prefix("rules.")?;
        let is_its = |rule: &&Rule| {
            path.strip_prefix(rule.definition().name).is_some_and(|field| field.starts_with('.'))
        };
        let Some(rule) = Rule::ALL.iter().find(is_its) else {
            return Some(Text::new("A rule was removed.", "حُذفت قاعدة."));
        };
        let meaning = Text::new(rule.meaning(), rule.definition().arabic);
        let name_field = format!("rules.{rule}.rule");
        Some(if self.changes.iter().any(|it| it.setting == name_field && it.from.is_null()) {
            text!("New rule: {meaning}.", "قاعدة جديدة: {meaning}.", meaning)
        } else {
            text!("Changed rule: {meaning}.", "قاعدة معدَّلة: {meaning}.", meaning)
        })
    }
}

fn label(setting: &str) -> Text {
    let (english, arabic) = match setting {
        "operator" => ("Operator", "المشغّل"),
        "contact" => ("Contact", "جهة التواصل"),
        "token" => ("Name in robots.txt", "الاسم في robots.txt"),
        "user_agent" => ("User-Agent", "ترويسة User-Agent"),
        "purpose" => ("Purpose", "الغرض"),
        "renders_pages" => ("Rendering in a browser", "عرض الصفحات في متصفح"),
        "robots_txt.fallback_tokens" => ("Fallback groups", "المجموعات البديلة"),
        "robots_txt.ai_crawlers" => {
            ("Crawlers whose ban refuses training", "الزواحف التي يُعدّ منعها رفضًا للتدريب")
        }
        "robots_txt.lifetime_seconds" => {
            ("Seconds that robots.txt is kept", "مدة الاحتفاظ بملف robots.txt بالثواني")
        }
        "robots_txt.max_bytes" => ("Bytes read of robots.txt", "المقروء من robots.txt بالبايت"),
        "robots_txt.max_redirects" => ("Redirects followed", "أقصى عدد لمرات إعادة التوجيه"),
        "pace.delay_seconds" => ("Seconds between requests", "المهلة بين الطلبات بالثواني"),
        "pace.bulk_delay_seconds" => ("Seconds between downloads", "المهلة بين التنزيلات بالثواني"),
        "pace.bulk_hosts" => ("Bulk and API hosts", "خوادم التنزيل والواجهات البرمجية"),
        "pace.own_host_delay_seconds" => (
            "Seconds between requests to the operator's own hosts",
            "المهلة في مواقع المشغّل بالثواني",
        ),
        "pace.requests_per_address" => {
            ("Requests in flight to one address", "الطلبات المتزامنة إلى عنوان واحد")
        }
        "pace.back_off_seconds" => {
            ("Seconds of waiting after 429 or 503", "الانتظار بعد 429 أو 503 بالثواني")
        }
        "pace.longest_wait_seconds" => ("Longest wait in seconds", "أطول انتظار بالثواني"),
        "limits.max_page_bytes" => ("Largest page in bytes", "أكبر حجم للصفحة بالبايت"),
        "limits.max_host_pages" => ("Most pages of a host", "أقصى عدد لصفحات الموقع الواحد"),
        "prefixes" => ("Addresses", "عناوين الزاحف"),
        "reverse_dns" => ("Reverse DNS domain", "نطاق الاستعلام العكسي"),
        "key_directory" => ("Key directory", "دليل المفاتيح"),
        "key_ids" => ("Signing keys", "مفاتيح التوقيع"),
        "source_url" => ("Source code", "الشفرة المصدرية"),
        "trace_url" => ("Table of tests", "جدول الاختبارات"),
        "license" => ("Licence of this policy", "رخصة هذه السياسة"),
        _ => ("Another setting", "إعداد آخر"),
    };
    Text::new(english, arabic)
}

fn shown(value: &Value) -> Text {
    let same = |text: String| Text::each(|_| text.clone());
    match value {
        Value::Null => Text::new("none", "لا شيء"),
        Value::Array(items) if items.is_empty() => shown(&Value::Null),
        Value::String(text) => match text.parse::<Purpose>() {
            Ok(purpose) => Text::new(purpose.noun(), purpose.arabic()),
            Err(_) => same(text.clone()),
        },
        Value::Number(number) => same(number.as_f64().unwrap_or_default().to_string()),
        Value::Bool(true) => Text::new("yes", "نعم"),
        Value::Bool(false) => Text::new("no", "لا"),
        Value::Array(items) => joined(&items.iter().map(shown).collect::<Vec<_>>()),
        Value::Object(fields) => joined(&fields.values().map(shown).collect::<Vec<_>>()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Operator, PolicyPage, changes};

    #[test]
    fn every_setting_has_a_name_in_both_languages() {
        let options = adab_crawl::Options::new("team@example.org");
        let page =
            PolicyPage::new(&options, &Operator::default(), jiff::civil::Date::ZERO).unwrap();
        let Ok(Value::Object(mut terms)) = serde_json::to_value(&page.terms) else { panic!() };
        terms.values_mut().filter(|it| it.is_null()).for_each(|it| *it = "set".into());
        let changes = changes::between(&serde_json::json!({"contact": ""}), &terms.into());
        let version = Version { changes, ..page.changelog[0].clone() };
        for change in version.changes.iter().filter(|it| version.as_sentence(it).is_none()) {
            assert_ne!(label(&change.setting), label(""), "{}", change.setting);
        }
    }
}
