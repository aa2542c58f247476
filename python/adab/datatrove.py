"""adab in datatrove: a filter that does what `adab recheck` does."""

import os
from collections.abc import Iterator
from typing import Any

from datatrove.data import Document, DocumentsPipeline
from datatrove.pipeline.filters.base_filter import BaseFilter
from datatrove.pipeline.writers.disk_base import DiskWriter

from adab import _native
from adab._options import Option, Path, arguments, build

__all__ = ["RecheckFilter"]


class RecheckFilter(BaseFilter):
    """Keeps the documents whose URL has the decision `fetch` today.

    The URL is `metadata[url_key]`. The reason for dropping a document is its rule, or
    `unreadable`. With `out`, each task keeps a signals log and its copies of the rules
    in a folder there. A batch's hosts are asked at once, so large batches are faster.
    """

    name = "adab recheck"

    def __init__(
        self,
        contact: str,
        *,
        out: Path | None = None,
        url_key: str = "url",
        exclusion_writer: DiskWriter | None = None,
        batch_size: int = 10_000,
        **options: Option,
    ) -> None:
        super().__init__(exclusion_writer, batch_size)  # type: ignore[arg-type]
        self.url_key = url_key
        self.out = None if out is None else os.fspath(out)
        self.arguments = arguments({"contact": contact, **options})
        self._rank = 0
        self._open: tuple[int, _native.Checker] | None = None
        # A wrong option is reported here, and not later by every worker.
        self._new_checker(None).close().wait()

    def filter(self, doc: Document) -> bool | tuple[bool, str]:
        return self.filter_batch([doc])[0]

    def filter_batch(self, batch: list[Document]) -> list[bool | tuple[bool, str]]:
        if self._open is None or self._open[0] != os.getpid():
            out = self.out and os.path.join(self.out, f"{self._rank:05d}")
            self._open = os.getpid(), self._new_checker(out)
        urls = [doc.metadata.get(self.url_key) for doc in batch]
        if len(batch) > 1 and not any(self.url_key in doc.metadata for doc in batch):
            keys = sorted(batch[0].metadata)
            raise ValueError(f"no document has {self.url_key!r}; set url_key: {keys}")
        texts = [url if isinstance(url, str) else "" for url in urls]
        refusals = self._open[1].refusals(texts).wait()
        return [True if rule is None else (False, rule) for rule in refusals]

    def run(  # type: ignore[override]
        self, data: DocumentsPipeline, rank: int = 0, world_size: int = 1
    ) -> Iterator[Document]:
        self.close()
        self._rank = rank
        try:
            yield from super().run(data, rank, world_size) or ()
        finally:
            self.close()

    def close(self) -> None:
        """Frees the task's folder, as `run` does at its end."""
        held, self._open = self._open, None
        if held and held[0] == os.getpid():
            held[1].close().wait()

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_open": None}

    def _new_checker(self, out: str | None) -> _native.Checker:
        return build(lambda words: _native.Checker(words, out), self.arguments)
