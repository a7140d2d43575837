"""The one user of the terminal and MCP."""

import getpass
from contextlib import suppress
from pathlib import Path

from engine.record.options import Person
from engine.text.plain import clean, fold
from engine.text.words import Refusal
from jobs.service import LOCAL, Actor


def local_actor(workspace: str = LOCAL) -> Actor:
    """Returns the user of this machine as an operator. They have Redis too, so they may see and do everything."""
    name = "you"
    with suppress(OSError, KeyError):
        name = getpass.getuser()
    # Each folder is a channel of its own, so that one client's decisions stay out of another's debates.
    folder = clean(str(Path.cwd())) if workspace == LOCAL else ""
    return Actor(workspace, Person(id=name, name=name), folder, operator=True)


def informants_for(ask: str | None) -> list[Person]:
    """Reads `--ask`, which can name only the user here."""
    if ask is None:
        return []
    if fold(ask) not in ("me", "@me"):
        raise Refusal("refusal.ask_me")
    return [local_actor().person]
