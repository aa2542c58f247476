//! Documents that are written here, byte by byte, and real ones.

mod packages;
mod pdf;

use adab_document::NoText;

/// The body of the page that a file becomes.
fn body(file: &[u8]) -> Result<String, NoText> {
    let html = adab_document::read(file).expect("it is a document")?.html;
    Ok(html.split_once("<body>").unwrap().1.replace("</body></html>", "").replace('\n', ""))
}

#[test]
fn other_files_are_not_documents() {
    for file in [
        &b""[..],
        b"<p>A PDF begins with %PDF-1.7</p>",
        b"It begins with %PDF-1.7",
        b"PK\x03\x04cut",
    ] {
        assert_eq!(adab_document::read(file), None);
    }
}
