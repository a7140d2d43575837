"""Posts, buttons and forms, described without any platform."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from bot.views.actions import Action, Verb
from bot.views.words import words_for
from engine.record.state import Debate
from engine.record.verdict import Chart
from engine.text.parts import Part, part

MOST_BUTTONS = 5  # Slack's web client folds away any more
Values = dict[str, list[str]]
"""A submitted form. Each person who was picked comes as an id and then a name, and a file as an Attachment's JSON."""


OnPosted = Callable[[str, str], Awaitable[None]]
"""A callback that is given the channel and the id of a message or file, if that was posted where it stays."""


async def _unnoted(channel: str, message: str) -> None:
    pass


@dataclass(frozen=True)
class Button:
    label: str
    action: Action
    primary: bool = False


@dataclass(frozen=True)
class Post:
    parts: list[Part]
    buttons: list[Button] = field(default_factory=list)
    menu: list[Button] = field(default_factory=list)
    menu_label: str = ""
    on_posted: OnPosted = _unnoted
    chart: Chart | None = None  # drawn in place of its caption, which is among the parts


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    kind: Literal["line", "text", "choice", "choices", "person", "people", "files"] = "text"
    options: dict[str, str] = field(default_factory=dict)  # value to label
    initial: str = ""  # for a person, their id
    hint: str = ""
    optional: bool = False
    longest: int = 3_000
    chosen: list[str] = field(default_factory=list)  # what `initial` is to the other kinds, for "choices"


@dataclass(frozen=True)
class Form:
    action: Action
    title: str
    fields: list[Field]
    readers: str  # who will see what is typed in it; empty only if nothing can be


@dataclass(frozen=True)
class File:
    name: str
    data: bytes
    on_posted: OnPosted = _unnoted


Reply = Post | Form | File | None
"""What the one person who acted gets back."""


def plain(text: str) -> Post:
    return Post([part("text", text)])


def in_workspace(post: Post, workspace: str) -> Post:
    """Makes a post's buttons work in a direct message, which on Discord belongs to no server."""
    buttons = [replace(each, action=each.action.about(workspace)) for each in post.buttons]
    menu = [replace(each, action=each.action.about(workspace)) for each in post.menu]
    return replace(post, buttons=buttons, menu=menu)


def first(values: Values, name: str) -> str:
    return next(iter(values.get(name) or ()), "")


def button(debate: Debate, label: str, verb: Verb, subject: str = "", *, primary: bool = False) -> Button:
    """Makes a button for the debate. `label` is a key in words.toml."""
    return Button(words_for(debate)(label), Action(verb, debate.id, subject), primary)


def with_controls(debate: Debate, parts: list[Part], buttons: list[Button], menu: Sequence[Button] = ()) -> Post:
    """Makes a post with buttons and a menu. Buttons for which there is no room go first in the menu."""
    return Post(parts, buttons[:MOST_BUTTONS], [*buttons[MOST_BUTTONS:], *menu], words_for(debate)("button.more"))


def export_menu(debate: Debate) -> list[Button]:
    offered = {"html": True, "madr": debate.verdict, "json": True, "files": debate.documents}
    return [button(debate, f"export.{name}", Verb.EXPORT, name) for name, possible in offered.items() if possible]
