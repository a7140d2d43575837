"""A debate's buttons."""

from collections.abc import Sequence

from bot.views.actions import Action, Verb
from bot.views.posts import Button, Post
from bot.views.words import words_for
from engine.record.state import Debate
from engine.text.parts import Part

MOST_BUTTONS = 5  # Slack's web client folds away any more


def button(debate: Debate, label: str, verb: Verb, subject: str = "", *, primary: bool = False) -> Button:
    """`label` is a key of the catalogue."""
    return Button(words_for(debate)(label), Action(verb, debate.id, subject), primary)


def with_controls(debate: Debate, parts: list[Part], buttons: list[Button], menu: Sequence[Button] = ()) -> Post:
    """Buttons for which there is no room lead the menu."""
    return Post(parts, buttons[:MOST_BUTTONS], [*buttons[MOST_BUTTONS:], *menu], words_for(debate)("button.more"))


def export_menu(debate: Debate) -> list[Button]:
    offered = {"html": True, "madr": debate.verdict, "json": True, "files": debate.documents}
    return [button(debate, f"export.{name}", Verb.EXPORT, name) for name, possible in offered.items() if possible]
