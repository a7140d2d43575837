"""The state of a debate, computed from its events."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from engine.record import events as ev
from engine.record.comments import as_spoken
from engine.record.options import Person
from engine.record.sections import Documents
from engine.record.sources import Source
from engine.record.speakers import Failure, SpeakerRef
from engine.record.standing_facts import StandingFact
from engine.record.tool_results import ToolResult
from engine.record.turns import Brief, Claim, FirstAnswer, Speech
from engine.record.verdict import Verdict
from engine.text.words import Text, notice

E = TypeVar("E", bound=ev.Event)
_NOTHING_RECALLED = ev.Recalled()


class Debate:
    """A debate's events, and the answers that can be read from them."""

    def __init__(self, opened: ev.Opened, later: Iterable[ev.Event] = ()) -> None:
        self.opened = opened
        self.id = opened.id
        self.workspace = opened.workspace
        self.question = opened.question
        self.options = opened.options
        self.language = opened.language
        self.phase: ev.Phase = "new"
        self.events: list[ev.Event] = []
        self.steps: dict[str, ev.StepTaken] = {}
        self.shown: list[ev.Shown] = []
        self.votes: dict[str, dict[str, ev.VoteCast]] = defaultdict(dict)
        self.outages: dict[str, ev.Delayed] = {}  # by speaker, until it answers again
        self.standing: list[StandingFact] = []  # those that it refers to, as its store last found them
        self._deadline_moved: ev.Extended | ev.CloseUndone | ev.RunOff | None = None
        self._by_type: dict[type, list[ev.Event]] = defaultdict(list)
        self._by_key: dict[str, ev.Event] = {}
        self._unposted: set[str] = set()  # the steps since the last reply in the thread
        for event in (opened, *later):
            self.apply(event)

    def apply(self, event: ev.Event) -> None:
        self.events.append(event)
        self._by_type[type(event)].append(event)
        self._by_key[event.key] = event
        self.phase = event.then or self.phase
        match event:
            case ev.StepTaken(interrupted=False):
                self.steps[event.step] = event
                self._unposted.add(event.step)
                if not event.failure:
                    self.outages.pop(event.speaker, None)
            case ev.Shown():
                self.shown.append(event)
                self._unposted.clear()
            case ev.Delayed(failure=Failure(speaker=speaker)):
                self.outages[speaker] = event
            case ev.Retried(without_absent=False):
                self.outages.clear()
                # A turn that the thread already shows as missing stays missing; the rest are asked again.
                self.steps = {
                    name: step for name, step in self.steps.items() if not (step.failure and name in self._unposted)
                }
            case ev.ArgumentRead() if self.opened.untitled:
                self.question = event.question
            case ev.Reworded():
                untitled = self.opened.untitled and event.question == self.opened.question
                self.question = self.question if untitled else event.question
                self.language = event.language
                self.options = self.options.model_copy(update={"choices": event.choices})
                anew = {"question": event.question, "language": self.language, "options": self.options}
                self.opened = self.opened.model_copy(update={**anew, "links": event.links, "untitled": untitled})
            case ev.HistoryAllowed():
                self.options = self.options.model_copy(update={"history": True})
                self.opened = self.opened.model_copy(update={"options": self.options})
            case ev.Restarted(choices=choices) if choices:
                self.options = self.options.model_copy(update={"choices": choices})
            case ev.VoteCast():
                self.votes[event.ballot][event.voter.id] = event
            case ev.Extended() | ev.CloseUndone() | ev.RunOff():
                self._deadline_moved = event

    def all(self, kind: type[E]) -> list[E]:
        return self._by_type.get(kind, [])  # type: ignore[return-value]

    def last(self, kind: type[E]) -> E | None:
        return found[-1] if (found := self.all(kind)) else None

    def find(self, kind: type[E], key: str) -> E | None:
        return event if isinstance(event := self._by_key.get(key), kind) else None

    def after(self, event: ev.Event) -> list[ev.Event]:
        position = next(index for index, each in enumerate(self.events) if each.key == event.key)
        return self.events[position + 1 :]

    def since(self, mark: ev.Event | None, kind: type[E]) -> list[E]:
        """Lists the events of this kind after `mark`, or all of them if there is no mark."""
        if mark is None or not self.all(kind):
            return self.all(kind)
        return [each for each in self.after(mark) if isinstance(each, kind)]

    @property
    def corrected_question(self) -> str:
        """The question, with the team's corrections."""
        return (self.brief and self.brief.question) or self.question

    @property
    def title(self) -> str:
        """What lists call the debate: the brief's short question, unless the team has corrected theirs."""
        return (self.brief and (self.brief.question or self.brief.decision)) or self.question

    @property
    def plan(self) -> ev.ModeChosen:
        return self.all(ev.ModeChosen)[0]

    @property
    def mode(self) -> str | None:
        return self.plan.mode if self.all(ev.ModeChosen) else None

    @property
    def recalled(self) -> ev.Recalled:
        return self.last(ev.Recalled) or _NOTHING_RECALLED

    @property
    def materials(self) -> list[Source]:
        """The sources that it begins with: what the asker brought, and past decisions."""
        return [*self.opened.materials, *self.recalled.decisions]

    @property
    def brought(self) -> list[Source]:
        """The sources that people brought, with the question or since."""
        return [*self.opened.materials, *(source for spoke in self.spoken for source in spoke.sources)]

    @property
    def places(self) -> set[str]:
        """The other channels that it drew on. Whoever reads what its models wrote must be able to see them all."""
        drawing: list[ev.Event] = [self.opened, self.recalled, *self.all(ev.ToolRan), *self.spoken]
        return {place for event in drawing for place in places_of(event)} - {self.opened.channel}

    @property
    def weak_model(self) -> SpeakerRef | None:
        """The tiny built-in model, if it had a seat. No decision should rest on such a debate."""
        if not self.mode:
            return None
        return next((each for each in [*self.plan.lineup.models, *self.plan.lineup.named] if each.weak), None)

    @property
    def start_at(self) -> float:
        return 0 if self.all(ev.Hastened) else self.plan.start_at

    @property
    def chair(self) -> SpeakerRef | None:
        """The model that a person put in place of a failed moderator or judge."""
        return next((retry.chair for retry in reversed(self.all(ev.Retried)) if retry.chair), None)

    @property
    def may_lack_a_side(self) -> bool:
        return any(retry.without_absent for retry in self.all(ev.Retried))

    @property
    def brief(self) -> Brief | None:
        holders: list[ev.Shown | ev.Ruled | ev.Revised] = [*self.shown, *self.all(ev.Ruled), *self.all(ev.Revised)]
        return next((each.brief for each in reversed(holders) if each.brief), None)

    @property
    def rounds(self) -> list[ev.RoundClosed]:
        return self.all(ev.RoundClosed)

    @property
    def verdict(self) -> Verdict | None:
        """The latest verdict, after any revision."""
        return verdicts[-1] if (verdicts := self.verdicts) else None

    @property
    def verdicts(self) -> list[Verdict]:
        holders: list[ev.Ruled | ev.Revised] = [*self.all(ev.Ruled), *self.all(ev.Revised)]
        return [holder.verdict for holder in holders if holder.verdict]

    @property
    def rivals(self) -> list[str]:
        """The recommended option and its runner-up, if no sides have argued them. Otherwise empty."""
        verdict = self.verdict
        if not (verdict and verdict.choice and verdict.runner_up):
            return []
        out = [verdict.choice, *verdict.barred, *(self.brief.withdrawn if self.brief else ())]
        # A revision may have turned to the runner-up, whose rival is then the earlier choice.
        for option in (verdict.runner_up, *(each.choice for each in self.verdicts)):
            if option and option not in out:
                return [verdict.choice, option]
        return []

    def caveats(self, verdict: Verdict) -> list[Text]:
        """Lists the warnings that go with one of its verdicts, wherever that is shown."""
        weak = [notice("brief.weak", model=str(self.weak_model))] if self.weak_model else []
        return [*weak, *verdict.caveats]

    @property
    def answer_was_revised(self) -> bool:
        return len({(verdict.choice, verdict.answer) for verdict in self.verdicts}) > 1

    @property
    def spoken(self) -> list[ev.PersonSpoke]:
        """All that people said, edits and deletions included. Steps and verdicts count how much of it they heard."""
        return self.all(ev.PersonSpoke)

    @property
    def additions(self) -> list[ev.PersonSpoke]:
        """The team's input that is shown: all that came through forms, and the replies that added something."""
        holders: list[Brief | ev.Revised] = [*filter(None, [self.brief]), *self.all(ev.Revised)]
        entered = {change.said for holder in holders for change in holder.changes}
        used = {each.message or each.key for each in self.spoken if each.key in entered}
        return [
            each
            for each in self._showable
            if not each.may_be_chatter or (each.message or each.key) in used or each.sources
        ]

    @property
    def unweighed(self) -> list[ev.PersonSpoke]:
        """What people said after the verdict, or too late for it, that the moderator has yet to weigh."""
        if any(each.heard == len(self.spoken) for each in self._weighings):
            return self.unheard_comments  # what could not be weighed waits for Retry, or for the next addition
        return [*self.not_ruled_on, *self.unheard_comments]

    @property
    def not_ruled_on(self) -> list[ev.PersonSpoke]:
        """What people said that no ruling has taken in, also if the weighing of it failed."""
        ruled = self.last(ev.Ruled)
        if ruled is None:
            return []
        weighed = max([ruled.heard, *(each.heard for each in self._weighings if not each.failure)])
        return [each for each in self.spoken[weighed:] if each.to_weigh]

    @property
    def unheard_comments(self) -> list[ev.PersonSpoke]:
        """The comments on votes that a worker has yet to journal as spoken. A hidden vote's wait for its close."""
        if self.phase != "decided" and (self.phase != "voting" or self.options.hidden):
            return []
        votes = [vote for ballot in self.votes.values() for vote in ballot.values() if vote.comment]
        unheard = [as_spoken(vote, self.opened) for vote in votes if vote.comment not in self._by_key]
        return sorted(unheard, key=lambda spoke: (spoke.at, spoke.key))

    @property
    def _weighings(self) -> list[ev.Revised]:
        retried = {each.failed for each in self.all(ev.RevisionRetried)}
        revisions = [each for each in self.all(ev.Revised) if each.key not in retried]
        if self.phase == "voting":  # a close was undone, so what came after it is weighed anew
            revisions = [each for each in revisions if not each.after_the_close]
        elif self.closed and self.closed.plans_anew and self.all(ev.CloseUndone):  # also if that failed
            since = self.since(self.closed, ev.Revised)
            revisions = [each for each in revisions if not each.after_the_close or each in since]
        return revisions

    @property
    def first_answers(self) -> list[FirstAnswer]:
        return [answer for shown in self.shown for answer in shown.first_answers]

    @property
    def deadline(self) -> float:
        return (self._deadline_moved or self.all(ev.Ruled)[0]).deadline

    @property
    def closed(self) -> ev.VoteClosed | None:
        """The event that closed the vote, unless that was undone."""
        return self.last(ev.VoteClosed) if self.phase == "decided" else None

    @property
    def sources(self) -> list[Source]:
        return list(self._sources_with(self._showable).values())

    @property
    def citable(self) -> dict[str, Source]:
        """Every source that a claim may cite, by id. A deleted reply's file stays, since it may be quoted."""
        return self._sources_with(self.spoken) | {source.id: source for source in self.derived}

    @property
    def derived(self) -> list[Source]:
        """Sources that Moot made from others: tables that were pasted, and the results of tools."""
        pasted = [each.source for each in self.all(ev.TableProfiled) if each.source.origin == "pasted"]
        results = [each.result.source for each in self.all(ev.ToolRan) if each.result.citable]
        return list({source.id: source for source in [*pasted, *results]}.values())

    @property
    def tool_results(self) -> list[ToolResult]:
        """The results on record, each once: the step that asked still stands, and a reply or verdict has come since."""
        if not self.all(ev.ToolRan):
            return []
        standing = {step.key for step in self.steps.values()}
        posted = [place for place, each in enumerate(self.events) if isinstance(each, ev.Shown | ev.Ruled | ev.Revised)]
        made = [each for each in self.events[: max(posted, default=0)] if isinstance(each, ev.ToolRan)]
        return list({each.result.id: each.result for each in made if each.request in standing}.values())

    def _sources_with(self, spoken: list[ev.PersonSpoke]) -> dict[str, Source]:
        holders: list[ev.SourcesRead | ev.PersonSpoke] = [*self.all(ev.SourcesRead), *spoken]
        later = [source for holder in holders for source in holder.sources]
        return {source.id: source for source in [*self.materials, *later]}

    @property
    def claims(self) -> dict[str, Claim]:
        """The ledger: each claim's latest row."""
        rows = {claim.id: claim for shown in self.shown for claim in shown.rows}
        return rows | {claim.id: claim for ruled in self.all(ev.Ruled) for claim in ruled.checked}

    def as_checked(self, speeches: Iterable[Speech]) -> list[Speech]:
        """Updates speeches with the support checks that came in after their round was posted."""
        holders: list[ev.Shown | ev.Ruled] = [*self.shown, *self.all(ev.Ruled)]
        later = {claim.id: claim for holder in holders for claim in holder.checked}
        return [
            speech.model_copy(update={"claims": [later.get(claim.id, claim) for claim in speech.claims]})
            for speech in speeches
        ]

    @property
    def documents(self) -> Documents:
        holders: list[ev.Shown | ev.Ruled] = [*self.shown, *self.all(ev.Ruled)]
        filed = {name: document for holder in holders for name, document in holder.documents.items()}
        return {name: filed[name] for name in sorted(filed)}

    @property
    def failed(self) -> ev.Failed | None:
        return self.last(ev.Failed) if self.phase == "failed" else None

    @property
    def open_inquiry(self) -> ev.TeamAsked | None:
        """The questions to the team that the debate is waiting on."""
        return self.last(ev.TeamAsked) if self.phase == "running" and not self.all(ev.InquiryClosed) else None

    @property
    def informants(self) -> list[Person]:
        """The people who may be asked in private: those who were named at the start, and since."""
        return [*self.opened.informants, *(added.person for added in self.all(ev.InformantAdded))]

    @property
    def inquiry_answers(self) -> list[ev.PersonSpoke]:
        """The answers that came while the inquiry was open, in an order that tells nothing."""
        answers = [each for each in self.spoken if each.private and not each.to_weigh and self.opened.informants]
        return sorted(answers, key=lambda answer: answer.key)

    @property
    def _showable(self) -> list[ev.PersonSpoke]:
        """What people said, as last edited. An inquiry's answers come first, and only once it has closed."""
        answers = self.inquiry_answers
        others = [each for each in self.spoken if each not in answers]
        return as_last_edited([*answers, *others] if self.all(ev.InquiryClosed) else others)

    @property
    def unanswered(self) -> list[str]:
        """Moot's open questions that nobody has answered in their own words: the inquiry's, or the verdict's."""
        questions = self.open_inquiry.questions if self.open_inquiry else []
        if self.verdict and self.phase == "voting":
            questions = [each.question for each in self.verdict.questions]
        answered = {each.asked for each in self.spoken}
        return [each for each in questions if each not in answered]

    @property
    def awaited(self) -> list[ev.PersonAsked]:
        """The questions that people have yet to answer."""
        asked = self.all(ev.PersonAsked) if self.phase == "running" else []
        return [each for each in asked if not self.answer_to(each)]

    def answer_to(self, asked: ev.PersonAsked) -> ev.PersonAnswered | None:
        return self.find(ev.PersonAnswered, answer_key(asked))

    @property
    def open_follow_ups(self) -> list[ev.FollowUpAsked]:
        answered = {answer.asked for answer in self.all(ev.FollowUpAnswered)}
        return [asked for asked in self.all(ev.FollowUpAsked) if asked.key not in answered and self.phase in ev.ENDED]

    @property
    def open_revisions(self) -> list[ev.RevisionAsked]:
        done = {revised.asked for revised in self.all(ev.Revised)}
        return [asked for asked in self.all(ev.RevisionAsked) if asked.key not in done]

    @property
    def busy(self) -> bool:
        """Whether a worker has more to do on it."""
        return self.phase == "running" or bool(self.open_follow_ups or self.open_revisions or self.unweighed)

    @property
    def followers(self) -> list[Person]:
        return [followed.by for followed in self.all(ev.Followed)]


def as_last_edited(spoken: Iterable[ev.PersonSpoke]) -> list[ev.PersonSpoke]:
    """Keeps the last edit of each reply, and drops the replies that were deleted."""
    latest = {each.message or each.key: each for each in spoken}
    return [each for each in latest.values() if each.text or each.sources or each.replaces]


def headline(debate: Debate) -> str:
    """Joins the debate's question and its options."""
    return " ".join([debate.question, *(debate.verdict.alternatives if debate.verdict else ())])


def places_of(event: ev.Event) -> list[str]:
    """Lists the channels from which the event brings something into its debate."""
    match event:
        case ev.Opened(materials=sources) | ev.PersonSpoke(sources=sources):
            return [place for source in sources for place in source.places]
        case ev.Recalled():
            return event.places
        case ev.ToolRan():
            return event.result.places
    return []


def answer_key(asked: ev.PersonAsked) -> str:
    """Returns the key for a question's answer. A late answer and the timeout share it, so only one is stored."""
    return f"answer:{asked.key}"
