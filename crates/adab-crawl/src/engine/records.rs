//! The WARC records that a crawl writes. Their places are relative until the writer writes them.

use adab_folder::{Line, MemberHash, Outcome, Place};
use adab_policy::signals::content_type;
use adab_warc::{Draft, Packing, coding, digest, request_head, response_head};
use jiff::Timestamp;
use url::{Position, Url};

use crate::engine::Received;

const REQUEST: &str = "application/http;msgtype=request";
const RESPONSE: &str = "application/http;msgtype=response";

/// The digest of the payload as it came, which is the line's own hash where no coding was undone.
pub(crate) fn payload_digest(received: &Received) -> String {
    match &received.line.sha256 {
        Some(sha256) if !coding::is_coded(&received.headers) => format!("sha256:{sha256}"),
        _ => digest(&[&received.content.payload]),
    }
}

/// Archives a response with its request, marks its line as stored, and returns the payload's digest.
pub(crate) fn response(received: &mut Received, url: &Url, out: &mut Vec<u8>) -> String {
    let payload_digest = payload_digest(received);
    let label = content_type(&received.headers).unwrap_or_default();
    let is_dense =
        ["image/", "audio/", "video/", "font/"].iter().any(|kind| label.starts_with(kind))
            || label.contains("zip");
    let packing = if coding::is_coded(&received.headers) || (is_dense && !label.contains("svg")) {
        Packing::Stored
    } else {
        Packing::Deflate
    };

    out.reserve(received.content.payload.len() + 2048);
    let draft = capture("response", &received.line).payload_digest(&payload_digest);
    received.line.warc =
        Some(exchange(draft, received, url, &received.content.payload, packing, out));
    received.line.outcome = Outcome::Stored;
    payload_digest
}

/// Archives the answer that a page is as it was when it was `fetched_at`.
pub(crate) fn revisit(
    received: &Received,
    url: &Url,
    fetched_at: Timestamp,
    payload_digest: &str,
    out: &mut Vec<u8>,
) {
    let profile = if received.line.status == Some(304) {
        "server-not-modified"
    } else {
        "identical-payload-digest"
    };
    let draft = capture("revisit", &received.line)
        .field("WARC-Profile", format_args!("http://netpreserve.org/warc/1.1/revisit/{profile}"))
        .field("WARC-Refers-To-Target-URI", url)
        .field("WARC-Refers-To-Date", format_args!("{fetched_at:.6}"))
        .field("WARC-Payload-Digest", payload_digest);
    // A 304 is whole without a body. Any other answer has had its body left out.
    let draft = match received.line.status {
        Some(304) => draft,
        _ => draft.field("WARC-Truncated", "length"),
    };
    exchange(draft, received, url, b"", Packing::Deflate, out);
}

/// Archives the part of a document that may be kept: its rule lines, or its first 500 KiB.
pub(crate) fn excerpt(line: &mut Line, kept: &[u8], out: &mut Vec<u8>) {
    let draft = capture("metadata", line);
    line.warc =
        Some(placed(out, |out| draft.write("text/plain", b"", kept, Packing::Deflate, out)));
}

/// Archives a page as it was rendered.
pub(crate) fn conversion(line: &mut Line, content_type: &str, html: &[u8], out: &mut Vec<u8>) {
    let draft = Draft::new("conversion", line.time).field("WARC-Target-URI", &line.url);
    line.rendered =
        Some(placed(out, |out| draft.write(content_type, b"", html, Packing::Deflate, out)));
}

fn exchange(
    draft: Draft,
    received: &Received,
    url: &Url,
    payload: &[u8],
    packing: Packing,
    out: &mut Vec<u8>,
) -> Place {
    let request = capture("request", &received.line).field("WARC-Concurrent-To", draft.id());
    let head = response_head(received.line.status.unwrap_or(200), &received.headers);
    let place = placed(out, |out| draft.write(RESPONSE, &head, payload, packing, out));
    request.write(
        REQUEST,
        &request_head(&url[Position::BeforePath..], &received.sent_headers),
        b"",
        Packing::Stored,
        out,
    );
    place
}

fn capture(kind: &str, line: &Line) -> Draft {
    let draft =
        Draft::new(kind, line.sent_at.unwrap_or(line.time)).field("WARC-Target-URI", &line.url);
    match line.address {
        Some(address) => draft.field("WARC-IP-Address", address),
        None => draft,
    }
}

fn placed(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) -> Place {
    let offset = out.len();
    write(out);
    let member = &out[offset..];
    let blake3 = Some(MemberHash::of(member));
    Place { file: String::new(), offset: offset as u64, length: member.len() as u64, blake3 }
}
