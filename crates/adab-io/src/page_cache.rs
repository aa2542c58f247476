//! Keeps large outputs from filling the kernel's page cache.

use std::fs::File;

/// Lets the kernel reuse the memory that holds a file's first `length` bytes, which must have been synced.
///
/// Otherwise each further write needs fresh memory, which in a virtual machine costs several times the write itself.
#[cfg(target_os = "linux")]
pub fn uncache(file: &File, length: u64) {
    use rustix::fs::{Advice, fadvise};
    _ = std::num::NonZero::new(length)
        .map(|length| fadvise(file, 0, Some(length), Advice::DontNeed));
}

/// Does nothing on this system.
#[cfg(not(target_os = "linux"))]
pub fn uncache(_: &File, _: u64) {}
