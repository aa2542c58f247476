"""Loads releases in DuckDB, datasets, datatrove and mlcroissant: readers.py RELEASE...

Each must give the rows that DuckDB gives, and as many as the manifest says.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

CACHE = tempfile.TemporaryDirectory()
os.environ.update(HF_HUB_OFFLINE="1", HF_HOME=CACHE.name, CROISSANT_CACHE=CACHE.name)

import datasets
import duckdb
import mlcroissant
from datatrove.pipeline.readers import JsonlReader, ParquetReader


def check(release: Path) -> None:
    manifest = json.loads((release / "manifest.json").read_bytes())
    kind = manifest["data_format"]
    rows = duckdb.sql(f"select id, text from '{release}/data/*.{kind}'").fetchall()
    texts = {key: text for key, text in rows if text}
    assert len(rows) == manifest["rows"] and len(texts) == manifest["rows_with_text"]

    loaded = datasets.load_dataset(str(release), split="train")
    assert list(zip(loaded["id"], loaded["text"])) == rows

    reader = ParquetReader if kind == "parquet" else JsonlReader
    assert {page.id: page.text for page in reader(f"{release}/data")()} == texts

    croissant = mlcroissant.Dataset(release / "croissant.json")
    assert not croissant.metadata.issues.warnings, croissant.metadata.issues.report()
    records = list(croissant.records("pages"))
    assert [record["pages/id"].decode() for record in records] == [r[0] for r in rows]
    assert len(records[0]) == len(loaded.column_names)
    print(f"{release.name}: {len(rows)} rows, {len(texts)} with text")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        check(Path(argument).resolve())
