//! The first pass over an archive: which records are rows, and what each says of itself.

use std::io::{self, Seek, Write};
use std::num::NonZero;
use std::thread::available_parallelism;

use adab_folder::{Content, Description, FeedItem, Fingerprints, Source};
use adab_policy::{
    Decision, Document, Limit, Policy, Purpose, judge, parse_url, sha256_hex, signals,
};
use adab_warc::coding::DecodeError;
use adab_warc::{Record, Response, WarcError};
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use url::Url;

use super::{Archive, Contents, Seen};
use crate::recheck::Gathered;
use crate::row::{Past, key_of};
use crate::{Error, items};

/// A record's id, and the fields by which it names others.
const IDS: [&str; 4] =
    ["WARC-Record-ID", "WARC-Concurrent-To", "WARC-Refers-To", "WARC-Segment-Origin-ID"];

/// One thread inflates at a time, and cannot keep more than these busy.
const MOST_THREADS: NonZero<usize> = NonZero::new(8).unwrap();

/// What a record is to the recheck.
enum Role<'a> {
    /// A response or resource, which is a row.
    Capture(&'a str),
    /// A request, a revisit, or what was derived from a capture of this URL.
    Companion(&'a str),
    /// It is about the archive.
    General,
}

fn role(record: &Record) -> Role<'_> {
    let target = record.target().unwrap_or_default();
    // Browser-based crawlers file a page's text and screenshot under names such as `urn:text:https://…`.
    let page = target.strip_prefix("urn:").and_then(|name| name.split_once(':'));
    // Crawlers record their look-ups, arguments and logs under such names.
    let is_own = ["dns:", "metadata:", "urn:", "whois:"].iter().any(|it| target.starts_with(it));
    match (record.kind(), page) {
        (_, Some((_, url))) if url.starts_with("http") => Role::Companion(url),
        _ if is_own => Role::General,
        ("response" | "resource", _) => Role::Capture(target),
        ("warcinfo", _) => Role::General,
        ("metadata", _) if !target.starts_with("http") => Role::General,
        _ => Role::Companion(target),
    }
}

/// A URL that has only companions so far.
struct Alone {
    index: usize,
    url: String,
    past: Past,
}

/// What was learnt from a capture's content.
struct Examined {
    past: Past,
    /// Its refined page, as a gzip member.
    refined: Option<Vec<u8>>,
    /// If it is a feed, its items that refuse some use.
    items: Vec<FeedItem>,
}

/// One step through an archive.
enum Found {
    Damage(WarcError),
    /// A capture without its block, and what that held or why it cannot be read.
    Capture(Record, Result<Box<Examined>, String>),
    Other(Record),
}

