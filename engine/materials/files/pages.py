"""Reads HTML as a browser shows it, into plain text: Markdown's escapes would hide secrets and spoil quotations."""

import re
import time
from contextlib import suppress
from itertools import count
from typing import Any

import cssselect2
import tinycss2
from lxml import html

from engine.materials.files.clause_numbers import written
from engine.materials.files.found import KEPT_SPACE, LOWERED, Found
from engine.materials.files.page_colours import blank_invisible
from engine.text.plain import clean
from engine.text.words import Refusal

# A small page is read outside the child process, and a long selector can take without end to match.
STYLING_SECONDS = 5
MOST_MERGED_CELLS = 100_000
LONGEST_LABEL = 80  # an empty element with a longer title holds data for programs
_SHORT_SELECTOR = re.compile(r"[\w.#-]+([ >]+[\w.#-]+){0,2}")
_NOT_TEXT = re.compile("title|link|desc|script|style|noscript|template|datalist|nav")
_PARAGRAPH = re.compile(r"p|h\d|pre|table|blockquote|figure|hr|main|article|section|header|footer|aside|form")
_LINE = re.compile("div|[oud]l|li|dt|dd|tr|caption|figcaption|summary|details|fieldset|legend|address|center")
_PICTURE = re.compile("img|svg|canvas|video|iframe|object")
_STYLE = re.compile(r"(?<![\w-])(display|float|visibility|vertical-align|text-decoration)(?:-line)?\s*:\s*([^;!]*)")
# Control characters stand for what can be settled only once its neighbours are known.
_BREAK = "\x01"
_GAP = "\x02"
_UP = "\x03"
_DOWN = "\x04"
_INDENT = "\x05"
_CENTS = re.compile(rf"([$€£]{_DOWN}?\s?\d[\d,]{{0,20}})\.?{_UP}\.?(\d\d){_DOWN}")
_LIST_TYPES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


def page_of(markup: str) -> Any:
    # Without huge_tree, all that follows a deeply nested element would be dropped in silence.
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    return html.document_fromstring(b"<html>" + re.sub("(?i)</(html|body)>", "", markup).encode(), parser)


def _apply_style_sheets(found: Found, page: Any) -> None:
    """Copies the page's own rules into its elements' styles, the weakest first. No sheet is fetched."""
    deadline = time.thread_time() + STYLING_SECONDS
    matcher = cssselect2.Matcher()
    for sheet in page.xpath("//style[not(ancestor::noscript or @media='print')]/text()"):
        for rule in tinycss2.parse_stylesheet(sheet):
            if rule.type == "qualified-rule" and _STYLE.search(style := tinycss2.serialize(rule.content)):
                selectors = map(str.strip, tinycss2.serialize(rule.prelude).split(","))
                for selector in filter(_SHORT_SELECTOR.fullmatch, selectors):
                    with suppress(cssselect2.SelectorError):  # as a browser does
                        matcher.add_selector(cssselect2.compile_selector_list(selector)[0], style)
    for each in cssselect2.ElementWrapper.from_html_root(page).iter_subtree() if matcher.order else ():
        if time.thread_time() > deadline:
            raise Refusal("material.slow", name=found.name)
        styles = [style for *_, style in matcher.match(each)]
        each.etree_element.set("style", clean(";".join([*styles, each.etree_element.get("style", "")])))


def page_text(found: Found, markup: str) -> str:
    """Returns a page's visible text, and notes what that leaves out."""
    page = page_of(markup)
    if blank_invisible(page, markup):
        found.note("material.hidden_words")
    _apply_style_sheets(found, page)
    if page.xpath("//link[contains(@rel, 'stylesheet')]"):
        found.note("material.linked_styles")
    for body in page.iter("body"):
        body.attrib.clear()  # some pages hide it until their scripts have run
    writer = _Writer(found)
    text = writer.inside(page).replace(_DOWN + _UP, "")  # a number may be raised piece by piece
    text = re.sub(rf"{_UP}(?=[-−+]?\d|[a-z]{_DOWN})", "^", _CENTS.sub(r"\1.\2", text))
    text = re.sub(f"[ {_BREAK}{_GAP}]+", _spacing, re.sub(f"[{_UP}{_DOWN}\xad]", "", text))
    if writer.pictures:
        found.note("material.pictures", count=writer.pictures)
    text = re.sub("(?m)^[\uf0a7\uf0b7]", "-", text)  # Word's bullets
    if re.search("[\ue000-\uf8ff]", text):
        found.note("material.unknown_symbols")
    return text.translate(str.maketrans({_INDENT: "  ", KEPT_SPACE: " ", "\xa0": " ", "\u2011": "-"})).strip()


def _spacing(gap: re.Match[str]) -> str:
    return "\n\n" if _GAP in gap[0] else "\n" if _BREAK in gap[0] else " "


def _flowed(text: str | None) -> str:
    return re.sub(r"[\t\n\r\f\xa0]", " ", text or "")


def _number(element: Any, name: str) -> int:
    return int(value) if (value := element.get(name, "")).isdecimal() else 1


def _indented(text: str, depth: int) -> str:
    text = text.lstrip(" " + _BREAK)
    return text and _INDENT * min(depth, 9) + text


def _on_one_line(cell: str, has_table: bool) -> str:
    """Writes a cell on one line: a table in it in brackets, with `//` between rows, and an arrow for each indent."""
    lines = [line.strip() for line in re.split(f"[{_BREAK}{_GAP}\n]", cell.replace(_INDENT, "↳")) if line.strip()]
    return f"[{' // '.join(lines)}]" if has_table and lines else " ".join(lines)


