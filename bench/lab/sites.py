"""Installs each site's software and puts pages into it. Everything here runs inside the lab."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from secrets import token_hex
from urllib.parse import unquote

from prose import Page, Prose, read_reference
from servers import LAB, call

MAINTENANCE = Path("/usr/share/mediawiki/maintenance")
CATEGORIES = ["شبكات", "حزم", "أمن"]
REPOSITORY = LAB / "cgit/handbook"


def put_wordpress(pages: list[Page]) -> None:
    posts = json.dumps([asdict(page) for page in pages])
    urls = call("php", LAB / "wordpress/put.php", stdin=posts).split()
    for page, url in zip(pages, urls, strict=True):
        page.urls = [unquote(url)]


def install_wordpress(prose: Prose) -> list[Page]:
    call("mariadb", f"--socket={LAB}/run/mariadb", "-e", "CREATE DATABASE wordpress")
    call("php", LAB / "wordpress/install.php")
    pages = prose.pages(25, 4)
    put_wordpress(pages)
    return pages


def edit_mediawiki(title: str, text: str) -> None:
    call("php", MAINTENANCE / "edit.php", "--user", "Editor", title, stdin=text)


def put_mediawiki(pages: list[Page]) -> None:
    for page in pages:
        category = CATEGORIES[page.number % 3]
        text = "\n\n".join([*page.paragraphs, f"[[تصنيف:{category}]]"])
        edit_mediawiki(page.title, text)
        name = page.title.replace(" ", "_")
        page.urls = [f"http://mediawiki.test/index.php?title={name}"]


def install_mediawiki(prose: Prose) -> list[Page]:
    call(
        "php", MAINTENANCE / "install.php", "--dbtype=sqlite", f"--dbpath={LAB}/mediawiki/data",
        "--confpath=/etc/mediawiki", "--lang=ar", "--server=http://mediawiki.test", "--scriptpath=",
        f"--pass={token_hex()}", "--skins=Vector", "ويكي", "Editor",
    )  # fmt: skip
    with (LAB / "mediawiki/LocalSettings.php").open("a") as settings:
        settings.write("require '/etc/mediawiki/lab.php';\n")
    pages = prose.pages(12, 4)
    put_mediawiki(pages)
    for category in CATEGORIES:
        edit_mediawiki(f"تصنيف:{category}", f"مقالات في موضوع {category}.")
    # Half of the articles are listed on the main page, and the rest only in their categories.
    links = [f"* [[{page.title}]]" for page in pages[:6]]
    edit_mediawiki("الصفحة الرئيسية", "\n".join([*links, "* [[مقالة لم تكتب بعد]]"]))
    call("php", MAINTENANCE / "runJobs.php")
    return pages


def edit_dokuwiki(name: str, text: str) -> None:
    draft = LAB / "run/draft.txt"
    draft.write_text(text)
    tool = "/usr/share/dokuwiki/bin/dwpage.php"
    call("php", tool, "--user", "editor", "commit", "-m", "تحديث", draft, name)


def dokuwiki_name(page: Page) -> str:
    namespace = ["شبكات", "حزم", "خدمات"][page.number % 3]
    return f"{namespace}:{page.title.replace(' ', '_')}"


def put_dokuwiki(pages: list[Page]) -> None:
    for page in pages:
        text = "\n\n".join([f"====== {page.title} ======", *page.paragraphs])
        edit_dokuwiki(dokuwiki_name(page), text)
        page.urls = [f"http://dokuwiki.test/doku.php?id={dokuwiki_name(page)}"]


def install_dokuwiki(prose: Prose) -> list[Page]:
    pages = prose.pages(15, 4)
    put_dokuwiki(pages)
    edit_dokuwiki("members", "====== للأعضاء ======\n\nهذه الصفحة للأعضاء فقط.")
    names = ["members", "لم_تكتب_بعد", *map(dokuwiki_name, pages)]
    links = "".join(f"  * [[:{name}]]\n" for name in names)
    edit_dokuwiki("start", f"====== البداية ======\n\n{links}")
    call("php", "/usr/share/dokuwiki/bin/indexer.php")
    return pages


def git(*arguments: str) -> None:
    author = ["-c", "user.name=editor", "-c", "user.email=editor@cgit.test"]
    call("git", "-C", REPOSITORY, *author, *arguments)


def file_name(page: Page) -> str:
    folder = ["", "network/", "packages/", "packages/tools/"][page.number % 4]
    return f"{folder}chapter-{page.number}.txt"


def put_cgit(pages: list[Page]) -> None:
    for page in pages:
        name = file_name(page)
        (REPOSITORY / name).parent.mkdir(parents=True, exist_ok=True)
        (REPOSITORY / name).write_text("\n\n".join([page.title, *page.paragraphs]))
        git("add", name)
        git("commit", "-m", page.title)
        page.urls = [
            f"http://cgit.test/handbook/{view}/{name}" for view in ("tree", "plain")
        ]


def install_cgit(prose: Prose) -> list[Page]:
    REPOSITORY.mkdir()
    git("init", "--initial-branch=master")
    pages = prose.pages(20, 3)
    put_cgit(pages[:10])
    git("tag", "v1.0")
    git("branch", "stable")
    put_cgit(pages[10:])
    return pages


def install_gitweb(_: Prose) -> list[Page]:
    """It serves cgit's repository."""
    pages = read_reference(LAB / "reference/cgit.jsonl")
    for page in pages:
        page.urls = [
            f"http://gitweb.test/?p=handbook/.git;a={view};f={file_name(page)}"
            for view in ("blob", "blob_plain")
        ]
    return pages


def put_shop(pages: list[Page]) -> None:
    """The shop serves its reference file, so its pages need only their URLs."""
    for page in pages:
        folder = "blog" if page.number < 20 else "product"
        page.urls = [f"http://shop.test/{folder}/{page.slug}/"]


def install_shop(prose: Prose) -> list[Page]:
    pages = prose.pages(20, 4) + prose.pages(30, 1, first=20)
    put_shop(pages)
    return pages


INSTALL: dict[str, Callable[[Prose], list[Page]]] = {
    "wordpress": install_wordpress,
    "mediawiki": install_mediawiki,
    "dokuwiki": install_dokuwiki,
    "cgit": install_cgit,
    "gitweb": install_gitweb,
    "shop": install_shop,
}
PUT: dict[str, Callable[[list[Page]], None]] = {
    "wordpress": put_wordpress,
    "mediawiki": put_mediawiki,
    "dokuwiki": put_dokuwiki,
    "cgit": put_cgit,
    "shop": put_shop,
}
