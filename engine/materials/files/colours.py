"""Tells whether text in XLSX or DOCX has the colour of what is behind it, such as white on white or black on black."""

from itertools import product
from typing import Any
from xml.etree.ElementTree import Element

from engine.materials.files.clause_numbers import setting
from engine.materials.files.package import Package

WHITE = "FFFFFF"
BLACK = "000000"
_OF_PALETTE = {"0": BLACK, "1": WHITE, "8": BLACK, "9": WHITE, "theme 0": WHITE, "theme 1": BLACK}
_EDGED = "rPr/outline | rPr/shadow | rPr/emboss | rPr/imprint | rPr/glow | rPr/textFill | rPr/textOutline/solidFill"


def invisible_styles(styles: Element, themes: list[Element]) -> set[str]:
    """The numbers of a workbook's cell styles whose font has the colour of their fill."""
    own = enumerate(styles.iterfind("{*}colors/{*}indexedColors/*"))
    palette = _OF_PALETTE | {str(number): each.get("rgb", "")[-6:].upper() for number, each in own}
    for theme, (name, tag) in product(themes, (("theme 0", "lt1"), ("theme 1", "dk1"))):
        for each in theme.iterfind(f"*/{{*}}clrScheme/{{*}}{tag}/*[@val]"):
            palette[name] = each.get("lastClr", each.attrib["val"]).upper()
    inks = [_colour(font.find("{*}color"), palette) for font in styles.iterfind("{*}fonts//{*}font")]
    papers = [_fill(fill, palette) for fill in styles.iterfind("{*}fills//{*}fill")]
    invisible = set()
    for number, style in enumerate(styles.iterfind("{*}cellXfs//{*}xf")):
        font = int(style.get("fontId", 0))
        fill = int(style.get("fillId", 0))
        if font < len(inks) and fill < len(papers) and inks[font] == papers[fill]:
            invisible.add(str(number))
    return invisible


def _fill(fill: Element, palette: dict[str, str]) -> str:
    """A fill's colour, or "" for a pattern or a gradient."""
    pattern = fill.find("{*}patternFill")
    if pattern is None:
        return ""
    kind = pattern.get("patternType", "none")
    if kind == "solid":
        return _colour(pattern.find("{*}fgColor"), palette)
    return WHITE if kind == "none" else ""


def _colour(colour: Element | None, palette: dict[str, str]) -> str:
    """Names a colour, so that white and black have one name however they are written."""
    if colour is None:
        return BLACK
    if theme := colour.get("theme"):
        name = palette.get(f"theme {theme}", f"theme {theme}")
    elif index := colour.get("indexed"):
        name = palette.get(index, f"index {index}")
    else:
        name = colour.get("rgb", BLACK)[-6:].upper()
    tint = float(colour.get("tint", 0))
    return f"{name} {tint:.2f}" if tint else name


def has_white_pages(package: Package, document: Any) -> bool:
    """Whether nothing may lie behind a Word document's text: no page colour, default shading, picture or shape."""
    (main,) = package.related("", "officeDocument")
    if any(each.xpath("self::*[@default or self::docDefaults]//shd") for each in package.read_related(main, "styles")):
        return False
    if document.xpath("background | //anchor[@behindDoc != 'false'][@behindDoc != 0] | //pict"):
        return False
    margins = package.related(main, "header") + package.related(main, "footer")
    return not any(package.read(part).xpath("//anchor | //pict") for part in margins)


def ink_and_paper(run: Any, styles: list[Any]) -> tuple[str, str]:
    """The colours of a Word run and of what is behind it. The second is "page" for the page, and "" if unknown."""
    ink = setting(styles, "rPr/color").upper()
    is_automatic = ink in ("", "AUTO")  # which turns white on dark shading, but not under a highlight
    if (highlight := setting(styles, "rPr/highlight")) not in ("", "none"):
        return BLACK if is_automatic else ink, {"white": WHITE, "black": BLACK}.get(highlight, "")
    if is_automatic or any(style.xpath(_EDGED) for style in styles):
        return BLACK, ""
    is_boxed = run.xpath("boolean(ancestor::txbxContent)")
    layers = [  # from the front to the back. In each, the first shading overrides the rest
        [each for style in styles for each in style.iterfind("rPr/shd")],
        run.xpath("ancestor::p[1]/pPr[1]/shd") + [each for style in styles for each in style.iterfind("pPr/shd")],
        run.xpath("ancestor::tc[1]/tcPr[1]/shd[not($boxed)]", boxed=is_boxed),
    ]
    for shading, *_ in filter(None, layers):
        if shading.get("val") == "nil":
            continue
        if shading.get("val") != "clear":  # a pattern
            return ink, ""
        if shading.get("fill", "auto") != "auto":
            return ink, shading.get("fill").upper()
    is_on_the_page = not is_boxed and run.xpath("ancestor::body and not(ancestor::tbl)")  # a table may have a style
    return ink, "page" if is_on_the_page else ""
