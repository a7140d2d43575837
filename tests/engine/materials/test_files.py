import base64
import io

import docx
import pytest
from PIL import Image

from engine.materials.files import limits
from engine.materials.files.formats import parse
from engine.materials.uploads import Upload, read_uploads
from engine.text.words import Refusal, Words
from tests import shared
from tests.files import open_document, pdf, picture, saved, zipped

INPUTS = shared.SHARED / "inputs"


def read(name, data):
    materials = parse(name, data)
    return materials.sources[0].text, " ".join(map(Words().text, materials.notes))


@shared.needs(INPUTS)
@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("tracked-table.docx", "Birch | 55 | 120"),
        ("control-cell.docx", "Birch | 55 | 120"),
        ("footnote.docx", "[1] First year only"),
    ],
)
def test_files_that_were_once_misread(name, wanted):
    assert wanted in read(name, (INPUTS / name).read_bytes())[0]


def test_word_keeps_what_stands_beside_the_text_and_drops_what_is_struck():
    document = docx.Document()
    paragraph = document.add_paragraph("We will ")
    paragraph.add_run("not ").font.strike = True
    run = paragraph.add_run("renew max_jobs at 10")
    for digit in "12":
        paragraph.add_run(digit).font.superscript = True
    document.add_paragraph().add_run("Unseen.").font.hidden = True
    document.add_comment(run, "Ask legal.")
    document.sections[0].header.paragraphs[0].text = "Draft"
    document.add_picture(io.BytesIO(picture()))
    text, notes = read("memo.docx", saved(document))
    assert text.startswith("We will renew max_jobs at 10^12") and "[Comment 1] Ask legal." in text
    assert "[Header] Draft" in text and "Unseen" not in text
    assert "Struck-out" in notes and "Hidden text" in notes and "Pictures or charts" in notes


def epub(body):
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfiles><rootfile full-path="b.opf"/></rootfiles></container>',
            "b.opf": '<package><manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest>'
            '<spine><itemref idref="a"/></spine></package>',
            "a.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{body}</body></html>',
        }
    )


POWERS = {
    "a.rtf": rb"{\rtf1\ansi It takes {\strike 5 }10{\super 6} jobs.\par}",
    "b.rtf": rb"{\rtf1\ansi It takes 10\super\fs16 6\nosupersub  jobs.\par}",
    "a.odt": open_document("text", '<text:p>It takes 10<text:span text:style-name="up">6</text:span> jobs.</text:p>'),
    "a.epub": epub("<p>It takes <del>5 </del>10<sup>6</sup> jobs.</p>"),
    "a.html": b"<p>It takes <s>5 </s>10<sup>6</sup> jobs.</p>",
    "a.pdf": pdf(b"BT /F 12 Tf 9 99 Td (It takes 10) Tj 4 Ts /F 7 Tf (6) Tj 0 Ts /F 12 Tf ( jobs.) Tj ET"),
}


@pytest.mark.parametrize("name", ["a.rtf", "b.rtf", "a.odt"])
def test_a_format_that_loses_raised_digits_says_so(name):
    text, notes = read(name, POWERS[name])
    assert text.startswith("It takes 10") and "raised digits" in notes


@pytest.mark.parametrize("name", ["a.epub", "a.html", "a.pdf"])
def test_a_power_stays_a_power(name):
    assert read(name, POWERS[name])[0].removeprefix("[Page 1]\n") == "It takes 10^6 jobs."


def test_an_opendocument_sheet_is_a_table():
    cell = '<table:table-cell office:value-type="string">{}<text:p>{}</text:p></table:table-cell>'
    comment = "<office:annotation><text:p>Ask Bo.</text:p></office:annotation>"
    rows = [cell.format("", "a") + cell.format("", "b"), cell.format(comment, "c") + cell.format("", "d")]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    sources = parse(
        "s.ods", open_document("spreadsheet", f'<table:table table:name="One">{body}</table:table>')
    ).sources
    assert {each.title: each.text for each in sources} == {"s.ods · One": "a,b\nc,d"}


def test_an_image_is_made_small_enough_to_send():
    (source,) = parse("photo", picture((7_000, 700), "JPEG")).sources
    image = Image.open(io.BytesIO(base64.b64decode(source.text.partition(",")[2])))
    assert (source.title, source.origin, image.size) == ("photo (OCR)", "image", (2_000, 200))


@pytest.mark.parametrize(("limit", "why"), [("SECONDS", "took too long"), ("MEMORY", "MiB of memory")])
async def test_a_file_that_takes_too_much_is_stopped_and_small_text_needs_no_child(monkeypatch, limit, why):
    monkeypatch.setattr(limits, limit, 0)
    with pytest.raises(Refusal, match=why):
        await read_uploads([Upload("a.pdf", POWERS["a.pdf"])])
    assert (await read_uploads([Upload("a.txt", b"Hello")])).sources[0].text == "Hello"
