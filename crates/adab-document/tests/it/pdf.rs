use std::io::Write;

use adab_document::{MAX_UNPACKED_BYTES, NoText};
use proptest::prelude::*;

use crate::body;

fn stream(entries: &str, data: &[u8]) -> Vec<u8> {
    [format!("<< {entries} /Length {} >>\nstream\n", data.len()).as_bytes(), data, b"\nendstream"]
        .concat()
}

/// A PDF with these pages' contents. The font `/Arabic` draws meem, lam-alef and seen for `a`, `b` and `c`.
fn pdf(contents: &[Vec<u8>]) -> Vec<u8> {
    let letters = b"begincmap 1 begincodespacerange <00> <ff> endcodespacerange \
        3 beginbfchar <61> <fee1> <62> <06440627> <63> <0633> endbfchar endcmap";
    let font = "/Type /Font /Subtype /Type1 /BaseFont /Helvetica";
    let kids: String = (0..contents.len()).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let resources =
        format!("/Font << /Latin << {font} >> /Arabic << {font} /ToUnicode 3 0 R >> >>");
    let mut objects = vec![
        b"<< /Type /Catalog /Pages 2 0 R >>".to_vec(),
        format!(
            "<< /Type /Pages /Kids [{kids}] /Count {} /Resources << {resources} >> >>",
            contents.len()
        )
        .into(),
        stream("", letters),
    ];
    for content in contents {
        let number = objects.len() + 2;
        objects.push(
            format!(
                "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents {number} 0 R >>"
            )
            .into(),
        );
        objects.push(content.clone());
    }
    let (mut file, mut table) = (b"%PDF-1.7\n".to_vec(), String::from("0000000000 65535 f \n"));
    for (index, object) in objects.iter().enumerate() {
        table += &format!("{:010} 00000 n \n", file.len());
        file.extend([format!("{} 0 obj\n", index + 1).as_bytes(), object, b"\nendobj\n"].concat());
    }
    let (size, start) = (objects.len() + 1, file.len());
    write!(
        file,
        "xref\n0 {size}\n{table}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF"
    )
    .unwrap();
    file
}

fn page(operations: &str) -> Vec<u8> {
    stream("", format!("BT /Latin 10 Tf 12 TL 50 700 Td {operations} ET").as_bytes())
}

#[test]
fn arabic_comes_in_reading_order_with_its_ligatures_and_numbers_whole() {
    let file = pdf(&[page("(2024 ) Tj /Arabic 10 Tf (abc) Tj")]);
    assert_eq!(body(&file).unwrap(), "<p>سلام 2024</p>");
}

#[test]
fn actual_text_stands_for_its_glyphs() {
    let file = pdf(&[page("(o) Tj /Span << /ActualText (ffi) >> BDC (X) Tj EMC (ce) Tj")]);
    assert_eq!(body(&file).unwrap(), "<p>office</p>");
}

#[test]
fn lines_become_paragraphs_and_headings_without_running_heads_and_page_numbers() {
    let pages = ["Tea", "Milk"].map(|word| {
        page(&format!(
            "(The Book) Tj 0 -50 Td /Latin 20 Tf ({word}) Tj /Latin 10 Tf 0 -30 Td (It is best made with wa-) Tj \
             (ter that has only boiled.) ' 0 -30 Td (Leave {word} a while.) Tj 0 -400 Td (7) Tj"
        ))
    });
    let expected = ["Tea", "Milk"].map(|word| {
        format!("<h1>{word}</h1><p>It is best made with water that has only boiled.</p><p>Leave {word} a while.</p>")
    });
    assert_eq!(body(&pdf(&pages)).unwrap(), expected.concat());
}

#[test]
fn a_file_without_text_says_why() {
    let scan = stream("", b"BI /W 1 /H 1 /CS /G /BPC 8 ID x EI");
    assert_eq!(body(&pdf(&[scan])), Err(NoText::Scanned));
    assert_eq!(body(&pdf(&[page("")])), Err(NoText::Empty));
    assert_eq!(body(b"%PDF-1.7\n1 0 obj << /Ty"), Err(NoText::Damaged));
}

#[test]
fn a_stream_that_unpacks_past_the_limit_is_refused_whatever_it_calls_itself() {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(&vec![b' '; MAX_UNPACKED_BYTES as usize + 1]).unwrap();
    let blanks = encoder.finish().unwrap();
    for entries in ["", "/Subtype /Image", "/Type /ObjStm"] {
        let file = pdf(&[stream(&format!("{entries} /Filter /FlateDecode"), &blanks)]);
        assert_eq!(body(&file), Err(NoText::TooLarge), "{entries}");
    }
}

proptest! {
    #![proptest_config(adab_testkit::seeded(200))]

    #[test]
    fn a_damaged_file_gives_text_or_a_reason(edits in prop::collection::vec((9..800usize, any::<u8>()), 1..8)) {
        let mut file = pdf(&[page("(2024 ) Tj /Arabic 10 Tf (abc) Tj")]);
        for (at, byte) in edits {
            let at = at.min(file.len() - 1);
            file[at] = byte;
        }
        prop_assert!(adab_document::read(&file).is_some());
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn real_files_of_several_producers_give_their_text_or_their_reason() {
    let read =
        |name: &str| body(&std::fs::read(adab_testkit::shared_data("pdfs").join(name)).unwrap());
    assert_eq!(read("005-libreoffice-writer-password.pdf"), Err(NoText::Locked));
    assert_eq!(read("019-grayscale-image.pdf"), Err(NoText::Scanned));
    for (name, text) in [
        ("011-google-doc-document.pdf", "Beautiful is better than ugly."),
        ("015-habibi.pdf", "حَبيبي"),
        ("015-habibi-rotated.pdf", "حَبيبي"),
        (
            "026-multicolumn.pdf",
            "Ut purus elit, vestibulum ut, placerat ac, adipiscing vitae, felis.",
        ),
    ] {
        let body = read(name).unwrap();
        assert!(body.contains(text), "{name}: {body}");
    }
}
