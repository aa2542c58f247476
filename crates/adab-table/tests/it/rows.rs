use adab_table::{Row, count, read_rows};
use serde_json::json;

use crate::file;

fn rows(text: &str) -> Vec<Row> {
    read_rows(&file("t", text).1).unwrap().map(Result::unwrap).collect()
}

#[test]
fn a_row_has_its_keys_apart_and_its_other_fields_in_order() {
    for text in [
        "Labels\n\nzone;URL;code;note\nx;a.test;007;\n",
        "zone,url,code,note,\nx,a.test,007,,\n",
        "{\"zone\":\"x\",\"url\":\"a.test\",\"code\":\"007\",\"note\":NaN}",
        "{\"zone\":\"x\",\"url\":\"a.test\",\"code\":\"007\",\"note\":null}",
    ] {
        let row = &rows(text)[0];
        assert_eq!((row.url.as_deref(), row.id.as_deref()), (Some("a.test"), None));
        assert_eq!(json!(row.fields), json!([["zone", "x"], ["code", "007"], ["note", null]]));
        assert_eq!(row.get("Code"), Some(&json!("007")));
    }
}

#[test]
fn rows_may_be_keyed_by_id_alone() {
    for text in [
        "Title,,\nID,label,proof\n12,good,a.test\n",
        "{\"id\":12,\"label\":\"good\",\"proof\":\"a.test\"}",
    ] {
        let row = &rows(text)[0];
        assert_eq!(
            (row.url.as_deref(), row.id.as_deref(), row.fields.len()),
            (None, Some("12"), 2)
        );
    }
}

#[test]
fn a_table_without_names_is_refused() {
    let error = read_rows(&file("t", "a.test,1\n").1).err().unwrap();
    assert!(error.to_string().contains("no header"));
}

#[test]
fn counts_are_read_as_people_write_them_and_never_guessed() {
    for value in [
        json!(1234),
        json!(1234.0),
        json!("1,234"),
        json!("1\u{202F}234"),
        json!("١٬٢٣٤"),
        json!("1234.00"),
        json!("1.234E+03"),
        json!("1,234e3"),
    ] {
        assert_eq!(count(&value), Some(1234), "{value}");
    }
    for value in [
        json!("1.234"),
        json!("1,5"),
        json!("1.5E0"),
        json!(-1),
        json!(""),
        json!(null),
        json!(1.5),
    ] {
        assert_eq!(count(&value), None, "{value}");
    }
}
