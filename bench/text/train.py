"""Learns the network that chooses a page's main text, and writes the extractor's model.txt.

    cargo build --release -p adab-extract --example features
    python bench/text/train.py DATA

DATA holds the folders wcxb, articles and markdown-pages (see pages.py). The handbook
and Rust's documentation must be installed. A fifth of the sites is held out. The scores
that are printed are from cross-validation on the rest, by site.
"""

import argparse
import hashlib
import json
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import IO, Any

import numpy as np
import pages
from numpy.typing import NDArray
from pages import Page

ROOT = Path(__file__).resolve().parents[2]
FEATURES = ROOT / "target/release/examples/features"
MODEL = ROOT / "crates/adab-extract/src/select/model.txt"
HEADER = """\
# Written by bench/text/train.py. Learnt from the Web Content Extraction Benchmark
# (Murrough Foley, CC BY 4.0), Zyte's article extraction benchmark (MIT), Defuddle's test
# pages (MIT), the Debian Administrator's Handbook and Rust's documentation.
# Each line names a layer and one of its inputs, and gives that input's weight in each unit.
"""
FOLDS = 3
# How much a page of each collection counts.
IMPORTANCE = {"wcxb": 1.0, "articles": 2.0, "markdown-pages": 0.5, "manuals": 1.0}
UNITS = {"first": 32, "second": 16, "output": 1}
# How many of a row's first units the other rows see. model.rs describes the network.
SHARED = 8
EPOCHS = 16
PAGES_IN_A_BATCH = 8
LEARNING_RATE = 0.008
WEIGHT_DECAY = 0.3
# The share of the features that a line loses in training, and then its whole page.
DROPOUT = 0.15
# The loss is this much the page's F1, and the rest is cross-entropy.
F1_SHARE = 0.8
# What a page in another language than English may not show.
LANGUAGE_FEATURES = re.compile(
    r"line\.(capitals|action|small_print|pointer|comment|byline|shop)|_?cued$"
    r"|heading_(pointer|comment)|closing_headings|has_cart"
)

Floats = NDArray[np.float32]


@dataclass
class Lines:
    columns: list[str]
    texts: list[str]
    rows: list[int]
    groupings: list[list[int]]
    values: NDArray[np.uint8]


class Groups:
    """Gives each row the shared units of its groups and its neighbours, and takes errors back."""

    def __init__(self, lines: Lines) -> None:
        offsets = len(lines.rows) * np.arange(len(lines.groupings))
        groups = (np.array(lines.groupings).T + offsets).ravel()
        self.order = np.argsort(groups, kind="stable")
        self.starts = np.unique(groups[self.order], return_index=True)[1]
        self.numbers = np.unique(groups, return_inverse=True)[1]
        self.count = len(lines.groupings)
        weights = np.repeat((lines.values[:, :1] + np.float32(1)) ** 2, self.count, 0)
        self.weights = weights / self.sums(weights)

    def sums(self, values: Floats) -> Floats:
        """For each row in each grouping, the sum of the values in its group."""
        sums: Floats = np.add.reduceat(values[self.order], self.starts)[self.numbers]
        return sums

    def inputs(self, units: Floats) -> Floats:
        shared = units[:, :SHARED]
        means = self.sums(np.repeat(shared, self.count, 0) * self.weights)
        edge = np.zeros((1, SHARED), np.float32)
        before, after = np.vstack([edge, shared[:-1]]), np.vstack([shared[1:], edge])
        return np.hstack([units, means.reshape(len(units), -1), before, after])

    def errors(self, of_inputs: Floats) -> Floats:
        own = of_inputs[:, : UNITS["first"]]
        of_means = of_inputs[:, UNITS["first"] : -2 * SHARED].reshape(-1, SHARED)
        of_members = self.sums(of_means) * self.weights
        own[:, :SHARED] += of_members.reshape(len(own), -1, SHARED).sum(1)
        own[:-1, :SHARED] += of_inputs[1:, -2 * SHARED : -SHARED]
        own[1:, :SHARED] += of_inputs[:-1, -SHARED:]
        return own


@dataclass
class Example:
    """A page's features, and each line's words and the share of them that is main text."""

    features: Floats
    groups: Groups
    sizes: Floats
    shares: Floats
    wanted: int
    importance: float
    fold: int


def fold(page: Page) -> int:
    return hashlib.sha256(page.site.encode()).digest()[1] % FOLDS


def run(command: str, jobs: list[tuple[Page, Path]], out: IO[bytes]) -> None:
    lines = (
        json.dumps([command, str(it.path), it.url, str(model)]) for it, model in jobs
    )
    subprocess.run([FEATURES], input="\n".join(lines).encode(), stdout=out, check=True)
    out.seek(0)


