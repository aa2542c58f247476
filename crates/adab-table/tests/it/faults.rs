use crate::{file, gzip, urls};

#[test]
fn a_bad_line_is_numbered_and_costs_no_other() {
    let long = format!("a.test\nhttps://b.test/{}\nc.test\n", "x".repeat(70_000));
    for (text, line) in [
        (&b"{\"url\":\"a.test\"}\n{\"url\":\"b.te\n{\"url\":\"c.test\"}\n"[..], "!2"),
        (b"{\"url\":\"a.test\"}\n{\"url\":null}\n{\"url\":\"c.test\"}\n", "!2"),
        (b"[\"a.test\",\n{\"url\" 1},\n\"c.test\"]", "!2"),
        (b"url,n\na.test,1\n\"b.test,2\nc.test,3\n", "!3"),
        (b"url,n\na.test,1\nb.test,\"2\nc.test,\"3\"\n", "!3"),
        (b"url,n\na.test,1\nb.test/1,2,3\nc.test,3\n", "!3"),
        (b"url,n\na.test,1\n,2\nc.test,3\n", "!3"),
        (b"a.test\nb.test/\xE9\nc.test\n", "!2"),
        (b"a.test\nb.te\0st\nc.test\n", "!2"),
        (long.as_bytes(), "!2"),
    ] {
        assert_eq!(urls(text), ["a.test", line, "c.test"], "{:.80}", String::from_utf8_lossy(text));
    }
    assert_eq!(urls("rl\":1}\n{\"url\":\"a.test\"}\n"), ["!1", "a.test"]);
}

#[test]
fn a_line_past_the_limit_is_passed_over() {
    let text = [b"a.test\n", &vec![b'x'; 65 << 20][..], b"\r\nc.test\n\xFF"].concat();
    assert_eq!(urls(text), ["a.test", "!2", "c.test", "!4"]);
}

#[test]
fn another_encoding_in_other_columns_does_no_harm() {
    assert_eq!(urls(b"caf\xE9;url\n\xE3\xD1\xCD;a.test\n"), ["a.test"]);
}

#[test]
fn a_file_that_cannot_be_used_names_itself_and_the_cause() {
    for (text, cause) in [
        (&b"name,age\nAmal,30\n"[..], "no column holds URLs; the columns are \"name\", \"age\""),
        (b"{\"name\":\"Amal\"}\n", "the columns are \"name\""),
        (b"from,to\na.test,b.test\n", "several columns could hold the URLs: \"from\", \"to\""),
        (b"PK\x03\x04\x14\0", ".xlsx"),
        (b"a\0.\0t\0e\0s\0t\0", "UTF-16 without a byte order mark"),
        (b"<?xml version=\"1.0\"?>", "XML"),
        (b"PAR1\0\0\0", "Parquet"),
    ] {
        let (_folder, path) = file("input.dat", text);
        let error = adab_table::read_urls(&path, None).err().unwrap();
        let message = error.to_string();
        assert!(
            !error.is_bad_line() && message.contains("input.dat: ") && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn a_file_that_is_cut_short_gives_its_whole_rows_and_then_fails() {
    let list: String = (0..5000).map(|n| format!("https://a.test/{n}/end\n")).collect();
    let packed = gzip(list);
    let mut read = urls(&packed[..packed.len() / 2]);
    assert!(read.pop().unwrap().contains("cannot be read"));
    assert!(read.len() > 1000 && read.iter().all(|url| url.ends_with("/end")));
    assert!(urls("[\"a.test\",")[1].ends_with("cut short"));
}

#[test]
fn names_from_the_file_cannot_act_on_the_terminal() {
    assert!(urls("na\x1b[2Jme,age\nAmal,30\n")[0].contains("\\u{1b}"));
}

#[test]
fn a_list_of_removals_is_never_cut_at_a_comma_that_may_belong_to_a_url() {
    let read = |content| crate::shown(adab_table::read_lines(&crate::file("list.csv", content).1));
    assert_eq!(read("https://a.test/Paris,_Texas\n"), ["https://a.test/Paris,_Texas"]);
    assert!(read("https://a.test/Paris,Texas\n")[0].contains("add a header row"));
    assert_eq!(read("url,reason\nhttps://a.test/Paris,spam\n"), ["https://a.test/Paris"]);
    assert_eq!(read("url\nhttps://a.test/Paris,_Texas\n"), ["https://a.test/Paris,_Texas"]);
}
