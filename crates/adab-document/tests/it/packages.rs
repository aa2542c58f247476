use std::io::Write;

use adab_document::{MAX_UNPACKED_BYTES, NoText};

use crate::body;

fn zip(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = rawzip::ZipArchiveWriter::new(Vec::new());
    for (name, text) in parts {
        let method = rawzip::CompressionMethod::DEFLATE;
        let (mut entry, config) =
            archive.new_file(*name).compression_method(method).start().unwrap();
        let mut writer = config
            .wrap(flate2::write::DeflateEncoder::new(&mut entry, flate2::Compression::fast()));
        writer.write_all(text.as_bytes()).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        encoder.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap()
}

#[test]
fn a_docx_keeps_its_structure_and_leaves_out_what_is_deleted_or_hidden() {
    let document = r#"<w:document><w:body>
        <w:p><w:pPr><w:pStyle w:val="1"/></w:pPr><w:r><w:t>الشاي</w:t></w:r></w:p>
        <w:p><w:r><w:t>10</w:t></w:r><w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>3</w:t></w:r>
          <w:r><w:t xml:space="preserve"> &lt;cups&gt;</w:t></w:r><w:del><w:r><w:t>deleted</w:t></w:r></w:del>
          <w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r></w:p>
        <w:p><w:pPr><w:numPr><w:numId w:val="2"/></w:numPr></w:pPr><w:r><w:t>boil</w:t></w:r></w:p>
        <w:tbl><w:tr><w:tc><w:p><w:r><w:t>cell</w:t></w:r></w:p></w:tc></w:tr></w:tbl></w:body></w:document>"#;
    let file = zip(&[
        ("word/document.xml", document),
        (
            "word/styles.xml",
            r#"<w:styles><w:style w:styleId="1"><w:name w:val="heading 1"/></w:style></w:styles>"#,
        ),
        (
            "word/footnotes.xml",
            "<w:footnotes><w:p><w:r><w:t>A note.</w:t></w:r></w:p></w:footnotes>",
        ),
        ("docProps/core.xml", "<cp:coreProperties><dc:title>Tea</dc:title></cp:coreProperties>"),
    ]);
    assert_eq!(
        body(&file).unwrap(),
        "<h1>الشاي</h1><p>10<sup>3</sup> &lt;cups&gt;</p><ul><li>boil</li></ul>\
         <table><tr><td><p>cell</p></td></table><p>A note.</p>"
    );
    assert!(adab_document::read(&file).unwrap().unwrap().html.contains("<title>Tea</title>"));
}

fn epub(encrypted: &str) -> Vec<u8> {
    let package = r#"<package><manifest><item id="a" href="text/a.xhtml"/><item id="b" href="text/%D8%A8.xhtml"/>
        </manifest><spine><itemref idref="b"/><itemref idref="a"/></spine></package>"#;
    zip(&[
        (
            "META-INF/container.xml",
            r#"<container><rootfile full-path="book/content.opf"/></container>"#,
        ),
        (
            "META-INF/encryption.xml",
            &format!(r#"<encryption><CipherReference URI="{encrypted}"/></encryption>"#),
        ),
        ("book/content.opf", package),
        ("book/text/a.xhtml", "<html><head><title/></head><body><p>Second.</p></body></html>"),
        (
            "book/text/ب.xhtml",
            "<html><body dir='rtl'><script src='a.js'/><p>الأول<br/></p></body></html>",
        ),
    ])
}

#[test]
fn an_epub_is_read_in_the_order_of_its_spine() {
    assert_eq!(
        body(&epub("book/font.otf")).unwrap(),
        "<section><script src='a.js'/></script><p>الأول<br/></p></section><section><p>Second.</p></section>"
    );
}

#[test]
fn an_epub_with_an_encrypted_chapter_is_locked() {
    assert_eq!(body(&epub("book/text/a.xhtml")), Err(NoText::Locked));
}

#[test]
fn a_package_that_unpacks_past_the_limit_is_refused() {
    let blanks = " ".repeat(MAX_UNPACKED_BYTES as usize + 1);
    assert_eq!(body(&zip(&[("word/document.xml", &blanks)])), Err(NoText::TooLarge));
}
