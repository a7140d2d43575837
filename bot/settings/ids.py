"""Reads the policy's lists of ids. Names are not accepted, because whoever took a name would take its rights."""

import re
from typing import Literal, NamedTuple, get_args

from jobs.limits.policy import Policy

IdList = Literal["admins", "channels", "discord_servers"]

_SLACK = r"https://[\w.-]+\.slack(?:-gov)?\.com"
_DISCORD = r"https://(?:\w+\.)?discord(?:app)?\.com"
_REST = r"(?:[/?#].*)?"
_USER = r"([UW][A-Z0-9_]+|[0-9]+)"
_CHANNEL = r"([CGD][A-Z0-9]+|[0-9]+)"
_FORMS: dict[IdList, list[str]] = {
    "admins": [_USER, rf"<@!?{_USER}(?:\|.*)?>", rf"(?:{_SLACK}/team|{_DISCORD}/users)/{_USER}{_REST}"],
    "channels": [
        _CHANNEL,
        rf"<#{_CHANNEL}(?:\|.*)?>",
        rf"{_SLACK}/(?:archives|client/\w+)/{_CHANNEL}{_REST}",
        rf"{_DISCORD}/channels/[^/]+/{_CHANNEL}{_REST}",
    ],
    "discord_servers": ["([0-9]+)", rf"{_DISCORD}/channels/([0-9]+){_REST}"],
}


class Name(NamedTuple):
    """An entry of one of those lists that is not an id, and so matches nothing."""

    setting: IdList
    entry: str

    def __str__(self) -> str:
        return f'{self.setting} under [policy] has "{self.entry}", which is not an id and matches nothing'

    @property
    def bare(self) -> str:
        return self.entry.strip().lstrip("@#")

    def is_one_of(self, *names: str | None) -> bool:
        return self.bare.casefold() in [name.casefold() for name in names if name]


def with_plain_ids(policy: Policy) -> Policy:
    """Turns pasted mentions and links into ids. Names are kept, since an empty list would let everyone in."""
    lists = {name: [id_in(name, entry) or entry for entry in getattr(policy, name)] for name in get_args(IdList)}
    return policy.model_copy(update=lists)


def names_in(policy: Policy) -> list[Name]:
    """Returns the entries of the policy's lists that are not ids."""
    return [Name(name, entry) for name in get_args(IdList) for entry in getattr(policy, name) if not id_in(name, entry)]


def id_in(setting: IdList, entry: str) -> str:
    matches = (re.fullmatch(form, entry.strip()) for form in _FORMS[setting])
    return next((match[1] for match in matches if match), "")
