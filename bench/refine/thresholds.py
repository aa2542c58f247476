"""Writes adab-refine's table of languages from FineWeb-2's settings.

    python bench/refine/thresholds.py CONFIGS > crates/adab-refine/src/fineweb2.tsv

CONFIGS is the `configs` folder of huggingface/fineweb-2. The two-letter tags come
from the table of languages in datatrove.
"""

import csv
import sys
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import-untyped]

HEADER = """\
# The thresholds and stop words of FineWeb-2 (Hugging Face, Apache-2.0). English has Gopher's.
# name, tag, macrolanguage; repeated lines, top 2- to 4-grams, repeated 5- to 10-grams,
# sentence lines, lines a token, least and most word length, tokens with letters; stop words
eng_Latn\ten\ten\t.3 .2 .18 .16 .15 .14 .13 .12 .11 .1 .12 .3 3 10 .8\t\
the be to of and that have with"""
OWN_TAGS = {"ckb": "ckb", "kmr": "ku", "fil": "tl", "twi": "ak", "fat": "fat"}


def numbers(config: dict[str, Any]) -> str:
    values = [config["dup_line_frac"]]
    values += [most for _, most in config["top_n_grams"] + config["dup_n_grams"]]
    values += [config["line_punct_thr"], config["new_line_ratio"]]
    values += [config["min_avg_word_length"], config["max_avg_word_length"]]
    values += [config["max_non_alpha_words_ratio"]]
    return " ".join(f"{value:g}".replace("0.", ".", value < 1) for value in values)


def main() -> None:
    table = files("datatrove") / "assets/tokenizer_assignment.csv"
    rows = csv.DictReader(table.read_text("utf-8").splitlines())
    known = {f"{row['code_3']}_{row['script']}": row for row in rows}
    lines = []
    for path in Path(sys.argv[1]).glob("*.yml"):
        name, row = path.stem, known.get(path.stem, {})
        code = name[:3]
        if code in ("und", "zxx"):
            continue
        family = row.get("code_1") or code
        tag = OWN_TAGS.get(
            code, family if row.get("default_code_1") == "TRUE" else code
        )
        config = yaml.load(path.read_bytes(), yaml.CSafeLoader)
        words = [str(word) for word in config["stopwords"]]
        stop_words = " ".join(word for word in words if len(word.split()) == 1)
        line = "\t".join([name, tag, family, numbers(config), stop_words])
        lines.append((code, row.get("default_script") != "TRUE", line))
    print(HEADER, *(line for _, _, line in sorted(lines)), sep="\n")


if __name__ == "__main__":
    main()
