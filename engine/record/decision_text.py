"""Describes what the team decided for a model to read, without sealed votes or voters' names."""

from engine.record import ballots
from engine.record import events as ev
from engine.record.action_plans import action_plan, lacks_a_reason, quotable, team_reasons
from engine.record.decision import Decision, course_of, decision
from engine.record.state import Debate
from engine.record.writer import Writer
from engine.text.dates import day_of
from engine.text.parts import moment
from engine.text.plain import clip
from engine.text.words import Words

MOST_COMMENTS = 20
_NEUTRAL = {ballots.ABSTAIN: "Abstain", ballots.MORE: "Need more information"}
_UNDECIDED = {
    "tie": "The vote was a tie.",
    "no_quorum": "The vote missed its quorum.",
    "no_votes": "Nobody voted for an option.",
    "more_wanted": "More people asked for more information than voted for any option.",
    "no_majority": "No option had a majority.",
    "barred": "The option with the most votes had been ruled out.",
    "broken": "A voter's comment ruled out the option with the most votes.",
    "reading": "The voters' comments are being read.",
    "unread": "The voters' comments could not be weighed.",
}


def summary(debate: Debate) -> str:
    """Describes the debate for a later one: its question, its verdict and its decision."""
    lines = [
        f"An earlier debate of this team, opened {moment(debate.opened.at).text}. Things may have changed since.",
        f"Question: {clip(debate.corrected_question, 500)}",
    ]
    verdict = debate.verdict
    if verdict and course_of(debate) not in ("", verdict.choice):
        lines.append(f"The models recommended {verdict.choice or 'nothing'}. The team chose otherwise.")
    elif verdict:
        lines.append(f"The models recommended {Writer(debate).recommendation(verdict)}")
        lines += [f"The models' reason: {reason}" for reason in verdict.reasons]
        if not course_of(debate):  # otherwise they are the decision's
            lines += [f"The models' condition: {condition}" for condition in verdict.conditions]
    return "\n".join([*lines, account(debate)])


def account(debate: Debate) -> str:
    """Describes the votes, the outcome, and what has become of the decision."""
    say = Words(debate.language)
    lines = []
    if not ballots.sealed(debate):
        for ballot in ballots.ballots(debate):
            # Until the close it gets only the totals: a comment beside its choice would tell how its writer voted.
            lines += _votes(say, ballots.tally(debate, ballot))[: None if debate.closed else 1]
    if decided := decision(debate):
        lines += [*_outcome(say, decided.outcome), *_reasons(debate, decided.outcome)]
        lines += [*_follow_through(decided), *_succession(decided)]
    else:
        lines.append("The team has not decided yet.")
    return "\n".join(lines)


def findable_texts(debate: Debate) -> tuple[str, str]:
    """The texts that a search matches: what was decided and why, and what people said of it. Each has its gist first.

    They name no voter, and have no comment on a vote until it has closed.
    """
    verdict = debate.verdict
    topics = debate.brief.topics if debate.brief else []
    about = [debate.title, ", ".join([*(verdict.alternatives if verdict else ()), *topics]) + "."]
    said = []
    steps = []
    if outcome := ballots.outcome(debate):
        about += [each.text for each in team_reasons(debate, outcome)]
        votes = [*outcome.dissent, *outcome.earlier, *outcome.neutral, *outcome.support]
        said += [each.note for each in reversed(debate.all(ev.Reviewed))]
        said += [text for vote in votes for text in (vote.condition, vote.reason)]
        plan = action_plan(debate, outcome)
        steps = [*plan.steps, *plan.conditions]
    said += [each.text for each in quotable(debate)]
    if verdict:
        about += [verdict.decision, *verdict.reasons, debate.question, verdict.answer, *steps]
    about = list(dict.fromkeys([*about, debate.question]))
    said = [text for text in said if text and text not in about]
    return " ".join(about), " ".join([debate.title, *said] if said else about)


def _votes(say: Words, count: ballots.Tally) -> list[str]:
    labels = _NEUTRAL | {choice: say.text(label) for choice, label in count.ballot.choices.items()}
    cast = sorted(f"{labels[choice]} {number}" for choice, number in count.counts.items())
    lines = [f"Votes on “{say.text(count.ballot.question)}”: {', '.join(cast) or 'none'}"]
    for title, votes in (("Advice from guests and outsiders", count.advice), ("Outdated votes", count.uncounted)):
        if votes:
            lines.append(f"{title}, not counted: {', '.join(sorted(labels[vote.choice] for vote in votes))}")
    for vote in count.votes:
        if vote.condition:
            lines.append(f"A vote for {labels[vote.choice]}, only if: {vote.condition}")
    for vote in count.votes:
        if vote.reason:
            lines.append(f"A reason given for {labels[vote.choice]}: {vote.reason}")
    return lines[: 1 + MOST_COMMENTS]


def _outcome(say: Words, outcome: ballots.Outcome) -> list[str]:
    lines = [f"The team decided: {say.text(outcome.label) or 'nothing yet; it rests with the asker'}"]
    if outcome.vote != "carried":
        lines.append(_UNDECIDED[outcome.vote])
    if outcome.chosen:
        lines.append(f"{outcome.chosen.by} made the choice.")
    return lines


def _reasons(debate: Debate, outcome: ballots.Outcome) -> list[str]:
    if lacks_a_reason(debate, outcome):
        return ["The team's reason is not on record."]
    return [f"The team's reason: {each.text}" for each in team_reasons(debate, outcome)[:MOST_COMMENTS]]


def _follow_through(decided: Decision) -> list[str]:
    if not decided.outcome.course:
        return []
    lines = [f"Next step, as Moot wrote it: {step}" for step in decided.plan.steps]
    lines += [f"Condition, as Moot wrote it: {condition}" for condition in decided.plan.conditions]
    if decided.is_tracked:
        lines.append(f"Owner: {decided.owner}.")
    if decided.next_check:
        lines.append(f"Date to check on it: {day_of(decided.next_check)}.")
    for premise, check in decided.broken.items():
        lines.append(f"On {day_of(check.at)}, {check.by} reported that this condition has failed: {premise.text}")
    if review := decided.review:
        went = Words()(f"progress.{review.progress}")
        lines.append(f"On {day_of(review.at)}, {review.by} reported: {went}. {review.note}".strip())
    else:
        lines.append("Nobody has said yet whether it was done, or whether it worked.")
    return lines


def _succession(decided: Decision) -> list[str]:
    lines = []
    if later := decided.superseded_by:
        lines.append(f"This decision no longer holds. Debate {later.id} superseded it, and decided: {later.choice}")
    lines += [f"It supersedes debate {each.id}, which had decided: {each.choice}" for each in decided.supersedes]
    for each in decided.awaits_agreement:
        lines.append(f"It does not hold yet. Debate {each.id} decided {each.choice}, and its owner has not agreed.")
    for each in decided.turned_down:
        lines.append(f"It does not hold. The owner of debate {each.id} kept its decision: {each.choice}")
    return lines
