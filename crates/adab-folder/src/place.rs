//! Where a record lies in the archive, and which bytes must be there.

use serde::{Deserialize, Serialize};

/// Where a record lies in the archive.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// The file's name under `warc/`. No two workers use the same name.
    pub file: String,
    /// Where the record's gzip member starts.
    pub offset: u64,
    /// The member's length.
    pub length: u64,
    /// The member's hash. Records of 0.1.0 and of a recheck have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blake3: Option<MemberHash>,
}

/// The first 16 bytes of the BLAKE3 hash of a gzip member.
///
/// It binds a response's headers and a rendered page to the log, which the body's SHA-256 does not. It is also about
/// ten times as quick to check, since the member is compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MemberHash(
    #[serde(
        serialize_with = "const_hex::serde::no_prefix::serialize",
        deserialize_with = "const_hex::serde::deserialize"
    )]
    [u8; 16],
);

impl MemberHash {
    /// Hashes a member.
    pub fn of(member: &[u8]) -> Self {
        Self(*blake3::hash(member).as_bytes().first_chunk().expect("a hash has 32 bytes"))
    }
}

impl Place {
    /// A place whose member has no hash.
    pub fn new(file: String, offset: u64, length: u64) -> Self {
        Self { file, offset, length, blake3: None }
    }

    pub(crate) fn without_hash(&self) -> Self {
        Self::new(self.file.clone(), self.offset, self.length)
    }

    /// Whether these are not the bytes that were logged.
    pub fn refutes(&self, member: &[u8]) -> bool {
        self.blake3.is_some_and(|logged| logged != MemberHash::of(member))
    }
}
