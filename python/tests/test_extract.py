import pytest

import adab

PROSE = "ارتفع منسوب النهر طوال الليل، وفي الصباح كانت الحقول المنخفضة تحت الماء."
PAGE = f"""<meta charset=windows-1256><title>الفيضان | الموقع</title>
<meta name=author content="أمل"><link rel=canonical href=/flood>
<nav><a href=/>الرئيسية</a></nav>
<main><h1 id=top>الفيضان</h1><p>{PROSE}</p><p data-nosnippet>سر</p></main>"""


@pytest.mark.parametrize("body", [PAGE, PAGE.encode("windows-1256")])
def test_text_and_bytes_give_the_same_page(body):
    page = adab.extract(body, "https://example.org/flood?from=feed")
    assert page.text == f"الفيضان\n{PROSE}"
    assert (page.title, page.author, page.language) == ("الفيضان", "أمل", "ar")
    assert page.canonical_url == "https://example.org/flood"
    assert page.sections == [("الفيضان", "top", 1, page.text)]


def test_markdown_needs_no_url():
    assert adab.extract(PAGE, text="markdown").text == f"# الفيضان\n\n{PROSE}"


def test_a_damaged_document_says_why_it_has_no_text():
    document = adab.extract(b"%PDF-1.7\nnothing")
    assert document.text == ""
    assert document.no_text


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="not HTML"):
        adab.extract(b"\x89PNG\r\n", content_type="image/png")
    with pytest.raises(ValueError, match="'markdown'"):
        adab.extract(PAGE, text="xml")
    with pytest.raises(TypeError):
        adab.extract(None)
