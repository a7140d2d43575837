"""What the sender does not see in OpenDocument and RTF files, and in a PDF's layers."""

import pytest

from engine.materials.files.formats import parse
from engine.materials.files.opendocument import unseen_in_ods
from engine.materials.files.package import Package
from engine.materials.files.xlsx import Sheet
from engine.text.words import Refusal
from tests.engine.materials.test_office import read
from tests.files import open_document, placed, unzipped, zipped


def span(style, text):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def cell(text, more=""):
    return f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'


def row(*cells, more=""):
    return f"<table:table-row {more}>{''.join(cells)}</table:table-row>"


def ods(**sheets):
    tables = (f'<table:table table:name="{name}">{"".join(lines)}</table:table>' for name, lines in sheets.items())
    return open_document("spreadsheet", "".join(tables))


def test_an_ods_sheet_loses_its_hidden_rows_and_columns_and_names_them():
    twice = 'table:number-rows-repeated="2"'
    lines = [
        '<table:table-column table:number-columns-repeated="2"/><table:table-column table:visibility="collapse"/>',
        row(cell("Item"), cell("Cost"), cell("Margin")),
        row(cell("Desk"), cell("40"), cell("9"), more=twice),
        "<table:table-row-group>",
        row(cell("Bribe"), cell("7"), more=f'{twice} table:visibility="collapse"'),
        "</table:table-row-group>",
        row(cell("Yacht"), cell("8"), more='table:visibility="filter"'),
        row(cell("Lamp"), cell("5")),
        row("<table:table-cell/>", more='table:number-rows-repeated="1048000" table:visibility="collapse"'),
    ]
    data = ods(One=lines, Two=[lines[1], *[row(cell("Rug"), cell("3"), cell("1"))] * 4])
    one, two = parse("a.ods", data).sources
    assert one.text == "Item,Cost\nDesk,40\nDesk,40\nLamp,5" and two.text == "Item,Cost,Margin" + "\nRug,3,1" * 4
    _, notes = read("a.ods", data)
    assert "left out: 4, 5, 6 (3 in all)" in notes and "left out: C (1 in all)" in notes


def test_an_ods_cell_loses_what_is_struck_out_by_any_style_or_is_not_shown():
    shown = 'table:style-name="shown"'
    lines = [
        '<table:table-column table:number-columns-repeated="2"/>',
        '<table:table-column table:default-cell-style-name="struck"/>',
        row(cell("Item"), cell("Cost"), cell("Fee", shown)),
        row(cell(f"{span('lined', 'Old')}Oak<text:s/>desk"), cell("40"), cell("9")),
        row(cell("Lamp"), cell("7", 'table:style-name="struck" table:number-columns-repeated="2"')),
        row(cell("Rug"), cell("", 'office:string-value="91000"'), cell(f"8{span('shown', '6')}")),
        row(cell("Pen", shown), cell("2"), cell("1", shown), more='table:default-cell-style-name="struck"'),
    ]
    text, notes = read("a.ods", ods(One=lines))
    assert text == "Item,Cost,Fee\nOak desk,40,\nLamp,,\nRug,,6\nPen,,1"
    assert "A2, C2, B3, C3, B4, C4, B5 (7 in all)" in notes


def test_an_ods_file_is_read_wherever_it_names_its_kind():
    parts = unzipped(ods(One=[row(cell("Item"), cell("Cost")), row(cell("Desk"), cell("40"))]))
    assert read("a.ods", zipped(dict(reversed(parts.items()))))[0] == "Item,Cost\nDesk,40"


def test_an_ods_cell_under_a_merge_is_left_out():
    covered = cell("900").replace("table-cell", "covered-table-cell")
    lines = [row(cell("Item"), cell("Cost")), row(cell("Desk"), cell("40")), row(cell("Lamp"), covered)]
    text, notes = read("a.ods", ods(One=lines))
    assert text == "Item,Cost\nDesk,40\nLamp," and "B3 (1 in all)" in notes


