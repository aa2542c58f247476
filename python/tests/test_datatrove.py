import gzip
import json
import os
import pickle
import socket
import threading
import time
from functools import partial

import pytest
from datatrove.data import Document
from datatrove.executor import LocalPipelineExecutor, RayPipelineExecutor
from datatrove.executor.ray import RayTaskManager
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter

from adab.datatrove import (
    ArchiveReader,
    AskRules,
    Extractor,
    RecheckFilter,
    RefineFilter,
    archives_to_release,
)


def rows(folder):
    files = sorted(folder.glob("*.jsonl"))
    return [json.loads(row) for file in files for row in file.read_text().splitlines()]


@pytest.mark.parametrize("start_method, out", [("fork", None), ("forkserver", "adab")])
def test_workers_keep_what_may_still_be_used_and_share_rules_and_pace(
    site, options, tmp_path, start_method, out
):
    options["delay"] = 0.3
    (tmp_path / "in").mkdir()
    for shard in "01":
        urls = [site.url(f"/{shard}"), site.url("/private/"), "not a URL"]
        lines = [json.dumps({"text": shard, "url": url}) + "\n" for url in urls]
        (tmp_path / "in" / f"{shard}.jsonl").write_text("".join(lines))
    dropped = JsonlWriter(str(tmp_path / "dropped"), compression=None)
    pipeline = [
        JsonlReader(str(tmp_path / "in")),
        RecheckFilter(out=out and tmp_path / out, exclusion_writer=dropped, **options),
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
    assert site.paths() == ["/robots.txt", "/.well-known/tdmrep.json"]
    assert site.requests[1][1] - site.requests[0][1] >= 0.3
    if out:
        assert site.url("/1") in (tmp_path / "adab/00000/signals.jsonl").read_text()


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


def archives(site, folder, count, more=""):
    folder.mkdir()
    for file in range(count):
        records = b""
        for path in f"/{file}", f"/private/{file}":
            text = f"The tide of {path} rises when {path} sees the Moon over {path}."
            text += more if file and "private" not in path else ""
            http = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>{text}"
            records += gzip.compress(
                f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Date: 2024-01-01T00:00:00Z\r\n"
                f"WARC-Target-URI: {site.url(path)}\r\n"
                f"Content-Length: {len(http)}\r\n\r\n{http}\r\n\r\n".encode()
            )
        (folder / f"{file}.warc.gz").write_bytes(records)
    return folder


def released(out):
    kept = rows(out / "release/data")
    return sorted((row["url"], row["text"], row["source_file"]) for row in kept)


def test_the_stages_ask_each_origin_once_and_end_in_a_release(site, options, tmp_path):
    source, out = archives(site, tmp_path / "in", 3), tmp_path / "out"
    executor = partial(LocalPipelineExecutor, workers=1)
    settings = {"tasks": 2, "executor": executor, "release": {"as": "jsonl"}, **options}
    archives_to_release(source, out, **settings)
    assert [row[0] for row in released(out)] == [site.url(f"/{n}") for n in range(3)]

    with pytest.raises(ValueError, match="--colour"):
        archives_to_release(source, out, **{**settings, "release": {"colour": "red"}})
    archives_to_release(source, out, exclude="/1$", **settings)
    assert [row[0] for row in released(out)] == [site.url("/0"), site.url("/2")]

    step = RecheckFilter(rules=out / "rules", **options)
    private = Document("", "1", metadata={"url": site.url("/private/")})
    assert step.filter(private) == (False, "robots.disallow")
    assert len(site.paths()) == 2


def test_the_steps_for_documents_give_the_rows_of_a_release(site, options, tmp_path):
    more = "".join(
        f"<p>On day {day} the {fish} came in with the {wind} wind, and {day + 2} of ours"
        f" {deed} that night."
        for day, fish, wind, deed in [
            (1, "herring", "north", "sailed past every harbour light"),
            (4, "mackerel", "cold", "mended nets beside their fires"),
            (9, "sardines", "last", "wrote to master@harbour.org about it"),
            (12, "tuna", "east", "counted barrels until very late"),
        ]
    )
    source, out = archives(site, tmp_path / "in", 3, more), tmp_path / "out"
    release = {"as": "jsonl", "filter_quality": True, "keep_duplicates": True}
    executor = partial(LocalPipelineExecutor, workers=1)
    archives_to_release(source, out, executor=executor, release=release, **options)

    pipeline = [
        AskRules(source, out / "rules", **options),
        ArchiveReader(source, out / "rules", tmp_path / "judged", **options),
        Extractor(),
        RefineFilter(),
        JsonlWriter(str(tmp_path / "kept"), compression=None),
    ]
    executor(pipeline, tasks=2, logging_dir=str(tmp_path / "logs")).run()
    kept = [(row["metadata"], row["text"]) for row in rows(tmp_path / "kept")]
    kept = sorted((it["url"], text, it["source_file"]) for it, text in kept)
    assert kept == released(out) and len(kept) == 2 and "[email]" in kept[0][1]
    assert len(site.paths()) == 2


def test_ray_tasks_give_one_machines_rows_although_one_is_killed(
    site, options, tmp_path, monkeypatch
):
    if socket.if_nameindex() != [(1, "lo")]:
        pytest.skip("Ray listens on every interface, so run this inside `unshare -n`")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    # Ray saves a token in the home folder.
    monkeypatch.setenv("HOME", str(tmp_path))
    import ray

    source = archives(site, tmp_path / "in", 8)
    reached, killed = tmp_path / "reached", tmp_path / "killed"

    def wait_for(path):
        deadline = time.monotonic() + 600
        while not path.exists() and time.monotonic() < deadline:
            time.sleep(0.05)

    def stall_once(data, rank, world_size):
        """The task has written its shard, and is killed before it can say so."""
        yield from data
        if rank == 1 and not reached.exists():
            reached.touch()
            wait_for(killed)
            os._exit(1)

    def kill(manager):
        wait_for(reached)
        for group in list(manager.task_to_group.values()):
            if list(group.ranks) == [1]:
                ray.kill(group.workers[0])
        killed.touch()

    def submit(manager, executor, ranks, remote, submit=RayTaskManager.submit_task):
        if list(ranks) == [1] and not reached.exists():
            threading.Thread(target=kill, args=[manager], daemon=True).start()
        return submit(manager, executor, ranks, remote)

    monkeypatch.setattr(RayTaskManager, "submit_task", submit)

    def on_ray(pipeline, **settings):
        return RayPipelineExecutor(
            [*pipeline, stall_once], workers=2, mem_per_cpu_gb=0.1, **settings
        )

    settings = {"release": {"as": "jsonl"}, **options}
    ray.init(
        num_cpus=2,
        include_dashboard=False,
        object_store_memory=100 << 20,
        _node_ip_address="127.0.0.1",
    )
    try:
        many = tmp_path / "many"
        archives_to_release(source, many, tasks=8, executor=on_ray, **settings)
    finally:
        ray.shutdown()
    assert killed.exists() and len(site.paths()) == 2
    archives_to_release(source, tmp_path / "one", **settings)
    assert released(many) == released(tmp_path / "one") and len(released(many)) == 8


def test_tasks_that_share_no_folder_are_told_what_to_do(site, options):
    step = RecheckFilter(**options)
    elsewhere = pickle.loads(pickle.dumps(step))
    del step
    document = Document("", "1", metadata={"url": site.url("/a")})
    with pytest.raises(ValueError, match="give rules="):
        list(elsewhere.run([document], 0, 2))
    assert not site.paths()
