"""The ballots of a verdict, their tallies, and the outcome."""

import hmac
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from engine.record.events import Revised, RevisionAsked, Settled, TeamAnswer, VoteCast
from engine.record.options import Person
from engine.record.state import Debate
from engine.record.verdict import Unresolved
from engine.text.words import Text, notice

DECISION = "decision"
DEFER, ABSTAIN, MORE, UNKNOWN = "defer", "abstain", "more", "unknown"


@dataclass(frozen=True)
class Ballot:
    id: str
    question: Text
    choices: dict[str, Text]  # id to label
    stances: dict[str, Text]
    settle: str = ""
    leads_to: dict[str, str] = field(default_factory=dict)  # the alternative that each answer speaks for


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
    if debate.verdict is None:
        return []
    # Votes name a choice by its place, so the first verdict fixes the order. A later one adds, or moves the mark.
    offered = [each for verdict in debate.verdicts for each in verdict.alternatives if each not in verdict.ruled_out]
    options = sorted(dict.fromkeys(offered), key=lambda option: option != debate.verdicts[0].choice)
    choices: dict[str, Text] = {str(index): option for index, option in enumerate(options)}
    stances: dict[str, Text] = {
        choice: notice("vote.recommended") for choice, option in choices.items() if option == debate.verdict.choice
    }
    decision = Ballot(DECISION, notice("vote.decision"), choices | {DEFER: notice("vote.defer")}, stances)
    points = [_on_point(f"point{number}", point) for number, point in enumerate(debate.verdict.unresolved, 1)]
    return [*points, decision]


def _on_point(ballot_id: str, point: Unresolved) -> Ballot:
    positions = {str(index): position for index, position in enumerate(point.positions)}
    choices: dict[str, Text] = {choice: position.side for choice, position in positions.items()}
    if point.dispute or any(position.leads_to not in ("", position.side) for position in point.positions):
        choices[UNKNOWN] = notice("vote.unknown")  # it asks for a fact, not for a side
    stances = {choice: position.stance for choice, position in positions.items()}
    leads_to = {choice: position.leads_to for choice, position in positions.items() if position.leads_to}
    return Ballot(ballot_id, point.question, choices, stances, point.settle, leads_to)


def team_answers(debate: Debate) -> list[TeamAnswer]:
    """On each point, the answer that has more votes than any other. Sealed votes give none."""
    found = []
    for ballot in [] if sealed(debate) else ballots(debate)[:-1]:
        counts = Counter(vote.choice for vote in tally(debate, ballot).votes if vote.choice in ballot.leads_to)
        leaders = [choice for choice, count in counts.items() if count == max(counts.values())]
        if len(leaders) == 1:
            found.append(TeamAnswer(ballot=ballot.id, choice=leaders[0]))
    return found


def pointing_away(debate: Debate) -> list[tuple[Ballot, str]]:
    """The team's answers that speak for another course, unless the verdict was already revised for just these."""
    answers, by_id = team_answers(debate), {ballot.id: ballot for ballot in ballots(debate)}
    revised = next((each for each in reversed(debate.all(Revised)) if each.verdict and each.asked), None)
    asked = debate.find(RevisionAsked, revised.asked) if revised else None
    if debate.verdict is None or (asked and asked.answers == answers):
        return []
    pairs = [(by_id[answer.ballot], answer.choice) for answer in answers]
    return [(ballot, choice) for ballot, choice in pairs if ballot.leads_to[choice] != debate.verdict.choice]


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


def still_to_vote(debate: Debate) -> list[Person]:
    return [person for person in debate.options.voters if not has_voted(debate, person)]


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