def test_repeated_empty_ods_cells_take_no_memory():
    blank = '<table:table-cell table:number-columns-repeated="1024"><text:p/></table:table-cell>'
    package = Package(ods(One=[row(blank, more='table:number-rows-repeated="500" table:visibility="collapse"')]))
    assert unseen_in_ods(package) == {"One": Sheet()}


def test_an_ods_cell_that_shows_an_error_is_counted():
    space = "urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"
    error = cell("#DIV/0!", f'office:string-value="" xmlns:calcext="{space}" calcext:value-type="error"')
    lines = [row(cell("Item"), cell("Cost")), row(cell("Desk"), cell("40")), row(cell("Lamp"), error)]
    assert "show an error, which were read as empty: 1" in read("a.ods", ods(One=lines))[1]


FOOTNOTE = "<text:note><text:note-body><text:p>900</text:p></text:note-body></text:note>"
DELETION = "<text:changed-region><text:deletion><text:p>900</text:p></text:deletion></text:changed-region>"


@pytest.mark.parametrize(
    ("body", "note"),
    [
        (f"<text:p>Pay {span('hidden', f'900{FOOTNOTE} or ')}40</text:p>", "Hidden text"),
        (f"<text:p>Pay {span('black', '900')}40</text:p>", "Hidden text"),
        (f"<text:p>Pay {span('lined', '900')}40</text:p>", "Struck-out"),
        (f'<text:p text:style-name="heir">900{span("shown", "Pay 40")}900</text:p>', "Hidden text"),
        ('<text:p>Pay <text:hidden-text text:is-hidden="true">900</text:hidden-text>40</text:p>', "Hidden text"),
        ('<text:p>900<text:hidden-paragraph text:is-hidden="true"/></text:p><text:p>Pay 40</text:p>', "Hidden text"),
        ('<text:section text:display="none"><text:p>900</text:p></text:section><text:p>Pay 40</text:p>', "Hidden text"),
        (f"<text:tracked-changes>{DELETION}</text:tracked-changes><text:p>Pay 40</text:p>", "tracked changes"),
        ("<text:p>Pay 4<office:annotation><text:p>900</text:p></office:annotation>0</text:p>", "comments"),
    ],
)
def test_odt_is_read_as_shown(body, note):
    text, notes = read("a.odt", open_document("text", body))
    assert text == "Pay 40" and note in notes


@pytest.mark.parametrize(
    "body",
    [
        '<text:p text:style-name="T1">Pay 40</text:p>',  # a header's style has that name
        f"<text:p>Pay {span('heir', '40')}</text:p>",  # a paragraph's style has that name
        f"<text:p>Pay {span('shaded', '40')}</text:p>",  # white on black
    ],
)
def test_odt_keeps_words_that_only_seem_hidden(body):
    header = '<style:style style:name="T1" style:family="paragraph" style:parent-style-name="hidden"/>'
    text, notes = read("a.odt", open_document("text", body, header_styles=header))
    assert text == "Pay 40" and "Hidden" not in notes


def test_a_locked_odt_is_said_to_be_locked():
    lock = '<manifest:file-entry manifest:full-path="content.xml"><manifest:encryption-data/></manifest:file-entry>'
    with pytest.raises(Refusal, match="password"):
        parse("a.odt", open_document("text", "<", manifest=lock))


def test_odp_loses_its_hidden_slides_and_shapes():
    box = "<draw:frame {}><draw:text-box><text:p>{}</text:p></draw:text-box></draw:frame>"
    shapes = box.format("", "Plan") + box.format('draw:display="none"', "Margin")
    slides = f'<draw:page>{shapes}</draw:page><draw:page draw:style-name="skipped">{box.format("", "Cuts")}</draw:page>'
    text, notes = read("a.odp", open_document("presentation", slides))
    assert text == "Plan" and "were left out: 2." in notes and "Hidden text" in notes


