"""Turns a model's Markdown into parts. A library finds the blocks, and `parts.inline` reads each line."""

import re
from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from engine.text.parts import Part, PartKind, Span, inline, part
from engine.text.plain import clip

_DOTS = re.compile(r"^([^\S\n]*)[•◦]\s+", re.MULTILINE)  # bullets as chat writes them
# Only between words, so that 2*3*4 and snake_case keep their signs.
_SLANTED = re.compile(r"(?<![\w\\*])(\*|_|~~)(?=[^\s*_])([^*_~\n]{1,300})(?<=[^\s\\])\1(?![A-Za-z0-9_*])")
_ESCAPED = re.compile(r"(\\[^\W_]\S*)|\\([*_$#~|<>\[\]])")  # the first group is a Windows path, which stays whole
_MARKER = r"(?:[-*+]|\d{1,9}[.)])(?!\S)"
_BEFORE_A_FALSE_MARKER = re.compile(
    rf"""^(?:[ \t]*>(?![ ]?(?!{_MARKER})[-+]?[=\d$€£₩]))*+[ \t]*+  # any quotation marks, which "> 50" is not
    (?!(?:[-*][ ]*){{3,}}$)                                        # a rule is no list
    (?: (?=[>+] | \d+\.[ ]+\d\d?\.(?!\d))                          # a sign, or a date such as 3. 1.
      | (?=(?:0\d*|\d{{4,}})[.)] | \d+[.)][ \t]*$)                 # a number that no list item has
      | {_MARKER}[ \t]+(?={_MARKER}|[>\#])                         # an item's own text
    )""",
    re.MULTILINE | re.VERBOSE,
)
_SHIELD = "\ufdd0"  # a noncharacter: the parser takes what follows it for text


@cache
def _parser() -> MarkdownIt:
    # CommonMark's own emphasis fails beside Hangul, and eats the asterisks in arithmetic.
    return MarkdownIt("commonmark", {"html": False, "maxNesting": 100}).enable("table").disable(["inline", "reference"])


def from_markdown(text: str) -> list[Part]:
    text = _DOTS.sub(r"\1- ", re.sub(r"\r\n?", "\n", text))
    tokens = _parser().parse(_BEFORE_A_FALSE_MARKER.sub(rf"\g<0>{_SHIELD}", text))
    lines = text.split("\n")
    for token in tokens:
        token.content = token.content.replace(_SHIELD, "")
        if token.type == "table_open" and token.map:
            token.content = "\n".join(lines[slice(*token.map)])
    tree = SyntaxTreeNode(tokens)
    return [each for node in tree.children for each in _parts(node, "text", 0) if each.text.strip()]


def opening_line(text: str, limit: int = 200) -> str:
    """Returns the start of some prose as one plain line. A label is kept, since it may be the answer itself."""
    opening = ""
    for line, strong in _lines(from_markdown(text[:2_000])):
        opening += f" {line}"
        if line.endswith((":", "：")) or (strong and line.endswith("?")):
            continue
        if not strong or line.endswith((".", "!", "。")):
            break
        opening += ":"
    return first_sentences(opening.rstrip(":"), limit)


def _lines(parts: list[Part]) -> Iterator[tuple[str, bool]]:
    """Yields each line outside a table, and whether it is all bold, as a heading is."""
    for each in parts:
        if each.kind == "table":
            continue
        strong = "".join(span.text for span in each.spans if span.style != "plain")
        for line in filter(None, map(str.strip, each.text.splitlines())):
            yield line, each.kind != "code" and line in strong


def first_sentences(text: str, limit: int) -> str:
    """As many whole sentences as fit in `limit` characters, or else the start of the first."""
    line = " ".join(text.split())
    ends = [match.end() for match in re.finditer(r"[.!?。](?= |$)", line[: limit + 1]) if match.end() <= limit]
    return line[: ends[-1]] if ends and len(line) > limit else clip(line, limit)


def _parts(node: SyntaxTreeNode, kind: PartKind, depth: int) -> Iterator[Part]:
    match node.type:
        case "paragraph" | "heading":
            yield part(kind, _spans(node.children[0].content, strong=node.type == "heading"))
        case "fence" | "code_block":
            yield part("code", node.content.strip("\n"))
        case "blockquote":
            yield from (each for child in node.children for each in _parts(child, "quote", depth))
        case "table":
            yield _table(node)
        case "bullet_list" | "ordered_list":
            counted = all(item.info == "1" for item in node.children)  # Markdown's way to say "number these"
            for position, item in enumerate(node.children, 1):
                yield from _item(item, position if counted else int(item.info or 0), depth)


def _table(node: SyntaxTreeNode) -> Part:
    """Makes a table's part. If a row has more cells than the header, which the parser drops, it is shown as code."""
    rows = [[cell.children[0].content for cell in row.children] for group in node.children for row in group.children]
    kept = "".join(cell for row in rows for cell in row)
    if sum(map(str.isalnum, kept)) < sum(map(str.isalnum, node.content)):
        return part("code", node.content)
    return Part(kind="table", rows=[[_plain(cell) for cell in row] for row in rows])


def _item(item: SyntaxTreeNode, number: int, depth: int) -> Iterator[Part]:
    if number and not (item.children and item.children[0].type == "paragraph"):
        yield part("text", f"{number}.")
    for position, child in enumerate(item.children):
        if position == 0 and child.type == "paragraph":
            yield Part(kind="bullet", spans=_spans(child.children[0].content), number=number, indent=depth)
        else:
            yield from _parts(child, "text", depth + 1)


def _plain(text: str) -> str:
    return "".join(span.text for span in _spans(text))


def _spans(text: str, *, strong: bool = False) -> list[Span]:
    spans = []
    for span in inline(text, strong=strong):
        if span.style not in ("plain", "bold"):
            spans.append(span)
            continue
        start = 0
        for match in _SLANTED.finditer(span.text):
            spans.append(Span(text=_ESCAPED.sub(r"\1\2", span.text[start : match.start()]), style=span.style))
            spans.append(Span(text=match[2], style="strike" if match[1] == "~~" else "italic"))
            start = match.end()
        spans.append(Span(text=_ESCAPED.sub(r"\1\2", span.text[start:]), style=span.style))
    return [span for span in spans if span.text]
