//! Keeps the text that a takedown erased from coming back into the archive in a listing, a feed or a copy (U17).

use adab_folder::{Holder, RefusedText, Source, Windows};
use http::{HeaderValue, header};
use url::Url;

use crate::engine::{Engine, Received};
use crate::fingerprints::Response;
use crate::render::RENDERED_TYPE;

/// Tells whoever reads the archive that the body is not as the site sent it.
const CUT_HEADER: &str = "x-adab-cut";

/// What is left of a response that holds the text.
enum Rest {
    Nothing,
    Listing { served: String, rendered: Option<String> },
}

/// Cuts such text out of an allowed response and its rendering, and returns whether any of it may be kept.
pub(crate) async fn cut(
    engine: &Engine,
    url: &Url,
    received: &mut Received,
    rendering: Option<&mut String>,
) -> bool {
    let text = {
        let takedowns = engine.takedowns.read();
        if takedowns.covers(url) {
            received.line.detail = Some("it was taken down while it was fetched".to_owned());
            return false;
        }
        takedowns.erased_text(received.host.name())
    };
    let Some(text) = text else { return true };
    let rendered = rendering.as_deref().map(String::as_str);
    let response = Response::new(url, &received.headers, &received.content.body, rendered);
    match Box::pin(response.read(engine, move |source, url| rest_of(source, url, &text))).await {
        None => true,
        Some(Rest::Nothing) => {
            received.line.detail =
                Some("it holds the text of a page that is taken down".to_owned());
            false
        }
        Some(Rest::Listing { served, rendered }) => {
            replace_body(received, served);
            if let Some((rendering, rendered)) = rendering.zip(rendered) {
                *rendering = rendered;
            }
            true
        }
    }
}

/// `None` where the response stays whole. As in a takedown, a page that only quotes the text does.
fn rest_of(source: &Source<'_>, url: &Url, text: &RefusedText) -> Option<Rest> {
    match text.holder(source, url, &Windows::of_source(source))? {
        Holder::Quote => None,
        Holder::Listing if source.is_html() => {
            Some(cut_listing(source, text).unwrap_or(Rest::Nothing))
        }
        Holder::Listing | Holder::Copy(_) | Holder::File => Some(Rest::Nothing),
    }
}

fn cut_listing(source: &Source<'_>, text: &RefusedText) -> Option<Rest> {
    let served = text.cut_html(&adab_scan::decode(source.body, source.content_type).text)?;
    let rendered = match source.rendered {
        Some(html) => Some(text.cut_html(&String::from_utf8_lossy(html))?),
        None => None,
    };
    Some(Rest::Listing { served, rendered })
}

fn replace_body(received: &mut Received, html: String) {
    let Received { line, headers, content, .. } = received;
    headers.remove(header::CONTENT_ENCODING);
    headers.insert(header::CONTENT_LENGTH, html.len().into());
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(RENDERED_TYPE));
    headers.insert(CUT_HEADER, HeaderValue::from_static("takedown"));
    content.body = html.into();
    content.payload = content.body.clone();
    line.detail = Some("the text of a page that is taken down was cut out".to_owned());
}
