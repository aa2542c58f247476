#!/usr/bin/env python3
"""Prints the Arabic handbook with three programs in four fonts, and scores the text that comes back out.

Needs Debian's debian-handbook, chromium, libreoffice-writer-nogui, texlive-xetex, texlive-lang-arabic, poppler-utils,
fonts-hosny-amiri, fonts-noto-core, fonts-sil-scheherazade and fonts-dejavu-core. Run it inside `unshare -n`.
"""

import argparse
import html
import os
import re
import resource
import subprocess
import unicodedata
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import mean

HANDBOOK = Path("/usr/share/doc/debian-handbook/html/ar-MA")
FONTS = ["Amiri", "Noto Naskh Arabic", "Scheherazade", "DejaVu Sans"]
PARAGRAPHS = 100
LATIN_RUN = re.compile(r"[A-Za-z][ -~]*[A-Za-z0-9]|[A-Za-z]")


def plain(markup: str) -> str:
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def paragraphs(part: str) -> list[str]:
    """Translated paragraphs from all through the book. The part to tune on and the one to report share none."""
    found = []
    for page in sorted(HANDBOOK.glob("*.html")):
        for markup in re.findall(
            r'<div class="para">(.*?)</div>', page.read_text(), re.DOTALL
        ):
            text = plain(markup)
            if len(re.findall("[ء-ي]", text)) > max(60, len(text) / 2):
                found.append(text)
    half = found[part == "report" :: 2]
    return half[:: max(1, len(half) // PARAGRAPHS)][:PARAGRAPHS]


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, capture_output=True, timeout=300)


def write_page(texts: list[str], font: str, pdf: Path) -> Path:
    style = f"font-family: '{font}'; font-size: 12pt"
    body = "".join(
        f'<p dir="rtl" style="{style}">{html.escape(text)}</p>' for text in texts
    )
    page = pdf.with_suffix(".htm")
    page.write_text(
        f'<!doctype html><html lang="ar"><meta charset="utf-8"><body dir="rtl">{body}'
    )
    return page


def chromium(texts: list[str], font: str, pdf: Path) -> None:
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]
    flags = [*quiet, "--headless", "--no-first-run", "--no-pdf-header-footer"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    profile = f"--user-data-dir={pdf.parent / 'profile'}"
    run(
        "chromium",
        *flags,
        profile,
        f"--print-to-pdf={pdf}",
        write_page(texts, font, pdf),
    )


def libreoffice(texts: list[str], font: str, pdf: Path) -> None:
    profile = f"-env:UserInstallation={(pdf.parent / 'office').as_uri()}"
    convert = [
        "--infilter=HTML (StarWriter)",
        "--convert-to",
        "pdf",
        "--outdir",
        str(pdf.parent),
    ]
    run("soffice", profile, "--headless", *convert, write_page(texts, font, pdf))


def xelatex(texts: list[str], font: str, pdf: Path) -> None:
    def escaped(text: str) -> str:
        return re.sub(
            r"[\\{}$&#^_%~]", lambda found: f"\\symbol{{{ord(found[0])}}}", text
        )

    def typeset(text: str) -> str:
        others, runs = LATIN_RUN.split(text), LATIN_RUN.findall(text)
        latin = [f"\\LR{{\\latinfont {escaped(run)}}}" for run in runs] + [""]
        return "".join(
            escaped(other) + run for other, run in zip(others, latin, strict=True)
        )

    source = pdf.with_suffix(".tex")
    source.write_text(
        "\\documentclass[12pt]{article}\\usepackage{fontspec}\\usepackage{bidi}\\sloppy"
        f"\\setmainfont[Script=Arabic]{{{font}}}\\newfontfamily\\latinfont{{DejaVu Serif}}"
        "\\begin{document}\\setRTL\n"
        + "\n\n".join(map(typeset, texts))
        + "\\end{document}"
    )
    run("xelatex", "-interaction=batchmode", f"-output-directory={pdf.parent}", source)


def f1(text: str, reference: str) -> float:
    """F1 over word 4-grams. Both texts are normalised (NFKC), so joined letter forms cost nothing."""

    def grams(text: str) -> Counter[tuple[str, ...]]:
        words = re.findall(r"\w+", unicodedata.normalize("NFKC", text))
        return Counter(
            tuple(words[start : start + 4]) for start in range(len(words) - 3)
        )

    found, wanted = grams(text), grams(reference)
    return 2 * (found & wanted).total() / (found.total() + wanted.total())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reader", type=Path, help="the `read` example of adab-document")
    parser.add_argument("--out", type=Path, default=Path("target/bench/documents"))
    parser.add_argument("--part", choices=["tune", "report"], default="report")
    arguments = parser.parse_args()
    texts, folder = (
        paragraphs(arguments.part),
        (arguments.out / arguments.part).resolve(),
    )
    folder.mkdir(parents=True, exist_ok=True)

    def adab(pdf: Path) -> str:
        page = Path(f"{pdf}.html")
        page.write_text("")
        run(arguments.reader, pdf)
        return plain(page.read_text().partition("<body>")[2])

    def pdftotext(pdf: Path) -> str:
        run("pdftotext", pdf)
        return pdf.with_suffix(".txt").read_text()

    readers: list[Callable[[Path], str]] = [adab, pdftotext]
    printed = {}
    for printer in (chromium, libreoffice, xelatex):
        for font in FONTS:
            pdf = folder / f"{printer.__name__}-{font.split()[0]}.pdf"
            if not pdf.exists():
                printer(texts, font, pdf)
            printed[pdf.stem] = pdf
    for reader in readers:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        scores = {
            name: f1(reader(pdf), " ".join(texts)) for name, pdf in printed.items()
        }
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        print(
            f"{reader.__name__}: F1 {mean(scores.values()):.3f}, {seconds:.2f} CPU-seconds"
        )
        for name, score in scores.items():
            print(f"  {name:28} {score:.3f}")


if __name__ == "__main__":
    main()
