"""Word files and slides read as their sender sees them."""

import io
import zipfile

import docx
import pptx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from engine.materials.files.formats import parse
from engine.text.words import Words
from tests.files import picture, saved

SPACES = nsdecls("w", "m")


def read(name, data):
    materials = parse(name, data)
    return materials.sources[0].text, " ".join(map(Words().text, materials.notes))


def word(*paragraphs, document=None):
    document = document or docx.Document()
    for content in paragraphs:
        document.element.body.sectPr.addprevious(parse_xml(f"<w:p {SPACES}>{content}</w:p>"))
    return read("a.docx", saved(document))


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def symbol(font, code):
    return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'


def field(kind, answer):
    begin = f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{answer}</w:ffData></w:fldChar></w:r>'
    return f'{begin}<w:r><w:instrText>{kind}</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'


TICKED = field("FORMCHECKBOX", '<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>')
CLEARED = field("FORMCHECKBOX", '<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>')
PLANS = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Basic"/><w:listEntry w:val="Gold"/></w:ddList>'


@pytest.mark.parametrize(
    ("content", "wanted"),
    [
        (run("3") + "<w:r><w:noBreakHyphen/></w:r>" + run("5 days"), "3-5 days"),
        (symbol("Symbol", "F02D") + run("7 ") + symbol("Symbol", "F06D") + run("m"), "−7 μm"),
        (symbol("Wingdings", "F0FC") + run("ü", '<w:rFonts w:ascii="Wingdings"/>'), "✓✓"),
        (run("\uf0fc a", '<w:rFonts w:hAnsi="Wingdings"/>'), "✓ a"),
        (TICKED + run(" Yes ") + CLEARED + run(" No"), "[x] Yes [ ] No"),
        (run("Plan: ") + field("FORMDROPDOWN", PLANS), "Plan: Gold"),
        (run("On", '<w:strike w:val="0"/>') + run(" off", "<w:dstrike/>"), "On"),
        (f"<w:moveFrom>{run('old')}</w:moveFrom><w:ins>{run('new')}</w:ins>", "new"),
        (run("Y") + run("2", '<w:vertAlign w:val="subscript"/>'), "Y₂"),
        (
            f"""<w:fldSimple w:instr='HYPERLINK "https://a.test"'>{run("Terms")}</w:fldSimple>""",
            "Terms (https://a.test)",
        ),
        (run("a_b * &lt;c&gt; {d}"), "a_b * <c> {d}"),
    ],
)
def test_a_word_paragraph_reads_as_it_is_shown(content, wanted):
    assert word(content)[0] == wanted


def test_an_equation_keeps_its_parts_apart_and_is_named():
    parts = "<m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den>"
    text, notes = word(f"<m:oMath><m:f>{parts}</m:f></m:oMath>")
    assert text == "(1)/(2)" and "equations" in notes


