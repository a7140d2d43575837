"""How the team's words change a brief: what replaces what, and who has the last word."""

from engine.record.options import Person
from engine.record.turns import Brief, Change, Dispute
from engine.text.plain import fold
from engine.text.words import Notice, notice

MOST_OPTIONS = 8


def amend(brief: Brief, change: Change, asker: Person, question: str) -> None:
    """Enters the change, and notes its fate on it. One that says nothing new is left out."""
    known = {fold(line) for line in [*brief.choices, *brief.context, *brief.constraints]}
    if not change.old and (not change.new or fold(change.new) in known):
        return
    if change.kind == "option":
        _amend_options(brief, change, asker)
    else:
        _amend_facts(brief, change, asker)
        _reword(brief, change, brief.question or question)
    if change.old or change.new:
        brief.changes.append(change)


def lines_of(brief: Brief) -> list[tuple[str, str]]:
    """Every line that a person may correct, with its kind."""
    lists = {
        "option": brief.choices,
        "fact": brief.context,
        "constraint": brief.constraints,
        "assumption": brief.assumptions,
        "disputed": [claim.new for dispute in brief.disputes for claim in dispute.claims],
    }
    return [(kind, line) for kind, lines in lists.items() for line in lines]


def author_of(brief: Brief, line: str) -> Person | None:
    """Who put it in the brief, unless the moderator did."""
    entered = [each for each in brief.changes if each.new == line and each.fate in ("holds", "disputed")]
    return entered[-1].by if entered else None


def told(change: Change) -> Notice:
    """The change as one sentence."""
    what: str = change.fate
    if change.fate == "holds":
        what = change.kind if not change.old else "corrected" if change.new else "removed"
    return notice(f"change.{what}", name=str(change.by), new=change.new or "–", old=change.old)


def _amend_options(brief: Brief, change: Change, asker: Person) -> None:
    may_withdraw = change.by.id == asker.id and (change.new or len(brief.choices) > 1)
    if may_withdraw and change.old in brief.choices:
        brief.withdrawn.append(change.old)
    else:
        change.old = ""
    if change.new in brief.withdrawn:
        brief.withdrawn.remove(change.new)
    elif len(brief.options) + len(brief.proposed) >= MOST_OPTIONS:
        change.fate = "no_room"
    elif change.new and fold(change.new) not in map(fold, brief.choices):
        brief.proposed.append(change.new)


def _amend_facts(brief: Brief, change: Change, asker: Person) -> None:
    author = author_of(brief, change.old) if change.old else None
    contests = author is not None and author.id != change.by.id
    binding = change.kind == "constraint" or change.old in brief.constraints
    dispute = next((each for each in brief.disputes if change.old in [claim.new for claim in each.claims]), None)

    if contests and binding and author and author.id == asker.id:
        change.fate = "overruled"
    elif contests and change.new and change.kind == "fact" and not (binding and change.by.id == asker.id):
        change.fate = "disputed"
        if not dispute:
            first = next(each for each in reversed(brief.changes) if each.new == change.old)
            brief.disputes.append(Dispute(claims=[first, change]))
            _strike(brief, change.old)
    else:
        _strike(brief, change.old)
        if dispute:
            brief.disputes.remove(dispute)
        lines = brief.constraints if binding else brief.context
        if change.new and change.new not in lines:
            lines.append(change.new)


def _strike(brief: Brief, line: str) -> None:
    for lines in (brief.context, brief.constraints, brief.assumptions):
        if line in lines:
            lines.remove(line)


def _reword(brief: Brief, change: Change, question: str) -> None:
    """Only words that stand in the question once, so that nothing else is changed with them."""
    wrong, right = change.wrong_words, change.right_words
    if not wrong or question.count(wrong) != 1 or change.fate == "overruled":
        return
    if change.fate == "disputed":
        right = f"{wrong} / {right} (?)"
    brief.question, brief.decision = question.replace(wrong, right), brief.decision.replace(wrong, right)
