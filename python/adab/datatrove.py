"""adab in datatrove: stages from archives to a release, and steps for documents."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import fields
from typing import Any, Literal

from datatrove.data import Document, DocumentsPipeline
from datatrove.executor.base import PipelineExecutor
from datatrove.executor.local import LocalPipelineExecutor
from datatrove.pipeline.base import PipelineStep
from datatrove.pipeline.filters.base_filter import BaseFilter
from datatrove.pipeline.writers.disk_base import DiskWriter
from filelock import FileLock

from adab import _native
from adab._extract import extract
from adab._options import Option, Path, arguments, build, flags

__all__ = [
    "ArchiveReader",
    "AskRules",
    "Extractor",
    "RecheckFilter",
    "RecheckShard",
    "RefineFilter",
    "Release",
    "archives_to_release",
]

_BAD_INPUT = 2
_TRIES = 3


def _location(path: Path) -> str:
    """A path that means the same in every task's working folder."""
    text = os.fspath(path)
    return text if _is_in_s3(text) else os.path.abspath(text)


def _is_in_s3(location: str) -> bool:
    return location.lower().startswith("s3://")


class _Command(PipelineStep):
    """A step that runs adab on files, and hands on any documents as they come.

    Each command resumes, so one that fails is repeated, and that doubles nothing.
    """

    type = "adab"

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]

    def words(self, rank: int, world_size: int) -> list[str] | None:
        """The command's arguments, or None where this task has nothing to do."""
        raise NotImplementedError

    def run(  # type: ignore[override]
        self, data: DocumentsPipeline | None = None, rank: int = 0, world_size: int = 1
    ) -> Iterator[Document]:
        if words := self.words(rank, world_size):
            with self.track_time():
                _run(words)
        yield from data or ()


def _run(words: list[str]) -> None:
    command = [sys.executable, "-m", "adab", *words]
    for _ in range(_TRIES):
        ended = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False)
        if ended.returncode == _BAD_INPUT:
            raise ValueError(ended.stderr.strip())
        sys.stderr.write(ended.stderr)
        if ended.returncode == 0:
            return
    raise _native.Error(f"adab ended with status {ended.returncode}: {ended.stderr}")


class AskRules(_Command):
    """Asks each origin of the archives, or of a list of hosts, for its rules.

    With `frontier`, the tasks share the work as a fleet. Otherwise only the first asks,
    so that no host is asked twice or too fast.
    """

    name = "adab rules"

    def __init__(
        self, source: Path, rules: Path, contact: str, **options: Option
    ) -> None:
        super().__init__()
        self.source, self.rules = _location(source), _location(rules)
        self.is_fleet = bool(options.get("frontier"))
        self.arguments = arguments({"contact": contact, **options})

    def words(self, rank: int, world_size: int) -> list[str] | None:
        words = ["recheck", self.source, "--rules-only", *self.arguments]
        if self.is_fleet:
            out = os.path.join(self.rules, f"{rank:05d}")
            return [*words, f"--shard={rank}/{world_size}", "--out", out]
        return [*words, "--out", self.rules] if rank == 0 else None


class RecheckShard(_Command):
    """Reads, judges, extracts and refines this task's share of the archives.

    It sends no request.
    """

    name = "adab recheck"

    def __init__(
        self, archives: Path, rules: Path, out: Path, contact: str, **options: Option
    ) -> None:
        super().__init__()
        self.archives, self.rules = _location(archives), _location(rules)
        self.out = _location(out)
        self.arguments = arguments({"contact": contact, **options})

    def folder(self, rank: int) -> str:
        # In S3, each shard names its own folder.
        return (
            self.out if _is_in_s3(self.out) else os.path.join(self.out, f"{rank:05d}")
        )

    def words(self, rank: int, world_size: int) -> list[str]:
        words = ["recheck", self.archives, "--rules", self.rules]
        share = f"--shard={rank}/{world_size}"
        return [*words, "--out", self.folder(rank), share, *self.arguments]


