import json
import pickle

import pytest
from datatrove.data import Document
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter

from adab.datatrove import RecheckFilter


def rows(folder):
    files = sorted(folder.glob("*.jsonl"))
    return [json.loads(row) for file in files for row in file.read_text().splitlines()]


@pytest.mark.parametrize("start_method", ["fork", "forkserver"])
def test_workers_keep_what_may_still_be_used(site, options, tmp_path, start_method):
    (tmp_path / "in").mkdir()
    for shard in "01":
        urls = [site.url(f"/{shard}"), site.url("/private/"), "not a URL"]
        lines = [json.dumps({"text": shard, "url": url}) + "\n" for url in urls]
        (tmp_path / "in" / f"{shard}.jsonl").write_text("".join(lines))
    dropped = JsonlWriter(str(tmp_path / "dropped"), compression=None)
    pipeline = [
        JsonlReader(str(tmp_path / "in")),
        RecheckFilter(out=tmp_path / "adab", exclusion_writer=dropped, **options),
        JsonlWriter(str(tmp_path / "kept"), compression=None),
    ]
    logs = str(tmp_path / "logs")
    LocalPipelineExecutor(
        pipeline, tasks=2, workers=2, logging_dir=logs, start_method=start_method
    ).run()

    kept = [row["metadata"]["url"] for row in rows(tmp_path / "kept")]
    assert kept == [site.url("/0"), site.url("/1")]
    reasons = [row["metadata"]["filter_reason"] for row in rows(tmp_path / "dropped")]
    assert reasons == ["robots.disallow", "unreadable"] * 2
    assert set(site.paths()) == {"/robots.txt", "/.well-known/tdmrep.json"}
    assert site.url("/1") in (tmp_path / "adab/00001/signals.jsonl").read_text()


def test_a_filter_that_is_in_use_can_be_pickled(site, options):
    step = RecheckFilter(**options)
    assert step.filter(Document("", "1", metadata={"url": site.url("/a")})) is True
    private = Document("", "2", metadata={"url": site.url("/private/")})
    assert pickle.loads(pickle.dumps(step)).filter(private) == (
        False,
        "robots.disallow",
    )


def test_a_wrong_option_or_url_key_is_an_error_and_not_an_empty_dataset(options):
    with pytest.raises(ValueError, match="purpose"):
        RecheckFilter(purpose="fun", **options)
    documents = [Document("", name, metadata={"link": "a.example"}) for name in "12"]
    with pytest.raises(ValueError, match="set url_key: .'link'"):
        RecheckFilter(**options).filter_batch(documents)
