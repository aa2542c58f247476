//! Parquet files, read a batch of rows at a time.

use std::fmt::Display;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{self, Receiver};

use arrow_array::cast::AsArray;
use arrow_array::types::{Int32Type, Int64Type};
use arrow_array::{Array, ArrayRef, BooleanArray, RecordBatch};
use arrow_select::filter::filter_record_batch;
use arrow_select::take::take;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ArrowSchemaConverter, ArrowWriter, ProjectionMask};
use parquet::basic::Encoding;
use parquet::errors::ParquetError;
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::SerializedFileReader;
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};
use serde_json::Value;

use crate::column::{Column, Keys, Wanted};
use crate::error::{Cause, Fault};
use crate::filter::Sieve;
use crate::rows::Row;
use crate::urls::Cell;
use crate::value::{key, utf8};

const SAMPLE_ROWS: usize = 100;
const SAMPLE_BYTES: i64 = 64 << 20;
const BATCH_BYTES: i64 = 8 << 20;
const FEWEST_GROUP_ROWS: i64 = 1024;
const ROW_GROUP_BYTES: usize = 64 << 20;

pub(crate) struct ParquetTable {
    file: File,
    metadata: ArrowReaderMetadata,
    /// The leaves of the schema, in order.
    pub columns: Vec<Column>,
    keys: Keys,
}

impl ParquetTable {
    pub fn open(file: File, wanted: Wanted<'_>) -> Result<Self, Fault> {
        let metadata = decode(|| ArrowReaderMetadata::load(&file, Default::default()))?;
        let leaves = metadata.parquet_schema().columns().iter();
        let columns = leaves
            .map(|leaf| Column { path: leaf.path().parts().to_vec(), sample: Vec::new() })
            .collect();
        let mut table = ParquetTable { file, metadata, columns, keys: Keys::FIRST };
        let rows = table.rows_in(SAMPLE_BYTES).min(SAMPLE_ROWS);
        if let Some(batch) = next_batch(&mut table.batches(ProjectionMask::all(), rows)?)? {
            for column in &mut table.columns {
                let values = leaf(&batch, &column.path);
                let sample =
                    (0..batch.num_rows()).filter_map(|row| key_at(values.as_ref(), row).ok()?);
                column.sample = sample.collect();
            }
        }
        table.keys = Keys::choose(&table.columns, wanted)?;
        Ok(table)
    }

    /// How many whole rows take about this much memory. A column of a batch must stay under 2 GiB.
    fn rows_in(&self, bytes: i64) -> usize {
        let width = |group: &RowGroupMetaData| {
            // A dictionary stores a repeated value once, and only newer writers say what it unpacks to.
            let columns = group.columns().iter();
            let unpacked = columns.filter_map(|column| column.unencoded_byte_array_data_bytes());
            unpacked.fold(0, i64::saturating_add).max(group.total_byte_size())
                / group.num_rows().max(1)
        };
        let widest = self.metadata.metadata().row_groups().iter().map(width).max();
        (bytes / widest.unwrap_or(1).max(1)).clamp(1, 2048) as usize
    }

    fn batches(
        &self,
        columns: ProjectionMask,
        rows: usize,
    ) -> Result<ParquetRecordBatchReader, Fault> {
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(
            self.file.try_clone()?,
            self.metadata.clone(),
        );
        decode(|| builder.with_projection(columns).with_batch_size(rows).build())
    }

    /// The URL or id of each row of a batch.
    fn keys_of(&self, batch: &RecordBatch) -> Vec<Result<String, Cause>> {
        let [urls, ids] =
            [self.keys.url, self.keys.id].map(|at| leaf(batch, &self.columns[at?].path));
        let key = |row: usize| match key_at(urls.as_ref(), row)? {
            Some(url) => Ok(url),
            None => key_at(ids.as_ref(), row)?.ok_or_else(|| self.keys.missing(&self.columns)),
        };
        (0..batch.num_rows()).map(key).collect()
    }

