"""What the ballot, the report, the record and the lists say once people have voted."""

import re

import pytest

from bot.views import forms, lists
from bot.views.exports import export
from bot.views.votes import ballot_post, counts
from bot.views.words import Wording
from engine.new_debate import plan
from engine.record import ballots
from engine.record import events as ev
from engine.record.decision_text import account
from engine.record.options import DAY, Person
from engine.record.speakers import Lineup, SpeakerRef
from engine.record.state import Debate
from engine.record.turns import Brief
from engine.record.verdict import Verdict
from jobs.service import Found, Listed

ANA, BO = Person(id="ana"), Person(id="bo")
ALIKE = [f"Move the whole billing system to Postgres {when}" for when in ("now", "after the audit")]


def voted(*choices, options=("REST", "GraphQL"), language="en"):
    opened = ev.Opened(question="어느 쪽?", asker=ANA, language=language)
    said = {"answer": "모델의 말", "decision": "첫째 안", "choice": options[0], "alternatives": list(options)}
    events = [
        plan(opened, Lineup(models=[SpeakerRef(name="first", family="one")]), "quick"),
        ev.Briefed(step="brief", brief=Brief(decision=opened.question, options=list(options))),
        ev.Ruled(verdict=Verdict(**said), deadline=opened.at + DAY),
    ]
    for number, choice in enumerate(choices):
        events.append(ev.VoteCast(ballot=ballots.DECISION, voter=Person(id=str(number)), choice=choice))
    return Debate(opened, events)


def closed(*choices, **more):
    debate = voted(*choices, **more)
    debate.apply(ev.VoteClosed(by=ANA))
    return debate


def text(post):
    return "\n".join(each.text for each in post.parts)


def exported(debate, format_):
    return export(debate, format_).data.decode()


def test_options_that_would_look_alike_are_numbered_and_listed_in_full():
    debate = voted("0", "1", "1", options=ALIKE)
    ballot = ballots.ballots(debate)[-1]
    assert counts(debate, ballot) == f"1. {ALIKE[0]}: 1 · 2. {ALIKE[1]}: 2"
    unvoted = voted(options=ALIKE)
    post = ballot_post(unvoted, ballot)
    assert [each.label[:7] for each in post.buttons] == ["1. Move", "2. Move", "Defer"]
    assert f"1. {ALIKE[0]}: recommended\n2. {ALIKE[1]}" in text(post)
    for form in (forms.yes_if(Wording(), debate, ballot, None), forms.settle(Wording(), debate, undecided=True)):
        assert form.fields[0].options["1"] == f"2. {ALIKE[1]}"


@pytest.mark.parametrize("format_", ["html", "madr"])
@pytest.mark.parametrize(("votes", "outcome"), [(["1"], "GraphQL"), (["defer"], "Deferred"), (["0", "1"], "Undecided")])
def test_an_answer_that_the_team_did_not_take_comes_after_the_outcome_and_is_labelled(format_, votes, outcome):
    page = exported(closed(*votes), format_)
    assert page.index(outcome) < re.search("The models.{1,5} answer", page).start() < page.index("모델의 말")


def test_the_record_states_the_outcome_once():
    for choice in "01":
        assert len(re.findall("Chosen option|Outcome:", exported(closed(choice), "madr"))) == 1


def test_the_record_says_when_the_answer_was_revised():
    debate = voted()
    assert "revised" not in exported(debate, "madr")
    turned = debate.verdict.model_copy(update={"choice": "GraphQL", "answer": "Use GraphQL."})
    debate.apply(ev.Revised(verdict=turned, at=10.5 * DAY))
    debate.apply(ev.Revised(verdict=turned, at=20.5 * DAY))
    assert re.search(r"revised on 1970.?-01.?-11\. The models first recommended REST", exported(debate, "madr"))


@pytest.mark.parametrize("choice", ["0", "1", "defer"])
def test_a_korean_record_has_only_its_headings_in_english(choice):
    weighed = [{"option": "가", "pros": ["쉽다"], "cons": ["느리다"]}]
    debate = closed(choice, options=("가", "나"), language="ko")
    debate.verdict.options = Verdict(decision="", choice="", options=weighed).options
    body = exported(debate, "madr").partition("\n---\n")[2]
    assert "쉽다" in body and set(re.findall("[A-Za-z]+", re.sub("(?m)^##.*", "", body))) <= {"ana", "quick"}


def test_lists_and_models_hear_the_same_of_a_decision():
    def told():
        return text(lists.decisions(Wording(), Found([Listed(debate, "")]))), account(debate)

    debate = closed("0")
    debate.apply(ev.Settled(by=ANA, sentence="REST it is."))
    assert all("REST it is." in each for each in told())
    debate.apply(ev.CloseUndone(by=ANA, choice="0", deadline=debate.deadline))
    assert not any("REST it is." in each or "Owner" in each for each in told())

    debate.apply(ev.VoteClosed(by=ANA))
    debate.apply(ev.Assigned(by=ANA, owner=BO))
    debate.apply(ev.Reviewed(by=BO, progress="failed"))
    for each in told():
        assert "REST it is." not in each and "owner: bo" in each.lower() and Wording()("progress.failed") in each
        assert "check on" not in each.lower()

    debate = closed("defer")
    debate.apply(ev.Linked(later=[ev.Rival(id="later1", choice="GraphQL", answer="replaces")]))
    assert all("later1" in each for each in told())
