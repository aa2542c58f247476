use adab_extract::Source;

const PDF: &str = "%PDF-1.7
1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj
2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 >> endobj
3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents 4 0 R
  /Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >> >> endobj
4 0 obj << /Length 46 >> stream
BT /F 12 Tf 50 700 Td (The ferry leaves) Tj ET
endstream endobj
trailer << /Root 1 0 R >>
%%EOF";

fn source<'a>(body: &'a str, label: &'a str) -> Source<'a> {
    Source {
        url: "https://site.test/a",
        content_type: Some(label),
        body: body.as_bytes(),
        rendered: None,
    }
}

#[test]
fn a_document_is_read_whatever_its_label() {
    for label in ["application/pdf", "text/html", "text/plain"] {
        assert!(!source(PDF, label).is_html());
        assert_eq!(source(PDF, label).read().unwrap().text, "The ferry leaves", "{label}");
    }
}

#[test]
fn a_damaged_document_has_a_reason_in_place_of_text() {
    let document = source("%PDF-1.7 and nothing else", "text/plain").read().unwrap();
    assert!(document.text.is_empty() && document.no_text.is_some());
}
