"""Turns DOCX and PPTX, which share most of their markup, into HTML.

Each library that was tried loses a clause's number, a form's answer or a symbol, and does not say so.
"""

import re
from collections.abc import Iterator
from functools import cache, partial
from html import escape
from typing import Any

from engine.materials.files.clause_numbers import ClauseNumbers, setting
from engine.materials.files.colours import WHITE, has_white_pages, ink_and_paper
from engine.materials.files.found import KEPT_SPACE, Found
from engine.materials.files.package import Package
from engine.materials.files.slide import Slide
from engine.materials.files.slide_looks import SWITCHED_OFF, SlideLooks

_UNSHOWN = re.compile(r"del|moveFrom|Fallback|rt|\w+Pr")
_ON = ("on", "1", "true")
_HTML = {
    "tbl": "<table role=table>{}</table>",
    "br": "<br>",
    "cr": "<br>",
    "tab": " ",
    "ptab": " ",
    "noBreakHyphen": "-",
    "imagedata": "<img>",
    "altChunk": "<object></object>",
    "oleObj": "<object></object>",  # a sheet or a file on a slide
    "oMath": "<math>{}</math>",  # from here on, the parts of an equation
    "e": "{} ",
    "num": "({})/",
    "den": "({})",
    "sup": "^({})",
    "sub": "_({})",
    "rad": "√({})",
    "d": "({})",
}


def word_html(found: Found, data: bytes) -> str:
    package = Package(data)
    (main,) = package.related("", "officeDocument")
    styles = {each.get("styleId"): each for each in package.read_related(main, "styles")}
    numbers = ClauseNumbers(package.read_related(main, "numbering"))
    writer = _Writer(found, package, styles, numbers)
    document = package.read(main)
    pieces = [writer.part(main, document)]
    for kind in ("footnotes", "endnotes", "comments"):
        pieces += [writer.part(part) for part in package.related(main, kind)]
    for part, label in _headers_and_footers(package, main, document).items():
        pieces.append(_labelled(label, writer.part(part)))
    return "".join(dict.fromkeys(pieces))  # sections repeat their headers


def _headers_and_footers(package: Package, main: str, document: Any) -> dict[str, str]:
    """Labels the headers and footers that are shown. Word also saves some that are turned off."""
    has_even = setting([package.read(part) for part in package.related(main, "settings")], "evenAndOddHeaders") in _ON
    parts = package.links(main)
    labels: dict[str, str] = {}
    inherited: dict[tuple[str, str], str] = {}  # a section has those of the one before it, unless it sets its own
    for section, is_one_page in _sections(document):
        has_first = setting([section], "titlePg") in _ON
        pages = {"default": " of a section's later pages, if it has any" if has_first else ""}
        if has_first and is_one_page:
            pages.clear()
        if has_first:
            pages["first"] = " of a section's first page"
        if has_even:
            pages["even"] = " of even pages"
        for each in section.xpath("headerReference | footerReference"):
            inherited[each.tag.removesuffix("Reference"), each.get("type", "default")] = parts[each.get("id")]
        for (kind, page), part in inherited.items():
            if page in pages:
                labels.setdefault(part, kind.title() + pages[page])
    return labels


def _sections(document: Any) -> Iterator[tuple[Any, bool]]:
    """Yields each section's settings, and whether it is known to be one page long.

    Word marks where pages broke, but only as far as it had laid them out.
    """
    marks = len(document.findall(".//lastRenderedPageBreak"))
    has_break = False
    for block in document.iterfind("body/*"):
        marks -= len(block.findall(".//lastRenderedPageBreak"))
        has_break |= bool(block.xpath(".//lastRenderedPageBreak | .//br[@type='page'] | .//pageBreakBefore"))
        for section in block.iter("sectPr"):
            yield section, marks > 0 and not has_break
            has_break = False


