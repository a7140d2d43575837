"""Works out the numbers that Word shows before clauses and items. It does not save them, yet clauses cite them."""

from collections import defaultdict
from typing import Any

_ON_SLIDES = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}
_ROMAN = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


def setting(elements: list[Any], path: str) -> str:
    """The value of a setting in the first element that has it. One that is there without a value is "on"."""
    for element in elements:
        if (child := element.find(path)) is not None:
            return str(child.get("val", "on"))
    return ""


class ClauseNumbers:
    """Counts a document's numbered paragraphs, in their order."""

    def __init__(self, definitions: list[Any]) -> None:
        self._lists = {each.get("numId"): each for each in definitions if each.tag == "num"}
        self._schemes = {each.get("abstractNumId"): each for each in definitions if each.tag == "abstractNum"}
        self._named = {setting([each], "styleLink"): each for each in definitions if each.find("styleLink") is not None}
        self._counts: defaultdict[Any, dict[int, int]] = defaultdict(dict)  # lists of one scheme count on together
        self._begun: set[tuple[Any, int]] = set()
        self._margins: list[tuple[int, int]] = []  # of the last item and those that it stands under

    def next(self, styled: list[Any]) -> tuple[str, int]:
        """Returns the next paragraph's label and its depth in its list. `styled` is the paragraph, then its styles."""
        margins = self._margins
        self._margins = []
        depth = int(styled[0].xpath("string(pPr/@lvl)") or 0)
        if styled[0].find("pPr/buAutoNum") is not None:
            return _on_a_slide(styled[0], depth), depth
        listed = self._lists.get(setting(styled, "pPr/numPr/numId"))
        if listed is None or (scheme := self._schemes.get(setting([listed], "abstractNumId"))) is None:
            return "-" if depth or styled[0].find("pPr/buChar") is not None else "", depth
        scheme = self._named.get(setting([scheme], "numStyleLink"), scheme)
        levels = {int(level.get("ilvl", 0)): level for level in (*scheme.iter("lvl"), *listed.iter("lvl"))}
        linked = {setting([level], "pStyle"): depth for depth, level in levels.items()}
        depth = int(setting(styled, "pPr/numPr/ilvl") or linked.get(setting(styled, "pPr/pStyle") or "-", 0))
        if depth not in levels:
            return "", 0
        starts = {each: int(setting([level], "start") or 0) for each, level in levels.items()}
        counts = {above: self._counts[scheme].get(above, starts.get(above, 1)) for above in range(min(depth, 9))}
        counts[depth] = self._counts[scheme].get(depth, starts[depth] - 1) + 1
        restart = setting([listed], f"lvlOverride[@ilvl='{depth}']/startOverride")
        if restart and (listed, depth) not in self._begun:
            counts[depth] = int(restart)
        self._begun.add((listed, depth))
        self._counts[scheme] = counts
        label = setting([levels[depth]], "lvlText")
        for each in counts.keys() & levels.keys():
            form = "decimal" if levels[depth].find("isLgl") is not None else setting([levels[each]], ".//numFmt")
            label = label.replace(f"%{each + 1}", written(counts[each], form))
        # A sub-list may be a list of its own that is only set further in, as the style List Bullet 2 is.
        lefts = [left for each in (styled[0], levels[depth], *styled) for left in each.xpath("pPr/ind/@left")]
        margin = (int(lefts[0]) if lefts and lefts[0].isdecimal() else 0, depth)
        is_first = next(styled[0].itersiblings("p", preceding=True), None) is None  # of its cell
        self._margins = [each for each in margins if each < margin and not is_first] + [margin]
        return "-" if setting([levels[depth]], "numFmt") == "bullet" else label, max(depth, len(self._margins) - 1)


def _on_a_slide(paragraph: Any, depth: int) -> str:
    auto = paragraph.find("pPr/buAutoNum")
    number = int(auto.get("startAt", 1))
    for earlier in paragraph.itersiblings("p", preceding=True):
        level = int(earlier.xpath("string(pPr/@lvl)") or 0)
        if level > depth or earlier.find(".//t") is None:
            continue
        if level < depth or earlier.find("pPr/buAutoNum") is None:
            break
        number += 1
    return written(number, _ON_SLIDES.get(auto.get("type", "")[:7], "decimal")) + "."


def written(number: int, form: str) -> str:
    """Writes a number in one of Word's forms, such as lowerLetter or upperRoman."""
    label = "" if form == "none" else str(number).zfill(2 if form == "decimalZero" else 1)
    if form.endswith("Letter"):
        label = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif form.endswith("Roman") and number < 40:
        label = "x" * (number // 10) + _ROMAN[number % 10]
    return label.upper() if form.startswith("upper") else label
