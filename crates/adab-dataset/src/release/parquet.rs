//! One Parquet file, a row group at a time.

use std::io;
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical, ZstdLevel};
use parquet::data_type::{BoolType, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::Result;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type as Field;
use serde_json::Value;

use super::checksummed::Checksummed;
use super::columns::{Column, Type};

/// The bytes of values in a row group, which writers and readers hold in memory.
const GROUP_SIZE: u64 = 16 << 20;

pub(super) struct ParquetShard {
    writer: Box<SerializedFileWriter<Checksummed>>,
    group: Vec<(Type, Vec<Value>)>,
    size: u64,
}

impl ParquetShard {
    pub(super) fn new(file: Checksummed, columns: &[Column]) -> io::Result<Self> {
        let fields = columns.iter().map(field).collect::<Result<_>>()?;
        let schema = Field::group_type_builder("schema").with_fields(fields).build()?;
        let properties = WriterProperties::builder()
            .set_compression(Compression::ZSTD(ZstdLevel::try_new(1)?))
            .set_column_dictionary_enabled("text".into(), false)
            .set_column_statistics_enabled("text".into(), EnabledStatistics::None)
            .build();
        let writer = Box::new(SerializedFileWriter::new(file, schema.into(), properties.into())?);
        let group = columns.iter().map(|column| (column.kind, Vec::new())).collect();
        Ok(Self { writer, group, size: 0 })
    }

    pub(super) fn add(&mut self, values: Vec<Value>, size: u64) -> io::Result<()> {
        for ((_, column), value) in self.group.iter_mut().zip(values) {
            column.push(value);
        }
        self.size += size;
        if self.size >= GROUP_SIZE {
            self.write_group()?;
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> io::Result<Checksummed> {
        if self.size > 0 {
            self.write_group()?;
        }
        Ok(self.writer.into_inner()?)
    }

    fn write_group(&mut self) -> Result<()> {
        let mut group = self.writer.next_row_group()?;
        for (kind, values) in &mut self.group {
            let Some(column) = group.next_column()? else { break };
            match kind {
                Type::Boolean => write::<BoolType>(column, values, |value| value.as_bool()),
                Type::Integer => write::<Int64Type>(column, values, |value| value.as_i64()),
                Type::Float => write::<DoubleType>(column, values, |value| value.as_f64()),
                Type::Text | Type::Time => {
                    write::<ByteArrayType>(column, values, |value| match value {
                        Value::String(text) => Some(text.into_bytes().into()),
                        _ => None,
                    })
                }
            }?;
        }
        self.size = 0;
        group.close().map(drop)
    }
}

fn field(column: &Column) -> Result<Arc<Field>> {
    let physical = match column.kind {
        Type::Text | Type::Time => Physical::BYTE_ARRAY,
        Type::Boolean => Physical::BOOLEAN,
        Type::Integer => Physical::INT64,
        Type::Float => Physical::DOUBLE,
    };
    Field::primitive_type_builder(&column.name, physical)
        .with_logical_type((physical == Physical::BYTE_ARRAY).then_some(LogicalType::String))
        .with_repetition(Repetition::OPTIONAL)
        .build()
        .map(Arc::new)
}

fn write<T: DataType>(
    mut column: SerializedColumnWriter<'_>,
    values: &mut Vec<Value>,
    convert: impl Fn(Value) -> Option<T::T>,
) -> Result<()> {
    let levels: Vec<i16> = values.iter().map(|value| i16::from(!value.is_null())).collect();
    let present: Vec<T::T> = values.drain(..).filter_map(convert).collect();
    column.typed::<T>().write_batch(&present, Some(&levels), None)?;
    column.close()
}
