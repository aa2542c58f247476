import re
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs/python.md"


def test_the_manuals_examples_run(site, tmp_path, monkeypatch, capsys):
    site.serve("/", "<title>Home</title>")
    monkeypatch.chdir(tmp_path)
    code = "\n".join(re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL))
    code = code.replace("https://example.org", site.url(""))
    loopback = r'\1, delay=0, allow_network="127.0.0.1"'
    exec(re.sub(r'("team@example.org")(?=\)|, out)', loopback, code), {})  # noqa: S102
    printed = capsys.readouterr().out.splitlines()
    assert printed == ["fetch allowed Home", "['Home']", f"{site.url('/')} 19", "3"]