def slides_html(found: Found, data: bytes) -> str:
    package = Package(data)
    (main,) = package.related("", "officeDocument")
    deck = package.read(main)
    parts = package.links(main)
    people = package.read_related(main, "commentAuthors") + package.read_related(main, "authors")
    authors = {each.get("id"): each.get("name") for each in people}
    pieces = []
    noted: dict[str, list[int]] = {"hidden_slides": [], "blacked_out": [], "hidden_on_slides": []}
    template = cache(package.read)  # slides share their layouts, masters and themes
    for number, listed in enumerate(deck.iterfind("sldIdLst/sldId"), 1):
        part = parts[listed.get("id")]
        looks = SlideLooks(package, part, template)
        if looks.root.get("show") in ("0", "false"):
            noted["hidden_slides"].append(number)
            continue
        slide = Slide(looks)
        if slide.drop_blacked_out():
            noted["blacked_out"].append(number)
        if slide.drop_unseen(deck.find("sldSz")):
            noted["hidden_on_slides"].append(number)
        writer = _Writer(found, package, {}, ClauseNumbers([]))
        writer.authors = authors
        pieces += [f"<p>[Slide {number}]</p>", writer.part(part, looks.root)]
        pieces += map(writer.part, package.related(part, "comments"))
    for key, numbers in noted.items():
        if numbers:
            found.note(f"material.{key}", slides=", ".join(map(str, numbers)))
    spoken = [each for part in package.related(main, "slide") for each in package.related(part, "notesSlide")]
    if any(package.read(part).xpath("//sp[.//ph/@type='body']//t[normalize-space()]") for part in spoken):
        found.note("material.speaker_notes")
    return "".join(pieces)


