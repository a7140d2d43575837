"""Splits a typed command into its question and its options.

Options stand before or after the question. Anything that looks like one in its middle belongs to the question, which
may well be about a compiler flag.
"""

import re
from dataclasses import dataclass

from engine.record.options import LONGEST_QUESTION, Options
from engine.text.plain import DASHES, clean
from engine.text.words import Refusal
from jobs.service import MENTION, UNIT, Option, People, near, read_options, read_value, typed_options

_FLAG = re.compile(rf"(?<!\S)(?P<dash>{DASHES})(?P<name>[A-Za-z][\w-]{{0,40}})(?P<equals> ?= ?|(?!\S))")
_QUOTED = r"""["“”„'‘’](?P<quoted>[^"“”„'‘’]*)["“”„'‘’](?!\S)"""
_VALUES = {
    "people": rf"{MENTION}(?:[\s,]+{MENTION})*",
    "duration": rf"\S+(?: (?i:{UNIT})(?!\S))?",
    "list": r"(?:\S+, )*\S+",
}
_JOINING = re.compile(r"\s*(?:or|vs\.?|versus|and|is|in|for|on|with)\b|\s*[가-힣]", re.IGNORECASE)
_ALIASES = {"practice": "practise"}


@dataclass(frozen=True)
class _Flag:
    name: str
    option: Option | None
    value: str
    end: int


def parse(text: str, people: People) -> tuple[str, Options]:
    if len(text := clean(text).strip()) > 4 * LONGEST_QUESTION:
        raise Refusal("refusal.long_question", length=f"{len(text):,}", limit=f"{LONGEST_QUESTION:,}")
    flags: list[_Flag] = []
    while (flag := _flag_at(text, 0)) and _leads(text, flag):
        flags.append(flag)
        text = text[flag.end :].lstrip()
    for candidate in _FLAG.finditer(text):
        question = text[: candidate.start()].rstrip()
        if (run := _run_to_end(text, candidate.start())) and _trails(question, run, people):
            text = question
            flags = flags + run
            break
    return _unquoted(text), read_options({flag.name: flag.value for flag in flags}, people)


def _flag_at(text: str, at: int) -> _Flag | None:
    """Reads the flag at this position with its value, if there is one."""
    if not (match := _FLAG.match(text, at)):
        return None
    name = _ALIASES.get(match["name"].lower(), match["name"].lower())
    option = typed_options().get(name)
    rest = text[match.end() :].lstrip()
    if not option and match["dash"] != "--" and not near(name):
        return None  # a dash in a sentence
    if (option and option.kind == "flag" and not match["equals"]) or not rest or _FLAG.match(rest):
        return _Flag(name, option, "", match.end())
    bare = _VALUES.get(option.kind, r"\S+") if option else r"\S+"
    value = re.match(rf"{_QUOTED}|(?P<bare>{bare}|\S+)", rest)
    assert value
    return _Flag(name, option, value["quoted"] or value["bare"] or "", len(text) - len(rest) + value.end())


def _leads(text: str, flag: _Flag) -> bool:
    """Whether a flag at the start is meant for Moot. It is not in "--no-verify or hooks?"."""
    after_name = text[len(text.split()[0]) :]
    if flag.option and (flag.option.kind == "flag" or "=" in text.split()[0]):
        return not re.match(r"\s*(?:or|vs\.?|versus)\b", after_name)
    return bool(flag.option and flag.option.kind == "duration") or not _JOINING.match(after_name)


def _run_to_end(text: str, at: int) -> list[_Flag]:
    """Reads the flags from this position on. Returns none unless they reach the end of the text."""
    run: list[_Flag] = []
    while at < len(text):
        if len(run) > len(typed_options()) or not (flag := _flag_at(text, at)):
            return []
        run.append(flag)
        at = len(text) - len(text[flag.end :].lstrip())
    return run


def _trails(question: str, run: list[_Flag], people: People) -> bool:
    """Whether flags at the end are meant for Moot."""
    head = run[0]
    if any(flag.value.lower() in ("or", "vs", "and") for flag in run):
        return False
    if question.rstrip("\"”'’").endswith(("?", "？")):
        return True
    if head.option and head.value.endswith("?"):  # "Should we build with --mode production?"
        try:
            read_value(head.option, head.value, people)
        except Refusal:
            return False
    return bool(head.option or (near(head.name) and not head.value.endswith("?")))


def _unquoted(text: str) -> str:
    """Removes quotation marks around the whole question, and keeps any within it."""
    whole = re.fullmatch(r"[\"“„]([^\"“”„]+)[\"”“]", text)
    return whole[1].strip() if whole else text