class ArchiveReader(RecheckShard):
    """Reads and judges this task's share of the archives, and yields the allowed pages.

    A document's text is its HTML, and its metadata has `url`, `date` and `source_file`.
    """

    name = "adab reader"

    def __init__(
        self, archives: Path, rules: Path, out: Path, contact: str, **options: Option
    ) -> None:
        super().__init__(archives, rules, out, contact, **options)
        if _is_in_s3(self.out):
            raise ValueError("out must be a folder; only RecheckShard writes to S3")
        self.arguments = (*self.arguments, "--no-text")

    def run(  # type: ignore[override]
        self, data: DocumentsPipeline | None = None, rank: int = 0, world_size: int = 1
    ) -> Iterator[Document]:
        yield from super().run(data, rank, world_size)
        for (name, url, date, source), html in _native.Pages(self.folder(rank)):
            self.stat_update("documents")
            metadata: dict[str, Any] = {"url": url, "date": date, "source_file": source}
            yield Document(html, name, metadata=metadata)


class Extractor(BaseFilter):
    """Replaces each document's HTML by its main text, and drops those that have none.

    The other fields of `adab.extract`, but for `sections`, go into the metadata.
    """

    name = "adab extract"

    def __init__(
        self,
        text: Literal["plain", "markdown"] = "plain",
        exclusion_writer: DiskWriter | None = None,
    ) -> None:
        super().__init__(exclusion_writer)  # type: ignore[arg-type]
        self.text = text

    def filter(self, doc: Document) -> bool | tuple[bool, str]:
        page = extract(doc.text, str(doc.metadata.get("url", "")), text=self.text)
        if not page.text:
            return False, "no_text"
        doc.text = page.text
        for field in fields(page):
            if field.name not in ("text", "sections"):
                doc.metadata[field.name] = getattr(page, field.name)
        return True


class RefineFilter(BaseFilter):
    """Drops text that fails FineWeb-2's rules, and masks personal data in the rest.

    The rules are those of `metadata["language"]`, and the reason for a drop is the rule.
    """

    name = "adab refine"

    def filter(self, doc: Document) -> bool | tuple[bool, str]:
        metadata: dict[str, Any] = doc.metadata
        text, words, flaw = _native.refine(doc.text, metadata.get("language"))
        doc.text, metadata["words"] = text, words
        for name in "title", "description", "author":
            if isinstance(metadata.get(name), str):
                metadata[name] = _native.refine(metadata[name], None)[0]
        return True if flaw is None else (False, flaw)


class Release(_Command):
    """Joins the shards into one release, without duplicates, in the first task.

    The options are those of `adab release`, with underscores.
    """

    name = "adab release"

    def __init__(self, shards: Path, out: Path, **options: Option) -> None:
        super().__init__()
        self.shards, self.out = _location(shards), _location(out)
        self.arguments = flags(options)

    def words(self, rank: int, world_size: int) -> list[str] | None:
        words = ["release", self.shards, "--out", self.out, *self.arguments]
        return words if rank == 0 else None


def archives_to_release(
    archives: Path,
    out: Path,
    contact: str,
    *,
    tasks: int = 1,
    executor: Callable[..., PipelineExecutor] = LocalPipelineExecutor,
    hosts: Path | None = None,
    release: Mapping[str, Option] | None = None,
    **options: Option,
) -> None:
    """Runs `AskRules`, `RecheckShard` in so many tasks, and `Release`.

    `out` gets `rules`, `shards`, `release` and `logs`, and every task must see it.
    `executor` is datatrove's local or Ray one, with `functools.partial` for settings.
    With `hosts`, a list of the archives' origins, the first stage need not read them.
    After a failure, the same call skips the shards that are done. After a success, it
    applies that day's rules anew.
    """
    out = _location(out)
    if _is_in_s3(out):
        raise ValueError("out must be a folder; only RecheckShard writes to S3")
    # Another number of tasks shares the files out differently, and so starts afresh.
    rules, shards = os.path.join(out, "rules"), os.path.join(out, "shards", str(tasks))
    asking = AskRules(hosts or archives, rules, contact, **options)
    judging = RecheckShard(archives, rules, shards, contact, **options)
    releasing = Release(shards, os.path.join(out, "release"), **(release or {}))

    def run_stage(step: _Command, count: int, name: str, resumes: bool) -> str:
        logs = os.path.join(out, "logs", name)
        completions = os.path.join(logs, "completions")
        if not resumes:
            shutil.rmtree(completions, ignore_errors=True)
        stage = executor([step], tasks=count, logging_dir=logs)
        stage.run()  # type: ignore[no-untyped-call]
        # Ray's executor returns quietly where a task has raised an error.
        if failed := stage.get_incomplete_ranks(skip_completed=True):
            raise _native.Error(f"{step.name}: tasks {failed} failed; see {logs}")
        return completions

    # A shard that was done under other options is not done.
    work = hashlib.sha256(repr(judging.words(0, tasks)).encode()).hexdigest()[:12]
    run_stage(asking, tasks if asking.is_fleet else 1, "rules", resumes=False)
    judged = run_stage(judging, tasks, f"shards-{work}", resumes=True)
    run_stage(releasing, 1, "release", resumes=False)
    shutil.rmtree(judged)