def describe(jobs: list[tuple[Page, Path]]) -> Iterator[Lines]:
    with tempfile.TemporaryFile() as out:
        run("lines", jobs, out)
        for _ in jobs:
            columns, texts, rows, groupings = json.loads(out.readline())
            values = np.frombuffer(out.read(len(columns) * len(rows)), np.uint8)
            values = values.reshape(len(rows), len(columns))
            yield Lines(columns, texts, rows, groupings, values)


def extract(
    jobs: list[tuple[Page, Path]], command: str = "plain"
) -> list[dict[str, Any]]:
    with tempfile.TemporaryFile() as out:
        run(command, jobs, out)
        return [json.loads(line) for line in out]


def trigrams(tokens: list[str]) -> Iterator[tuple[str, str, str]]:
    return zip(tokens, tokens[1:], tokens[2:], strict=False)


def main_shares(lines: list[list[str]], reference: str) -> list[float]:
    """The share of each line's words that the reference has in the same order."""
    wanted = pages.words(reference)
    known, left = set(trigrams(wanted)), Counter(wanted)
    whole_lines = {tuple(pages.words(line)) for line in reference.split("\n")}
    tokens = [token for line in lines for token in line]
    if not tokens:
        return [0.0] * len(lines)
    starts = np.array([gram in known for gram in trigrams(tokens)] + [False] * 3)
    covered = np.convolve(starts, [1, 1, 1])[: len(tokens)] > 0
    sums = np.concatenate([[0], np.cumsum(covered)]).tolist()
    candidates, end = [], 0
    for at, line in enumerate(lines):
        start, end = end, end + len(line)
        share = (sums[end] - sums[start]) / max(1, len(line))
        share = 1.0 if line and tuple(line) in whole_lines else share
        around = sums[min(end + 20, len(tokens))] - sums[max(start - 20, 0)]
        if share > 0.4:
            candidates.append((share + around / (len(line) + 40), at))
    # Of a line's copies, those in the best company use up the reference's words.
    shares = [0.0] * len(lines)
    for _, at in sorted(candidates, reverse=True):
        own = Counter(lines[at])
        share = sum(min(count, left[word]) for word, count in own.items()) / own.total()
        if share > 0.5:
            left.subtract(own)
            left.update({word: -left[word] for word in own if left[word] < 0})
            shares[at] = min(1.0, share * 1.1)
    return shares


def label(page: Page, lines: Lines) -> Example | None:
    reference = re.sub(r"\]\([^)\s]*\)", "]", page.text)
    tokens = [pages.words(text) for text in lines.texts]
    shares = np.array(main_shares(tokens, reference), np.float32)
    sizes = np.array([len(line) for line in tokens], np.float32)
    wanted = len(pages.words(reference))
    # Some references are empty, or have text that the saved page lacks.
    if shares @ sizes <= wanted * 0.3 or not lines.rows:
        return None
    features = lines.values.astype(np.float32)
    importance = IMPORTANCE[page.collection]
    sizes, shares = sizes[lines.rows], shares[lines.rows]
    return Example(
        features, Groups(lines), sizes, shares, wanted, importance, fold(page)
    )


def loss_gradient(page: Example, probabilities: Floats, f1_share: float) -> Floats:
    """The gradient of a page's loss with respect to each line's log-odds."""
    found = float(probabilities @ page.sizes)
    words = max((page.wanted + found) / 2, 150)
    weights = np.minimum((page.sizes + 1) / words, 0.25) * (page.sizes > 0)
    entropy = (probabilities - page.shares) * weights / 6
    total = found + page.wanted + 20
    f1 = 2 * (probabilities * page.shares) @ page.sizes / total
    slope = probabilities * (1 - probabilities)
    gain = page.sizes * (2 * page.shares - f1) / total * slope
    gradient = page.importance * ((1 - f1_share) * entropy - f1_share * gain)
    return np.asarray(gradient, np.float32)


def add_gradients(
    network: list[Floats],
    page: Example,
    features: Floats,
    f1_share: float,
    sums: list[Floats],
) -> None:
    first = np.maximum(features @ network[0] + network[1], 0)
    inputs = page.groups.inputs(first)
    second = np.maximum(inputs @ network[2] + network[3], 0)
    log_odds = np.clip(second @ network[4] + network[5], -30, 30)[:, 0]
    of_output = loss_gradient(page, 1 / (1 + np.exp(-log_odds)), f1_share)[:, None]
    of_second = (of_output @ network[4].T) * (second > 0)
    of_first = page.groups.errors(of_second @ network[2].T) * (first > 0)
    layers = [(features, of_first), (inputs, of_second), (second, of_output)]
    for at, (values, error) in enumerate(layers):
        sums[2 * at] += values.T @ error
        sums[2 * at + 1] += error.sum(0)


