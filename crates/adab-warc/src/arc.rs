//! ARC, the format before WARC. Each record has one line of fields, which is turned into a WARC head.

/// What the first record of an ARC file starts with.
pub(crate) const SIGNATURE: &[u8] = b"filedesc://";

/// The WARC head for a line of `URL ADDRESS DATE TYPE LENGTH`. Version 2 has five more fields before the length.
pub(crate) fn head(line: &str) -> Option<String> {
    let fields: Vec<&str> = line.split_ascii_whitespace().collect();
    // Old crawlers left spaces in URLs, so the fields are counted from the date.
    let is_date =
        |field: &&str| field.len() == 14 && field.bytes().all(|byte| byte.is_ascii_digit());
    let at = fields.iter().skip(2).position(is_date)? + 2;
    let (url, media_type) = (fields[..at - 1].join("%20"), fields.get(at + 1)?);
    let length: u64 = fields.last()?.parse().ok()?;
    let date = jiff::civil::DateTime::strptime("%Y%m%d%H%M%S", fields[at]).ok()?;
    let (kind, media_type) = match url.split_once(':')?.0 {
        "filedesc" => ("warcinfo", *media_type),
        "http" | "https" => ("response", "application/http; msgtype=response"),
        _ => ("resource", *media_type),
    };
    let id = crate::write::id_of(line);
    Some(format!(
        "WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Record-ID: {id}\r\nWARC-Date: {date}Z\r\nWARC-Target-URI: {url}\r\n\
         Content-Type: {media_type}\r\nContent-Length: {length}\r\n\r\n"
    ))
}