impl Archive<'_> {
    /// Gathers a row for each capture and each damaged stretch, and then one for each URL that has only companions,
    /// as in a WET file.
    pub(crate) fn read(&self, rows: &mut Gathered<'_>) -> Result<Contents, Error> {
        let (mut captured, mut alone) = (HashSet::default(), HashMap::default());
        let (mut records, mut seen) = (self.records()?, Vec::new());
        let fault =
            |cause: &dyn std::fmt::Display| format!("{}: {cause}", self.shard.path.display());
        let describes = rows.describes();
        let take = |found| {
            let next = match found {
                Found::Damage(damage) => {
                    let row = Some(rows.add_unreadable(|| fault(&damage)));
                    Seen { offset: 0, row, url: None, ids: Vec::new(), refined: None }
                }
                Found::Capture(record, examined) => {
                    let url = record.target().unwrap_or_default();
                    captured.insert(key_of(url));
                    alone.remove(&key_of(url));
                    let (row, refined) = match examined {
                        Ok(it) => {
                            rows.items.add(it.items, it.past.fetched_at);
                            (rows.add(url, Some(&it.past))?, it.refined)
                        }
                        Err(cause) => {
                            let at = record.offset;
                            let fault = || fault(&format_args!("the record at byte {at}: {cause}"));
                            (rows.add_unreadable(fault), None)
                        }
                    };
                    let refined = self.set_aside(refined).map_err(Error::writing(self.scratch))?;
                    Seen { row: Some(row), refined, ..Seen::of(&record, Some(url)) }
                }
                Found::Other(record) => match role(&record) {
                    Role::Companion(url) => {
                        if !captured.contains(&key_of(url)) {
                            let first = || {
                                let past = self.bare_past(&record);
                                Alone { index: seen.len(), url: url.to_owned(), past }
                            };
                            alone.entry(key_of(url)).or_insert_with(first).add(&record);
                        }
                        Seen::of(&record, Some(url))
                    }
                    _ => Seen::of(&record, None),
                },
            };
            seen.push(next);
            Ok::<_, Error>(())
        };
        adab_io::map_in_order(
            records.by_ref(),
            |record| record.as_ref().map_or(0, |it| it.block.len() as u64),
            available_parallelism().map_or(NonZero::<usize>::MIN, |it| it.min(MOST_THREADS)),
            || (),
            |(), record| self.find(record, describes),
            take,
        )?;
        let mut alone: Vec<Alone> = alone.into_values().collect();
        alone.sort_unstable_by_key(|it| it.index);
        let add = |it: &Alone| Ok((key_of(&*it.url), rows.add(&it.url, Some(&it.past))?));
        let alone = alone.iter().map(add).collect::<Result<_, Error>>()?;
        // Records that share a gzip member cannot be copied apart.
        let is_sound =
            records.is_sound() && seen.windows(2).all(|pair| pair[0].offset != pair[1].offset);
        Ok(Contents { seen, alone, is_gzip: records.is_gzip(), is_sound })
    }

    fn find(&self, record: Result<Record, WarcError>, describes: bool) -> Found {
        let mut record = match record {
            Ok(record) => record,
            Err(damage) => return Found::Damage(damage),
        };
        let Role::Capture(url) = role(&record) else { return Found::Other(record) };
        let examined = self.examine(&record, url, describes);
        record.block = Default::default();
        Found::Capture(record, examined.map(Box::new))
    }

    /// Appends a refined page to the temporary file, and returns its offset and length.
    fn set_aside(&self, member: Option<Vec<u8>>) -> io::Result<Option<(u64, u64)>> {
        let Some((member, mut file)) = member.zip(self.refined) else { return Ok(None) };
        let offset = file.stream_position()?;
        file.write_all(&member)?;
        Ok(Some((offset, member.len() as u64)))
    }

    fn bare_past(&self, record: &Record) -> Past {
        Past {
            fetched_at: record.field("WARC-Date").and_then(|date| date.parse().ok()),
            source_file: Some(self.shard.source.clone()),
            truncated: record.field("WARC-Truncated").is_some(),
            ..Past::default()
        }
    }

    /// A capture's stored signals. One whose body cannot be read may hide a refusal, so that is an error.
    fn examine(&self, record: &Record, url: &str, describes: bool) -> Result<Examined, String> {
        let url = parse_url(url).map_err(|cause| cause.to_string())?;
        if record.field("WARC-Segment-Number").is_some() {
            return Err("it is continued in other records, which are not read".to_owned());
        }
        let mut past = self.bare_past(record);
        let (status, content) = if (record.block.len() as u64) < record.length {
            (200, Err(Limit::PageSize))
        } else if record.kind() == "response" {
            let response = Response::parse(&record.block).ok_or("it holds no HTTP response")?;
            match response.body(self.policy.limits.max_page_size) {
                Ok(body) => (response.status, Ok(Content { headers: response.headers, body })),
                Err(DecodeError::TooLarge) => (response.status, Err(Limit::PageSize)),
                Err(broken) => return Err(broken.to_string()),
            }
        } else {
            (200, Ok(Content::of(record)?))
        };
        let is_page = describes && matches!(status, 200 | 203) && Document::at(&url).is_none();
        let noted = content.and_then(|content| {
            note(&content, &url, is_page, self.policy, &mut past).map(|()| content)
        });
        let (mut refined, mut items) = (None, Vec::new());
        match noted {
            Ok(content) if describes => {
                refined = self.refine(&content, &url, &past);
                items = items::refusing_in(&content.body, &url, &past, self.policy);
            }
            Ok(_) => {}
            Err(limit) => past.limit = Some(limit.name().to_owned()),
        }
        Ok(Examined { past, refined, items })
    }

    /// Refines a page whose own signals allow training. Its site may still refuse, but to find that out first would
    /// mean inflating every page twice.
    fn refine(&self, content: &Content, url: &Url, past: &Past) -> Option<Vec<u8>> {
        self.refined?;
        let sha256 = past.description.as_ref()?.sha256.as_deref()?;
        let date = past.fetched_at.unwrap_or(Timestamp::UNIX_EPOCH);
        let verdict = judge(&past.signals, url, self.policy, date).get(Purpose::Train);
        if verdict.decision != Decision::Fetch {
            return None;
        }
        adab_dataset::refine_capture(url, content, sha256, date)
    }
}

impl Seen {
    fn of(record: &Record, url: Option<&str>) -> Self {
        let (offset, url) = (record.offset, url.map(key_of));
        Self { offset, row: None, url, ids: ids(record), refined: None }
    }
}

impl Alone {
    /// A revisit holds the response's headers.
    fn add(&mut self, companion: &Record) {
        if let Some(response) = Response::parse(&companion.block)
            && let Ok(url) = parse_url(&self.url)
        {
            self.past.signals.extend(signals::in_headers(&response.headers, &url));
        }
    }
}

/// Notes the content's signals, and describes it if a crawl would have taken it for a page.
fn note(
    content: &Content,
    url: &Url,
    is_page: bool,
    policy: &Policy,
    past: &mut Past,
) -> Result<(), Limit> {
    let (Content { headers, body }, label) = (content, content.content_type());
    let page = signals::scan_if_html(body, label, policy).map_err(Limit::Content)?;
    past.signals = signals::in_headers(headers, url);
    past.signals.extend(signals::in_body(body, page.as_ref(), label, url, policy));
    if is_page && adab_scan::recognise_wall(200, headers, body, page.as_ref()).is_none() {
        past.description = Some(Description::of(sha256_hex(body), headers, page.as_ref()));
        let source = Source { url: url.as_str(), content_type: label, body, rendered: None };
        past.has_text = Fingerprints::may_be_in(&source, url);
    }
    Ok(())
}

fn ids(record: &Record) -> Vec<u64> {
    let fields = record.head.lines().filter_map(|line| line.split_once(':'));
    let ids = fields.filter(|(name, _)| IDS.iter().any(|id| name.eq_ignore_ascii_case(id)));
    ids.map(|(_, id)| key_of(id.trim())).collect()
}
