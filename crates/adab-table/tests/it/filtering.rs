use std::fs;
use std::io::Read;

use adab_table::filter_rows;

use crate::{file, filter, gzip};

fn without_b(content: impl AsRef<[u8]>) -> (Vec<u8>, (u64, usize, usize)) {
    let (folder, input) = file("in", content);
    let output = folder.path().join("out");
    let tally = filter(&input, &output, |url| url != "b.test");
    (fs::read(output).unwrap(), tally)
}

#[test]
fn kept_rows_are_copied_byte_for_byte_under_their_header() {
    for (head, a, b, c) in [
        (
            "\u{FEFF}Title\r\nURL;text\r\n",
            " a.test ;\"x\r\n\"\"y\"\"\"\r\n",
            "b.test;z\r\n",
            "c.test;007",
        ),
        (
            "",
            "{\"n\": 1.10,  \"url\":\"a.test\"}\n",
            "{\"url\":\"b.test\"}\n",
            "{\"url\":\"c\\u002etest\"}\n",
        ),
        ("", "a.test\n", "b.test\n", "c.test\n"),
    ] {
        let (written, tally) = without_b([head, a, b, c].concat());
        assert_eq!(String::from_utf8(written).unwrap(), [head, a, c].concat());
        assert_eq!(tally, (2, 1, 0));
    }
}

#[test]
fn an_array_stays_an_array_and_gzip_stays_gzip() {
    assert_eq!(
        without_b(r#"["b.test", "a.test", "c.test"]"#).0,
        b"[\n\"a.test\",\n\"c.test\"\n]\n"
    );
    let mut text = String::new();
    let (packed, _) = without_b(gzip("a.test\nb.test\n"));
    flate2::read::GzDecoder::new(&packed[..]).read_to_string(&mut text).unwrap();
    assert_eq!(text, "a.test\n");
}

#[test]
fn rows_that_cannot_be_judged_are_left_out_and_counted() {
    let (written, tally) = without_b("{\"url\":\"a.test\"}\n{\"text\":\"whose?\"}\n{broken\n");
    assert_eq!(written, b"{\"url\":\"a.test\"}\n");
    assert_eq!(tally, (1, 0, 2));
}

#[test]
fn a_failure_leaves_the_earlier_output_and_nothing_else() {
    let (folder, input) = file("in", "[\"a.test\",");
    let output = folder.path().join("out");
    fs::write(&output, "earlier").unwrap();
    assert!(filter_rows(&input, &output, None, || true).is_err());
    assert_eq!(fs::read(output).unwrap(), b"earlier");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}
