"""Applies the team's additions and corrections to a brief, and settles whose word holds when they conflict."""

from engine.record.options import Person
from engine.record.turns import Brief, Change, Dispute
from engine.text.plain import fold
from engine.text.words import Notice, notice

MOST_OPTIONS = 8
MOST_CLAIMS = 3  # in one dispute


def amend(brief: Brief, change: Change, asker: Person, question: str) -> None:
    """Applies the change to the brief, and sets its `fate`. A change that says nothing new is left out."""
    _aim_at_what_holds(brief, change)
    # To press for an option that is listed already is news, once.
    known = [*wanted_options(brief), *brief.context, *brief.constraints]
    if change.kind != "option":
        known += brief.choices
    repeats = fold(change.new) == fold(change.old) and change.old not in brief.assumptions
    if repeats or (not change.old and fold(change.new) in map(fold, known)):
        return
    if change.kind == "option":
        _amend_options(brief, change, asker)
    elif dispute := next((each for each in brief.disputes if change.old in _lines(each)), None):
        _amend_dispute(brief, dispute, change)
    else:
        _amend_facts(brief, change, asker, brief.question or question)
    if change.old or change.new:
        brief.changes.append(change)


def wanted_options(brief: Brief) -> list[str]:
    """Returns the names of the options that people have proposed or pressed for."""
    return [each.new for each in brief.changes if each.kind == "option" and each.fate == "holds" and each.new]


def lines_of(brief: Brief) -> list[tuple[str, str]]:
    """Lists every line that a person may correct, with its kind."""
    lists = {
        "option": brief.choices,
        "fact": brief.context,
        "constraint": brief.constraints,
        "assumption": brief.assumptions,
        "disputed": [line for dispute in brief.disputes for line in _lines(dispute)],
    }
    return [(kind, line) for kind, lines in lists.items() for line in lines]


def author_of(brief: Brief, line: str) -> Person | None:
    """Finds the person who put the line in the brief. None if the moderator did."""
    entered = _entry_of(brief, line)
    return entered.by if entered else None


def told(change: Change) -> Notice:
    """Describes the change in one sentence."""
    what: str = change.fate
    if change.fate == "holds":
        what = change.kind if not change.old else "corrected" if change.new else "removed"
    return notice(f"change.{what}", name=str(change.by), new=change.new or "–", old=change.old)


def _entry_of(brief: Brief, line: str) -> Change | None:
    entered = [each for each in brief.changes if line and each.new == line and each.fate in ("holds", "disputed")]
    return entered[-1] if entered else None


def _lines(dispute: Dispute) -> list[str]:
    return [claim.new for claim in dispute.claims]


def _aim_at_what_holds(brief: Brief, change: Change) -> None:
    """Points the change at a line's replacement, if an earlier reply has just replaced that line."""
    holding = {line for _, line in lines_of(brief)}
    for earlier in brief.changes:
        if change.old and change.old not in holding and earlier.old == change.old and earlier.fate == "holds":
            change.old = earlier.new
            if change.wrong_words == earlier.wrong_words:
                change.wrong_words = earlier.right_words


def _amend_options(brief: Brief, change: Change, asker: Person) -> None:
    fresh = change.new and fold(change.new) not in map(fold, [*brief.options, *brief.proposed])
    if fresh and len(brief.options) + len(brief.proposed) >= MOST_OPTIONS:
        change.fate = "no_room"
        return
    if change.by.id == asker.id and change.old in brief.choices and (change.new or len(brief.choices) > 1):
        brief.withdrawn.append(change.old)
    else:
        change.old = ""
    if fresh:
        brief.proposed.append(change.new)
    brief.withdrawn = [option for option in brief.withdrawn if fold(option) != fold(change.new)]


def _amend_facts(brief: Brief, change: Change, asker: Person, question: str) -> None:
    earlier = _entry_of(brief, change.old)
    binding = change.kind == "constraint" or change.old in brief.constraints
    contested = earlier if earlier and earlier.by.id != change.by.id else None
    if contested and binding and contested.by.id == asker.id:
        change.fate = "overruled"
        return
    if earlier and earlier.inherited:  # what is new since another debate replaces it, and disputes nothing
        contested = None
    for lines in (brief.context, brief.constraints, brief.assumptions):
        if change.old in lines:
            lines.remove(change.old)
    if contested and change.new and change.kind == "fact" and not (binding and change.by.id == asker.id):
        change.fate = "disputed"
        doubt = f"{change.wrong_words} / {change.right_words} (?)"
        first = contested.model_copy(update={"right_words": change.wrong_words})
        brief.disputes.append(Dispute(claims=[first, change], wording=doubt))
        _reword(brief, question, change.wrong_words, doubt)
        return
    lines = brief.constraints if binding else brief.context
    if change.new and change.new not in lines:
        lines.append(change.new)
    _reword(brief, question, change.wrong_words, change.right_words)


def _amend_dispute(brief: Brief, dispute: Dispute, change: Change) -> None:
    """Changes or takes back the person's own claim in a dispute, and ends the dispute if one claim is left."""
    others = [claim for claim in dispute.claims if claim.by.id != change.by.id]
    stands_alone = change.new and fold(change.new) not in [fold(claim.new) for claim in others]
    if stands_alone and len(others) < MOST_CLAIMS:
        change.fate = "disputed"
        dispute.claims = [*others, change]
    elif len(others) == len(dispute.claims):
        change.old = change.new = ""  # taking a side is for the ballot
    elif len(others) > 1:
        dispute.claims = others
    else:
        brief.disputes.remove(dispute)
        brief.context.append(others[0].new)
        _reword(brief, brief.question, dispute.wording, others[0].right_words)


def _reword(brief: Brief, question: str, wrong: str, right: str) -> None:
    """Corrects words of the question, but only if they stand in it exactly once."""
    if wrong and question.count(wrong) == 1:
        brief.question = question.replace(wrong, right)
        brief.decision = brief.decision.replace(wrong, right)
