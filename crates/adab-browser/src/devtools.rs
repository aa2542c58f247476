//! The DevTools protocol over a pair of pipes: JSON messages, each ended by a zero byte.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::{mpsc, oneshot};

use crate::RenderError;

/// The largest message taken from the browser, and so the largest rendered page, escaped as JSON.
pub const MAX_MESSAGE_BYTES: u64 = 128 << 20;

/// The events of one session. It ends when the browser does.
pub(crate) type Events = mpsc::UnboundedReceiver<Value>;

type Caller = oneshot::Sender<Result<Value, RenderError>>;

/// Who waits for what.
#[derive(Default)]
struct Routes {
    /// By id, each with the session that it went to.
    calls: HashMap<u64, (Option<String>, Caller)>,
    sessions: HashMap<String, mpsc::UnboundedSender<Value>>,
}

pub(crate) struct Connection {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    next_id: AtomicU64,
    /// `None` once the browser is gone.
    routes: Mutex<Option<Routes>>,
}

impl Connection {
    pub fn open(mut input: ChildStdin, output: ChildStdout) -> Arc<Self> {
        let (outgoing, mut queue) = mpsc::unbounded_channel();
        let routes = Mutex::new(Some(Routes::default()));
        let connection = Arc::new(Self { outgoing, next_id: AtomicU64::new(1), routes });
        tokio::spawn(async move {
            while let Some(message) = queue.recv().await
                && input.write_all(&message).await.is_ok()
            {}
        });
        tokio::spawn(Arc::clone(&connection).listen(output));
        connection
    }

    /// Sends a command to a session, or to the browser itself, and waits for its result.
    pub async fn call(
        &self,
        session: Option<&str>,
        method: &str,
        params: Value,
    ) -> Result<Value, RenderError> {
        let (sender, result) = oneshot::channel();
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        self.with_routes(|routes| routes.calls.insert(id, (session.map(str::to_owned), sender)));
        self.write(id, session, method, params);
        result.await.unwrap_or(Err(RenderError::Crashed))
    }

    /// Sends a command whose result doesn't matter.
    pub fn send(&self, session: Option<&str>, method: &str, params: Value) {
        self.write(self.next_id.fetch_add(1, Ordering::Relaxed), session, method, params);
    }

    pub fn subscribe(&self, session: &str) -> Events {
        let (sender, events) = mpsc::unbounded_channel();
        self.with_routes(|routes| routes.sessions.insert(session.to_owned(), sender));
        events
    }

    /// Drops a session's events, and the calls that a hung page will never answer.
    pub fn forget(&self, session: &str) {
        self.with_routes(|routes| {
            routes.sessions.remove(session);
            routes.calls.retain(|_, (owner, _)| owner.as_deref() != Some(session));
        });
    }

    pub fn is_open(&self) -> bool {
        self.with_routes(|_| ()).is_some()
    }

    /// Fails everything that waits for the browser, now and later.
    pub fn close(&self) {
        *self.routes.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    fn with_routes<T>(&self, change: impl FnOnce(&mut Routes) -> T) -> Option<T> {
        self.routes.lock().unwrap_or_else(PoisonError::into_inner).as_mut().map(change)
    }

    fn write(&self, id: u64, session: Option<&str>, method: &str, params: Value) {
        let mut message = json!({"id": id, "method": method});
        message["params"] = params;
        if let Some(session) = session {
            message["sessionId"] = session.into();
        }
        let mut bytes = message.to_string().into_bytes();
        bytes.push(0);
        // A dead browser shows at the reading end.
        let _ = self.outgoing.send(bytes);
    }

    async fn listen(self: Arc<Self>, output: ChildStdout) {
        let mut output = BufReader::with_capacity(1 << 16, output);
        loop {
            let mut bytes = Vec::new();
            let read = (&mut output).take(MAX_MESSAGE_BYTES).read_until(0, &mut bytes).await;
            if !matches!(read, Ok(1..)) {
                return self.close();
            }
            // The rest of an overlong message comes as pieces that are neither answers nor events.
            if bytes.pop() != Some(0) {
                self.answer(leading_id(&bytes), Err(RenderError::TooLarge));
            } else if let Some(message) = parse(bytes) {
                self.route(message);
            }
        }
    }

    fn route(&self, mut message: Value) {
        if let Some(id) = message["id"].as_u64() {
            let result = match message["error"]["message"].as_str() {
                Some(error) => Err(RenderError::Refused(error.to_owned())),
                None => Ok(message["result"].take()),
            };
            self.answer(Some(id), result);
        } else {
            self.with_routes(|routes| {
                routes.sessions.get(message["sessionId"].as_str()?)?.send(message).ok()
            });
        }
    }

    fn answer(&self, id: Option<u64>, result: Result<Value, RenderError>) {
        self.with_routes(|routes| routes.calls.remove(&id?)?.1.send(result).ok());
    }
}

fn leading_id(message: &[u8]) -> Option<u64> {
    let digits = message.strip_prefix(br#"{"id":"#)?.split(|&byte| byte == b',').next()?;
    str::from_utf8(digits).ok()?.parse().ok()
}

/// JavaScript strings may hold half a surrogate pair, as text cut in the middle of an emoji does.
/// JSON parsers refuse those, so they become U+FFFD first.
fn parse(mut json: Vec<u8>) -> Option<Value> {
    let unit = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while let Some(gap) = json.get(at..).and_then(|rest| rest.iter().position(|&it| it == b'\\')) {
        at += gap;
        match unit(&json, at) {
            Some(0xd800..=0xdbff) if matches!(unit(&json, at + 6), Some(0xdc00..=0xdfff)) => {
                at += 6
            }
            Some(0xd800..=0xdfff) => json[at..at + 6].copy_from_slice(br"\ufffd"),
            _ => {}
        }
        at += 2;
    }
    serde_json::from_str(&String::from_utf8_lossy(&json)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_surrogate_pair_does_not_lose_the_message() {
        let json = br#""\ud83d\ude00 \ud83d \ude00 \\ud83d""#;
        assert_eq!(parse(json.to_vec()).unwrap(), "😀 \u{fffd} \u{fffd} \\ud83d");
    }
}
