"""How to reach a connector's server, and what is read from it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote

from engine.text.plain import clean, clip
from engine.text.secrets import REMOVED, redact

LONGEST_TEXT = 300_000  # characters
SHORTEST_SECRET = 6  # hiding a shorter value, such as "true", would only damage the text


class Unreachable(Exception):
    """A server gave no usable answer. The message is Moot's own, and `said` is the server's, for the doctor alone."""

    def __init__(self, why: str, said: str = "") -> None:
        super().__init__(why)
        self.said = said


@dataclass(frozen=True)
class Answer:
    text: str
    is_error: bool = False


@dataclass(frozen=True, repr=False)
class Server:
    command: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    url: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    secrets: Sequence[str] = ()  # the values in all this that came from the environment
    fault: str = ""  # in its settings, which keeps it from being tried

    def without_secrets(self, text: str, longest: int = LONGEST_TEXT) -> str:
        """Returns the start of a server's text, less its own secrets and anything that looks like one."""
        text = clean(text[: 2 * LONGEST_TEXT])
        for secret in sorted(self.secrets, key=len, reverse=True):
            if len(secret) >= SHORTEST_SECRET:
                for written in (secret, json.dumps(secret)[1:-1], quote(secret, safe="")):
                    text = text.replace(written, REMOVED)
        text = redact(text[:LONGEST_TEXT])[0]
        return text if len(text) <= longest else clip(text, longest)
