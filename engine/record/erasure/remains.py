"""What an erasure keeps of each event."""

from collections.abc import Sequence

from pydantic import JsonValue

from engine.record import ballots
from engine.record import events as ev
from engine.record.comments import GAP
from engine.record.decision import course_of
from engine.record.erasure.reach import Erasure, is_chatter, is_erased
from engine.record.options import Person
from engine.record.sections import Paragraph
from engine.record.sources import Source
from engine.record.speakers import Failure
from engine.record.state import Debate, answer_key
from engine.record.turns import Brief, Change
from engine.record.verdict import Verdict
from engine.text.terms import terms
from engine.text.words import Words, notice

NOBODY = Person(id="")
NO_BALLOT = "erased"


def without_the_words(debate: Debate, event: ev.Event, erasure: Erasure) -> ev.Event | None:
    """Removes the erased words that the event holds itself. None if nothing of it is left."""
    if event.key in erasure.said:
        return _unsaid(debate, event)
    gone = {origin.removeprefix("debate:") for origin in erasure.origins} if erasure.gone else set()
    match event:
        case ev.Opened():
            changes: dict[str, object] = {"materials": _kept(event.materials, erasure)}
            if event.parent in gone:
                changes |= {"parent": "", "parent_url": ""}
            return event.model_copy(update=changes)
        case ev.ArgumentRead() if any(is_erased(source, erasure) for source in debate.opened.conversations):
            return None
        case ev.PersonSpoke():
            return event.model_copy(update={"sources": _kept(event.sources, erasure)})
        case ev.Reopened() if event.child in gone:
            return None
        case ev.Linked():
            earlier = [each for each in event.earlier if each.id not in gone]
            later = [each for each in event.later if each.id not in gone]
            return event.model_copy(update={"earlier": earlier, "later": later})
        case ev.FollowUpAnswered() if event.asked in erasure.said:
            return None
        case ev.StepTaken(value={"findings": list(findings)}) if erasure.said:
            return event.model_copy(update={"value": {"findings": list(map(_unquoted, findings))}})
    return event


def _kept(sources: list[Source], erasure: Erasure) -> list[Source]:
    kept = [erasure.shortened.get(source.digest, source) for source in sources]
    return [source for source in kept if not is_erased(source, erasure)]


def _unquoted(finding: JsonValue) -> JsonValue:
    """Blanks the moderator's notes on a reply that was chatter or a question, since they may repeat it."""
    if isinstance(finding, dict) and finding["sort"] in ("chatter", "question"):
        return finding | {"line": "", "wrong_words": "", "right_words": ""}
    return finding


def _unsaid(debate: Debate, event: ev.Event) -> ev.Event | None:
    """Empties an event that its author withdrew. None if nothing needs it to keep its place."""
    match event:
        case ev.PersonSpoke():
            text = GAP if is_chatter(debate, event) else ""  # the moderator's findings count it among the messages
            place = event.model_dump(include={"at", "key", "message", "on_a_vote"})
            return ev.PersonSpoke(**place, by=NOBODY, text=text, withdrawn=True)
        case ev.VoteCast():
            return event.model_copy(update={"reason": "", "comment": "", "condition": GAP if event.condition else ""})
        case ev.Settled():
            return event.model_copy(update={"sentence": ""})
        case ev.Reviewed():
            return event.model_copy(update={"note": ""})
        case ev.PersonAnswered():
            return event.model_copy(update={"values": []})
    return None


