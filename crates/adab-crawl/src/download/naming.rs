//! Turns a URL, which a site chose, into a path that is safe on any file system.

use adab_policy::{host_of, record_id};
use percent_encoding::percent_decode_str;
use url::Url;

const LONGEST_NAME: usize = 200;

/// The paths to try in the folder: `files/HOST/NAME`, and then one that no other URL can have.
pub(super) fn paths(url: &Url) -> [String; 2] {
    let last = url.path().rsplit('/').find(|segment| !segment.is_empty()).unwrap_or_default();
    let (host, name) = (safe(host_of(url)), safe(&percent_decode_str(last).decode_utf8_lossy()));
    [format!("files/{host}/{name}"), format!("files/{host}/{}-{name}", record_id(url.as_str()))]
}

fn safe(name: &str) -> String {
    let is_safe = |c: char| c.is_alphanumeric() || " ._-+=,@()".contains(c);
    let name: String = name.chars().map(|c| if is_safe(c) { c } else { '_' }).collect();
    // The end is kept, since it holds the extension.
    let name = &name[name.ceil_char_boundary(name.len().saturating_sub(LONGEST_NAME))..];
    let name = name.trim_start_matches(['.', '-', ' ']).trim_end_matches(['.', ' ']);
    if name.is_empty() { "file".to_owned() } else { name.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_leave_its_folder_and_keeps_its_script() {
        let path = |url: &str| paths(&url.parse().unwrap())[0].clone();
        assert_eq!(
            path("http://a.example/x/..%2F..%2Fetc%2Fpasswd"),
            "files/a.example/_.._etc_passwd"
        );
        assert_eq!(path("http://a.example/كتاب.pdf?v=2"), "files/a.example/كتاب.pdf");
        assert_eq!(path("http://[::1]/"), "files/___1_/file");
        assert!(path(&format!("http://a.example/{}.zip", "ع".repeat(400))).len() < 220);
    }
}