@pytest.mark.parametrize(
    ("body", "note"),
    [
        (rb"Pay {\v 900 {\b \'80\u8364?\emdash \{}}40", "Hidden text"),
        (rb"Pay \v 900\v0 4\v1 900\plain 0", "Hidden text"),
        (rb"Pay {\v\chftn{\footnote\pard\plain 900}}40", "Hidden text"),
        (rb"Pay {\v{\pict\bin3 }}a}900}40", "Hidden text"),
        (rb"Pay {\deleted 9\v 0\v0 0}40", "tracked changes"),
        (rb"Pay {\mvf 900}{\mvt 40}", "tracked changes"),
        (rb"Pay {\revised 40}{\pict\bin }", "tracked changes"),
    ],
)
def test_rtf_is_read_as_shown(body, note):
    text, notes = read("a.rtf", rb"{\rtf1\ansi %b\par}" % body)
    assert text == "Pay 40" and note in notes


def test_rtf_with_a_hidden_style_that_nothing_uses_has_no_hidden_text():
    text, notes = read("a.rtf", rb"{\rtf1{\stylesheet{\s1\v Form;}}\viewkind1 C:\\v 40\par}")
    assert text == r"C:\v 40" and "Hidden" not in notes


def layered_pdf(content, group=b"", state=b"OFF", page=b"/MediaBox [0 0 200 200]"):
    """A page with two layers: L, which is in that state, and Shown. Of two groups, the one named Layered is in L."""
    form = b"<< /Subtype /Form /BBox [0 0 200 200] %b >> stream\n%b\nendstream"
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R /OCProperties << /OCGs [4 0 R 7 0 R] /D << /%b [4 0 R] >> >> >>" % state,
        b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        b"<< /Type /Page /Parent 2 0 R %b /Contents 5 0 R /Resources << /Properties << /L 4 0 R /Shown 7 0 R >>"
        b" /Font << /F << /Subtype /Type1 /BaseFont /Helvetica >> >> /XObject << /Group 6 0 R /Layered 6 0 R >> >> >>"
        % page,
        b"<< /Type /OCG /Name (Internal) >>",
        b"<< >> stream\n%b\nendstream" % content,
        form % (b"/OC 4 0 R" if b"Layered" in content else b"", group),
        b"<< /Type /OCG /Name (Public) >>",
    ]
    numbered = b"".join(b"%d 0 obj %b endobj\n" % each for each in enumerate(objects, 1))
    return b"%%PDF-1.7\n%btrailer << /Root 1 0 R >>" % numbered


@pytest.mark.parametrize("layered", [b"/OC /L BDC %b EMC", b"/OC /L BDC /Group Do EMC", b"/Layered Do"])
@pytest.mark.parametrize("state", [b"ON", b"OFF"])
def test_a_pdfs_layer_is_read_only_if_it_is_switched_on(layered, state):
    words = placed((9, 50, "Margin"))
    text, notes = read("a.pdf", layered_pdf(placed((9, 99, "Price")) + layered.replace(b"%b", words), words, state))
    assert "Price" in text and ("Margin" in text) == (state == b"ON") != ("cannot be seen" in notes)


@pytest.mark.parametrize("page", [b"/MediaBox [0 0 200 300]", b"/MediaBox [-50 20 400 200] /Rotate 90"])
@pytest.mark.parametrize("hidden", ["Our cost is 900", "List price 1,400"])
def test_a_pdfs_hidden_layer_is_left_out_where_another_lies_over_it(hidden, page):
    layers = b"/OC /L BDC %b EMC /OC /Shown BDC %b EMC" % (placed((9, 50, hidden)), placed((9, 50, "List price 1,400")))
    text, _ = read("a.pdf", layered_pdf(layers, page=page))
    assert text.endswith("]\nList price 1,400\n[hidden text left out]") and "900" not in text


def test_small_print_in_a_large_drawings_layer_keeps_its_signs():
    content = b"/OC /Shown BDC 0.5 g BT /F 10 Tf 20 20 Td (Level: -1,200.50) Tj ET EMC"
    text, notes = read("a.pdf", layered_pdf(content, page=b"/MediaBox [0 0 3370 2384]"))
    assert text == "[Page 1]\nLevel: -1,200.50" and not notes
