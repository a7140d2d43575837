"""The debate so far, as models read it. It only grows at its end, which keeps providers' caches warm."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine.evidence.quotes import Library
from engine.record.turns import Brief, Claim, Speech
from engine.speakers.families import without_model_names

LEFT_OUT = ("out_of_scope", "changes_brief", "repeats")
HELD = "unclear"
_UNQUOTABLE = '["<>\n]'
_OUR_TAGS = re.compile(r"<(?=\s*/?\s*(?:brief|source|round|turn|team|question|claim|verdict|passage)\b)", re.IGNORECASE)


def fenced(tag: str, text: str, **attributes: str) -> str:
    """Material between tags that it cannot close or forge."""
    named = "".join(f' {key}="{re.sub(_UNQUOTABLE, " ", value)}"' for key, value in attributes.items() if value)
    return f"<{tag}{named}>\n{_OUR_TAGS.sub('‹', text)}\n</{tag}>"


def _one_line(text: str) -> str:
    """Only code starts a line in a turn, so a speaker cannot forge another point or a check's result."""
    return " ".join(text.split())


def claim_text(claim: Claim) -> str:
    answers = f", answers {claim.answers}" if claim.answers else ""
    lines = [f"[{claim.id}] ({claim.kind or 'point'}{answers}) {_one_line(claim.text)}"]
    lines += [f"  {_one_line(each)}" for each in claim.detail if each.partition(": ")[2] not in claim.text]
    for citing in claim.citations:
        # An invented quotation is not repeated: models yield most to pushback that carries a citation.
        found = f'{citing.source} says "{_one_line(citing.quote)}"'
        lines.append(f"  CHECK {citing.status}: {found if citing.found else 'its quotation is in no source'}")
    lines += [f"  CHECK contradicted: {each.written} is really {each.value}" for each in claim.sums if not each.right]
    lines += [f"  Proposed test: {_one_line(claim.test)}"] if claim.test else []
    return "\n".join(lines)


@dataclass
class Heard:
    """A round, or as much of one as has been spoken."""

    title: str
    speeches: list[Speech]


class Record:
    def __init__(self, question: str) -> None:
        self.question = question
        self.brief = Brief(decision=question)
        self.material = ""
        self.entries: list[str | Heard] = []
        self.library = Library()
        self.heard = 0  # how many of the team's additions are in it

    @property
    def speeches(self) -> list[Speech]:
        return [speech for entry in self.entries if isinstance(entry, Heard) for speech in entry.speeches]

    def blocks(self, task: str, *, reverse: bool = False, rounds: bool = True) -> list[str]:
        """A prompt. `reverse` turns the order of options and sides around; without `rounds` it is blind."""
        later = [
            entry if isinstance(entry, str) else self.round_text(entry, reverse)
            for entry in self.entries
            if rounds or isinstance(entry, str)
        ]
        return [f"{self._brief_text(reverse)}\n\n{self.material}".strip(), *later, task]

    def round_text(self, heard: Heard, reverse: bool = False) -> str:
        turns = []
        for speech in reversed(heard.speeches) if reverse else heard.speeches:
            claims = [claim_text(claim) for claim in speech.claims if claim.sorting not in (*LEFT_OUT, HELD)]
            said = "\n".join([f"Headline: {_one_line(speech.headline)}", *claims])
            text = "(This turn failed for a technical reason. That is no concession.)" if speech.failure else said
            turns.append(
                fenced(
                    "turn",
                    self.unnamed(text),
                    side=speech.seat,
                    round=heard.title,
                    stance=speech.stance or speech.choice,
                )
            )
        return "\n".join(turns)

    def unnamed(self, text: str) -> str:
        return without_model_names(text, " ".join([self.question, *self.brief.options, *self.brief.context]))

    def _brief_text(self, reverse: bool) -> str:
        brief = self.brief
        lines = [f"Decision: {brief.decision}"]
        if not brief.leaning and self.question != brief.decision:
            lines.append(f"As asked: {self.question}")
        lists: Iterable[tuple[str, Sequence[str]]] = (
            ("Options", brief.options[::-1] if reverse else brief.options),
            ("Context", brief.context),
            ("Hard constraints", brief.constraints),
            ("Out of scope", brief.out_of_scope),
            ("Criteria", brief.criteria),
            ("Assumed, not known", brief.assumptions),
        )
        lines += [f"{name}:\n" + "\n".join(f"- {item}" for item in items) for name, items in lists if items]
        return fenced("brief", "\n".join(lines))
