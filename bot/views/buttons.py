"""A debate's buttons."""

from bot.views.actions import Action, Verb
from bot.views.posts import Button
from bot.views.words import words_for
from engine.record.state import Debate


def button(debate: Debate, label: str, verb: Verb, subject: str = "", *, primary: bool = False) -> Button:
    """`label` is a key of the catalogue."""
    return Button(words_for(debate)(label), Action(verb, debate.id, subject), primary)


def export_menu(debate: Debate) -> list[Button]:
    offered = {"html": True, "madr": debate.verdict, "json": True, "files": debate.documents}
    return [button(debate, f"export.{name}", Verb.EXPORT, name) for name, possible in offered.items() if possible]
