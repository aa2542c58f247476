"""Compares adab's quality rules, MinHash and masking with datatrove's.

    cargo build --release -p adab-refine --example refine
    python bench/refine/compare.py CONFIGS DOCUMENTS

CONFIGS is the `configs` folder of huggingface/fineweb-2. DOCUMENTS is JSON Lines with
`text` and `language`, such as `arb_Arab`. It prints how often the two agree on keeping
a document, and the megabytes that each handles in a CPU-second. Every document goes
through every step. datatrove is timed in memory, once its tokenizers are loaded, and
adab on its whole process.
"""

import json
import resource
import subprocess
import sys
import time
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import-untyped]
from datatrove.data import Document
from datatrove.pipeline.dedup.minhash import MinhashDedupSignature
from datatrove.pipeline.filters.fineweb_quality_filter import FineWebQualityFilter
from datatrove.pipeline.filters.gopher_quality_filter import GopherQualityFilter
from datatrove.pipeline.filters.gopher_repetition_filter import GopherRepetitionFilter
from datatrove.pipeline.formatters.pii import PIIFormatter

EXAMPLE = Path(__file__).resolve().parents[2] / "target/release/examples/refine"


@cache
def fineweb2_filters(configs: Path, language: str) -> list[Any]:
    """FineWeb-2's three filters. English has no settings there, and takes the defaults."""
    path = configs / f"{language}.yml"
    config = yaml.safe_load(path.read_bytes()) if path.exists() else {}
    config["stop_words"] = config.get("stopwords")

    def settings(names: str) -> dict[str, Any]:
        given = {name: config[name] for name in names.split() if name in config}
        return {"language": language, **given}

    return [
        GopherRepetitionFilter(
            dup_para_frac=0,
            dup_line_char_frac=0,
            dup_para_char_frac=0,
            **settings("dup_line_frac top_n_grams dup_n_grams"),
        ),
        FineWebQualityFilter(
            short_line_thr=999,
            char_duplicates_ratio=0.1,
            **settings("line_punct_thr new_line_ratio"),
        ),
        GopherQualityFilter(
            **settings(
                "max_avg_word_length min_avg_word_length stop_words "
                "max_non_alpha_words_ratio"
            ),
        ),
    ]


@cache
def minhash(language: str) -> Any:
    return MinhashDedupSignature("memory://signatures", language=language)


def flaw_by_datatrove(configs: Path, text: str, language: str) -> str | None:
    shingles = minhash(language).get_shingles(text)
    if shingles.size:
        minhash(language).get_signature(shingles)
    PIIFormatter().format(text)
    document = Document(text, "id")
    results = (step.filter(document) for step in fineweb2_filters(configs, language))
    return next((result[1] for result in results if result is not True), None)


def main() -> None:
    configs, lines = Path(sys.argv[1]), Path(sys.argv[2]).read_bytes()
    documents = [json.loads(line) for line in lines.splitlines()]
    for language in {document["language"] for document in documents}:
        flaw_by_datatrove(configs, "Load the tokenizer first.", language)
    start = time.process_time()
    theirs = [
        flaw_by_datatrove(configs, it["text"], it["language"]) for it in documents
    ]
    their_seconds = time.process_time() - start

    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.check_output([EXAMPLE], input=lines)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    our_seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    ours = [json.loads(line)["flaw"] for line in output.splitlines()]

    counts: dict[str, Counter[str]] = {}
    for document, their, our in zip(documents, theirs, ours, strict=True):
        agree = (their is None) == (our is None)
        if not agree:
            print(document["language"], their, our, file=sys.stderr)
        for name in (document["language"], "total"):
            count = counts.setdefault(name, Counter())
            count.update(all=1, kept=int(their is None), agree=int(agree))
    print("| Language | Documents | Kept by datatrove | Agreement |\n|---|---|---|---|")
    for name, count in sorted(counts.items()):
        share = count["agree"] / count["all"]
        print(f"| {name} | {count['all']} | {count['kept']} | {share:.1%} |")
    megabytes = sum(len(document["text"].encode()) for document in documents) / 1e6
    print(f"\nMB a CPU-second: adab {megabytes / our_seconds:.1f}, ", end="")
    print(
        f"datatrove {megabytes / their_seconds:.2f} ({their_seconds / our_seconds:.0f}x)"
    )


if __name__ == "__main__":
    main()
