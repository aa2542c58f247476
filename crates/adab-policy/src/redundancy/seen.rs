//! A bounded memory of hashes. What it forgets looks new again, which costs requests and never a page.

/// As many hashes as fill a line of the processor's cache, the latest first. Zero marks a free place.
type Bucket = [u32; WAYS];
const WAYS: usize = 16;

/// A set-associative cache, which grows until its limit before it forgets anything.
#[derive(Debug)]
pub(super) struct Seen {
    /// Their number is a power of two.
    buckets: Vec<Bucket>,
    pub(super) most_bytes: usize,
}

impl Seen {
    pub(super) const FULL_BYTES: usize = 32 << 10;

    /// Returns whether the hash is new. One that keeps coming is never forgotten.
    pub(super) fn insert(&mut self, hash: u32) -> bool {
        let hash = hash.max(1);
        let index = self.index_of(hash);
        let bucket = &mut self.buckets[index];
        if holds(&bucket[..WAYS / 2], hash) {
            return false;
        }
        if holds(bucket, hash) {
            let place = bucket.iter().position(|&held| held == hash).unwrap_or(0);
            bucket[..=place].rotate_right(1);
            return false;
        }
        while self.buckets[self.index_of(hash)][WAYS - 1] != 0
            && size_of_val(&*self.buckets) * 2 <= self.most_bytes
        {
            self.grow();
        }
        self.push(hash);
        true
    }

    /// Brings these hashes' buckets into the processor's cache. In a loop without branches, the misses overlap.
    pub(super) fn prefetch(&self, hashes: impl Iterator<Item = u32>) {
        std::hint::black_box(
            hashes.fold(0, |all, hash| all | self.buckets[self.index_of(hash)][0]),
        );
    }

    pub(super) fn contains(&self, hash: u32) -> bool {
        let hash = hash.max(1);
        holds(&self.buckets[self.index_of(hash)], hash)
    }

    /// Every hash, the older first, so that inserting them again restores the memory.
    pub(super) fn iter(&self) -> impl Iterator<Item = u32> {
        let of_age = |age: usize| self.buckets.iter().map(move |bucket| bucket[age]);
        (0..WAYS).rev().flat_map(of_age).filter(|&hash| hash != 0)
    }

    fn index_of(&self, hash: u32) -> usize {
        hash as usize & (self.buckets.len() - 1)
    }

    fn push(&mut self, hash: u32) {
        let index = self.index_of(hash);
        let bucket = &mut self.buckets[index];
        bucket.copy_within(..WAYS - 1, 1);
        bucket[0] = hash;
    }

    #[cold]
    fn grow(&mut self) {
        let mut larger = Self { buckets: vec![[0; WAYS]; self.buckets.len() * 2], ..*self };
        self.iter().for_each(|hash| larger.push(hash));
        *self = larger;
    }
}

impl Default for Seen {
    fn default() -> Self {
        Self { buckets: vec![[0; WAYS]; 16], most_bytes: Self::FULL_BYTES }
    }
}

/// A fold has no early exit, which lets the compiler compare many hashes at once.
fn holds(hashes: &[u32], hash: u32) -> bool {
    hashes.iter().fold(false, |found, &held| found | (held == hash))
}

#[cfg(test)]
mod tests {
    use super::super::parts::hash;
    use super::*;

    #[test]
    fn it_forgets_only_at_its_limit_and_never_what_keeps_coming() {
        let mut seen = Seen::default();
        assert!((0..2000).all(|number| seen.insert(hash(number))));
        assert!((0..2000).all(|number| seen.contains(hash(number))));

        for number in 2000..100_000 {
            seen.insert(hash(number));
            assert!(number % 500 != 0 || !seen.insert(hash(7)));
        }

        assert!(!seen.contains(hash(8)));
        assert_eq!(seen.iter().count() * size_of::<u32>(), Seen::FULL_BYTES);
    }
}
