//! Releases in the tools that their users have.

use serde_json::json;

use crate::release::varied;

#[test]
#[ignore = "needs Python with datasets, datatrove, duckdb, mlcroissant and orjson"]
fn datasets_duckdb_datatrove_and_mlcroissant_read_both_formats() {
    let desk = varied();
    let notes = json!({"url": desk.site.url("/en"), "stars": 3, "share": 0.5, "read": true, "الموضوع: \"x\"": "بحر"});
    desk.write("notes.jsonl", notes.to_string());
    for format in ["parquet", "jsonl"] {
        desk.run(&format!("release crawl --out {format} --as {format} --annotations notes.jsonl"));
    }
    let printed = desk.python("readers.py", &["parquet", "jsonl"]);
    assert_eq!(printed, "parquet: 5 rows, 3 with text\njsonl: 5 rows, 3 with text\n");
}
