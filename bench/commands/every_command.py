"""Times every command on a small input, a usual one and one ten times the usual size.

    cargo build --release
    python3 bench/commands/every_command.py [COMMAND ...]

It needs nginx, Chromium, GNU time and 3 GB in TMPDIR. The table goes to standard
output, and the elapsed time and memory of each run to standard error.
"""

import argparse
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

import inputs
from cases import CASES, Case
from meter import adab
from rig import Cost, enter_private_network, nginx, row

# The index directive would not find a home page that is only there gzipped.
SERVING = "gzip_static always; gunzip on; rewrite ^/$ /index.html;"
# A page of 30 words for each `id`.
WORDS = " ".join(f"word{number}-$arg_id" for number in range(30))
SERVING += f"location = /index.php {{ default_type text/html; return 200 '<title>$arg_id</title><p>{WORDS}'; }}"


def commands(*parent: str) -> Iterator[str]:
    """Those that the help text lists, with their subcommands."""
    section = adab(*parent, "--help").output.partition("Commands:\n")[2]
    names = re.findall(r"^  (\S+)", section.partition("\n\n")[0], re.MULTILINE)
    if not names:
        yield " ".join(parent)
    for name in names:
        if name != "help":
            yield from commands(*parent, name)


def least_cost(case: Case, size: int) -> Cost:
    """Quick commands are run again, since one run of theirs is mostly noise."""
    costs = [case.cost(size)]
    while len(costs) < 5 and sum(cost.wall for cost in costs) < 0.3:
        costs.append(case.cost(size))
    least = min(costs)
    print(
        f"{case.command}, {size:,} {case.unit}: CPU {least.cpu:.3f} s, "
        f"elapsed {least.wall:.3f} s, {least.megabytes:.0f} MB",
        file=sys.stderr,
    )
    return least


def print_table(cases: list[Case]) -> None:
    row("Command", "Input", "Small, ms", "Usual", "Ten times", "Growth", "Peak MB")
    print("|---|---|--:|--:|--:|--:|--:|")
    for case in cases:
        costs = [least_cost(case, size) for size in case.sizes]
        cells = [f"{cost.cpu * 1000:,.{int(cost.cpu < 0.01)}f}" for cost in costs]
        if case.unit:
            sizes = " / ".join(f"{size:,}" for size in case.sizes)
            growth = f"{costs[2].cpu / costs[1].cpu:.1f}x"
            cells = [f"{sizes} {case.unit}", *cells, growth]
        else:
            cells = ["", *cells, "", "", ""]
        row(f"`{case.command}`", *cells, f"{costs[-1].megabytes:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="commands that start with these words")
    parser.add_argument("--adab", type=Path, default="target/release/adab")
    arguments = parser.parse_args()
    enter_private_network()
    os.environ["ADAB"] = str(arguments.adab.absolute())
    only = tuple(arguments.only or [""])
    with tempfile.TemporaryDirectory() as work, chdir(work):
        timed = {case.command.partition(" --")[0] for case in CASES}
        if untimed := set(commands()) - timed:
            raise SystemExit(f"These commands have no case: {sorted(untimed)}")
        inputs.WEB.mkdir()
        with nginx(Path(work), Path(work, inputs.WEB, "$host"), SERVING):
            print_table([case for case in CASES if case.command.startswith(only)])


if __name__ == "__main__":
    main()
