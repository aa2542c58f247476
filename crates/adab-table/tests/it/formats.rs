use adab_table::{read_lines, read_urls};

use crate::{file, gzip, shown, urls};

const BOTH: [&str; 2] = ["https://a.test/x", "https://b.test/صفحة"];

/// `A` and `B` stand for the two URLs.
const SPELLINGS: &[&str] = &[
    "A\nB",
    "# seeds\n\n  A  # the first\n\u{200F}B\u{A0}\n\u{1A}",
    "URL\nA\nB\n",
    "My sites\n\nالرابط\nA\nB\n",
    "\"url\"\n\"A\"\n\"\"\n\"B\"\n",
    "url,title\nA,One\nB,Two\n",
    "id;Link;score\n1;A;1,5\n2;B;2,5\n",
    "name\tWebsite\nOne, Inc.\tA\nTwo, Inc.\tB\n",
    "name | url\none | A\ntwo | B\n",
    "sep=;\nname;url\none;A\ntwo;B\n",
    "Links, March\n\nurl,title\nA,One\nB,Two\n",
    "Export,,\nMade:,today,\n,,\nname,where,n\none,A,1\n,,\ntwo,B,2\n",
    "Pages of https://a.test/\nname,url\none,A\ntwo,B\n",
    "Source:,https://c.test/\n\nname,url\none,A\ntwo,B\n",
    "1,A\n2,B\n",
    "sep=,\nurl\nA\nB\n",
    "```csv\nurl,n\nA,1\nB,2\n```\n",
    "```json\n// exported today\n[{\"url\":\"A\"},{\"url\":\"B\"}]\n```\n",
    "{\"note\":\"\\\"\",\"n\":NaN,\"url\":\"A\"},\n{\"url\":\"B\",\"n\":-Infinity}\n",
    "A,The first\nB,Second\n",
    "A\t1\nB\t2\n",
    "A,,\nB,,\n",
    "note,url\n\"two\nlines, \"\"quoted\"\"\",A\n5\" disk,B\n",
    "note , url \n \"a, b\" , \"A\" \n c , B \n",
    "#,url\n#1,A\n# a note, with a comma\n#2,B\n",
    "url,n\nA,1\n#https://c.test/,2\nurl,n\nB,3\n",
    "address,homepage,photo\n1 High St,A,a.jpg\n2 Low St,B,b.jpg\n",
    "domain,url,user.name\na.test,A,x\nb.test,B,y\n",
    "{\"url\":\"A\"}\n\n{\"n\":1,\"URL\":\" B\"}\n",
    "{\"text\":\"t\",\"metadata\":{\"url\":\"A\"}}\n{\"text\":\"t\",\"metadata\":{\"url\":\"B\"}}",
    "\"A\"\n{\"url\":\"B\"}\n",
    "[\"A\",\"B\"]",
    "[\n  {\"page\": \"A\", \"note\": \"]}\\\"\"},\n  {\n    \"page\": \"B\"\n  }\n]\n",
    "{\n  \"url\": \"A\"\n}\n{\n  \"url\": \"B\"\n}\n",
];

#[test]
fn every_spelling_gives_the_same_urls_in_every_encoding_and_line_ending() {
    for spelling in SPELLINGS {
        let text = spelling.replace('A', BOTH[0]).replace('B', BOTH[1]);
        for ending in ["\n", "\r\n", "\r", "\r\r\n"] {
            let text = text.replace('\n', ending);
            let marked = format!("\u{FEFF}{text}");
            let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [text.clone().into(), marked.into(), gzip(&little), little, big] {
                assert_eq!(urls(bytes), BOTH, "{text:?}");
            }
        }
    }
}

#[test]
fn a_url_with_separators_stays_whole_in_a_list() {
    for list in [
        &["https://maps.test/@24.7,46.6,12z"][..],
        &["https://a.test/1,2", "https://a.test/3,4"],
        &["https://a.test/x;jsessionid=1", "https://a.test/?f=a|b", "b.test"],
        &["https://a.test/Riyadh,_Saudi_Arabia", "https://a.test/#top"],
    ] {
        assert_eq!(urls(list.join("\n")), list);
        assert_eq!(urls(format!("url\n{}", list.join("\n"))), list);
    }
}

#[test]
fn the_name_csv_settles_whether_a_comma_belongs_to_the_url() {
    let (_folder, path) = file("counts.CSV", "https://a.test/x,1\nhttps://a.test/y,2\n");
    assert_eq!(shown(read_urls(&path, None)), ["https://a.test/x", "https://a.test/y"]);
}

#[test]
fn bare_domains_are_values_and_never_a_header() {
    assert_eq!(urls("1,example.com\n2,مثال.السعودية\n"), ["example.com", "مثال.السعودية"]);
    assert_eq!(urls("example.com,website\nexample.org,blog\n"), ["example.com", "example.org"]);
    assert_eq!(urls("web.site\nexample.org\n"), ["web.site", "example.org"]);
}

#[test]
fn a_column_can_be_named_or_numbered() {
    let (_folder, path) = file("t", "url,Image URL\na.test,b.test\n");
    assert_eq!(shown(read_urls(&path, Some("image_url"))), ["b.test"]);
    let (_folder, path) = file("t", "a.test,b.test\n");
    assert_eq!(shown(read_urls(&path, Some("2"))), ["b.test"]);
}

#[test]
fn lines_are_counted_as_an_editor_counts_them() {
    let (_folder, path) = file("t", "Title\r\n\r\nurl,note\r\na.test,\"x\r\ny\"\r\nb.test,z\r\n");
    let lines: Vec<u64> = read_urls(&path, None).unwrap().map(|cell| cell.unwrap().line).collect();
    assert_eq!(lines, [4, 6]);
}

#[test]
fn a_mixed_list_gives_urls_domains_and_ids() {
    for text in
        ["0af3\nb.test\n", "id\n0af3\nb.test\n", "id,url,why\n0af3,,asked\n77,b.test,asked\n"]
    {
        assert_eq!(shown(read_lines(&file("t", text).1)), ["0af3", "b.test"], "{text:?}");
    }
}

#[test]
fn a_file_without_rows_gives_nothing() {
    for text in ["", "\n\n", "# nothing yet\n", "url\n", "url,title\n", "[]"] {
        assert_eq!(urls(text), [""; 0], "{text:?}");
    }
}

#[test]
fn rows_larger_than_the_sample_are_read() {
    let text = "word\n".repeat(120_000);
    assert_eq!(
        urls(format!("text,where\n\"{text}\",a.test\n\"{text}\",b.test\n")),
        ["a.test", "b.test"]
    );
    let row = serde_json::json!({"text": text, "url": "a.test"});
    assert_eq!(urls(format!("{row}\n{row}\n")), ["a.test"; 2]);
    assert_eq!(urls(format!("[{row},{row}]")), ["a.test"; 2]);
}
