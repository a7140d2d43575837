"""Follows a debate in the terminal: shows its thread as it grows, asks its questions, and takes the vote."""

import asyncio

from bot.terminal.screen import Screen
from bot.views.card import progress
from bot.views.modes import mode_line, ranked_modes, short_line, suggested_modes
from bot.views.post_kinds import kind_of
from bot.views.rounds import late_troubles
from bot.views.thread import ballots_after
from bot.views.votes import labels, points_away
from bot.views.words import words_for
from engine.modes import require
from engine.record import ballots
from engine.record import events as ev
from engine.record.action_plans import needs_a_run
from engine.record.decision import decision
from engine.record.options import LONGEST_CONTEXT
from engine.record.state import Debate
from engine.text.parts import bold, part, prose
from engine.text.words import Refusal
from jobs.service import Actor, Service

POLL_SECONDS = 0.1


class Follower:
    """Follows one debate. If `attended`, it asks for turns and votes. If `watching`, it changes nothing."""

    def __init__(
        self, service: Service, actor: Actor, debate: Debate, screen: Screen, *, attended: bool, watching: bool = False
    ) -> None:
        self.debate = debate
        self._service = service
        self._actor = actor
        self._screen = screen
        self._attended = attended
        self._watching = watching
        self._can_ask = attended and screen.has_keyboard  # a script's lines are for the mode and the vote
        self._shown: set[str] = set()  # the keys of its events

    def catch_up(self, *, headed: bool = False) -> None:
        """Shows what is new. `headed` names the debate first, for when several share the screen."""
        debate = self.debate
        earlier = [event for event in debate.events if event.key in self._shown]
        news = [event for event in debate.events if event.key not in self._shown]
        self.skip_to_now()
        for event in news:
            kind = kind_of(event)
            parts = late_troubles(debate, event, earlier) + (kind.terminal or kind.parts)(debate, event)
            if not self._attended:  # otherwise they are asked one by one
                parts += ballots_after(debate, event)
            if parts and headed:
                self._screen.show([part("note", f"[{debate.id}] {debate.question}")])
            self._screen.show(parts)

    def skip_to_now(self) -> None:
        self._shown = {event.key for event in self.debate.events}

    async def follow(self) -> None:
        """Shows the debate, and asks its questions, until no worker has more to do."""
        while needs_a_run(self.debate):
            self.catch_up()
            if self._attended and self.debate.awaited:
                await self._answer(self.debate.awaited[0])
                continue
            if self.debate.open_inquiry and not self._watching:
                await self._put_questions()
                continue
            length = len(self.debate.events)
            with self._screen.spinner(progress(self.debate, words_for(self.debate)).text):
                while len(self.debate.events) == length:
                    await asyncio.sleep(POLL_SECONDS)
                    self.debate = await self._service.debates.reload(self.debate)
        self.catch_up()

    async def ask_open_questions(self) -> None:
        """Asks the verdict's questions, and follows the revision if any was answered."""
        if not (self._can_ask and self.debate.unanswered):
            return
        self._screen.show([part("heading", words_for(self.debate)("terminal.questions"))])
        await self._put_questions()
        if self.debate.busy:
            async with self._service.workers.running(self.debate):
                await self.follow()

    async def _put_questions(self) -> None:
        """Asks Moot's open questions one by one, if somebody can answer, and lets the debate go on."""
        say = words_for(self.debate)
        answers = {}
        for question in self.debate.unanswered if self._can_ask else ():
            self._screen.show(prose("text", question, strong=True))
            if answer := await self._read_answer():
                answers[question] = answer
        try:
            await self._service.team_input.answer_questions(self._actor, self.debate, answers)
        except Refusal as refusal:  # it may have been cancelled, or have gone on, while they typed
            self._screen.tell(refusal.told(say))
            self.debate = await self._service.debates.reload(self.debate)

    async def _read_answer(self) -> str:
        say = words_for(self.debate)
        while True:
            typed = (await self._screen.line(f"{say('terminal.answer')} > ") or "").strip()
            if len(typed) <= LONGEST_CONTEXT:
                return typed
            self._screen.tell(say("refusal.long_text", length=f"{len(typed):,}", limit=f"{LONGEST_CONTEXT:,}"))

    async def vote(self) -> None:
        """Asks each ballot in turn. A vote on the decision closes the vote, since a terminal has one voter."""
        debate = self.debate
        say = words_for(debate)
        if not self._attended or debate.phase != "voting":
            return
        self._screen.tell(say("terminal.whole", id=debate.id))
        self._screen.show([part("heading", say("vote.title"))])
        for ballot in ballots.ballots(debate)[:-1]:
            await self._vote_on(ballot)
        if away := points_away(debate):
            self._screen.show(away)
            if await self._screen.choose(say, [say("button.revise")], say("terminal.revise")):
                await self._service.votes.revise(self._actor, debate)
                async with self._service.workers.running(debate):
                    await self.follow()
        await self._vote_on(ballots.ballots(debate)[-1])
        debate = self.debate = await self._service.debates.reload(debate)  # a replaced comment has been erased
        if ballots.tally(debate, ballots.ballots(debate)[-1]).leaders:
            await self._service.votes.close(self._actor, debate)
            self.catch_up()
            if needs_a_run(debate):
                async with self._service.workers.running(debate):
                    await self.follow()
            self._screen.tell(say("terminal.decision", id=debate.id))
            if (decided := decision(debate)) and decided.awaits_agreement:
                self._screen.tell(say("terminal.supersede", id=debate.id))
        else:
            self._screen.tell(say("terminal.vote_later", id=debate.id))

    async def _vote_on(self, ballot: ballots.Ballot) -> None:
        say = words_for(self.debate)
        self._screen.show(prose("text", say.text(ballot.question), strong=True))
        choices = {key: label for key, label in labels(say, ballot).items() if key not in ballot.off}
        shown = [
            f"{label}: {say.text(ballot.stances[key])}" if key in ballot.stances else label
            for key, label in choices.items()
        ]
        for picked in await self._screen.choose(say, [*shown, say("button.other_vote")], say("terminal.vote")):
            if picked < len(choices):
                await self._service.votes.cast(self._actor, self.debate, ballot.id, list(choices)[picked])
            else:
                await self._vote_with_a_comment(ballot, choices)

    async def _vote_with_a_comment(self, ballot: ballots.Ballot, choices: dict[str, str]) -> None:
        say = words_for(self.debate)
        screen = self._screen
        while picked := await screen.choose(say, list(choices.values()), say("terminal.vote")):
            choice = list(choices)[picked[0]]
            condition = await screen.line(f"{say('terminal.condition')} > ") if choice in ballot.options else ""
            reason = await screen.line(f"{say('form.reason')} > ")
            try:
                await self._service.votes.cast(
                    self._actor, self.debate, ballot.id, choice, reason or "", condition or ""
                )
                return
            except Refusal as refusal:
                screen.tell(refusal.told(say))

    async def _answer(self, asked: ev.PersonAsked) -> None:
        say = words_for(self.debate)
        screen = self._screen
        if asked.paste:
            screen.show([part("code", asked.paste)])
        if asked.form == "text":
            text = await screen.text(say)
            values = [text] if text else []
        else:
            picked = await screen.choose(
                say, asked.options, say(f"terminal.{asked.form}"), several=asked.form == "choices"
            )
            values = [asked.options[index] for index in picked]
        try:
            await self._service.controls.answer(self._actor, self.debate, asked.key, values)
        except Refusal as refusal:
            screen.tell(refusal.told(say))


async def ask_mode(service: Service, debate: Debate, screen: Screen) -> str | None:
    """Asks which mode to use. Returns None for the recommended one."""
    say = words_for(debate)
    offer = service.speakers.offer_for(debate.opened)
    suggested = suggested_modes(debate.opened, offer)
    modes = [*suggested, *(mode for mode in ranked_modes(offer.lineup) if mode not in suggested)]
    short = [f"{mode.name}: {short_line(say, mode, offer)}" for mode in suggested]
    full = [f"{mode.name}: {mode_line(say, mode, offer)}" for mode in modes]
    more = len(short)
    hint = say("terminal.mode")
    screen.show([part("text", bold(say("form.mode")))])
    picked = await screen.choose(say, [*short, say("button.more"), *full[more:]], hint, listed=more + 1)
    if picked == [more]:
        picked = await screen.choose(say, full, hint)
    elif picked and picked[0] > more:  # an unlisted mode was named
        picked[0] -= 1
    while picked:
        try:
            require(modes[picked[0]], offer.lineup)
        except Refusal as refusal:
            screen.tell(refusal.told(say))
        else:
            return modes[picked[0]].name
        picked = await screen.choose(say, full, hint)
    return None
