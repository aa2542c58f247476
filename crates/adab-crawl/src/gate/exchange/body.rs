//! Reads a body into memory, within the budget, so that a host that stalls takes next to nothing from the others.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use adab_folder::Kind;
use adab_policy::Limit;
use bytes::{Bytes, BytesMut};
use tokio::time::{Instant, sleep_until};

use super::Exchange;
use crate::gate::memory::{Pool, UpTo};
use crate::gate::{Failure, Gate, Host};

/// A body needs no share of the memory budget until it is this long.
const FREE_BYTES: usize = 64 << 10;
/// Past that it reserves its declared length up to the larger of these, or else the smaller.
const USUAL_BYTES: usize = 512 << 10;
const MOST_RESERVED: usize = 4 << 20;
/// A body has stalled when it takes longer than this to grow by so many bytes.
const STALL_TIME: Duration = Duration::from_secs(1);
const STALL_BYTES: usize = 16 << 10;

/// As much of a body as was read, with its content coding.
pub(crate) struct Payload {
    pub(crate) bytes: Bytes,
    pub(crate) is_whole: bool,
}

pub(super) fn pool_for<'a>(gate: &'a Gate, host: &Host) -> &'a Arc<Pool> {
    if host.has_stalled.load(Ordering::Relaxed) {
        &gate.memory.receiving_slowly
    } else {
        &gate.memory.receiving
    }
}

impl Exchange<'_> {
    /// Reads the body into memory until it ends or has passed `limit`.
    pub(crate) async fn read(&mut self, limit: usize) -> Payload {
        let declared = self.declared_length().unwrap_or(0).min(limit as u64) as usize;
        let mut body = BytesMut::with_capacity(declared.min(FREE_BYTES * 2));
        let mut stalls_at = Instant::now() + STALL_TIME;
        while body.len() <= limit
            && let Some(chunk) = self.chunk_unless_stalled(stalls_at).await
        {
            let length = body.len() + chunk.len();
            if length > FREE_BYTES.max(self.turn.memory.bytes()) {
                self.make_room(length, declared).await;
                body.reserve(declared.min(MOST_RESERVED).saturating_sub(body.len()));
                stalls_at = Instant::now() + STALL_TIME;
            } else if length / STALL_BYTES > body.len() / STALL_BYTES {
                stalls_at = Instant::now() + STALL_TIME;
            }
            body.extend_from_slice(&chunk);
        }
        Payload { bytes: body.freeze(), is_whole: self.is_read() }
    }

    /// A large body that has stalled gives way to those that wait for its memory. It is asked for again, and from
    /// then on its host's bodies take as long as they need, in a pool of their own.
    async fn chunk_unless_stalled(&mut self, mut stalls_at: Instant) -> Option<Bytes> {
        let (gate, host) = (self.gate, self.turn.host);
        // robots.txt is never asked for twice.
        let may_give_way = self.turn.memory.bytes() > USUAL_BYTES
            && self.request.kind != Kind::Robots
            && !host.has_stalled.load(Ordering::Relaxed);
        if !may_give_way {
            return self.chunk_in_time().await;
        }
        let is_in_the_way = async {
            loop {
                sleep_until(stalls_at).await;
                if gate.memory.receiving.is_wanted() {
                    return;
                }
                stalls_at = Instant::now() + STALL_TIME / 4;
            }
        };
        tokio::select! {
            biased;
            chunk = self.chunk_in_time() => return chunk,
            () = is_in_the_way => {}
        }
        host.has_stalled.store(true, Ordering::Relaxed);
        self.fail(Failure::Stalled);
        None
    }

    /// Only a file may take any time.
    async fn chunk_in_time(&mut self) -> Option<Bytes> {
        if self.request.kind == Kind::File {
            return self.chunk().await;
        }
        let mut time_limit = self.time_limit;
        let chunk = time_limit.run(self.chunk()).await;
        self.time_limit = time_limit;
        if chunk.is_none() {
            self.fail(Failure::Limit(Limit::PageTime));
        }
        chunk?
    }

    /// New bodies leave room for those that have begun to grow, and large ones for small ones.
    async fn make_room(&mut self, length: usize, declared: usize) {
        let (bytes, up_to) = match (self.turn.memory.bytes(), declared) {
            (0, 0) => (USUAL_BYTES, UpTo::Half),
            (0, ..=USUAL_BYTES) => (declared, UpTo::ThreeQuarters),
            (0, _) => (declared.min(MOST_RESERVED), UpTo::Half),
            _ => (length + USUAL_BYTES, UpTo::All),
        };
        self.turn.memory.resize(bytes.max(length), up_to).await;
    }
}
