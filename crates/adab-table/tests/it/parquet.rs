use std::fs::File;
use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::{
    ArrayRef, BinaryViewArray, DictionaryArray, Int64Array, LargeBinaryArray, LargeStringArray,
    RecordBatch, StructArray,
};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::basic::Compression;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use serde_json::json;

use crate::{file, gzip, urls};

fn dataset() -> (RecordBatch, Vec<u8>) {
    let url: DictionaryArray<Int32Type> =
        [Some("a.test"), None, Some("b.test")].into_iter().collect();
    let batch = RecordBatch::try_from_iter([
        ("text", Arc::new(LargeStringArray::from(vec!["one", "two", "three"])) as ArrayRef),
        ("id", Arc::new(Int64Array::from(vec![1, 2, 3]))),
        (
            "metadata",
            Arc::new(StructArray::try_from(vec![("url", Arc::new(url) as ArrayRef)]).unwrap()),
        ),
    ])
    .unwrap();
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_key_value_metadata(Some(vec![KeyValue::new("origin".into(), "test".to_owned())]));
    let mut writer =
        ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(&batch).unwrap();
    (batch, writer.into_inner().unwrap())
}

#[test]
fn urls_come_from_a_nested_column_and_a_null_is_a_bad_row() {
    let (_, bytes) = dataset();
    assert_eq!(urls(&bytes), ["a.test", "!2", "b.test"]);
    assert_eq!(urls(gzip(&bytes)), ["a.test", "!2", "b.test"]);
    assert!(urls(&bytes[..bytes.len() - 9])[0].contains("cut short"));
}

#[test]
fn urls_may_be_bytes_in_any_of_arrows_layouts() {
    let values = vec![&b"a.test"[..]];
    let layouts: [ArrayRef; 2] =
        [Arc::new(LargeBinaryArray::from(values.clone())), Arc::new(BinaryViewArray::from(values))];
    for column in layouts {
        let batch = RecordBatch::try_from_iter([("url", column)]).unwrap();
        let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
        writer.write(&batch).unwrap();
        assert_eq!(urls(writer.into_inner().unwrap()), ["a.test"]);
    }
}

#[test]
fn rows_keep_their_types() {
    let row = adab_table::read_rows(&file("t", dataset().1).1).unwrap().next().unwrap().unwrap();
    assert_eq!((row.url.as_deref(), row.id.as_deref()), (Some("a.test"), Some("1")));
    assert_eq!(json!(row.fields), json!([["text", "one"], ["metadata", {"url": "a.test"}]]));
}

#[test]
fn filtering_keeps_the_schema_the_metadata_and_the_compression() {
    let (batch, bytes) = dataset();
    let (folder, input) = file("in", bytes);
    let output = folder.path().join("out");
    let tally = crate::filter(&input, &output, |url| url == "b.test");
    assert_eq!(tally, (1, 1, 1));
    let reader = ParquetRecordBatchReaderBuilder::try_new(File::open(output).unwrap()).unwrap();
    assert_eq!(reader.schema().metadata().get("origin").unwrap(), "test");
    assert_eq!(reader.metadata().row_group(0).column(0).compression(), Compression::SNAPPY);
    assert_eq!(
        reader.build().unwrap().next().unwrap().unwrap().columns(),
        batch.slice(2, 1).columns()
    );
}

#[test]
fn filtering_keeps_types_that_arrow_lacks() {
    let message = "message m { required binary url (STRING); required binary extra (JSON); }";
    let schema = Arc::new(parquet::schema::parser::parse_message_type(message).unwrap());
    let bytes = SerializedFileWriter::new(Vec::new(), schema.clone(), Default::default())
        .unwrap()
        .into_inner()
        .unwrap();
    let (folder, input) = file("in", bytes);
    let output = folder.path().join("out");
    adab_table::filter_rows(&input, &output, None, || true).unwrap();
    let reader = ParquetRecordBatchReaderBuilder::try_new(File::open(output).unwrap()).unwrap();
    assert_eq!(reader.parquet_schema().root_schema(), &*schema);
}
