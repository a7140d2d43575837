"""The ballots of a verdict, their tallies, and the outcome."""

import hmac
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Literal

from engine.record import events as ev
from engine.record.earlier_votes import lost_votes, overtaken_votes
from engine.record.events import Revised, RevisionAsked, Settled, TeamAnswer, VoteCast
from engine.record.options import Person
from engine.record.state import Debate
from engine.record.verdict import Unresolved
from engine.text.words import Text, notice

DECISION = "decision"
DEFER = "defer"
ABSTAIN = "abstain"
MORE = "more"
UNKNOWN = "unknown"
FEWEST_TO_HIDE_AMONG = 3
MOST_RUN_OFFS = 3  # to choose from, where options tie for a place
VoteResult = Literal[
    "carried", "tie", "no_quorum", "no_votes", "more_wanted", "no_majority", "barred", "broken", "reading", "unread"
]


@dataclass(frozen=True)
class Ballot:
    """One question that the team votes on: an unresolved point, or the decision itself."""

    id: str
    question: Text
    choices: dict[str, Text]  # id to label
    stances: dict[str, Text]
    settle: str = ""
    leads_to: dict[str, str] = field(default_factory=dict)  # the alternative that each answer speaks for
    asked: bool = True  # false once the case has changed under it; its votes stay on record
    gone: frozenset[str] = frozenset()  # choices that an erasure took off it; they keep their place for old votes
    dropped: frozenset[str] = frozenset()  # choices that a run-off took off it
    twins: dict[str, str] = field(default_factory=dict)  # choices that only rename another, whose votes count for that

    @property
    def off(self) -> set[str]:
        """The choices that have lost their button."""
        return {*self.gone, *self.dropped, *self.twins}

    @property
    def offered(self) -> list[str]:
        return [choice for choice in self.choices if choice not in self.off]

    @property
    def options(self) -> list[str]:
        """The choices that a "Yes, if…" vote can be for."""
        return [choice for choice in self.offered if self.id == DECISION and choice != DEFER]


@dataclass(frozen=True)
class Tally:
    """The votes on one ballot, sorted by whether they count."""

    ballot: Ballot
    votes: list[VoteCast]  # those that count
    counts: Counter[str]
    advice: list[VoteCast]  # of guests and outsiders
    uncounted: list[VoteCast]  # cast for an option before it was barred or withdrawn
    earlier: set[str]  # the keys of all that were cast before the options or constraints last changed

    @property
    def leaders(self) -> list[str]:
        """The choices with the most votes. Abstentions and requests for more information never lead."""
        most = max(self.counts[choice] for choice in self.ballot.choices)
        return [choice for choice in self.ballot.choices if most and self.counts[choice] == most]

    @property
    def conditional(self) -> Counter[str]:
        """How many of each choice's votes are a "Yes, if…"."""
        return Counter(vote.choice for vote in self.votes if vote.condition)


@dataclass(frozen=True)
class Outcome:
    """What the vote on the decision came to."""

    vote: VoteResult
    choice: str  # empty while it rests with the asker
    label: Text
    overruled: bool  # the team chose another option than the models
    support: list[VoteCast]
    dissent: list[VoteCast]
    earlier: list[VoteCast]  # for another option, from before the options or constraints changed
    neutral: list[VoteCast]  # those who took no side; every vote, while there is no choice
    chosen: Settled | None  # the asker's choice, where the vote gave none
    last_word: Settled | None  # the closing sentence

    @property
    def course(self) -> str:
        """The option that was chosen. Empty if the decision is deferred, or still to be made."""
        return self.label if isinstance(self.label, str) else ""

    @property
    def conditions(self) -> list[VoteCast]:
        return [vote for vote in self.support if vote.condition]


