"""What the team decided, in words that a model may read: no sealed vote, and no anonymous voter."""

from engine.record import ballots
from engine.record import events as ev
from engine.record.state import Debate
from engine.text.words import Words


def account(debate: Debate) -> str:
    say, lines = Words(debate.language), []
    if not ballots.sealed(debate):
        for ballot in ballots.ballots(debate):
            counts = ballots.tally(debate, ballot).counts
            cast = [f"{say.text(ballot.choices.get(choice, choice))} {count}" for choice, count in counts.items()]
            lines.append(f"Votes on “{say.text(ballot.question)}”: {', '.join(sorted(cast)) or 'none'}")
    if outcome := ballots.outcome(debate):
        lines.append(f"The team decided: {say.text(outcome.label) or 'nothing yet; it rests with the asker'}")
    else:
        lines.append("The team has not decided yet.")
    lines += [f"{each.by} closed with: {each.sentence}" for each in debate.all(ev.Settled) if each.sentence]
    return "\n".join(lines)
