"""From the pages that Scrapy saved to Parquet rows, by datatrove and trafilatura: datatrove_peer.py PAGES OUT."""

import sys

from datatrove.executor.local import LocalPipelineExecutor
from datatrove.pipeline.extractors.trafilatura import Trafilatura
from datatrove.pipeline.readers.jsonl import JsonlReader
from datatrove.pipeline.writers.parquet import ParquetWriter


def main() -> None:
    pages, out = sys.argv[1:]
    LocalPipelineExecutor(
        # The default of a second a page would drop pages on a busy machine.
        [JsonlReader(pages), Trafilatura(timeout=30), ParquetWriter(f"{out}/data")],
        logging_dir=f"{out}/logs",
    ).run()  # type: ignore[no-untyped-call]


if __name__ == "__main__":
    main()