class RecheckFilter(BaseFilter):
    """Keeps the documents whose URL has the decision `fetch` today.

    The URL is `metadata[url_key]`. The reason for dropping a document is its rule, or
    `unreadable`. With `rules`, the folder of `AskRules`, no request is sent. Otherwise
    the tasks take turns at one folder in `out`, which holds their signals log, pace and
    copies of the rules. A batch's hosts are asked at once, so large batches are faster.
    """

    name = "adab recheck"

    def __init__(
        self,
        contact: str,
        *,
        out: Path | None = None,
        rules: Path | None = None,
        url_key: str = "url",
        exclusion_writer: DiskWriter | None = None,
        batch_size: int = 10_000,
        **options: Option,
    ) -> None:
        super().__init__(exclusion_writer, batch_size)  # type: ignore[arg-type]
        self.url_key = url_key
        self.out = None if out is None else os.path.abspath(out)
        self.rules = None if rules is None else _location(rules)
        self.arguments = arguments({"contact": contact, **options})
        self._rank = 0
        self._takes_turns = False
        self._open: tuple[int, _native.Checker] | None = None
        # A wrong option is reported here, and not later by every worker.
        self._new_checker(None, None).close().wait()
        self._shared = self.out or ""
        if rules is None:
            if not self._shared:
                self._shared = tempfile.mkdtemp(prefix="adab-")
                weakref.finalize(self, _remove, self._shared, os.getpid())
            # A task that finds no such mark is on a machine that lacks the folder.
            os.makedirs(self._shared, exist_ok=True)
            with open(os.path.join(self._shared, ".shared"), "a"):
                pass

    def filter(self, doc: Document) -> bool | tuple[bool, str]:
        return self.filter_batch([doc])[0]

    def filter_batch(self, batch: list[Document]) -> list[bool | tuple[bool, str]]:
        urls = [doc.metadata.get(self.url_key) for doc in batch]
        if len(batch) > 1 and not any(self.url_key in doc.metadata for doc in batch):
            keys = sorted(batch[0].metadata)
            raise ValueError(f"no document has {self.url_key!r}; set url_key: {keys}")
        texts = [url if isinstance(url, str) else "" for url in urls]
        folder = self._folder()
        with FileLock(f"{self._shared}/.turn") if self._takes_turns else nullcontext():
            try:
                if self._open is None or self._open[0] != os.getpid():
                    self._open = os.getpid(), self._new_checker(folder, self.rules)
                refusals = self._open[1].refusals(texts).wait()
            finally:
                if self._takes_turns:
                    self.close()
        return [True if rule is None else (False, rule) for rule in refusals]

    def run(  # type: ignore[override]
        self, data: DocumentsPipeline, rank: int = 0, world_size: int = 1
    ) -> Iterator[Document]:
        self.close()
        self._takes_turns = world_size > 1 and self.rules is None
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

    def _folder(self) -> str | None:
        if not self._takes_turns:
            return self.out and os.path.join(self.out, f"{self._rank:05d}")
        if not os.path.exists(os.path.join(self._shared, ".shared")):
            raise ValueError(
                "tasks on several machines would each ask every host; give rules=, "
                "the folder of an AskRules stage, or out=, a folder that they share"
            )
        return os.path.join(self._shared, "00000")

    def _new_checker(self, out: str | None, rules: str | None) -> _native.Checker:
        return build(lambda words: _native.Checker(words, out, rules), self.arguments)


def _remove(folder: str, owner: int) -> None:
    """A forked worker that ends must leave the folder to the others."""
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)
