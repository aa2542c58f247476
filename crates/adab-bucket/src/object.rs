//! An object that is read in place, as a file is.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, OnceLock};

use adab_folder::{Remote, Seekable};
use bytes::Bytes;
use object_store::ObjectMeta;

use crate::Bucket;
use crate::blocks::{BLOCK, Blocks};

/// Each request in a row asks for twice as much as the last, so a look at the start is cheap and a whole pass is too.
const SMALLEST_READ: u64 = 64 << 10;
const LARGEST_READ: u64 = 16 << 20;

/// One version of an object. A clone reads on its own.
#[derive(Clone)]
pub struct Object {
    bucket: Arc<Bucket>,
    name: String,
    meta: ObjectMeta,
    position: u64,
    /// What the last request brought, and the byte at which that starts.
    held: Bytes,
    held_from: u64,
    failure: Arc<OnceLock<String>>,
    blocks: Option<Arc<Blocks>>,
}

impl Object {
    pub(crate) fn new(bucket: Arc<Bucket>, name: String, meta: ObjectMeta) -> Self {
        let (held, failure) = (Bytes::new(), Arc::default());
        Self { bucket, name, meta, position: 0, held, held_from: 0, failure, blocks: None }
    }

    /// Makes it and its clones read through these blocks, as suits many readers of single records.
    pub(crate) fn sharing(self, blocks: &Arc<Blocks>) -> Self {
        Self { blocks: Some(blocks.clone()), ..self }
    }

    /// Its name under the location, which is empty where the location names the object itself.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Why a read of it or of a clone has failed. A reader that goes on after damage must not take that for damage.
    pub fn failure(&self) -> Option<&str> {
        self.failure.get().map(String::as_str)
    }

    fn fetch(&mut self) -> io::Result<()> {
        if let Some(cause) = self.failure() {
            return Err(io::Error::other(cause));
        }
        let get = |start: u64, length: u64| {
            let range = start..self.meta.size.min(start + length);
            self.bucket.get_range(&self.meta, range).map_err(|cause| cause.to_string())
        };
        let (start, fetched) = match &self.blocks {
            Some(blocks) => {
                let start = self.position - self.position % BLOCK;
                (start, blocks.get(&self.meta.location, start, || get(start, BLOCK)))
            }
            None => (self.position, get(self.position, self.next_length())),
        };
        self.held = fetched
            .map_err(|cause| io::Error::other(self.failure.get_or_init(|| cause).clone()))?;
        self.held_from = start;
        Ok(())
    }

    fn next_length(&self) -> u64 {
        let last = self.held.len() as u64;
        let goes_on = (self.held_from..=self.held_from + 2 * last).contains(&self.position);
        if goes_on { (2 * last).clamp(SMALLEST_READ, LARGEST_READ) } else { SMALLEST_READ }
    }
}

impl Remote for Object {
    fn open(&self) -> Box<dyn Seekable> {
        Box::new(self.clone())
    }

    fn failure(&self) -> Option<&str> {
        Self::failure(self)
    }
}

impl Read for Object {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.meta.size {
            return Ok(0);
        }
        if !(self.held_from..self.held_from + self.held.len() as u64).contains(&self.position) {
            self.fetch()?;
        }
        let read = (&self.held[(self.position - self.held_from) as usize..]).read(buffer)?;
        self.position += read as u64;
        Ok(read)
    }
}

impl Seek for Object {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => self.meta.size.checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

#[cfg(test)]
mod tests {
    use adab_testweb::Reply;

    use super::*;
    use crate::bucket::tests::{listing, object, scripted};

    #[test]
    fn an_object_is_read_in_growing_ranges_of_one_version_and_a_failure_is_remembered() {
        let (bucket, site) = scripted();
        let text: String = (0..50_000).map(|number| format!("{number:07}\n")).collect();
        let (served, size) = (text.clone(), text.len());
        site.on("*", listing(&["a"], "")).handle("/b/june/a", move |request| {
            let range = request.header("range").unwrap().strip_prefix("bytes=").unwrap();
            let (first, last) = range.split_once('-').unwrap();
            let part = object(&served[first.parse().unwrap()..=last.parse().unwrap()]);
            part.with_status(206).header("Content-Range", format!("bytes {range}/{size}"))
        });
        let mut unread = Arc::new(bucket).objects().unwrap().remove(0);
        (unread.meta.size, unread.meta.e_tag) = (size as u64, Some("v1".into()));

        assert_eq!(io::read_to_string(unread.clone()).unwrap(), text);
        assert_eq!(site.count("/b/june/a"), 3);
        assert_eq!(site.requests().pop().unwrap().header("if-match"), Some("v1"));

        let shared = unread.clone().sharing(&Arc::default());
        for _ in 0..2 {
            assert_eq!(io::read_to_string(shared.open()).unwrap(), text);
        }
        assert_eq!(site.count("/b/june/a"), 4);

        site.on("/b/june/a", Reply::status(412));
        assert!(io::read_to_string(unread.clone()).is_err() && unread.failure().is_some());
    }
}
