"""Reads a debate's options as people type them, and expands the groups among its voters."""

import difflib
import re
from collections.abc import Mapping
from typing import Any

from engine.modes import find_mode
from engine.modes.options import Option, checked_options, typed_options
from engine.record.options import DAY, LONGEST_WAIT, Options, Person
from engine.text.plain import clip, fold
from engine.text.words import Refusal
from jobs.service.actor import Actor

People = Mapping[str, Person]
"""Those whom a message mentions, by the `@name` that stands for each in its text."""


_UNITS = {"s": 1, "초": 1, "m": 60, "분": 60, "h": 3_600, "시": 3_600, "d": DAY, "일": DAY, "w": 7 * DAY, "주": 7 * DAY}
UNIT = "seconds?|secs?|minutes?|mins?|hours?|hrs?|days?|weeks?|[smhdw초분일주]|시간"
_AMOUNT = re.compile(rf"(\d{{1,9}}(?:\.\d+)?) ?({UNIT}) ?")
MENTION = r"@[^\s,=]+"


def note_mention(people: dict[str, Person], person: Person, name: str) -> str:
    """Adds a person to `people`, and returns their `@name`. A namesake gets a number."""
    mention = plain = "@" + re.sub(r"[\s,=]+", "_", name)
    number = 1
    while people.setdefault(mention, person).id != person.id:
        number += 1
        mention = f"{plain}_{number}"
    return mention


def duration(text: str) -> float:
    """Reads the likes of 90m, 4h, 1h30m, 3 days or 4시간 as seconds."""
    typed = fold(text)[:100]
    seconds = sum(float(amount) * _UNITS[unit[0]] for amount, unit in _AMOUNT.findall(typed))
    if not seconds or _AMOUNT.sub("", typed):
        raise Refusal("refusal.duration", value=clip(text, 40))
    if seconds > LONGEST_WAIT:
        raise Refusal("refusal.long_duration")
    return seconds


def near(name: str) -> list[str]:
    """Returns the option that a mistyped name was likely meant to be, if there is one."""
    swapped = [option for option in typed_options() if sorted(option) == sorted(name)]
    return swapped or difflib.get_close_matches(name, typed_options(), 1, 0.8)


def read_value(option: Option, text: str, people: People) -> Any:
    """Reads one option's value, or raises a Refusal that says what it takes."""
    typed = fold(text)
    match option.kind:
        case "mode":
            return find_mode(text).name
        case "duration":
            return duration(text)
        case "number" if typed.isdecimal() and len(typed) < 7:
            return int(typed)
        case "flag" if typed in ("", "true", "yes", "on", "false", "no", "off"):
            return typed in ("", "true", "yes", "on")
        case "choice" if (choice := re.sub(r"[\W_]+", "-", typed)) in option.choices:
            return choice
        case "people" if (named := re.findall(MENTION, text)) and all(name in people for name in named):
            return list({people[name].id: people[name] for name in named}.values())
        case "list" if text.strip():
            seated = re.sub(MENTION, lambda mention: _as_speaker(mention[0], people), text)
            return [each.strip() for each in seated.split(",") if each.strip()]
    raise Refusal(
        f"refusal.bad_{option.kind}", name=option.name, value=clip(text, 40), choices=", ".join(option.choices)
    )


def _as_speaker(mention: str, people: People) -> str:
    person = people.get(mention)
    if person and person.group:
        raise Refusal("refusal.group_speaker", group=mention)
    return f"person:{person.id}|{person}" if person else mention


def read_options(typed: Mapping[str, str], people: People, **more: object) -> Options:
    """Reads and checks typed options by name. `more` holds values that need no reading."""
    if unknown := sorted(set(typed) - set(typed_options())):
        known = ", ".join(f"--{name}" for name in near(unknown[0]) or typed_options())
        raise Refusal("refusal.unknown_option", name=clip(unknown[0], 40), options=known)
    values = {name: read_value(typed_options()[name], text, people) for name, text in typed.items()}
    return checked_options(Options.model_validate(values | more))


async def with_groups_expanded(actor: Actor, options: Options) -> Options:
    """Replaces each group among the voters with its members.

    Members who cannot read the channel are left out: they could not vote, and would be sent the question.
    """
    if not any(each.group for each in options.voters):
        return options
    voters: dict[str, Person] = {}
    for named in options.voters:
        people = await actor.channels.readers_among(named, actor.channel) if named.group else [named]
        if not people:
            raise Refusal("refusal.group_empty", group=str(named))
        voters |= {person.id: person for person in people}
    return checked_options(options.model_copy(update={"voters": list(voters.values())}))