class _Writer:
    """Writes the parts of a document or a slide as HTML."""

    def __init__(self, found: Found, package: Package, styles: dict[str, Any], numbers: ClauseNumbers) -> None:
        self._found = found
        self._package = package
        self._styles = styles
        self._numbers = numbers
        self._has_white_pages = cache(partial(has_white_pages, package))
        self._links: dict[str, str] = {}
        self._marks: dict[tuple[str, str], int] = {}  # the numbers of footnotes and endnotes
        self._comments: dict[str, int] = {}  # their numbers
        self._due = ""
        self._initial = ""  # a paragraph's large first letter, which Word saves as a paragraph of its own
        self.authors: dict[str, str] = {}  # of a deck's comments, by their ids

    def part(self, name: str, root: Any = None) -> str:
        """`root` is the part's markup, if that is read already."""
        outer = self._links
        self._links = self._package.links(name)
        root = self._package.read(name) if root is None else root
        changes = root.iter("ins", "del", "moveFrom", "moveTo", "cellIns", "cellDel")
        if any(each.getparent().tag != "path" for each in changes):  # a drawing's outline has moves too
            self._found.note("material.tracked_changes")
        markup = self._element(root)
        self._links = outer
        return markup

    def _inside(self, element: Any) -> str:
        return "".join(map(self._element, element))

    def _element(self, element: Any) -> str:
        match tag := element.tag:
            case "t" | "text":
                text = re.sub("^ {2,}", lambda indent: KEPT_SPACE * len(indent[0]), element.text or "")  # as in code
                word, space, rest = escape(text).partition(" ")
                return word + (space and self._due_marks() + space) + rest + self._inside(element)
            case "r":
                return self._run(element)
            case "p" if element.xpath("pPr/framePr[@dropCap != 'none']") and element.xpath("following-sibling::p[1]"):
                self._initial = self._inside(element)
                return ""
            case "p":
                is_deleted = element.xpath("pPr/rPr[del or moveFrom]")
                label, depth = ("", 0) if is_deleted else self._numbers.next(self._styled(element))
                # Not <p>, which could not hold the paragraphs of a text box.
                text = self._initial
                self._initial = ""
                text += self._inside(element) + self._due_marks()
                label = "" if label == "-" and not text else label
                return f"<section data-depth={depth}>{escape(label)} {text}</section>"
            case "tr":
                skipped = "<td></td>" * int(setting([element], "trPr/gridBefore") or 0)
                return f"<tr>{skipped}{self._inside(element)}</tr>" if element.find("trPr/del") is None else ""
            case "tc":
                is_merged = setting([element], "tcPr/vMerge") in ("on", "continue")
                content = "(merged)" if is_merged or element.xpath("@hMerge|@vMerge") else self._inside(element)
                return f"<td colspan={int(setting([element], 'tcPr/gridSpan') or 1)}>{content}</td>"
            case "sym":
                return _symbols(element.get("font", ""), chr(int(element.get("char"), 16)))
            case "symEx":
                return escape(chr(int(element.get("char"), 16)))
            case "checkBox":
                state = setting([element], "checked") or setting([element], "default")
                return "[x]" if state in _ON else "[ ]"
            case "ddList":
                chosen = int(setting([element], "result") or setting([element], "default") or 0)
                return escape("".join(element.xpath("listEntry/@val")[chosen : chosen + 1]))
            case "hyperlink":
                label = self._inside(element)
                is_shown = re.sub("<span hidden>.*?</span>|<s>.*?</s>", "", label)
                return _linked(label, self._links.get(element.get("id"), "")) if is_shown else label
            case "instrText" | "fldSimple":  # Word's older way to write a link
                link = re.match(r'\s*HYPERLINK\s+"(.*?)"', element.get("instr") or element.text or "")
                return _linked(self._inside(element), link[1] if link else "") + " " * bool(link)
            case "footnoteReference" | "endnoteReference":
                key = (tag.removesuffix("Reference"), element.get("id"))
                return f" [{self._marks.setdefault(key, len(self._marks) + 1)}]"
            case "footnote" | "endnote":
                mark = self._marks.get((tag, element.get("id")))
                return _labelled(str(mark), self._inside(element)) if mark else ""
            case "commentReference":
                self._due += f" [Comment {self._comments.setdefault(element.get('id'), len(self._comments) + 1)}]"
            case "comment" | "cm" | "reply":
                return self._comment(element)
            case "sp" | "grpSp" | "graphicFrame" | "pic" if element.xpath(SWITCHED_OFF):
                return f"<div hidden>{self._inside(element)}</div>"
            case "sp" if links := element.xpath("*/cNvPr/hlinkClick/@id"):
                return _linked(self._inside(element), self._links.get(links[0], ""))
            case "cxnSp" | "cNvCnPr" | "custGeom" | "line":  # a line or an arrow between shapes
                self._found.note("material.diagrams")
            case "prstGeom" if "Arrow" in element.get("prst", ""):
                self._found.note("material.diagrams")
            case "pic":
                described = element.xpath("string(*/cNvPr/@descr | ../../../docPr/@descr)")
                return f'<img title="{escape(described)}">'
            case "bgPr" | "spPr" if element.find("blipFill") is not None:
                return "<img>"
            case "chart" if element.get("id"):
                chart = self._package.read(self._links[element.get("id")])
                if chart.find(".//ser//pt") is None:
                    return "<img title=chart>" + _chart(chart)
                self._found.note("material.diagrams")
                return "<div>[Chart]</div>" + _chart(chart)
            case "relIds":  # SmartArt
                self._found.note("material.diagrams")
                return "<div>[Diagram]</div>" + self._inside(self._package.read(self._links[element.get("dm")]))
            case "nary":
                return escape(setting([element], "naryPr/chr") or "∫") + self._inside(element)
        return "" if _UNSHOWN.fullmatch(tag) else _HTML.get(tag, "{}").format(self._inside(element))

    def _due_marks(self) -> str:
        """Takes the comments' marks that waited for the end of a word, so that they split no figure or secret."""
        marks = self._due
        self._due = ""
        return marks

    def _comment(self, comment: Any) -> str:
        """Writes a comment with its author and its number, and then its replies."""
        number = self._comments.get(comment.get("id"))
        author = comment.get("author") or self.authors.get(comment.get("authorId"))
        label = ("Reply" if comment.tag == "reply" else "Comment") + (f" {number}" if number else "")
        words = "".join(self._element(each) for each in comment if each.tag != "replyLst")
        replies = "".join(map(self._comment, comment.iterfind("replyLst/reply")))
        return _labelled(f"{label} by {escape(author)}" if author else label, words) + replies

    def _run(self, run: Any) -> str:
        styles = self._styled(run) + self._styled(next(run.iterancestors("p"), run))[1:]
        # Only their words are written, so that a footnote or a comment that hangs on them goes too.
        if setting(styles, "rPr/vanish") in _ON or self._is_invisible(run, styles):
            return f"<span hidden>{escape(''.join(run.itertext()))}</span>"
        strikes = (setting(styles, "rPr/strike"), setting(styles, "rPr/dstrike"))
        if set(strikes) & set(_ON) or run.xpath("rPr[@strike != 'noStrike']"):
            return f"<s>{escape(''.join(run.itertext()))}</s>"
        text = self._inside(run)
        font = run.xpath("string(rPr/rFonts/@ascii | rPr/latin/@typeface)")
        if re.match("Symbol$|W[ie][nb]g?dings", font) and run.find("t") is not None:
            text = _symbols(font, run.findtext("t"))
        elif symbol_font := run.xpath("string(rPr/sym/@typeface | rPr/rFonts/@hAnsi)"):  # for these letters alone
            text = re.sub("[\uf020-\uf0ff]", lambda letter: _symbols(symbol_font, letter[0]), text)
        link = run.xpath("string(rPr/hlinkClick/@id)")
        if link and link != run.xpath("string(following-sibling::r[1]/rPr/hlinkClick/@id)"):
            text = _linked(text, self._links.get(link, ""))
        if setting(styles, "rPr/vertAlign") == "superscript" or run.xpath("rPr[@baseline > 0]"):
            return f"<sup>{text}</sup>"
        if setting(styles, "rPr/vertAlign") == "subscript" or run.xpath("rPr[@baseline < 0]"):
            return f"<sub>{text}</sub>"
        return text

    def _is_invisible(self, run: Any, styles: list[Any]) -> bool:
        if run.xpath("drawing | pict | object | AlternateContent"):  # these have colours of their own
            return False
        ink, paper = ink_and_paper(run, styles)
        return ink == paper or ((ink, paper) == (WHITE, "page") and self._has_white_pages(run.getroottree().getroot()))

    def _styled(self, element: Any) -> list[Any]:
        """Lists a paragraph or a run, and then the styles that it inherits from."""
        chain = [element]
        name = setting(chain, "pPr/pStyle") or setting(chain, "rPr/rStyle")
        while (style := self._styles.get(name)) is not None and style not in chain:
            chain.append(style)
            name = setting([style], "basedOn")
        return chain


