"""Writes speeches, claims, verdicts and a mode's documents out in full. The short forms are in `bot/views/`."""

from collections.abc import Iterable

from engine.record import ballots
from engine.record import events as ev
from engine.record import sections as shapes
from engine.record.action_plans import action_plan
from engine.record.sections import Document, Paragraph, Section, listing
from engine.record.state import Debate
from engine.record.turns import Claim, Speech
from engine.record.verdict import Verdict
from engine.text.markdown import markdown
from engine.text.parts import Bit, Part, PartKind, bold, inline, link, part, prose, section
from engine.text.plain import clip
from engine.text.words import Words, notice

MARKS = {"checked": "✓", "contradicted": "✗", "unchecked": "?"}
_KINDS: dict[str, PartKind] = {"quotation": "quote", "aside": "note"}


class Writer:
    """Writes parts of one debate, in its language unless `say` gives another."""

    def __init__(self, debate: Debate, say: Words | None = None) -> None:
        self._debate = debate
        self._say = say or Words(debate.language)
        self._sources = debate.citable

    def documents(self) -> dict[str, str]:
        return {name: self._document(name, document) for name, document in self._debate.documents.items()}

    def sections(self, sections: Iterable[Section]) -> list[Part]:
        return [each for one in sections for each in self._section(one)]

    def speech(self, speech: Speech) -> list[Part]:
        if speech.failure:
            missing = self._say("round.missing", why=speech.failure.told(self._say))
            return [part("text", bold(f"{self.speaker(speech)}:"), " ", missing)]
        parts = prose("text", f"{self.speaker(speech)}: {speech.headline}", strong=True)
        return parts + [each for claim in speech.claims for each in self.claim(claim)]

    def speaker(self, speech: Speech) -> str:
        """Names a speech's seat, and where it stands."""
        say = self._say
        seat = self._say.text(speech.seat)
        if speech.gave_way:
            return say("round.gave_way", seat=seat, option=speech.backs)
        stance = say(f"stance.{speech.stance}") if speech.stance else speech.choice
        return f"{seat} ({stance})" if stance else seat

    def claim(self, claim: Claim) -> list[Part]:
        say = self._say
        kind = f"{say(f'kind.{claim.kind}')}: " if claim.kind else ""
        parts = prose("bullet", claim.text, f"[{claim.id}] {kind}")
        for line in claim.detail:
            parts += prose("quote", line)
        for citing in claim.citations:
            where = self.source(citing.source) if citing.found else say("check.not_found")
            mark = f"{MARKS[citing.status]} {say(f'check.{citing.status}')}"
            parts.append(part("quote", f"{mark} · “{citing.quote}” · ", where))
        for each in claim.sums:
            key = "check.right_sum" if each.right else "check.wrong_sum"
            parts.append(part("quote", say(key, sum=each.written, value=each.value)))
        if claim.test:
            parts += prose("quote", claim.test, f"{say('check.test')}: ")
        return parts

    def source(self, source_id: str, longest: int = 50) -> Bit:
        source = self._sources[source_id]
        return link(clip(source.title, longest), source.url)

    def recommendation(self, verdict: Verdict) -> str:
        return f"{verdict.choice or self._say('verdict.withheld')}: {verdict.decision}"

    def verdict(self, verdict: Verdict) -> list[Part]:
        """Writes the verdict's fields, without its answer in prose."""
        say = self._say
        parts = prose("text", self.recommendation(verdict), strong=True)
        parts += [part("text", f"⚠ {say.text(caveat)}") for caveat in self._debate.caveats(verdict)]
        parts += [each for reason in verdict.reasons for each in prose("bullet", reason)]
        parts += section(say("verdict.conditions"), verdict.conditions)
        parts += self.sections(verdict.extra)
        parts += self._pros_and_cons(verdict)
        sides = []
        for side in verdict.comparison:
            more = {"verdict.evidence": side.evidence, "verdict.conceded": side.conceded}
            named = [f"{say(key)}: {text}" for key, text in more.items() if text]
            sides.append(" · ".join([f"**{side.side}:** {side.claim}", *named]))
        parts += section(say("verdict.sides"), sides)
        parts += section(say("verdict.agreed"), verdict.agreed)
        parts += section(say("verdict.unresolved"), [point.question for point in verdict.unresolved])
        parts += section(say("verdict.follow_ups"), verdict.follow_ups)
        return [*parts, part("text", say("verdict.review", days=verdict.review_in_days))]

    def _pros_and_cons(self, verdict: Verdict) -> list[Part]:
        say = self._say
        parts = []
        for each in verdict.options:
            parts.append(part("bullet", inline(each.option, strong=True)))
            for label, points in ((say("verdict.pro"), each.pros), (say("verdict.con"), each.cons)):
                lines = [line for point in points if point for line in prose("bullet", point, f"{label}: ")]
                parts += [line.model_copy(update={"indent": 1}) for line in lines]
        return [part("text", bold(say("verdict.options"))), *parts] if parts else []

    def _document(self, name: str, document: Document | str) -> str:
        overrule = self._overrule()
        if overrule and overrule.course and name == "handoff.md":
            return self._handoff(overrule)
        if isinstance(document, str):
            return document
        parts = self.sections(document.sections)
        ruled = self._debate.last(ev.Ruled)
        verdict = self._debate.verdict
        if ruled and document.ends_in_verdict:
            parts += self.verdict(ruled.verdict)
        if ruled and overrule and document in ruled.documents.values():
            warning = self._say("verdict.document_overruled", choice=self._say.text(overrule.label))
            parts = prose("text", warning, strong=True) + parts
        elif ruled and verdict and self._debate.answer_was_revised and document in ruled.documents.values():
            warning = self._say("verdict.document_outdated", decision=self.recommendation(verdict))
            parts = prose("text", warning, strong=True) + parts
        return markdown(parts, self._say.text(document.title))

    def _overrule(self) -> ballots.Outcome | None:
        """Returns the outcome, if the team chose something that was not recommended."""
        outcome = ballots.outcome(self._debate)
        verdict = self._debate.verdict
        return outcome if outcome and verdict and outcome.choice and outcome.label != verdict.choice else None

    def _handoff(self, outcome: ballots.Outcome) -> str:
        """Writes a roundtable's hand-off anew, for the option that the team chose."""
        brief = self._debate.brief
        plan = action_plan(self._debate, outcome)
        sections: list[Section] = [
            Paragraph(text=notice("handoff.caution")),
            listing(notice("handoff.decision"), outcome.course),
            Paragraph(text=notice("handoff.overruled")),
            listing(notice("brief.constraints"), *(brief.constraints if brief else ())),
            listing(notice("handoff.tasks"), *plan.steps),
            listing(notice("verdict.conditions"), *plan.conditions),
        ]
        return markdown(self.sections(sections), self._say("handoff.title", question=self._debate.question))

    def _section(self, one: Section) -> list[Part]:
        text = self._say.text
        match one:
            case shapes.Paragraph():
                return prose(_KINDS.get(one.role, "text"), text(one.text), strong=one.role == "lead")
            case shapes.Listing():
                items = [text(item) for item in one.items]
                return section(text(one.title), [" · ".join(items)] if one.short else items)
            case shapes.Table():
                return [Part(kind="table", rows=[[text(cell) for cell in row] for row in one.rows])]
            case shapes.Speeches():
                heading = [part("heading", text(one.title))] if one.title else []
                return heading + [each for speech in one.speeches for each in self.speech(speech)]
            case shapes.Claims():
                return [each for claim in one.claims for each in self.claim(claim)]
            case shapes.References():
                links = [bit for source in one.sources for bit in (" · ", self.source(source, 40))]
                return [part("text", bold(f"{self._say('verdict.references')}:"), " ", *links[1:])] if links else []
            case shapes.Kept():
                return one.parts