def ballots(debate: Debate) -> list[Ballot]:
    """Lists a ballot for each unresolved point, then the decision's own. Empty until there is a verdict."""
    if debate.verdict is None:
        return []
    options = options_in_place(debate)
    offered = _offered(debate)
    gone = frozenset(str(index) for index, option in enumerate(options) if option not in offered)
    choices: dict[str, Text] = {str(index): option for index, option in enumerate(options)}
    withdrawn = debate.brief.withdrawn if debate.brief else []
    marks = dict.fromkeys(debate.verdict.barred, "vote.barred")
    marks |= dict.fromkeys(withdrawn, "vote.withdrawn") | {debate.verdict.choice: "vote.recommended"}
    stances: dict[str, Text] = {str(index): notice(marks[each]) for index, each in enumerate(options) if each in marks}
    places = {option: str(index) for index, option in enumerate(options)}
    twins = {places[twin]: places[kept] for twin, kept in debate.verdict.twins.items() if {twin, kept} <= set(places)}
    dropped = frozenset(choice for run_off in debate.all(ev.RunOff) for choice in run_off.dropped)
    choices[DEFER] = notice("vote.defer")
    decision = Ballot(DECISION, notice("vote.decision"), choices, stances, gone=gone, dropped=dropped, twins=twins)
    points = [_on_point(f"point{number}", point) for number, point in enumerate(debate.verdict.unresolved, 1)]
    standing = {"", *(dispute.key for dispute in debate.brief.disputes)} if debate.brief else {""}
    for place, point in enumerate(debate.verdict.unresolved):
        if point.outdated or point.dispute not in standing:
            outdated = notice("change.outdated", question=point.question)
            points[place] = replace(points[place], question=outdated, stances={}, settle="", leads_to={}, asked=False)
    return [*points, decision]


def options_in_place(debate: Debate) -> list[str]:
    """Lists the decision's options in ballot order. Votes name one by position, so none ever moves."""
    erased = debate.last(ev.Erased)
    return list(dict.fromkeys([*(erased.options if erased else ()), *_offered(debate)]))


def _offered(debate: Debate) -> list[str]:
    verdicts = debate.verdicts
    offered = [each for verdict in verdicts for each in verdict.alternatives if each not in verdict.ruled_out]
    return sorted(offered, key=lambda option: option != verdicts[0].choice)


def _on_point(ballot_id: str, point: Unresolved) -> Ballot:
    positions = {str(index): position for index, position in enumerate(point.positions)}
    choices: dict[str, Text] = {choice: position.side for choice, position in positions.items()}
    if point.dispute or any(position.leads_to not in ("", position.side) for position in point.positions):
        choices[UNKNOWN] = notice("vote.unknown")  # it asks for a fact, not for a side
    stances = {choice: position.stance for choice, position in positions.items()}
    leads_to = {choice: position.leads_to for choice, position in positions.items() if position.leads_to}
    return Ballot(ballot_id, point.question, choices, stances, point.settle, leads_to)


def team_answers(debate: Debate) -> list[TeamAnswer]:
    """Lists the answer that leads on each unresolved point. Ties and sealed votes give none."""
    found = []
    for ballot in [] if sealed(debate) else ballots(debate)[:-1]:
        counts = Counter(vote.choice for vote in tally(debate, ballot).votes if vote.choice in ballot.leads_to)
        leaders = [choice for choice, count in counts.items() if count == max(counts.values())]
        if len(leaders) == 1:
            found.append(TeamAnswer(ballot=ballot.id, choice=leaders[0]))
    return found


def pointing_away(debate: Debate) -> list[tuple[Ballot, str]]:
    """Lists the team's answers that speak against the verdict, unless it was already revised for them."""
    answers = team_answers(debate)
    by_id = {ballot.id: ballot for ballot in ballots(debate)}
    revised = next((each for each in reversed(debate.all(Revised)) if each.verdict and each.asked), None)
    asked = debate.find(RevisionAsked, revised.asked) if revised else None
    if debate.verdict is None or (asked and asked.answers == answers):
        return []
    pairs = [(by_id[answer.ballot], answer.choice) for answer in answers]
    return [(ballot, choice) for ballot, choice in pairs if ballot.leads_to[choice] != debate.verdict.choice]


