//! schema.org's mark of a page that is not free to read.

use crate::definition::{INDEX_ONLY, NONE};
use crate::{Definition, Purpose, SignalKind, Source, name};

pub(super) const PAYWALL: Definition = Definition {
    name: "paywall",
    effects: [INDEX_ONLY, NONE, INDEX_ONLY],
    english: "marked as behind a paywall",
    arabic: "الصفحة موسومة بأنها للمشتركين",
    written: "page-level schema.org `isAccessibleForFree: false` (not inside `hasPart`)",
    example: r#""isAccessibleForFree": false"#,
    made_for: Some(Purpose::AiInput),
    is_page_tag: true,
    kind: Some(SignalKind { key: "paywall", title: "paywall markup", signals: &[] }),
    read: Some(|reader| reader.refuse_each(Source::Markup, name::PAYWALL)),
    ..Definition::DEFAULT
};