def test_text_that_a_style_hides_is_left_out():
    document = docx.Document()
    document.styles.add_style("Aside", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    text, notes = word(run("Offer 40.") + run(" Go to 55.", '<w:rStyle w:val="Aside"/>'), document=document)
    assert text == "Offer 40." and "Hidden text" in notes


def test_clauses_have_the_numbers_that_word_shows():
    document = docx.Document()
    forms = [("decimal", "%1"), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")]
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{label}"/></w:lvl>'
        for depth, (form, label) in enumerate(forms)
    )
    scheme = '<w:abstractNumId w:val="70"/>'
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    numbering = document.part.numbering_part.element
    numbering.append(parse_xml(f'<w:abstractNum {SPACES} w:abstractNumId="70">{levels}</w:abstractNum>'))
    numbering.append(parse_xml(f'<w:num {SPACES} w:numId="70">{scheme}</w:num>'))
    numbering.append(parse_xml(f'<w:num {SPACES} w:numId="71">{scheme}{restart}</w:num>'))
    for depth in range(3):
        listed = f'<w:numPr {SPACES}><w:ilvl w:val="{depth}"/><w:numId w:val="70"/></w:numPr>'
        document.styles[f"Heading {depth + 1}"].element.pPr.append(parse_xml(listed))
    for level in (1, 2, 2, 3, 3, 1, 2):
        document.add_heading("Clause", level)
    annex = '<w:pPr><w:numPr><w:ilvl w:val="0"/><w:numId w:val="71"/></w:numPr></w:pPr>' + run("Annex")
    labels = word(annex, annex, document=document)[0].split()[::2]
    assert labels == ["1", "1.1", "1.2", "(a)", "(b)", "2", "2.1", "1", "2"]


def test_merged_cells_keep_the_others_in_their_columns():
    document = docx.Document()
    table = document.add_table(2, 3)
    table.cell(0, 0).merge(table.cell(1, 1)).text = "Fee"
    table.cell(0, 2).text = "40"
    table.cell(1, 2).text = "55"
    assert word(document=document)[0] == "Fee | (merged) | 40\n(merged) | (merged) | 55"


@pytest.mark.parametrize("name", ["a.docx", "a.rtf"])
def test_a_secret_is_found_across_a_change_of_look(name):
    if name == "a.docx":
        text, notes = word(run("Use ghp_") + run("b" * 36, "<w:b/>"))
    else:
        text, notes = read(name, rb"{\rtf1\ansi Use ghp_" + b"b" * 18 + rb"{\b " + b"b" * 18 + rb"}\par}")
    assert "bbbb" not in text and "Secrets removed" in notes


def test_rtf_loses_its_strikes_and_gains_no_escapes():
    assert read("a.rtf", rb"{\rtf1\ansi max_jobs *is* [9]{\strike (8)}ish\par}")[0] == "max_jobs *is* [9]ish"


def test_a_large_first_letter_stays_with_its_word():
    initial = '<w:pPr><w:framePr w:dropCap="drop"/></w:pPr>' + run("U")
    assert word(initial, run("npaid bills lapse."), run("Ask."))[0] == "Unpaid bills lapse.\n\nAsk."


def test_a_symbol_of_an_unknown_font_is_named():
    assert "cannot tell what they show" in word(run("Covered: \ue012", '<w:rFonts w:hAnsi="House Icons"/>'))[1]


def deck_of(*titles):
    deck = pptx.Presentation()
    for title in titles:
        deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = title
    return deck


def test_what_the_slides_do_not_show_is_left_out_and_named():
    deck = deck_of("Plan", "Layoffs", "Costs")
    deck.slides[1].element.set("show", "0")
    last = deck.slides[2]
    last.notes_slide.notes_text_frame.text = "Say it slowly."
    last.shapes.add_textbox(-900, 0, 500, 500).text = "Parked"
    box = last.shapes.add_textbox(0, 0, 500, 500)
    box.text = "Switched off"
    box.element.nvSpPr.cNvPr.set("hidden", "1")
    text, notes = read("a.pptx", saved(deck))
    assert text == "[Slide 1]\n\nPlan\n\n[Slide 3]\n\nCosts"
    assert "left out: 2." in notes and "speaker's notes" in notes and "Hidden text" in notes


def test_a_sheet_on_a_slide_is_named_as_unread():
    deck = deck_of("Costs")
    frame = deck.slides[0].shapes.add_ole_object(io.BytesIO(b"a sheet"), "Excel.Sheet.12", 0, 0)
    (preview,) = frame.element.xpath(".//p:pic")
    preview.getparent().remove(preview)  # PowerPoint keeps it elsewhere
    text, notes = read("a.pptx", saved(deck))
    assert text.endswith("[Picture]") and "not read: 1." in notes


def test_a_slide_keeps_its_numbered_items_and_its_charts_figures():
    deck = deck_of("Churn")
    shapes = deck.slides[0].shapes
    frame = shapes.add_textbox(0, 0, 500, 500).text_frame
    frame.text = "Call\nWrite"
    for look in [each._p.get_or_add_pPr() for each in frame.paragraphs]:
        look.append(look.makeelement(look.tag.replace("pPr", "buAutoNum"), type="arabicPeriod"))
    figures = CategoryChartData()
    figures.categories = ["May", "June"]
    figures.add_series("Lost", [4, 11])
    shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 500, 500, figures)
    shapes.add_picture(io.BytesIO(picture()), 0, 0)
    text, notes = read("a.pptx", saved(deck))
    assert "1. Call\n\n2. Write" in text and "Lost | May: 4 | June: 11" in text
    assert "which were not read: 1." in notes and "saved figures were read" in notes


