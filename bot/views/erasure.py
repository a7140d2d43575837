"""Withdrawing and deleting: what is offered, and what a person is told afterwards."""

from bot.views.actions import Action, Verb
from bot.views.posts import MOST_BUTTONS, Button, Post
from bot.views.words import words_for
from engine.record import events as ev
from engine.record.contributions import Contribution
from engine.record.state import Debate
from engine.text.parts import Part, part
from engine.text.plain import clip
from engine.text.words import Refusal, Words
from jobs.service import Unreadable, Withdrawn

MOST_OFFERED = 25  # a menu's worth


def withdraw_button(say: Words, debate: Debate) -> Button:
    return Button(say("button.withdraw"), Action(Verb.WITHDRAW, debate.id))


def offer_to_withdraw(say: Words, debate: Debate, why: str) -> Post:
    """Offers the Withdraw button. It quotes nothing, since on Discord such an answer can be public."""
    return Post([part("text", say(why))], [withdraw_button(say, debate)])


def contributions_post(say: Words, debate: Debate, said: list[Contribution], most: int = MOST_OFFERED) -> Post:
    found_messages = any(ran.result.messages for ran in debate.all(ev.ToolRan))  # whose they are is not stored
    if not said:
        raise Refusal("refusal.only_found_messages" if found_messages else "refusal.nothing_to_withdraw")
    parts = [part("text", say("withdraw.lead"))]
    buttons = []
    for number, each in enumerate(said[-most:], 1):
        parts.append(part("bullet", f"{number}. {clip(each.text, 200)}"))
        buttons.append(Button(say("button.erase", number=number), Action(Verb.WITHDRAW, debate.id, each.keys[-1])))
    if found_messages:
        parts.append(part("note", say("withdraw.found")))
    if len(buttons) > MOST_BUTTONS:
        return Post(parts, [], buttons, say("button.withdraw"))
    return Post(parts, buttons)


def withdrawn_post(say: Words, withdrawn: Withdrawn) -> Post:
    told = [say("withdraw.done")]
    if withdrawn.was_read:
        told.append(say("withdraw.models"))
    if withdrawn.is_a_reply:
        told.append(say("withdraw.reply"))
    return Post([part("text", " ".join(told)), part("note", say("withdraw.beyond"))])


def confirm_deletion(say: Words, debate: Debate | Unreadable, drawing: int) -> Post:
    if isinstance(debate, Unreadable):
        question = f"{debate.told(say)} {say('unreadable.delete')}"
    else:
        question = say("list.delete", question=clip(debate.question, 150))
    parts = [part("text", question)]
    if drawing:
        parts.append(part("text", say("list.drawing", count=drawing)))
    return Post(parts, [Button(say("button.delete"), Action(Verb.DELETE, debate.id))])


def deleted_post(say: Words, others: int, *, has_posts: bool = True) -> Post:
    parts = [part("text", say("told.deleted" if has_posts else "terminal.deleted"))]
    if others:
        parts.append(part("text", say("told.deleted_elsewhere", count=others)))
    return Post([*parts, part("note", say("withdraw.beyond"))])


def erasure_parts(debate: Debate, erased: ev.Erased) -> list[Part]:
    """Tells the thread that models' posts were removed, without saying who withdrew what."""
    if not erased.by_models_too:
        return []
    return [part("note", words_for(debate)("withdraw.again" if erased.written_again else "withdraw.stands"))]
