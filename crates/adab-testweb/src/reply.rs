//! What a site answers, and how.

use std::time::Duration;

/// A scripted answer.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reply {
    status: u16,
    headers: Vec<(String, Vec<u8>)>,
    body: Vec<u8>,
    raw: Option<Vec<u8>>,
    pub(crate) after: Duration,
    pub(crate) drip: Option<(usize, Duration)>,
    pub(crate) cut_after: Option<usize>,
    pub(crate) closes: bool,
}

impl Reply {
    /// This status, with no body.
    pub fn status(status: u16) -> Self {
        Self { status, ..Self::default() }
    }

    /// A 200 with this media type and body.
    pub fn of(content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self::status(200).header("Content-Type", content_type).body(body)
    }

    /// A 200 with HTML in UTF-8.
    pub fn html(body: impl Into<Vec<u8>>) -> Self {
        Self::of("text/html; charset=utf-8", body)
    }

    /// A 200 with plain text.
    pub fn text(body: impl Into<Vec<u8>>) -> Self {
        Self::of("text/plain", body)
    }

    /// A 302.
    pub fn redirect(location: impl AsRef<[u8]>) -> Self {
        Self::status(302).header("Location", location)
    }

    /// Exactly these bytes, and then the connection closes. With none, it closes without an answer.
    pub fn raw(bytes: impl Into<Vec<u8>>) -> Self {
        Self { raw: Some(bytes.into()), closes: true, ..Self::default() }
    }

    /// Sets the status.
    pub fn with_status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    /// Adds a header line. `Content-Length` is added unless it or `Transfer-Encoding` is given.
    pub fn header(mut self, name: &str, value: impl AsRef<[u8]>) -> Self {
        self.headers.push((name.to_owned(), value.as_ref().to_vec()));
        self
    }

    /// Sets the body.
    pub fn body(self, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..self }
    }

    /// Stays silent for this long, in real time, before answering.
    pub fn after(self, after: Duration) -> Self {
        Self { after, ..self }
    }

    /// Sends the body this many bytes at a time, with a pause in real time before each piece.
    pub fn dripping(self, bytes: usize, pause: Duration) -> Self {
        Self { drip: Some((bytes, pause)), ..self }
    }

    /// Closes the connection after this many bytes of the body.
    pub fn cut_after(self, bytes: usize) -> Self {
        Self { cut_after: Some(bytes), closes: true, ..self }
    }

    /// Closes the connection after the response, without saying so.
    pub fn closing(self) -> Self {
        Self { closes: true, ..self }
    }

    pub(crate) fn head(&self) -> Vec<u8> {
        if let Some(raw) = &self.raw {
            return raw.clone();
        }
        let reason = http::StatusCode::from_u16(self.status)
            .ok()
            .and_then(|status| status.canonical_reason());
        let mut head =
            format!("HTTP/1.1 {} {}\r\n", self.status, reason.unwrap_or("Status")).into_bytes();
        for (name, value) in &self.headers {
            head.extend([name.as_bytes(), b": ", value, b"\r\n"].concat());
        }
        let frames = |name: &str| {
            name.eq_ignore_ascii_case("content-length")
                || name.eq_ignore_ascii_case("transfer-encoding")
        };
        if !self.headers.iter().any(|(name, _)| frames(name)) {
            head.extend(format!("Content-Length: {}\r\n", self.body.len()).bytes());
        }
        head.extend(b"\r\n");
        head
    }

    /// As much of the body as is sent.
    pub fn sent_body(&self) -> &[u8] {
        &self.body[..self.cut_after.unwrap_or(usize::MAX).min(self.body.len())]
    }
}