    /// Decodes the key columns alone.
    pub fn cells(
        self,
    ) -> Result<impl FnMut() -> Result<Option<Cell>, Fault> + Send + 'static, Fault> {
        let wanted = [self.keys.url, self.keys.id].into_iter().flatten();
        let mut batches =
            self.batches(ProjectionMask::leaves(self.metadata.parquet_schema(), wanted), 4096)?;
        let (mut line, mut pending) = (0, Vec::new().into_iter());
        Ok(move || {
            loop {
                if let Some(text) = pending.next() {
                    line += 1;
                    return Result::map(text, |text| Some(Cell { line, text }))
                        .map_err(|cause: Cause| cause.at(line));
                }
                let Some(batch) = next_batch(&mut batches)? else { return Ok(None) };
                pending = self.keys_of(&batch).into_iter();
            }
        })
    }

    pub fn rows(
        self,
    ) -> Result<impl FnMut() -> Result<Option<Row>, Fault> + Send + 'static, Fault> {
        let ParquetTable { file, columns, keys, .. } = self;
        let mut records = decode(|| SerializedFileReader::new(file))?.into_iter();
        let mut line = 0;
        Ok(move || {
            let Some(record) = decode(|| records.next().transpose())? else { return Ok(None) };
            line += 1;
            let fields: Vec<(String, Value)> = record
                .get_column_iter()
                .map(|(name, field)| (name.clone(), field.to_json_value()))
                .collect();
            let key_in =
                |at: Option<usize>| match at.and_then(|at| nested(&fields, &columns[at].path)) {
                    Some(Value::String(text)) => key(text),
                    Some(Value::Number(number)) => Ok(Some(number.to_string())),
                    _ => Ok(None),
                };
            let (url, id) = (key_in(keys.url), key_in(keys.id));
            let row = || Row { line, url: url?, id: id?, fields }.keyed(keys, &columns);
            row().map(Some).map_err(|cause| cause.at(line))
        })
    }

    pub fn copy(self, output: &File, sieve: &mut Sieve<'_>) -> Result<(), Fault> {
        let mut batches = self.batches(ProjectionMask::all(), self.rows_in(BATCH_BYTES))?;
        let options = ArrowWriterOptions::new()
            .with_properties(self.properties())
            .with_parquet_schema(decode(|| self.schema())?);
        let writer =
            ArrowWriter::try_new_with_options(output, self.metadata.schema().clone(), options);
        let writer = writer.map_err(|error| sieve.unwritable(error))?;
        // Encoding takes as long as decoding, so it has a thread of its own.
        std::thread::scope(|scope| {
            let (to_encoder, kept) = mpsc::sync_channel(2);
            let encoder = scope.spawn(move || encode(writer, kept));
            while let Some(batch) = next_batch(&mut batches)? {
                let passes: Vec<bool> = (0..batch.num_rows()).map(|_| sieve.passes()).collect();
                let passes = BooleanArray::from(passes);
                if to_encoder.send(decode(|| filter_record_batch(&batch, &passes))?).is_err() {
                    break;
                }
            }
            drop(to_encoder);
            let encoded = encoder.join().unwrap_or_else(|panic| resume_unwind(panic));
            encoded.map_err(|error| sieve.unwritable(error))
        })
    }

    /// The input's own Parquet schema, which has types that Arrow's lacks, such as UUID and JSON. Where the
    /// writer stores a column in another way, as it does Spark's INT96 timestamps, that column's type is the writer's.
    fn schema(&self) -> Result<SchemaDescriptor, ParquetError> {
        let own = self.metadata.parquet_schema();
        let derived = ArrowSchemaConverter::new().convert(self.metadata.schema())?;
        let storage = |schema: &SchemaDescriptor, field: &TypePtr| -> Vec<_> {
            let leaves =
                schema.columns().iter().filter(|leaf| leaf.path().parts()[0] == field.name());
            leaves
                .map(|leaf| {
                    (
                        leaf.physical_type(),
                        leaf.type_length().max(0),
                        leaf.max_def_level(),
                        leaf.max_rep_level(),
                    )
                })
                .collect()
        };
        let pairs = own.root_schema().get_fields().iter().zip(derived.root_schema().get_fields());
        let fields = pairs
            .map(|(old, new)| if storage(own, old) == storage(&derived, new) { old } else { new });
        let root =
            Type::group_type_builder(own.name()).with_fields(fields.cloned().collect()).build()?;
        Ok(SchemaDescriptor::new(root.into()))
    }

    /// The input's own metadata, compression and size of row groups.
    fn properties(&self) -> WriterProperties {
        let metadata = self.metadata.metadata();
        let mut pairs = metadata.file_metadata().key_value_metadata().cloned().unwrap_or_default();
        pairs.retain(|pair| pair.key != ARROW_SCHEMA_META_KEY);
        let most_rows = metadata.row_groups().iter().map(RowGroupMetaData::num_rows).max();
        let mut properties = WriterProperties::builder()
            .set_key_value_metadata(Some(pairs))
            .set_max_row_group_row_count(Some(
                most_rows.unwrap_or(0).max(FEWEST_GROUP_ROWS) as usize
            ));
        for column in metadata.row_groups().iter().take(1).flat_map(|group| group.columns()) {
            let is_dictionary = |encoding| {
                matches!(encoding, Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY)
            };
            let (path, has_dictionary) =
                (column.column_path(), column.encodings().any(is_dictionary));
            properties = properties
                .set_column_compression(path.clone(), column.compression())
                .set_column_dictionary_enabled(path.clone(), has_dictionary);
        }
        properties.build()
    }
}

