//! robots.txt groups for other names than the crawler's, whose Disallow refuses it training.

use crate::definition::{INDEX_ONLY, NONE};
use crate::{Definition, Group, Source, Tokens, name};

pub(super) const USAGE_TOKEN: Definition = Definition {
    name: "usage_token",
    effects: [INDEX_ONLY, NONE, NONE],
    english: "robots.txt disallows the crawler's -Extended token",
    arabic: "ملف robots.txt يمنع اسم الزاحف الخاص بالتدريب",
    written: "a group naming `TOKEN-Extended` disallows the URL",
    example: "User-agent: TOKEN-Extended",
    group: Some(Group { signal: name::USAGE_TOKEN, tokens: Tokens::OwnWith("-Extended") }),
    read: Some(|reader| reader.refuse_each(Source::Robots, name::USAGE_TOKEN)),
    ..Definition::DEFAULT
};

pub(super) const AI_CRAWLERS_BLOCKED: Definition = Definition {
    name: "ai_crawlers_blocked",
    effects: [INDEX_ONLY, NONE, NONE],
    english: "robots.txt disallows the major AI crawlers",
    arabic: "ملف robots.txt يمنع أحد كبار زواحف الذكاء الاصطناعي",
    written: "see U7",
    group: Some(Group { signal: name::AI_CRAWLER, tokens: Tokens::AiCrawlers }),
    read: Some(|reader| reader.refuse_each(Source::Robots, name::AI_CRAWLER)),
    ..Definition::DEFAULT
};
