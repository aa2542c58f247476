//! The first pass over an archive: which records are rows, and what each says of itself.

use adab_folder::{Content, Description};
use adab_policy::{Document, Limit, Policy, parse_url, sha256_hex, signals};
use adab_warc::coding::DecodeError;
use adab_warc::{Record, Response};
use foldhash::{HashMap, HashSet};
use url::Url;

use super::{Archive, Contents, Seen};
use crate::Error;
use crate::recheck::Gathered;
use crate::row::{Past, key_of};

/// A record's id, and the fields by which it names others.
const IDS: [&str; 4] =
    ["WARC-Record-ID", "WARC-Concurrent-To", "WARC-Refers-To", "WARC-Segment-Origin-ID"];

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

impl Archive<'_> {
    /// Gathers a row for each capture and each damaged stretch, and then one for each URL that has only companions,
    /// as in a WET file.
    pub(crate) fn read(&self, rows: &mut Gathered<'_>) -> Result<Contents, Error> {
        let (mut captured, mut alone) = (HashSet::default(), HashMap::default());
        let (mut records, mut seen) = (self.records()?, Vec::new());
        let fault =
            |cause: &dyn std::fmt::Display| format!("{}: {cause}", self.shard.path.display());
        for (index, record) in records.by_ref().enumerate() {
            let record = match record {
                Ok(record) => record,
                Err(damage) => {
                    let row = Some(rows.add_unreadable(|| fault(&damage)));
                    seen.push(Seen { offset: 0, row, url: None, ids: Vec::new() });
                    continue;
                }
            };
            let (row, url) = match role(&record) {
                Role::Capture(url) => {
                    captured.insert(key_of(url));
                    alone.remove(&key_of(url));
                    let row = match self.past(&record, url, rows.describes()) {
                        Ok(past) => rows.add(url, Some(&past))?,
                        Err(cause) => rows.add_unreadable(|| {
                            fault(&format_args!("the record at byte {}: {cause}", record.offset))
                        }),
                    };
                    (Some(row), Some(url))
                }
                Role::Companion(url) => {
                    if !captured.contains(&key_of(url)) {
                        let first =
                            || Alone { index, url: url.to_owned(), past: self.bare_past(&record) };
                        let known = &mut alone.entry(key_of(url)).or_insert_with(first).past;
                        // A revisit holds the response's headers.
                        if let (Some(response), Ok(url)) =
                            (Response::parse(&record.block), parse_url(url))
                        {
                            known.signals.extend(signals::in_headers(&response.headers, &url));
                        }
                    }
                    (None, Some(url))
                }
                Role::General => (None, None),
            };
            seen.push(Seen { offset: record.offset, row, url: url.map(key_of), ids: ids(&record) });
        }
        let mut alone: Vec<Alone> = alone.into_values().collect();
        alone.sort_unstable_by_key(|it| it.index);
        let add = |it: &Alone| Ok((key_of(&*it.url), rows.add(&it.url, Some(&it.past))?));
        let alone = alone.iter().map(add).collect::<Result<_, Error>>()?;
        // Records that share a gzip member cannot be copied apart.
        let is_sound =
            records.is_sound() && seen.windows(2).all(|pair| pair[0].offset != pair[1].offset);
        Ok(Contents { seen, alone, is_gzip: records.is_gzip(), is_sound })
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
    fn past(&self, record: &Record, url: &str, describes: bool) -> Result<Past, String> {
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
        if let Err(limit) =
            content.and_then(|it| examine(&it, &url, is_page, self.policy, &mut past))
        {
            past.limit = Some(limit.name().to_owned());
        }
        Ok(past)
    }
}

/// Notes the content's signals, and describes it if a crawl would have taken it for a page.
fn examine(
    content: &Content,
    url: &Url,
    is_page: bool,
    policy: &Policy,
    past: &mut Past,
) -> Result<(), Limit> {
    let (Content { headers, body }, label) = (content, content.content_type());
    let scan = adab_scan::is_html(label, body)
        .then(|| adab_scan::scan(body, label, policy.limits.max_links));
    let page = scan.transpose().map_err(Limit::Content)?;
    past.signals = signals::in_headers(headers, url);
    past.signals.extend(signals::in_body(body, page.as_ref(), label, url, policy));
    if is_page && adab_scan::recognise_wall(200, headers, body, page.as_ref()).is_none() {
        past.description = Some(Description::of(sha256_hex(body), headers, page.as_ref()));
        let is_text = page.is_some() || label.is_some_and(|label| label.starts_with("text/"));
        past.has_text = is_text && adab_folder::Role::of_url(url) != adab_folder::Role::View;
    }
    Ok(())
}

fn ids(record: &Record) -> Vec<u64> {
    let fields = record.head.lines().filter_map(|line| line.split_once(':'));
    let ids = fields.filter(|(name, _)| IDS.iter().any(|id| name.eq_ignore_ascii_case(id)));
    ids.map(|(_, id)| key_of(id.trim())).collect()
}
