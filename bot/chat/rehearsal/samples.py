"""The samples that a rehearsal posts: each kind of post, form and file, from a debate that never took place."""

import io
import time
from dataclasses import dataclass, replace

from PIL import Image, ImageDraw

from bot.views import exports, forms, private_answers
from bot.views.actions import Action, Verb
from bot.views.card import card
from bot.views.channels import settings_form, settings_post
from bot.views.chart import caption
from bot.views.direct import Direct, direct_post
from bot.views.outcome import closed_post, confirm_close
from bot.views.posts import File, Form, Post
from bot.views.standing_facts import fact_form, facts_post
from bot.views.thread import thread
from bot.views.votes import voted_post
from bot.views.words import words_for
from engine.new_debate import plan
from engine.record import ballots
from engine.record import events as ev
from engine.record.decision import decision
from engine.record.options import DAY, Person
from engine.record.speakers import Failure, Lineup, SpeakerRef
from engine.record.standing_facts import StandingFact
from engine.record.state import Debate
from engine.record.turns import Brief, Claim, Speech
from engine.record.verdict import Chart, Position, Unresolved, Verdict
from engine.text.parts import part
from jobs.service import ChannelSettings, FactsHere, Offer, Worded

NOTICE = "This is a rehearsal by moot doctor. No model was asked, and it will be deleted in a moment."
ASKER = Person(id="rehearsal", name="Rehearsal")
OFFER = Offer(Lineup(models=[SpeakerRef(name="first", family="one"), SpeakerRef(name="second", family="other")]))
OPTIONS = ["REST", "GraphQL"]
FACT = StandingFact(text="Our partners use Java.", by=ASKER)
SETTINGS = ChannelSettings(default_mode="quick", modes=["quick", "cross-model"])
ANSWER = """\
Use **REST**, as [RFC 9110](https://www.rfc-editor.org/rfc/rfc9110) describes it. 한국어도 **그대로** 보입니다.

1. Publish the `orders` resource.
   - Cache it for a minute.
2. Count the calls for each screen.

```http
GET /orders?limit=20
```

| Option | Caching |
|---|---|
| REST | built in |
| GraphQL | by hand |

> Partners know it already.
"""


@dataclass(frozen=True)
class Samples:
    """Posts and forms by the name that a finding gives them."""

    cards: dict[str, Post]  # the channel message: post the first, and edit it into each of the others
    replies: dict[str, Post]  # in its thread
    forms: dict[str, Form]
    files: dict[str, File]


def samples() -> Samples:
    opened = ev.Opened(id="rehearsal", question="Rehearsal: REST or GraphQL for the partner API?", asker=ASKER)
    brief = Brief(decision=opened.question, options=OPTIONS, constraints=["It ships in March."])
    briefed = ev.Briefed(step="brief", brief=brief)
    first_round = ev.RoundClosed(step="round", number=1, title="Round 1", speeches=[_speech(each) for each in OPTIONS])
    asked = ev.PersonAsked(step="ask", who=ASKER, question="Who calls it?", deadline=time.time() + DAY)
    ruled = ev.Ruled(verdict=_verdict(), deadline=time.time() + DAY)
    vote = ev.VoteCast(ballot=ballots.DECISION, voter=ASKER, choice="0", reason="Simpler.", condition="We cache it.")
    rewritten = _verdict().model_copy(update={"answer": "Use **REST**, with one call for each screen."})
    revised = ev.Revised(verdict=rewritten, remark="Partners need no nested data.")
    review = ev.ReviewAsked()
    closed = ev.VoteClosed(by=ASKER)
    failed = ev.Failed(failures=[Failure(kind="timeout", speaker="first")], replaceable=True)

    running = Debate(opened, [plan(opened, OFFER.lineup, "cross-model"), briefed, first_round])
    asking = _then(running, asked)
    voting = _then(running, ruled, vote)
    stopped = _then(running, failed)
    decided = _then(voting, closed)
    cards = {
        "running card": running,
        "stopped card": stopped,
        "voting card": voting,
        "decided card": decided,
    }
    replies = {
        "brief": (running, briefed.key),
        "round": (running, first_round.key),
        "question to a person": (asking, asked.key),
        "verdict": (voting, ruled.key),
        "ballot on a point": (voting, "ballot:point1"),
        "ballot on the decision": (voting, f"ballot:{ballots.DECISION}"),
        "revised answer": (_then(voting, revised), revised.key),
        "outcome": (decided, closed.key),
        "review": (_then(decided, review), review.key),
        "failure": (stopped, failed.key),
    }
    shown = {"mode choice": card(Debate(opened), lambda _: OFFER), **_private_posts(voting, decided, vote)}
    shown |= {name: card(debate, lambda _: OFFER) for name, debate in cards.items()}
    return Samples(
        cards={name: _marked(post) for name, post in shown.items()},
        replies={name: _marked(_reply(debate, key)) for name, (debate, key) in replies.items()},
        forms=_forms(decided, asked, vote),
        files={"an export": exports.export(decided, "madr"), "a PDF": _pdf()},
    )


