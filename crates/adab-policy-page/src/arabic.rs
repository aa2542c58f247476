//! The policy's vocabulary in Arabic. Each rule has its own Arabic, in `adab-signals`.

use adab_policy::Decision;

use crate::opt_outs::Goal;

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
        Goal::NoTraining => "منع تدريب الذكاء الاصطناعي على ما يجمعه هذا الزاحف",
        Goal::NoAi => "رفض تدريب الذكاء الاصطناعي وإجاباته، لكل زاحف يقرأ هذه الإشارة",
        Goal::NoSearch => "رفض الظهور في البحث، لكل زاحف يقرأ هذه الإشارة",
        Goal::NoTrainingByAnyone => "رفض تدريب الذكاء الاصطناعي، لكل زاحف يقرأ هذا الاسم المشترك",
    }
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
