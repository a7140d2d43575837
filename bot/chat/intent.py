"""What someone who writes to the bot wants, in English or Korean. No model is asked."""

import re
from enum import Enum, auto
from importlib.resources import files
from tomllib import loads

from engine.text.plain import CJK, fold

_LISTS = loads((files(__package__) / "intent.toml").read_text("utf-8"))
LONGEST_COURTESY = 120
LEAST_WORDS = 5  # in a question that names no choice
LEAST_SYLLABLES = 12  # the same, in Korean, Chinese or Japanese


class Intent(Enum):
    DEBATE = auto()
    LOOK_UP = auto()
    THANKS = auto()
    GREETING = auto()
    HELP = auto()
    UNSURE = auto()


def _phrases(name: str) -> re.Pattern[str]:
    return re.compile("|".join(_LISTS[name].strip().splitlines()))


def _words(name: str) -> re.Pattern[str]:
    return re.compile("|".join(_LISTS[name].split()))


_THANKS, _GREETING, _FILLER = map(_words, ("thanks", "greeting", "filler"))
_HELP, _LOOK_UP, _CHOICE, _VAGUE, _ASKS = map(_phrases, ("help", "look_up", "choice", "vague", "asks"))
_EMOJI = re.compile(r"<a?:\w+:\d+>|:[a-z+-][\w+-]*:|:100:")
_WHAT_FOR = re.compile(r"(?<=\bfor )(?:all )?(?:the|your) [a-z]+\W*$")


def intent_of(typed: str) -> Intent:
    text = _folded(typed)
    if courtesy := _courtesy(text):
        return courtesy
    if _HELP.fullmatch(text.rstrip("?!. ")):
        return Intent.HELP
    if _LOOK_UP.search(text):
        return Intent.UNSURE if _CHOICE.search(text.replace(" or ", " ").replace(" vs", "")) else Intent.LOOK_UP
    if _CHOICE.search(text):
        return Intent.DEBATE
    is_full = len(text.split()) >= LEAST_WORDS or len(re.findall(f"[{CJK}]", text)) >= LEAST_SYLLABLES
    return Intent.DEBATE if "?" in text and is_full and not _VAGUE.search(text) else Intent.UNSURE


def asks(typed: str) -> bool:
    """Whether it is a question of any kind."""
    return bool(_ASKS.search(_folded(typed)))


def _folded(typed: str) -> str:
    return " ".join(_EMOJI.sub("👍", fold(typed)).replace("’", "'").split())


def _courtesy(text: str) -> Intent | None:
    """Only where there is nothing else: "thanks, but we are three" says something."""
    if not text or len(text) > LONGEST_COURTESY:
        return None
    words = [word for word in re.findall(r"[\w']+", _WHAT_FOR.sub("", text)) if not _FILLER.fullmatch(word)]
    if words and all(_GREETING.fullmatch(word) for word in words):
        return Intent.GREETING
    if "?" in text or (not words and re.search(r"\w", text)):
        return None
    return Intent.THANKS if all(_THANKS.fullmatch(word) or _GREETING.fullmatch(word) for word in words) else None
