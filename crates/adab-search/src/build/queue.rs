//! Limits the bytes that wait for tantivy's indexing threads. Its own queue counts only documents.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use tantivy::schema::Value;
use tantivy::{Document, TantivyDocument};

const MOST_WAITING_BYTES: usize = 4 << 20;
/// Indexing threads that have failed never make room, and only the next document that is added reports that.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Queue {
    waiting_bytes: Mutex<usize>,
    has_room: Condvar,
}

/// A document that counts against its queue until tantivy drops it.
pub(super) struct Queued {
    document: TantivyDocument,
    bytes: usize,
    queue: Arc<Queue>,
}

impl Queue {
    /// Waits until the queue has room.
    pub fn admit(self: &Arc<Self>, document: TantivyDocument) -> Queued {
        let texts = document.field_values().filter_map(|(_, value)| value.as_str());
        let bytes = texts.map(str::len).sum();
        let mut waiting = self.waiting_bytes.lock();
        self.has_room.wait_while_for(&mut waiting, |it| *it >= MOST_WAITING_BYTES, LONGEST_WAIT);
        *waiting += bytes;
        Queued { document, bytes, queue: self.clone() }
    }
}

impl Drop for Queued {
    fn drop(&mut self) {
        let mut waiting = self.queue.waiting_bytes.lock();
        *waiting -= self.bytes;
        // Waking the readers for each document would cost more than it is worth.
        if *waiting < MOST_WAITING_BYTES / 2 {
            self.queue.has_room.notify_all();
        }
    }
}

impl Document for Queued {
    type Value<'a> = <TantivyDocument as Document>::Value<'a>;
    type FieldsValuesIter<'a> = <TantivyDocument as Document>::FieldsValuesIter<'a>;

    fn iter_fields_and_values(&self) -> Self::FieldsValuesIter<'_> {
        self.document.iter_fields_and_values()
    }
}
