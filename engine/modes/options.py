"""The options that an asker may set: those of every debate, and those that modes declare."""

from dataclasses import dataclass
from functools import cache
from typing import Literal, get_args

from engine.modes import all_modes, find_mode
from engine.record.options import MOST_INFORMANTS, MOST_ROUNDS, MOST_SPEAKERS, MOST_VOTERS, Options
from engine.text.plain import clean
from engine.text.secrets import redact
from engine.text.words import Refusal

Kind = Literal["mode", "number", "duration", "choice", "flag", "people", "list", "text"]
LONGEST_TEXT = 40_000


@dataclass(frozen=True)
class Option:
    name: str
    kind: Kind
    most: int = 0  # of a number, or of a list's items
    choices: tuple[str, ...] = ()
    chat_only: bool = False


_COMMON = (
    Option("mode", "mode"),
    Option("rounds", "number", most=MOST_ROUNDS),
    Option("wait", "duration"),
    Option("vote", "duration"),
    Option("ask", "people", most=MOST_INFORMANTS, chat_only=True),
    Option("voters", "people", most=MOST_VOTERS, chat_only=True),
    Option("quorum", "number", most=999_999, chat_only=True),
    Option("hidden", "flag", chat_only=True),
    Option("anonymous", "flag", chat_only=True),
    Option("search", "flag"),
    Option("history", "flag", chat_only=True),
    Option("speakers", "list", most=MOST_SPEAKERS),
)


@cache
def all_options() -> dict[str, Option]:
    """Returns the options by name. Every mode accepts them all, and ignores those that are another mode's."""
    options = list(_COMMON)
    for mode in all_modes().values():
        for name, declared in mode.options.model_fields.items() if mode.options else ():
            if choices := get_args(declared.annotation):
                options.append(Option(name, "choice", choices=choices))
            else:
                options.append(Option(name, "flag" if declared.annotation is bool else "text"))
    return {option.name: option for option in options}


@cache
def typed_options() -> dict[str, Option]:
    """Returns the options that fit in a command. A text comes from a file instead."""
    return {name: option for name, option in all_options().items() if option.kind != "text"}


def checked_options(options: Options) -> Options:
    """Returns the options with the mode under its own name and texts cleaned. Refuses a value out of range."""
    checked = options.model_copy()
    for name, option in all_options().items():
        if (value := getattr(options, name, None)) is None:
            continue
        if option.kind == "mode":
            checked.mode = find_mode(value).name
        elif option.kind == "number" and not 1 <= value <= option.most:
            raise Refusal("refusal.out_of_range", name=name, most=f"{option.most:,}")
        elif option.kind in ("people", "list") and len(value) > option.most:
            raise Refusal("refusal.too_many", name=name, count=len(value), most=option.most)
        elif option.kind == "text":
            if len(value) > LONGEST_TEXT:
                raise Refusal("refusal.long_text", length=f"{len(value):,}", limit=f"{LONGEST_TEXT:,}")
            setattr(checked, name, redact(clean(value))[0])
    counted = options.voters and not any(each.group for each in options.voters)
    if counted and options.quorum and options.quorum > len(options.voters):
        raise Refusal("refusal.quorum", quorum=options.quorum, voters=len(options.voters))
    return checked