def tally(debate: Debate, ballot: Ballot) -> Tally:
    cast = [_as_counted(vote, ballot) for vote in debate.votes[ballot.id].values()]
    if debate.options.anonymous:  # the order in which they came would tell who cast them
        cast.sort(key=lambda vote: (vote.choice, vote.reason, vote.condition))
    meant = ballot.choices | {twin: ballot.choices[kept] for twin, kept in ballot.twins.items()}
    earlier, void = overtaken_votes(debate, meant, ballot.gone) if ballot.id == DECISION else (set(), set())
    void |= lost_votes(debate) | {vote.key for vote in cast if vote.choice in ballot.dropped}
    if debate.closed:  # whatever happens later, the outcome stays
        void = set(debate.closed.uncounted)
    votes = [vote for vote in cast if not vote.advises and vote.key not in void]
    return Tally(
        ballot,
        votes,
        Counter(vote.choice for vote in votes),
        advice=[vote for vote in cast if vote.advises],
        uncounted=[vote for vote in cast if not vote.advises and vote.key in void],
        earlier=earlier | void,
    )


def _as_counted(vote: VoteCast, ballot: Ballot) -> VoteCast:
    return vote.model_copy(update={"choice": ballot.twins[vote.choice]}) if vote.choice in ballot.twins else vote


def run_offs(debate: Debate) -> list[tuple[str, str]]:
    """Lists the pairs of leaders between which the asker may hold a run-off now."""
    result = outcome(debate) or outcome_if_closed(debate)
    if result is None or result.vote not in ("carried", "tie", "no_majority") or (debate.closed and result.choice):
        return []
    return _leading_pairs(debate, tally(debate, ballots(debate)[-1]))


def _leading_pairs(debate: Debate, count: Tally) -> list[tuple[str, str]]:
    """Pairs the two leaders, in each way that ties allow. Empty with a majority, or fewer than three options."""
    votes = {choice: count.counts[choice] for choice in count.ballot.offered if count.counts[choice]}
    if len(count.ballot.options) < 3 or len(votes) < 3 or debate.all(ev.RunOff):
        return []
    first, second, *_ = sorted(votes.values(), reverse=True)
    if first * 2 > sum(votes.values()):
        return []
    pairs = [(one, other) for one, other in combinations(votes, 2) if votes[one] + votes[other] == first + second]
    return pairs[:MOST_RUN_OFFS]


def objections(debate: Debate, choice: str) -> list[str]:
    """Lists what people have said that this choice on the decision breaks, as the weighings so far found."""
    assert debate.verdict
    option = ballots(debate)[-1].choices[choice]
    found = [each.breaks for each in debate.verdict.options if each.option == option and each.breaks]
    if not found and option in debate.verdict.barred and debate.brief:
        found = debate.brief.constraints
    return [*found, *filter(None, [_broken(debate).get(choice)])]


def _broken(debate: Debate) -> dict[str, str]:
    weighings = debate.since(debate.closed, Revised) if debate.closed else []
    return {choice: why for each in weighings for choice, why in each.broken.items()}


def closing(debate: Debate, by: Person | None, rivals: list[str]) -> ev.VoteClosed:
    """Builds the event that closes the vote as it stands."""
    uncounted = [vote.key for ballot in ballots(debate) for vote in tally(debate, ballot).uncounted]
    closed = ev.VoteClosed(by=by, uncounted=uncounted, rivals=rivals, plans_anew=True)
    count = tally(debate, ballots(debate)[-1])
    if debate.verdict and count.leaders and (by is None or sealed(debate)):  # nobody was shown what leads
        out = [*debate.verdict.barred, *(debate.brief.withdrawn if debate.brief else ())]
        if _leading_pairs(debate, count):
            closed.referred = "no_majority"
        elif count.ballot.choices[count.leaders[0]] in out:
            closed.referred = "barred"
    return closed


def sealed(debate: Debate) -> bool:
    """Whether the vote is hidden and still open, so that no tally may be shown."""
    return debate.options.hidden and debate.phase == "voting"


def as_voter(debate: Debate, person: Person) -> Person:
    """Returns the person as their votes name them: under an alias if the vote is anonymous."""
    if not debate.options.anonymous:
        return person
    return Person(id=alias(debate.opened.vote_key, alias(debate.opened.seed, person.id)))