class _Writer:
    def __init__(self, found: Found) -> None:
        self._found = found
        self._spanned = 0
        self.pictures = 0
        self._merged: set[tuple[Any, int]] = set()  # rows, and the columns in them that a cell above covers
        self._items: dict[Any, count[int]] = {}  # each list's next number

    def inside(self, element: Any, verbatim: bool = False) -> str:
        pieces = [element.text or ""] if verbatim else [_flowed(element.text)]
        for child in element:
            pieces.append(self._element(child, verbatim))
            pieces.append(child.tail or "" if verbatim else _flowed(child.tail))
        return "".join(pieces)

    def _element(self, element: Any, verbatim: bool = False) -> str:
        tag = element.tag
        if not isinstance(tag, str) or _NOT_TEXT.fullmatch(tag) or element.get("type") == "hidden":
            return ""
        style = {name: value.strip() for name, value in _STYLE.findall(element.get("style", "").lower())}
        is_closed = "hidden" in element.attrib or (tag == "dialog" and "open" not in element.attrib)
        is_hidden = is_closed or style.get("display") == "none" or style.get("visibility") == "hidden"
        if is_hidden or tag in ("s", "del", "strike") or "line-through" in style.get("text-decoration", ""):
            if element.text_content().strip():
                self._found.note("material.hidden_words" if is_hidden else "material.struck")
            return ""
        text = self._content(element, verbatim or tag == "pre")
        if tag == "math":
            self._found.note("material.equations")
        if tag == "pre":
            text = text.replace(" ", "\xa0")
        if tag == "sup" or style.get("vertical-align") == "super":
            return _UP + text + _DOWN
        if (tag == "sub" or style.get("vertical-align") == "sub") and len(text.split()) == 1:  # not small print
            return text.translate(LOWERED) if text.strip().isdecimal() else f"_{text}"
        if tag == "section" and "data-depth" in element.attrib:  # a list's item in Word or on a slide
            text = _indented(text, _number(element, "data-depth"))
        if _PARAGRAPH.fullmatch(tag) and element.getparent().tag != "li":
            return _GAP + text + _GAP
        is_initial = len(text) < 3 and text[-1:].isalpha()  # a chapter's large first letter floats too
        is_block = style.get("display") == "block" or (style.get("float") in ("left", "right") and not is_initial)
        if _LINE.fullmatch(tag) or _PARAGRAPH.fullmatch(tag) or is_block:
            return _BREAK + text + _BREAK
        return f" {text} " if tag in ("button", "label", "time", "text", "textarea") else text

    def _content(self, element: Any, verbatim: bool) -> str:
        label = element.get("aria-label") or element.get("alt") or element.get("title")
        match element.tag:
            case "br":
                return "\n" if verbatim else _BREAK
            case "tr":
                return self._row(element)
            case "li":
                return self._item(element)
            case "input" if element.checkable:
                return " [x] " if element.checked else " [ ] "
            case "input":
                return f" {element.get('value', '')} " if element.type != "password" else ""
            case "select":
                options = [
                    each.text_content() + " (chosen)" * ("selected" in each.attrib) for each in element.iter("option")
                ]
                return f" [{_flowed(' / '.join(options))}] "
            case tag if _PICTURE.fullmatch(tag):
                if element.get("width") in ("0", "1"):  # a spacer
                    return ""
                label = label or element.findtext("title")
                self.pictures += not element.get("src", "").startswith("cid:")  # a mail's own are read as attachments
                kind = {"video": "Video", "iframe": "Embedded page"}.get(tag, "Picture")
                return f" [{kind}: {_flowed(label)}] " if label else f" [{kind}] "
        text = self.inside(element, verbatim)
        if not label and element.tag == "i" and element.get("class") and element.getparent().tag == "td":
            label = f"Icon: {element.get('class')}"
        is_icon = label and not text.strip() and len(label) <= LONGEST_LABEL
        return f" [{_flowed(label)}] " if is_icon else text

    def _item(self, item: Any) -> str:
        parent = item.getparent()
        if "value" in item.attrib:
            self._items[parent] = count(_number(item, "value"))
        number = next(self._items.setdefault(parent, count(_number(parent, "start"))))
        text = self.inside(item).lstrip(" " + _BREAK)
        if not text or text.startswith(_INDENT):  # it only holds a deeper list
            return text
        form = _LIST_TYPES.get(parent.get("type"), "decimal") if number < 1_000 else "decimal"
        label = f"{written(number, form)}." if parent.tag == "ol" else "-"
        return _indented(f"{label} {text}", len(list(item.iterancestors("ul", "ol"))) - 1)

    def _row(self, row: Any) -> str:
        cells: list[str] = []
        nesting = set()  # the columns whose cells hold a table
        for cell in row.xpath("*[not(self::form)] | form/*"):
            while (row, len(cells)) in self._merged:
                cells.append("(merged)")
            columns = range(len(cells), len(cells) + min(_number(cell, "colspan"), 100))
            for _, below in zip(range(_number(cell, "rowspan") - 1), row.itersiblings("tr"), strict=False):
                self._merged.update((below, column) for column in columns)
            self._spanned += len(columns) - 1
            if self._spanned + len(self._merged) > MOST_MERGED_CELLS:
                raise Refusal("material.intricate", name=self._found.name)
            if cell.find(".//table") is not None:
                nesting.add(len(cells))
            cells += [self._element(cell) + _flowed(cell.tail), *["(merged)"] * (len(columns) - 1)]
        filled = [cell for cell in cells if cell.strip() not in ("", "(merged)")]
        is_layout = nesting and not row.xpath("ancestor::table[1][@role='table' or thead or tr[1]/th or */tr[1]/th]")
        if not filled or len(cells) == 1 or is_layout:
            return _BREAK.join(filled)
        return " | ".join(_on_one_line(cell, column in nesting) for column, cell in enumerate(cells))