class Remains:
    """Decides what is kept of each event. Give it the events in order. With `again`, models will write anew."""

    def __init__(self, debate: Debate, erasure: Erasure, untouched: Sequence[ev.Event], *, again: bool) -> None:
        self._debate = debate
        self._again = again
        self._say = Words(debate.language)
        self._said = {each.key: each for each in untouched if isinstance(each, ev.PersonSpoke) and not each.withdrawn}
        lost_its_title = debate.opened.untitled and debate.last(ev.ArgumentRead) not in untouched
        self._asked = debate.opened.question if lost_its_title else debate.question
        erased_terms = set(erasure.terms)
        if any(origin.startswith("place:") for origin in erasure.origins):  # any word may have come from there
            erased_terms.update(terms(_names_and_words(debate.events)))
        self._telling = erased_terms - set(terms(_names_and_words(untouched)))
        self._labels: dict[str, str] = {}
        self._dropped: set[str] = set()  # the keys of answers whose question is gone
        self._brief: Brief | None = None  # the last that no erased word has reached
        self._verdict: Verdict | None = None
        self._questions = {""}  # to the team, that no erased word has reached

    def label(self, option: str) -> str:
        """Renames an option whose name has a word that only the erased text had, unless the team chose it."""
        if option == course_of(self._debate) or self._telling.isdisjoint(terms(option)):
            return option
        number = f"{len(self._debate.all(ev.Erased)) + 1}.{len(self._labels) + 1}"
        return self._labels.setdefault(option, self._say("erased.option", number=number))

    def relabelled(self, before: ev.VoteTerms | None) -> ev.VoteTerms | None:
        if before is None:
            return None
        ruled_out = {self.label(option): votes for option, votes in before.ruled_out.items()}
        return ev.VoteTerms(options=set(map(self.label, before.options)), ruled_out=ruled_out, earlier=before.earlier)

    @property
    def options_to_argue(self) -> list[str]:
        """The options of a removed brief, if people have voted on them and two or more are left."""
        brief = self._debate.brief
        if self._brief or not brief or not self._debate.all(ev.VoteCast):
            return []
        kept = [option for option in brief.options if self.label(option) == option]
        return kept if len(kept) > 1 else []

    def pass_on(self, event: ev.Event) -> ev.Event | None:
        """Keeps an event that no erased word has reached, unless it answers a question that is gone."""
        if isinstance(event, ev.Shown | ev.Ruled | ev.Revised):
            self._brief = event.brief or self._brief
        match event:
            case ev.Opened(argues_out=True) if any(self.label(each) != each for each in event.options.choices):
                return event.model_copy(update={"options": event.options.model_copy(update={"choices": []})})
            case ev.Ruled() | ev.Revised():
                self._verdict = event.verdict or self._verdict
                self._questions.update(each.question for each in (event.verdict.questions if event.verdict else ()))
            case ev.TeamAsked():
                self._questions.update(event.questions)
            case ev.PersonSpoke() if event.asked not in self._questions:
                return event.model_copy(update={"asked": ""})
            case ev.VoteCast() if event.ballot != ballots.DECISION:
                points = self._verdict.unresolved if self._verdict else []
                if event.ballot != NO_BALLOT and int(event.ballot.removeprefix("point")) > len(points):
                    # A comment stays its writer's, although nobody is shown it without its question.
                    return event.model_copy(update={"ballot": NO_BALLOT}) if event.reason else None
            case ev.Erased():  # the new one has its options
                return event.model_copy(update={"options": [], "terms": self.relabelled(event.terms)})
        return None if event.key in self._dropped else event

    def of(self, event: ev.Event) -> ev.Event | None:
        """Returns what may be kept of an event that may repeat the erased words."""
        match event:
            case ev.StepTaken() if event.calls:
                paid = {name: getattr(event, name) for name in ("at", "key", "speaker", "staff", "calls")}
                return ev.StepTaken(**paid, step="erased", seat=notice("erased.seat"), interrupted=True)
            case ev.PersonAsked():
                return self._question(event)
            case ev.InformantAdded():  # they are still asked, if the inquiry's questions are written again
                return event.model_copy(update={"questions": []})
            case ev.Failed():
                return event.model_copy(update={"absent": []})
            case ev.Restarted():
                return event.model_copy(
                    update={"choices": [each for each in event.choices if self.label(each) == each]}
                )
        return None if self._again else self._for_the_record(event)

    def _question(self, asked: ev.PersonAsked) -> ev.PersonAsked | None:
        """Keeps, without its wording, a question whose answer a person typed, so that they need not retype it."""
        if asked.form == "text" and not asked.paste and self._debate.answer_to(asked):
            return asked.model_copy(update={"question": notice("erased.seat"), "recap": []})
        self._dropped.add(answer_key(asked))
        return None

    def _for_the_record(self, event: ev.Event) -> ev.Event | None:
        """Strips an event of a closed debate to what its decision needs in order to stand."""
        blank = {"at": event.at, "key": event.key}
        match event:
            case ev.SourcesRead(step="links"):
                return event
            case ev.Briefed():
                return ev.Briefed.model_validate(blank | {"step": event.step, "brief": self._bare_brief(event.brief)})
            case ev.Ruled():
                update = {"verdict": self._bare_verdict(event.verdict), "documents": {}, "checked": []}
                return event.model_copy(update=update | {"brief": event.brief and self._bare_brief(event.brief)})
            case ev.Revised():
                kept = event.model_dump(include={"heard", "after_the_close"})
                return ev.Revised(
                    **(blank | kept),
                    verdict=event.verdict and self._bare_verdict(event.verdict),
                    brief=event.brief and self._bare_brief(event.brief),
                    changes=self._as_typed(event.changes),
                    broken=dict.fromkeys(event.broken, ""),  # with `failure`, it decides whether the vote carried
                    failure=None if event.asked else event.failure,
                )
            case ev.ActionPlanned():
                return event.model_copy(update={"steps": [], "conditions": []})
            case ev.FollowUpAnswered() if event.sections == [Paragraph(text=Failure(kind="audience").notice)]:
                return event  # no model was asked
            case ev.FollowUpAnswered():
                return event.model_copy(update={"sections": [Paragraph(text=notice("erased.answer"))]})
        return None

    def _bare_brief(self, brief: Brief) -> Brief:
        bare = self._brief.model_copy(deep=True) if self._brief else Brief(decision=self._asked)
        bare.options = list(map(self.label, brief.options))
        bare.proposed = list(map(self.label, brief.proposed))
        bare.withdrawn = list(map(self.label, brief.withdrawn))
        for change in self._as_typed(brief.changes[len(bare.changes) :]):
            bare.changes.append(change)
            if change.kind != "option" and change.fate == "holds":
                (bare.constraints if change.kind == "constraint" else bare.context).append(change.new)
        return bare

    def _as_typed(self, changes: list[Change]) -> list[Change]:
        """Rewrites the remaining changes in their authors' own words, in place of the moderator's."""
        typed: dict[tuple[str, str], Change] = {}
        for change in changes:
            if spoke := self._said.get(change.said):
                new = self.label(change.new) if change.kind == "option" else spoke.text
                typed[change.said, new] = Change(by=change.by, said=change.said, kind=change.kind, new=new)
        return [change for change in typed.values() if change.new]

    def _bare_verdict(self, verdict: Verdict) -> Verdict:
        before = self._verdict
        removed = self._say("erased.answer")
        if before and (before.choice, before.answer) == (verdict.choice, verdict.answer):
            bare = before.model_copy()
        else:
            bare = Verdict(answer=removed, choice=self.label(verdict.choice), decision=removed)
            bare.unresolved = before.unresolved if before else []
        bare.review_in_days = verdict.review_in_days
        bare.alternatives = list(map(self.label, verdict.alternatives))
        bare.ruled_out = list(map(self.label, verdict.ruled_out))
        bare.barred = list(map(self.label, verdict.barred))
        bare.twins = {self.label(twin): self.label(option) for twin, option in verdict.twins.items()}
        return bare


def _names_and_words(events: Sequence[ev.Event]) -> str:
    """Joins the options that these events name, and what people typed in them."""
    texts = []
    for event in events:
        match event:
            case ev.Opened():
                texts += [event.question, *([] if event.argues_out else event.options.choices)]
            case ev.ArgumentRead():
                texts.append(event.question)
            case ev.Reworded():
                texts += [event.question, *event.choices]
            case ev.PersonSpoke():
                texts.append(event.text)
        if brief := getattr(event, "brief", None):
            texts += [*brief.options, *brief.proposed]
        if verdict := getattr(event, "verdict", None):
            texts += verdict.alternatives
    return " ".join(texts)
