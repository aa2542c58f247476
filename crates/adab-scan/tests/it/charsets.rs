use adab_scan::{LinkKind, MAX_LINKS, decode, is_html, scan};
use encoding_rs::{ISO_2022_JP, SHIFT_JIS, UTF_8, UTF_16LE, WINDOWS_1256};

use crate::{hrefs, page, utf16};

const HELLO_1256: &[u8] = b"\xE3\xD1\xCD\xC8\xC7";

#[test]
fn c29_the_mark_beats_the_header_which_beats_the_meta() {
    let marked = decode("\u{feff}مرحبا".as_bytes(), Some("text/html; charset=windows-1256"));
    assert_eq!(marked.text, "مرحبا");
    let body = [br#"<meta charset="utf-8">"#, HELLO_1256].concat();
    assert!(decode(&body, Some(r#"text/html; charset="Windows-1256""#)).text.ends_with("مرحبا"));
    let meta = br#"<meta content="text/html; charset=cp1256" http-equiv="Content-Type">"#;
    let body = [meta, HELLO_1256].concat();
    let decoded = decode(&body, Some("text/html"));
    assert!(decoded.text.ends_with("مرحبا") && !decoded.guessed);
}

#[test]
fn c30_a_late_declaration_counts_but_not_one_in_a_script() {
    let script = "var a = '<meta charset=koi8-r>';".repeat(200);
    let page = page(format!("<script>{script}</script><meta charset=utf-8><title>مرحبا</title>"));
    assert_eq!((page.encoding, page.encoding_guessed), (UTF_8, false));
    assert_eq!(page.title.unwrap(), "مرحبا");
}

#[test]
fn c30_undeclared_arabic_is_detected_and_marked_as_a_guess() {
    let text = "<p>تفتح المكتبة العامة أبوابها في التاسعة صباحا وتستقبل القراء من جميع الأعمار</p>";
    let html = format!("<script>{}</script>{}", "x = 1;".repeat(20_000), text.repeat(3));
    let body = WINDOWS_1256.encode(&html).0;
    let decoded = decode(&body, Some("text/html"));
    assert_eq!((decoded.encoding, decoded.guessed, &*decoded.text), (WINDOWS_1256, true, &*html));
}

#[test]
fn links_and_signals_are_read_in_every_kind_of_encoding() {
    let html = "<title>表示&amp;実</title>\n<meta name=robots content=noai><a href='/表実'>次</a>";
    for (body, label, encoding) in [
        (utf16(html), "text/html", UTF_16LE),
        (utf16(html)[2..].to_vec(), "text/html", UTF_16LE),
        (ISO_2022_JP.encode(html).0.to_vec(), "text/html; charset=iso-2022-jp", ISO_2022_JP),
        (ISO_2022_JP.encode(html).0.to_vec(), "text/html", ISO_2022_JP),
        (SHIFT_JIS.encode(html).0.to_vec(), "text/html;CHARSET=Shift_JIS", SHIFT_JIS),
        (html.into(), "text/html; charset=utf-16", UTF_8),
        (html.into(), "text/html; charset=iso-2022-kr", UTF_8),
        (html.into(), "text/html; charset=utf8mb4", UTF_8),
    ] {
        let page = scan(&body, Some(label), MAX_LINKS).unwrap();
        assert_eq!((page.encoding, page.title.as_deref()), (encoding, Some("表示&実")), "{label}");
        assert_eq!((&*page.metas[0].content, page.metas[0].line), ("noai", 2));
        assert_eq!(hrefs(&page, LinkKind::Page), ["/表実"]);
    }
}

#[test]
fn xhtml_has_its_declaration_and_its_empty_elements() {
    let head = b"<?xml version='1.0' encoding='windows-1256'?><html><script src='a.js'/><title>";
    let body = [head, HELLO_1256, b"</title><a href='b'/></html>"].concat();
    let page = scan(&body, Some("application/xhtml+xml"), MAX_LINKS).unwrap();
    assert_eq!((page.title.as_deref(), page.links.len()), (Some("مرحبا"), 2));
}

#[test]
fn html_is_known_by_its_label_or_sniffed_where_the_label_says_little() {
    assert!(is_html(Some("Text/HTML; charset=x"), b"words"));
    assert!(is_html(Some("application/xhtml+xml"), b""));
    for label in [None, Some(""), Some("*/*"), Some("text/plain"), Some("application/octet-stream")]
    {
        assert!(is_html(label, b"\xef\xbb\xbf\n<!DOCTYPE HTML>"), "{label:?}");
        assert!(is_html(label, b"<meta name=robots content=noai>"));
        assert!(is_html(label, &utf16("<html lang=ar>")));
        assert!(!is_html(label, b"Use <html> like this"));
        assert!(!is_html(label, b"<?xml version='1.0'?><urlset>"));
    }
    assert!(is_html(Some("text/xml"), b"<?xml version='1.0'?><!DOCTYPE html><html>"));
    assert!(!is_html(Some("image/png"), b"<html>"));
}