def chart_post() -> Post:
    chart = Chart(
        title="Calls for each screen",
        description="REST needs more calls as the screens grow.",
        kind="line",
        x_name="Lists on the screen",
        x=["1", "2", "4"],
        series={"REST": [1, 2, 4], "GraphQL": [1, 1, 1]},
        source="",
    )
    return Post([part("note", NOTICE), caption(chart)], chart=chart)


def _pdf() -> File:
    """Makes a one-page PDF, which is tried apart because Slack serves PDFs by another route than other files."""
    page = Image.new("L", (600, 60), "white")
    ImageDraw.Draw(page).text((20, 20), NOTICE, fill="black")
    file = io.BytesIO()
    page.save(file, "PDF")
    return File("rehearsal.pdf", file.getvalue())


def _speech(option: str) -> Speech:
    claim = Claim(id=f"{option[0]}1", kind="claim", text=f"{option} needs fewer calls.", test="Count them for a day.")
    return Speech(seat=f"For {option}", speaker="first", headline=f"{option} suits partners.", claims=[claim])


def _verdict() -> Verdict:
    positions = [
        Position(side="Yes", stance="One query saves calls.", leads_to="GraphQL"),
        Position(side="No", stance="Caching matters more.", leads_to="REST"),
    ]
    return Verdict(
        answer=ANSWER,
        choice="REST",
        decision="Use REST.",
        reasons=["Partners know it already."],
        alternatives=OPTIONS,
        unresolved=[Unresolved(question="Do partners need nested data?", positions=positions)],
    )


def _then(debate: Debate, *events: ev.Event) -> Debate:
    return Debate(debate.opened, [*debate.events[1:], *events])


def _reply(debate: Debate, key: str) -> Post:
    return next(entry.post() for entry in thread(debate) if entry.key == key)


def _marked(post: Post) -> Post:
    return replace(post, parts=[*post.parts, part("note", NOTICE)])


def _private_posts(voting: Debate, decided: Debate, vote: ev.VoteCast) -> dict[str, Post]:
    """The posts that only one person would see. A rehearsal shows them in the channel message."""
    say = words_for(voting)
    told = Direct("outcome", ASKER, "direct.outcome", {"choice": OPTIONS[0]})
    return {
        "receipt for a yes-if": voted_post(say, voting, ballots.ballots(voting)[-1], vote, ["An earlier reason."]),
        "question before closing": confirm_close(say, voting),
        "offer to undo the close": closed_post(say, decided),
        "settings": settings_post(say, SETTINGS),
        "standing facts": facts_post(say, FactsHere([FACT], [], withheld=False)),
        "direct message": direct_post(decided, told, "https://example.com/"),
    }


def _forms(debate: Debate, asked: ev.PersonAsked, vote: ev.VoteCast) -> dict[str, Form]:
    say = words_for(debate)
    last = ballots.ballots(debate)[-1]
    decided = decision(debate)
    assert decided
    unowned = replace(decided, owner=Person(id=""))  # the asker's id is none that a platform knows
    several = asked.model_copy(update={"form": "choices", "options": ["Partners", "Our own apps"]})
    return {
        "question": forms.question(say, OFFER, Action(Verb.NEW), debate.question),
        "context": forms.context(say, debate),
        "test result": forms.result(say, debate),
        "answer in words": forms.answer(say, debate, asked),
        "answer by choices": forms.answer(say, debate, several),
        "edit the question": forms.rewording(say, debate),
        "correct the brief": forms.correction(say, debate),
        "proposed option": forms.text(say, debate, Verb.PROPOSE),
        "ballot": forms.ballot(say, debate, last, vote),
        "yes-if": forms.yes_if(say, debate, last, vote),
        "owner and date": forms.assign(say, debate, unowned),
        "review": forms.review(say, debate, decided),
        "settings": settings_form(say, SETTINGS),
        "standing fact": fact_form(say, FACT),
        "last word": forms.settle(say, debate, undecided=True),
        "follow-up": forms.text(say, debate, Verb.ASK),
        "reopening": forms.text(say, debate, Verb.REOPEN),
        "private answer": private_answers.answer_form(say, debate),
        "wording": private_answers.wording_form(say, debate, Worded(wording="Two partners need REST.")),
        "whom to ask": private_answers.person_form(say, Action(Verb.PASS_ON, debate.id)),
        "extension": forms.text(say, debate, Verb.EXTEND),
    }