def alias(key: str, name: str) -> str:
    return hmac.new(key.encode(), name.encode(), "sha256").hexdigest()[:16]


def vote_of(debate: Debate, person: Person, ballot_id: str = DECISION) -> VoteCast | None:
    return debate.votes[ballot_id].get(as_voter(debate, person).id)


def has_voted(debate: Debate, person: Person) -> bool:
    """Whether they have a vote on the decision that they need not cast again."""
    vote = vote_of(debate, person)
    return vote is not None and all(vote.key != each.key for each in tally(debate, ballots(debate)[-1]).uncounted)


def still_to_vote(debate: Debate) -> list[Person]:
    """Lists the named voters who have not voted, unless the vote is anonymous."""
    return [] if debate.options.anonymous else _absent(debate)


def _absent(debate: Debate) -> list[Person]:
    present = {vote.voter.id for vote in tally(debate, ballots(debate)[-1]).votes}
    return [person for person in debate.options.voters if as_voter(debate, person).id not in present]


def turnout_is_secret(debate: Debate) -> bool:
    """Whether the named voters are so few that the turnout would give an anonymous one away."""
    return debate.options.anonymous and 0 < len(debate.options.voters) < FEWEST_TO_HIDE_AMONG


def quorum(debate: Debate) -> tuple[int, int]:
    """Returns how many count as present, and how many are needed (0 without a quorum)."""
    named = debate.options.voters
    if debate.closed and debate.closed.present is not None:
        present = debate.closed.present
    elif named:
        present = len(named) - len(_absent(debate))
    else:
        present = len(tally(debate, ballots(debate)[-1]).votes)
    return present, debate.options.quorum or (len(named) // 2 + 1 if named else 0)


def outcome(debate: Debate) -> Outcome | None:
    if debate.phase != "decided" or debate.verdict is None:
        return None
    return _outcome(debate, debate.since(debate.closed, Settled))


def outcome_if_closed(debate: Debate) -> Outcome | None:
    """Returns the outcome that closing the vote now would give. None while the vote is sealed."""
    if debate.phase != "voting" or sealed(debate):
        return None
    return _outcome(debate, [])


def _outcome(debate: Debate, settled: list[Settled]) -> Outcome:
    assert debate.verdict
    count = tally(debate, ballots(debate)[-1])
    result = _result(debate, count)
    chosen = next((each for each in settled if each.choice), None)
    if chosen and result in ("carried", "reading"):  # the asker chose before a failed weighing was tried again
        result = "unread"
    choice = count.leaders[0] if result == "carried" else chosen.choice if chosen else ""
    label = count.ballot.choices.get(choice, "")
    sides = count.ballot.choices if choice else {}
    others = [vote for vote in count.votes if vote.choice != choice and vote.choice in sides]
    return Outcome(
        vote=result,
        choice=choice,
        label=label,
        overruled=bool(choice and debate.verdict.choice) and label != debate.verdict.choice,
        support=[vote for vote in count.votes if vote.choice == choice],
        dissent=[vote for vote in others if vote.key not in count.earlier],
        earlier=[vote for vote in others if vote.key in count.earlier] + count.uncounted,
        neutral=[vote for vote in count.votes if vote.choice not in sides],
        chosen=chosen,
        last_word=next((each for each in reversed(settled) if each.sentence), None),
    )


def _result(debate: Debate, count: Tally) -> VoteResult:
    if debate.closed and any(each.on_a_vote for each in debate.unweighed):
        return "reading"
    present, needed = quorum(debate)
    if present < needed:
        return "no_quorum"
    if not count.leaders:
        return "no_votes"
    if len(count.leaders) > 1:
        return "tie"
    if count.counts[MORE] > count.counts[count.leaders[0]]:
        return "more_wanted"
    if count.leaders[0] in _broken(debate):
        return "broken"
    if debate.closed and debate.closed.referred:
        return debate.closed.referred
    if any(each.on_a_vote for each in debate.not_ruled_on) and not debate.unweighed:
        return "unread"
    return "carried"
