//! The classic directives of `X-Robots-Tag` and robots meta tags (U8).

use jiff::civil::{Date, date};

use crate::definition::{INDEX_ONLY, NONE, SKIP};
use crate::reader::Reader;
use crate::{Definition, Promise, Purpose, SignalKind, Source, name};

pub(super) const NOINDEX: Definition = Definition {
    name: "robots_tag.noindex",
    effects: [SKIP, SKIP, SKIP],
    english: "marked noindex, or no longer available",
    arabic: "الصفحة ممنوعة من الفهرسة، أو انتهت مدة إتاحتها",
    written: "`noindex`, `none`, or an `unavailable_after` that has passed",
    example: "X-Robots-Tag: noindex",
    made_for: Some(Purpose::Search),
    is_page_tag: true,
    kind: Some(SignalKind { key: "noindex", title: "noindex", signals: &[] }),
    header: Some(name::ROBOTS_TAG),
    flags: &["noindex", "none"],
    keys: &["unavailable_after", "unavailable-after"],
    read: Some(read_noindex),
    ..Definition::DEFAULT
};

pub(super) const NOAI: Definition = Definition {
    name: "robots_tag.noai",
    effects: [INDEX_ONLY, NONE, INDEX_ONLY],
    english: "marked noai or noimageai",
    arabic: "الصفحة أو الصورة ممنوعة على الذكاء الاصطناعي",
    written: "`noai`; `noimageai` on an image, or on the page that an image was found on",
    example: "X-Robots-Tag: noai",
    made_for: Some(Purpose::Train),
    kind: Some(SignalKind { key: "noai", title: "noai", signals: &[] }),
    header: Some(name::ROBOTS_TAG),
    flags: &["noai", "noimageai"],
    read: Some(read_noai),
    ..Definition::DEFAULT
};

pub(super) const NOSNIPPET: Definition = Definition {
    name: "robots_tag.nosnippet",
    effects: [INDEX_ONLY, INDEX_ONLY, INDEX_ONLY],
    english: "marked nosnippet",
    arabic: "الصفحة لا تسمح باقتطاف نصها",
    written: "`nosnippet`, `max-snippet:0`",
    example: "X-Robots-Tag: nosnippet",
    made_for: Some(Purpose::AiInput),
    is_page_tag: true,
    kind: Some(SignalKind { key: "nosnippet", title: "nosnippet", signals: &[] }),
    header: Some(name::ROBOTS_TAG),
    flags: &["nosnippet"],
    keys: &["max-snippet"],
    read: Some(|reader| reader.refuse_tags(|tag| tag.max_snippet() == Some(0))),
    ..Definition::DEFAULT
};

pub(super) const NOARCHIVE: Definition = Definition {
    name: "robots_tag.noarchive",
    effects: [INDEX_ONLY, NONE, INDEX_ONLY],
    english: "marked noarchive or nocache",
    arabic: "الصفحة لا تسمح بحفظ نسخة منها",
    written: "`noarchive`, `nocache`",
    example: "X-Robots-Tag: noarchive",
    made_for: Some(Purpose::AiInput),
    is_page_tag: true,
    kind: Some(SignalKind { key: "noarchive", title: "noarchive", signals: &[] }),
    header: Some(name::ROBOTS_TAG),
    flags: &["noarchive", "nocache"],
    promises: &[Promise { operator: "Microsoft", days: Date::MIN..date(2027, 3, 1) }],
    read: Some(|reader| reader.refuse_tags(|tag| tag.has("noarchive") || tag.has("nocache"))),
    ..Definition::DEFAULT
};

fn read_noindex(reader: &mut Reader<'_>) {
    let now = reader.subject.now;
    reader.refuse_tags(|tag| tag.is_noindex(now));
}

fn read_noai(reader: &mut Reader<'_>) {
    let is_image = reader.named(name::IMAGE).any(|signal| signal.source == Source::Embedded);
    reader.refuse_tags(|tag| tag.has("noai") || (is_image && tag.has("noimageai")));
}
