//! The policy's vocabulary in Arabic. Each match is exhaustive, so a new rule cannot go untranslated.

use adab_policy::{BACK_OFF, Decision, LONGEST_WAIT, MAX_REDIRECTS, Purpose, Rule};

use super::terms::Goal;

/// A noun's forms after a count: for one, for two, for three to ten, and for any other.
/// The dual is in the oblique case, so sentences put a count after a preposition or as an object.
type Forms = [&'static str; 4];

fn counted(count: f64, [one, two, few, many]: Forms) -> String {
    match count {
        1.0 => one.to_owned(),
        2.0 => two.to_owned(),
        _ if count.fract() == 0.0 && (3.0..=10.0).contains(&(count % 100.0)) => {
            format!("{count} {few}")
        }
        _ => format!("{count} {many}"),
    }
}

pub(super) fn seconds(count: &f64) -> String {
    counted(*count, ["ثانية واحدة", "ثانيتين", "ثوانٍ", "ثانية"])
}

pub(super) fn whole_seconds(count: &u64) -> String {
    seconds(&(*count as f64))
}

pub(super) fn hours(count: f64) -> String {
    counted(count, ["ساعة واحدة", "ساعتين", "ساعات", "ساعة"])
}

fn times(count: usize) -> String {
    counted(count as f64, ["مرة واحدة", "مرتين", "مرات", "مرة"])
}

pub(super) fn purpose(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Train => "تدريب النماذج",
        Purpose::Search => "البحث",
        Purpose::AiInput => "الإجابات المولَّدة",
    }
}

pub(super) fn decision(decision: Decision) -> &'static str {
    match decision {
        Decision::Fetch => "لا أثر",
        Decision::IndexOnly => "فهرسة فقط",
        Decision::Skip => "استبعاد",
        Decision::Stopped => "توقّف",
    }
}

pub(super) fn goal(goal: Goal) -> &'static str {
    match goal {
        Goal::NoCrawling => "منع هذا الزاحف من الموقع كله",
        Goal::NoTraining => "منع التدريب على ما يجمعه هذا الزاحف",
        Goal::NoAi => "رفض التدريب والإجابات المولَّدة (ضعه في أول الملف)",
        Goal::NoSearch => "رفض الظهور في البحث (ضعه في أول الملف)",
    }
}

pub(super) fn meaning(rule: Rule) -> String {
    match rule {
        Rule::Challenge => "عرض الموقع اختبارًا لكشف البرامج الآلية، مثل CAPTCHA",
        Rule::Unauthorized => "طلب الموقع بيانات دخول (401)",
        Rule::Payment => "طلب الموقع مقابلًا ماليًّا (402)",
        Rule::Forbidden => "رفض الموقع الزاحف (403)",
        Rule::LoginWall => "اعترضت الطريقَ صفحةُ تسجيل دخول",
        Rule::RateLimited => {
            return format!(
                "ظلّ الموقع يردّ بالرمز 429 أو 503 بعد الانتظار {}",
                times(BACK_OFF.len())
            );
        }
        Rule::WaitTooLong => {
            return format!(
                "طلب الموقع انتظارًا يزيد على {}",
                whole_seconds(&LONGEST_WAIT.as_secs())
            );
        }
        Rule::Takedown => "أُزيل بناءً على طلب",
        Rule::Excluded => "استثناه المشغّل",
        Rule::Address => "عنوانه ليس عنوانًا عامًّا",
        Rule::RobotsUnavailable => "تعذّرت قراءة ملف robots.txt",
        Rule::RobotsDisallow => "يمنعه ملف robots.txt",
        Rule::Redirects => {
            return format!("أُعيد توجيهه في حلقة، أو أكثر من {}", times(MAX_REDIRECTS));
        }
        Rule::LoginLink => "صفحة دخول أو تسجيل أو حساب أو إدارة",
        Rule::Limit => "تجاوز حدًّا من حدود الحجم أو العمق",
        Rule::Noindex => "الصفحة ممنوعة من الفهرسة، أو انتهت مدة إتاحتها",
        Rule::ContentSignalSearch => "إشارة Content-Signal ترفض البحث",
        Rule::ContentUsageSearch => "إشارة Content-Usage ترفض البحث",
        Rule::TdmReserved => "حقوق التنقيب في النصوص والبيانات محفوظة",
        Rule::TdmUnknown => "لم يُجب الموقع عن طلب ملف tdmrep.json",
        Rule::ContentSignalAiTrain => "إشارة Content-Signal ترفض التدريب",
        Rule::ContentSignalAiInput => "إشارة Content-Signal ترفض الإجابات المولَّدة",
        Rule::ContentSignalUse => "إشارة Content-Signal تقيّد ما يجوز حفظه",
        Rule::ContentUsageTrain => "إشارة Content-Usage ترفض التدريب",
        Rule::ContentUsageAiInput => "إشارة Content-Usage ترفض الإجابات المولَّدة",
        Rule::UsageToken => "ملف robots.txt يمنع اسم الزاحف الخاص بالتدريب",
        Rule::AiCrawlersBlocked => "ملف robots.txt يمنع أحد كبار زواحف الذكاء الاصطناعي",
        Rule::RslRestricted => "رخصة RSL ترفض الاستخدام، أو تشترط له مقابلًا، أو تعذّرت قراءتها",
        Rule::EmbeddedReserved => "البيانات الوصفية داخل الملف ترفض الاستخدام",
        Rule::Noai => "الصفحة أو الصورة ممنوعة على الذكاء الاصطناعي",
        Rule::Nosnippet => "الصفحة لا تسمح باقتطاف نصها",
        Rule::Noarchive => "الصفحة لا تسمح بحفظ نسخة منها",
        Rule::Paywall => "الصفحة موسومة بأنها للمشتركين",
        Rule::ListedFile => "يعرضه ناشره للتنزيل",
        Rule::Allowed => "لا قيد عليه",
    }
    .to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_noun_agrees_with_its_count() {
        let forms = [1.0, 2.0, 3.0, 10.0, 11.0, 103.0, 900.0, 3.5].map(|count| seconds(&count));
        let expected = [
            "ثانية واحدة",
            "ثانيتين",
            "3 ثوانٍ",
            "10 ثوانٍ",
            "11 ثانية",
            "103 ثوانٍ",
            "900 ثانية",
            "3.5 ثانية",
        ];
        assert_eq!(forms, expected);
    }
}