def _linked(markup: str, target: str) -> str:
    is_inner = target.startswith("ppt/")  # a jump to another slide
    return markup if is_inner or escape(target) in markup else f"{markup} ({escape(target)})"


def _labelled(label: str, markup: str) -> str:
    has_words = re.sub("<(?!img).*?>", "", markup).strip()
    return f"<section>[{label}] {re.sub('</?section.*?>', ' ', markup)}</section>" if has_words else ""


def _symbols(font: str, text: str) -> str:
    """Translates letters in a symbol font: in Symbol an m is a μ, and in Wingdings a ü is a tick."""
    from mammoth.docx.dingbats import dingbats

    return escape("".join(chr(dingbats.get((font, ord(each) % 0xF000), ord(each))) for each in text))


def _chart(chart: Any) -> str:
    lines = []
    for series in chart.iter("ser"):
        labels = {point.get("idx"): point.findtext("v") for point in series.xpath("(cat | xVal)//pt")}
        points = [
            f"{labels.get(each.get('idx'), '')}: {each.findtext('v')}" for each in series.xpath("(val | yVal)//pt")
        ]
        lines.append(" | ".join([series.findtext("tx//v", ""), *points]))
    titles = ["".join(title.xpath(".//t/text()")) for title in chart.iter("title")]
    return "".join(f"<div>{escape(line)}</div>" for line in titles + lines)
