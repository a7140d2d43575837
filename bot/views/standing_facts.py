"""Standing facts and past decisions: in `/moot context`, in its form, and under a brief."""

from bot.views.actions import Action, Verb
from bot.views.posts import Button, Field, Form, Post
from bot.views.words import words_for
from engine.record.standing_facts import StandingFact
from engine.record.state import Debate
from engine.text.parts import Part, bold, link, part
from engine.text.plain import clip
from engine.text.words import Words
from jobs.service import MOST_FACT_CHARACTERS, MOST_FACTS, FactsHere

CHANNEL = "channel"
WORKSPACE = "workspace"
REMOVE = "remove"
ERASE = "erase"
FACTS_IN_THREAD = 4  # Details has the rest


def facts_post(say: Words, facts: FactsHere) -> Post:
    parts = [part("heading", say("standing.title"))]
    for title, kept in (("standing.channel", facts.of_channel), ("standing.workspace", facts.of_workspace)):
        if kept:
            parts.append(part("text", bold(say(title))))
            parts += [part("bullet", f"{fact.text} ({fact.by})") for fact in kept]
    if not facts.all:
        parts.append(part("text", say("standing.none")))
    if facts.withheld:
        parts.append(part("note", say("material.facts_withheld")))
    parts.append(part("note", say("standing.about", most=MOST_FACTS, characters=f"{MOST_FACT_CHARACTERS:,}")))
    menu = [Button(clip(fact.text, 70), Action(Verb.FACT, fact.id)) for fact in facts.all]
    return Post(parts, [Button(say("button.add_fact"), Action(Verb.FACT))], menu, say("button.change_fact"))


def fact_form(say: Words, fact: StandingFact | None = None, everywhere: bool = False) -> Form:
    places = {CHANNEL: say("standing.channel"), WORKSPACE: say("standing.workspace")}
    if fact:
        places[REMOVE] = say("standing.remove")
        places[ERASE] = say("standing.erase")
    fields = [
        Field("text", say("standing.fact"), initial=fact.text if fact else "", longest=MOST_FACT_CHARACTERS),
        Field("place", say("standing.place"), "choice", places, WORKSPACE if everywhere else CHANNEL),
    ]
    return Form(Action(Verb.FACT, fact.id if fact else ""), say("standing.title"), fields, say("readers.fact"))


def remembered(debate: Debate, *, whole: bool) -> list[Part]:
    """Lists, under a brief, the standing facts and past decisions that the debate was given."""
    say = words_for(debate)
    parts = []
    if facts := debate.standing:
        shown = facts if whole else facts[:FACTS_IN_THREAD]
        parts.append(part("text", bold(say("standing.title"))))
        parts += [part("bullet", fact.text if whole else clip(fact.text, 100), f" ({fact.by})") for fact in shown]
        if len(shown) < len(facts):
            parts.append(part("note", say("standing.more", count=len(facts) - len(shown))))
        if debate.brief and any(change.kind != "option" for change in debate.brief.changes):
            parts.append(part("note", say("standing.overridden")))
    if gone := len(debate.recalled.facts) - len(facts):
        parts.append(part("note", say("standing.gone", count=gone)))
    if past := debate.recalled.decisions:
        parts.append(part("text", bold(say("standing.past"))))
        parts += [part("bullet", link(source.title, source.url)) for source in past]
    return parts