fn encode(
    mut writer: ArrowWriter<&File>,
    batches: Receiver<RecordBatch>,
) -> Result<(), ParquetError> {
    for batch in batches {
        writer.write(&batch)?;
        if writer.memory_size() > ROW_GROUP_BYTES {
            writer.flush()?;
        }
    }
    writer.close().map(drop)
}

/// Runs a step of the decoder, which panics on some damaged files.
fn decode<T, E: Display>(step: impl FnOnce() -> Result<T, E>) -> Result<T, Fault> {
    match catch_unwind(AssertUnwindSafe(step)) {
        Ok(result) => result.map_err(|error| Cause::Parquet(error.to_string()).into()),
        Err(_) => Err(Cause::Parquet("the decoder gave up".into()).into()),
    }
}

fn next_batch(batches: &mut ParquetRecordBatchReader) -> Result<Option<RecordBatch>, Fault> {
    decode(|| batches.next().transpose())
}

fn nested<'a>(fields: &'a [(String, Value)], path: &[String]) -> Option<&'a Value> {
    let (_, top) = fields.iter().find(|(name, _)| *name == path[0])?;
    path[1..].iter().try_fold(top, |value, name| value.get(name))
}

/// The values of a column that is at the top or within structs, with any dictionary looked up.
fn leaf(batch: &RecordBatch, path: &[String]) -> Option<ArrayRef> {
    let top = batch.column_by_name(&path[0])?;
    let array = path[1..]
        .iter()
        .try_fold(top, |array, name| array.as_struct_opt()?.column_by_name(name))?;
    match array.as_any_dictionary_opt() {
        Some(dictionary) => take(dictionary.values(), dictionary.keys(), None).ok(),
        None => Some(array.clone()),
    }
}

fn key_at(array: Option<&ArrayRef>, row: usize) -> Result<Option<String>, Cause> {
    let Some(array) = array.filter(|array| array.is_valid(row)) else { return Ok(None) };
    if let Some(strings) = array.as_string_opt::<i32>() {
        key(strings.value(row))
    } else if let Some(strings) = array.as_string_opt::<i64>() {
        key(strings.value(row))
    } else if let Some(strings) = array.as_string_view_opt() {
        key(strings.value(row))
    } else if let Some(bytes) = array.as_binary_opt::<i32>() {
        key(utf8(bytes.value(row))?)
    } else if let Some(bytes) = array.as_binary_opt::<i64>() {
        key(utf8(bytes.value(row))?)
    } else if let Some(bytes) = array.as_binary_view_opt() {
        key(utf8(bytes.value(row))?)
    } else if let Some(numbers) = array.as_primitive_opt::<Int64Type>() {
        Ok(Some(numbers.value(row).to_string()))
    } else {
        Ok(array.as_primitive_opt::<Int32Type>().map(|numbers| numbers.value(row).to_string()))
    }
}
