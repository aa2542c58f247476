"""What signing adds to a crawl's CPU time. Give it a release build: `signing.py target/release/adab`."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import rig

HOSTS = 50
TURNS = 3


def main() -> None:
    rig.enter_private_network()
    adab = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        key, seeds = folder / "key.pem", folder / "seeds.txt"
        rig.write_synthetic_site(folder / "site")
        seeds.write_text(
            "".join(f"http://{rig.host(n)}:{rig.PORT}/\n" for n in range(HOSTS))
        )
        subprocess.run([adab, "key", key], check=True, stdout=subprocess.DEVNULL)
        crawl: rig.Command = [adab, "crawl", "--input", seeds, "--out", "out"]
        crawl += ["--contact", "team@example.org", "--delay", "0"]
        crawl += ["--allow-network", "127.0.0.0/8"]
        signing: rig.Command = ["--signing-key", key, "--key-directory", "bot.example"]
        options = {"unsigned": [], "signed": signing}
        costs: dict[str, list[float]] = {kind: [] for kind in options}
        with rig.nginx(folder, folder / "site", "gzip_static on;") as server:
            for _ in range(TURNS):
                for kind, more in options.items():
                    with tempfile.TemporaryDirectory(dir=folder) as work:
                        cost = rig.run([*crawl, *more], Path(work))
                    costs[kind].append(1e6 * cost.cpu / len(server.take_hits()))
    unsigned, signed = (statistics.median(costs[kind]) for kind in options)
    rig.table("Unsigned, µs a request", "Signed", "Signing's share")
    rig.row(f"{unsigned:.0f}", f"{signed:.0f}", f"{1 - unsigned / signed:.1%}")


if __name__ == "__main__":
    main()
