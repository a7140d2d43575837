"""The ballots of a verdict, their tallies, and the outcome."""

import hmac
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from engine.record.events import Settled, VoteCast
from engine.record.options import Person
from engine.record.state import Debate
from engine.text.words import Text, notice

DECISION = "decision"
DEFER, ABSTAIN, MORE = "defer", "abstain", "more"


@dataclass(frozen=True)
class Ballot:
    id: str
    question: Text
    choices: dict[str, Text]  # id to label
    stances: dict[str, Text]
    settle: str = ""


@dataclass(frozen=True)
class Tally:
    ballot: Ballot
    votes: list[VoteCast]
    counts: Counter[str]

    @property
    def leaders(self) -> list[str]:
        """Abstentions and requests for more information count towards the quorum, never towards a choice."""
        most = max(self.counts[choice] for choice in self.ballot.choices)
        return [choice for choice in self.ballot.choices if most and self.counts[choice] == most]


@dataclass(frozen=True)
class Outcome:
    vote: Literal["carried", "tie", "no_quorum", "no_votes"]
    choice: str  # empty while it rests with the asker
    label: Text
    overruled: bool  # the team chose another option than the models
    dissent: list[VoteCast]


def ballots(debate: Debate) -> list[Ballot]:
    """One for each unresolved point, then the decision's own."""
    if (verdict := debate.verdict) is None:
        return []
    found = [
        Ballot(
            f"point{number}",
            point.question,
            {str(index): position.side for index, position in enumerate(point.positions)},
            {str(index): position.stance for index, position in enumerate(point.positions)},
            point.settle,
        )
        for number, point in enumerate(verdict.unresolved, 1)
    ]
    options = sorted(verdict.alternatives, key=lambda option: option != verdict.choice)
    choices: dict[str, Text] = {str(index): option for index, option in enumerate(options)}
    choices[DEFER] = notice("vote.defer")
    stances: dict[str, Text] = {"0": notice("vote.recommended")} if verdict.choice else {}
    return [*found, Ballot(DECISION, notice("vote.decision"), choices, stances)]


def tally(debate: Debate, ballot: Ballot) -> Tally:
    votes = list(debate.votes[ballot.id].values())
    return Tally(ballot, votes, Counter(vote.choice for vote in votes))


def sealed(debate: Debate) -> bool:
    """Whether tallies must stay out of sight for now."""
    return debate.options.hidden and debate.phase == "voting"


def as_voter(debate: Debate, person: Person) -> Person:
    """How a person appears in the votes: under an alias when they are anonymous."""
    if not debate.options.anonymous:
        return person
    return Person(id=hmac.new(debate.opened.seed.encode(), person.id.encode(), "sha256").hexdigest()[:16])


def has_voted(debate: Debate, person: Person) -> bool:
    return as_voter(debate, person).id in debate.votes[DECISION]


def quorum(debate: Debate) -> tuple[int, int]:
    """How many count as present, and how many are needed (0 without a quorum)."""
    named = debate.options.voters
    present = sum(has_voted(debate, person) for person in named) if named else len(debate.votes[DECISION])
    return present, debate.options.quorum or (len(named) // 2 + 1 if named else 0)


def outcome(debate: Debate) -> Outcome | None:
    if debate.phase != "decided" or debate.verdict is None:
        return None
    count = tally(debate, ballots(debate)[-1])
    present, needed = quorum(debate)
    vote: Literal["carried", "tie", "no_quorum", "no_votes"]
    if present < needed:
        vote = "no_quorum"
    else:
        vote = "no_votes" if not count.leaders else "tie" if len(count.leaders) > 1 else "carried"
    settled = next((each.choice for each in debate.all(Settled) if each.choice), "")
    choice = count.leaders[0] if vote == "carried" else settled
    label = count.ballot.choices.get(choice, "")
    dissent = [each for each in count.votes if choice and each.choice in count.ballot.choices.keys() - {choice}]
    overruled = bool(choice and debate.verdict.choice) and label != debate.verdict.choice
    return Outcome(vote, choice, label, overruled, dissent)
