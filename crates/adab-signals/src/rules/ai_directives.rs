//! Bing's robots directives `ai-training` and `ai-grounding`.
//!
//! Bing's own examples address them to Bingbot. Those count as a ban on a major AI crawler does (U7).

use jiff::civil::{Date, date};

use crate::definition::{INDEX_ONLY, NONE};
use crate::directives::Tag;
use crate::reader::Reader;
use crate::{Definition, Promise, SignalKind, name};

const PROMISES: &[Promise] =
    &[Promise { operator: "Microsoft", days: date(2027, 2, 1)..Date::MAX }];

pub(super) const TRAINING: Definition = Definition {
    name: "robots_tag.ai_training",
    effects: [INDEX_ONLY, NONE, NONE],
    english: "marked ai-training:disallow",
    arabic: "الصفحة ممنوعة على تدريب الذكاء الاصطناعي",
    written: "`ai-training:disallow`",
    example: "X-Robots-Tag: ai-training:disallow",
    kind: Some(SignalKind { key: "ai_training", title: "ai-training", signals: &[] }),
    header: Some(name::ROBOTS_TAG),
    keys: &["ai-training"],
    promises: PROMISES,
    read: Some(|reader| read(reader, "ai-training")),
    ..Definition::DEFAULT
};

pub(super) const GROUNDING: Definition = Definition {
    name: "robots_tag.ai_grounding",
    effects: [NONE, NONE, INDEX_ONLY],
    english: "marked ai-grounding:disallow",
    arabic: "الصفحة ممنوعة على إجابات الذكاء الاصطناعي",
    written: "`ai-grounding:disallow` or `ai-grounding:disallowextended`",
    example: "X-Robots-Tag: ai-grounding:disallow",
    kind: Some(SignalKind { key: "ai_grounding", title: "ai-grounding", signals: &[] }),
    header: Some(name::ROBOTS_TAG),
    keys: &["ai-grounding"],
    promises: PROMISES,
    read: Some(|reader| read(reader, "ai-grounding")),
    ..Definition::DEFAULT
};

fn read(reader: &mut Reader<'_>, key: &str) {
    // `disallowextended` leaves the page to Microsoft's own products alone.
    let is_bing = reader.subject.token.eq_ignore_ascii_case("bingbot");
    let refuses = |tag: &Tag<'_>| {
        tag.values(key)
            .any(|value| value == "disallow" || (value == "disallowextended" && !is_bing))
    };
    reader.refuse_tags(refuses);
    if reader.subject.heeds_ai_crawlers && !reader.is_named_by_a_tag() {
        for tag in Tag::all(reader.signals, "bingbot").filter(refuses) {
            reader.refuse(tag.signal);
        }
    }
}