def fit(examples: list[Example], columns: list[str]) -> list[Floats]:
    """Each layer's weights and biases, by AdamW."""
    random = np.random.default_rng(0)
    shared = SHARED * (examples[0].groups.count + 2)
    sizes = [len(columns), UNITS["first"] + shared, UNITS["second"]]
    network: list[Floats] = []
    for inputs, units in zip(sizes, UNITS.values(), strict=True):
        first = random.normal(0, inputs**-0.5, (inputs, units))
        network += [first.astype(np.float32), np.full(units, 0.1, np.float32)]
    means = [np.zeros_like(it) for it in network]
    squares = [np.zeros_like(it) for it in network]
    longest = max(len(page.sizes) for page in examples)
    kept = random.random((2 * longest, len(columns))) > DROPOUT
    masks = (kept / (1 - DROPOUT)).astype(np.float32)
    of_language = [bool(LANGUAGE_FEATURES.search(name)) for name in columns]
    order = np.concatenate([random.permutation(len(examples)) for _ in range(EPOCHS)])
    batches = np.array_split(order, len(order) // PAGES_IN_A_BATCH)
    for step, batch in enumerate(batches):
        progress = step / len(batches)
        gradients = [np.zeros_like(it) for it in network]
        for page in (examples[at] for at in batch):
            start = random.integers(longest)
            features = (
                page.features * masks[start:][: len(page.sizes)] * masks[start - 1]
            )
            if random.random() < 0.2:
                features[:, of_language] = 0
            f1_share = F1_SHARE if progress > 0.25 else 0
            add_gradients(network, page, features, f1_share, gradients)
        rate = LEARNING_RATE * min(1 - progress, (step + 1) / 30)
        for weights, gradient, mean, square in zip(
            network, gradients, means, squares, strict=True
        ):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            weights -= rate * (mean / (np.sqrt(square) + 1e-7) + WEIGHT_DECAY * weights)
    return network


def standardise(examples: list[Example]) -> tuple[Floats, Floats]:
    """Centres and scales the features in place, and gives their means and scales."""
    values = np.vstack([page.features for page in examples])
    means = values.mean(0, dtype=np.float64).astype(np.float32)
    # A rare feature is not magnified beyond a fifth of its range.
    scales = np.maximum(values.std(0), np.maximum(values.max(0), 1) / 5)
    for page in examples:
        page.features = (page.features - means) / scales
    return means, scales


def written(
    network: list[Floats], columns: list[str], means: Floats, scales: Floats
) -> str:
    """The text of a model, which takes the features as they are."""
    first = network[0] / scales[:, None]
    network = [first, network[1] - means @ first, *network[2:]]
    lines = []
    for at, layer in enumerate(UNITS):
        weights, biases = network[2 * at : 2 * at + 2]
        inputs = [f"unit{unit}" for unit in range(len(weights))] if at else columns
        for name, row in zip(["bias", *inputs], [biases, *weights], strict=True):
            lines.append(" ".join([layer, name, *(f"{value:.3g}" for value in row)]))
    return HEADER + "\n".join(lines) + "\n"


def report(sample: list[Page], found: list[dict[str, Any]]) -> None:
    scores = defaultdict(list)
    for page, row in zip(sample, found, strict=True):
        score = pages.word_f1(row["text"], page.text)
        scores[page.collection].append(score)
        if page.collection == "wcxb":
            scores[f"wcxb {page.kind}"].append(score)
    for name, values in sorted(scores.items()):
        print(f"{name}: {fmean(values):.3f} on {len(values)} pages")
    pairs = [
        (row["text"], page.text)
        for page, row in zip(sample, found, strict=True)
        if page.collection == "articles"
    ]
    print(f"articles, by 4-grams: {pages.four_gram_scores(pairs)[2]:.3f}")


def train(sample: list[Page], scratch: Path) -> None:
    # Each page is scored by the model that has not seen its site.
    models = [scratch / f"{number}.txt" for number in range(FOLDS)]
    jobs = [(page, models[fold(page)]) for page in sample]
    described = list(describe(jobs))
    columns = max((lines.columns for lines in described), key=len)
    examples = [it for it in map(label, sample, described) if it]
    means, scales = standardise(examples)
    for without, model in enumerate([*models, MODEL]):
        network = fit([page for page in examples if page.fold != without], columns)
        model.write_text(written(network, columns, means, scales))
    report(sample, extract(jobs))


def all_pages(data: Path) -> list[Page]:
    sysroot = subprocess.check_output(["rustc", "--print", "sysroot"], text=True)
    return [
        *pages.wcxb(data / "wcxb"),
        *pages.articles(data / "articles"),
        *pages.markdown_pages(data / "markdown-pages"),
        *pages.manuals(Path(sysroot.strip()) / "share/doc/rust/html"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    sample = [
        page for page in all_pages(parser.parse_args().data) if not page.is_held_out
    ]
    with tempfile.TemporaryDirectory() as scratch:
        train(sample, Path(scratch))


if __name__ == "__main__":
    main()
