"""The one user of the terminal and MCP."""

import getpass
from contextlib import suppress

from engine.record.options import Person
from jobs.service import LOCAL, Actor


async def _everywhere(channel: str) -> bool:
    return True


def local_actor(workspace: str = LOCAL) -> Actor:
    """Whoever has the command line has Redis too, so they see and may do everything."""
    name = "you"
    with suppress(OSError, KeyError):
        name = getpass.getuser()
    return Actor(workspace, Person(id=name, name=name), sees_elsewhere=_everywhere, operator=True)