def test_pending_changes_are_named():
    assert "still pending" in word(f"<w:ins>{run('new')}</w:ins>")[1] and not word(run("new"))[1]


def test_a_table_in_a_cell_stays_in_its_column():
    document = docx.Document()
    left, right = document.add_table(1, 2).rows[0].cells
    left.text = "Fees"
    inner = right.add_table(2, 2)
    for at, text in enumerate(["May", "4", "June", "11"]):
        inner.cell(*divmod(at, 2)).text = text
    assert word(document=document)[0] == "Fees | [May | 4 // June | 11]"


def test_a_list_that_is_set_further_in_is_a_sub_list():
    document = docx.Document()
    for text, style in (("Fruit", "List Bullet"), ("Pears", "List Bullet 2"), ("Nuts", "List Bullet")):
        document.add_paragraph(text, style)
    assert word(document=document)[0] == "- Fruit\n\n  - Pears\n\n- Nuts"


def test_a_comment_has_its_author_and_its_place():
    document = docx.Document()
    document.add_comment(document.add_paragraph("Net 30.").runs, "Too short.", author="Ana")
    document.add_paragraph("Net 60.")
    assert word(document=document)[0] == "Net 30. [Comment 1]\n\nNet 60.\n\n[Comment 1 by Ana] Too short."


def test_a_slide_keeps_its_levels_and_its_links():
    deck = deck_of("Plan")
    frame = deck.slides[0].shapes.add_textbox(0, 0, 500, 500).text_frame
    frame.text = "Call\nBirch"
    frame.paragraphs[1].level = 1
    frame.paragraphs[1].runs[0].hyperlink.address = "https://birch.test"
    assert read("a.pptx", saved(deck))[0].endswith("Call\n\n  - Birch (https://birch.test)")


@pytest.mark.parametrize(
    ("markup", "wanted"),
    [
        ("<ul><li>A<ol type=a><li>B<li value=4>C</ol><li><ul><li>D</ul></ul>", "- A\n  a. B\n  d. C\n  - D"),
        ("<table><tr><td>A<td><ul><li>B<ul><li>C</ul></ul></table>", "A | - B ↳- C"),
        ("<table><tr><td>A<td><table><tr><td>B<td>C</table></table>", "A\n\nB | C"),
        ("<table><tr><th>A<td><table><tr><td>B<td>C</table></table>", "A | [B | C]"),
        ('<p><b style="float:left">T</b>he x<sub>i</sub> of 2<sup>n</sup>', "The x_i of 2^n"),
    ],
)
def test_a_page_keeps_what_stands_under_what(markup, wanted):
    assert read("a.html", f"<html><body>{markup}".encode())[0] == wanted


def test_a_book_is_read_in_order_with_its_style_sheet():
    head = '<?xml version="1.0"?><html><head><title/><link rel="stylesheet" href="a.css"/></head><body>'
    items = '<item id="a" href="a%201.xhtml"/><item id="b" href="b.xhtml"/>'
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="in/book.opf"/></container>',
        "in/book.opf": f'<package>{items}<itemref idref="b"/><itemref idref="a"/></package>',
        "in/a.css": "span.line { float: right }",
        "in/a 1.xhtml": f"{head}The end</body></html>",
        "in/b.xhtml": f'{head}<div>Rain<span class="line">10</span></div><div>and sun</div></body></html>',
    }
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    assert read("a.epub", file.getvalue()) == ("Rain\n10\nand sun\n\nThe end", "")
