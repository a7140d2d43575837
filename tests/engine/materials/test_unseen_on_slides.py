"""Text on a slide that is covered, or has the colour of what is behind it."""

import io

import pytest
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import MSO_SHAPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Cm

from engine.materials.files.formats import parse
from engine.text.words import Refusal
from tests.engine.materials.test_office import deck_of, read
from tests.files import picture, saved

SPACES = nsdecls("a", "p")
TEXT = (Cm(2), Cm(8), Cm(10), Cm(4))
AROUND = (Cm(1), Cm(7), Cm(12), Cm(6))
BAR = (Cm(4), Cm(8), Cm(3), Cm(1))


def paint(fill, colour):
    fill.solid()
    if isinstance(colour, str):
        fill.fore_color.rgb = RGBColor.from_string(colour)
    else:
        fill.fore_color.theme_color = colour


def figure(slide, ink=None):
    """Adds a text box that says 900."""
    box = slide.shapes.add_textbox(*TEXT)
    box.text_frame.word_wrap = True
    box.text = "900"
    if ink:
        paint(box.text_frame.paragraphs[0].runs[0].font.fill, ink)
    return box


def rectangle(slide, place, colour):
    shape = slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *place)
    paint(shape.fill, colour)
    return shape


def read_with(draw):
    deck = deck_of("Plan")
    draw(deck.slides[0])
    return read("a.pptx", saved(deck))


def highlighted(slide):
    look = figure(slide).element.find(".//{*}r").get_or_add_rPr()
    look.append(parse_xml(f'<a:highlight {SPACES}><a:srgbClr val="000000"/></a:highlight>'))


def revealed(slide):
    figure(slide)
    cover = rectangle(slide, AROUND, "000000")
    slide.element.append(parse_xml(f'<p:timing {SPACES}><p:spTgt spid="{cover.shape_id}"/></p:timing>'))


def tinted(slide):
    figure(slide)
    colour = rectangle(slide, AROUND, "000000").element.find(".//{*}srgbClr")
    colour.append(parse_xml(f'<a:alpha {SPACES} val="30000"/>'))


def in_a_table(slide):
    cell = slide.shapes.add_table(1, 1, *TEXT).table.cell(0, 0)  # whose style gives it a dark fill
    cell.text = "900"
    paint(cell.text_frame.paragraphs[0].runs[0].font.fill, "FFFFFF")


def overflowing(slide):
    figure(slide).text = "\n" * 9 + "900"
    rectangle(slide, AROUND, "FFFFFF")


def on_a_panel(slide):
    rectangle(slide, AROUND, "1F4E79").element.set("useBgFill", "1")
    figure(slide, "1F4E79")


def labelled(slide):
    under = figure(slide)
    rectangle(slide, BAR, "000000")
    slide.shapes.add_textbox(*BAR).text = under.text = "Code 900"


UNSEEN = {
    "white": lambda slide: figure(slide, "FFFFFF"),
    "the theme's white": lambda slide: figure(slide, MSO_THEME_COLOR.BACKGROUND_1),
    "as its fill": lambda slide: paint(figure(slide, "1F4E79").fill, "1F4E79"),
    "as the slide": lambda slide: (paint(slide.background.fill, MSO_THEME_COLOR.TEXT_1), figure(slide, "000000")),
    "as a box behind": lambda slide: (rectangle(slide, AROUND, "1F4E79"), figure(slide, "1F4E79")),
    "covered": lambda slide: (figure(slide), rectangle(slide, AROUND, "FFFFFF")),
    "under a default shape": lambda slide: (figure(slide), slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *AROUND)),
    "highlighted": highlighted,
}
SEEN = {
    "on a dark slide": lambda slide: (paint(slide.background.fill, "1F4E79"), figure(slide, "FFFFFF")),
    "on a dark layout": lambda slide: (paint(slide.slide_layout.background.fill, "1F4E79"), figure(slide, "FFFFFF")),
    "on a bar": lambda slide: (rectangle(slide, BAR, "000000"), figure(slide, "FFFFFF")),
    "on a picture": lambda slide: (slide.shapes.add_picture(io.BytesIO(picture()), *AROUND), figure(slide, "FFFFFF")),
    "underlined": lambda slide: (figure(slide), rectangle(slide, (*BAR[:3], Cm(0.1)), "000000")),
    "above a bar": lambda slide: (figure(slide), rectangle(slide, (Cm(4), Cm(10), Cm(3), Cm(1)), "000000")),
    "by a swatch": lambda slide: (figure(slide), rectangle(slide, (*BAR[:2], Cm(1), Cm(1)), "000000")),
    "by a black label": labelled,
    "overflowing": overflowing,
    "on a panel with the slide's fill": on_a_panel,
    "in a table": in_a_table,
    "revealed": revealed,
    "tinted": tinted,
}


@pytest.mark.parametrize("case", UNSEEN)
def test_unseen_text_is_left_out_and_named(case):
    text, notes = read_with(UNSEEN[case])
    assert text == "[Slide 1]\n\nPlan" and "Hidden text on these slides of a.pptx was left out: 1." in notes


@pytest.mark.parametrize("case", SEEN)
def test_text_that_may_be_seen_is_read(case):
    text, notes = read_with(SEEN[case])
    assert text.endswith("900") and "left out" not in notes


def test_a_black_box_over_a_part_of_a_text_box_has_all_of_it_left_out():
    text, notes = read_with(lambda slide: (figure(slide), rectangle(slide, BAR, "000000")))
    assert text == "[Slide 1]\n\nPlan" and "these slides of a.pptx: 1." in notes and "Save the file as PDF" in notes


def test_a_black_box_on_a_table_has_only_its_cells_left_out():
    def draw(slide):
        table = slide.shapes.add_table(2, 2, *TEXT).table
        for cell, text in zip(table.iter_cells(), ["Ana", "900", "Bo", "40"], strict=True):
            cell.text = text
        rectangle(slide, (Cm(8), *BAR[1:]), "000000")

    text, notes = read_with(draw)
    assert text.endswith("Ana |\nBo | 40") and "A black box" in notes


def test_a_white_space_still_parts_two_words():
    def draw(slide):
        paragraph = figure(slide).text_frame.paragraphs[0]
        space = paragraph.add_run()
        space.text = " "
        paint(space.font.fill, "FFFFFF")
        paragraph.add_run().text = "40"

    assert read_with(draw)[0].endswith("900 40")


def test_a_placeholder_is_covered_where_its_master_puts_it():
    deck = deck_of("Layoffs")
    rectangle(deck.slides[0], (0, 0, deck.slide_width, Cm(5)), "000000")
    figure(deck.slides[0])
    assert read("a.pptx", saved(deck))[0] == "[Slide 1]\n\n900"


def test_a_deck_of_hidden_slides_is_refused_for_that_cause():
    deck = deck_of("Plan")
    deck.slides[0].element.set("show", "0")
    with pytest.raises(Refusal, match="all of its slides, sheets or words are hidden"):
        parse("a.pptx", saved(deck))
