"""The debate of `cross-model` and `self-debate`, in which only the options that are alive get a side.

An option is alive if a first answer recommends it, it is the runner-up in a close call, the challenger backs it, or a
person presses for it. While only one is alive, each round is a challenge.
"""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from engine.record import events as ev
from engine.record.brief_changes import wanted_options
from engine.record.speakers import SpeakerRef
from engine.record.turns import Brief, Speech
from engine.replay.floor import Floor, Seat
from engine.replay.stage import both
from engine.steps import challenge
from engine.steps.brief import amend_draft, draft_brief, gather_input, name_and_post, post_brief, set_options
from engine.steps.checks import beside_the_support_check
from engine.steps.first_answers import answer_blind, who_answers
from engine.steps.options import MOST_SIDES, listed_as, same_as, settle_options
from engine.steps.research import research_if_asked
from engine.steps.rounds import close, enter, speak_together
from engine.steps.seats import sides
from engine.steps.team_input import listen
from engine.steps.three_rounds import OPENING, ROUNDS, argue, still_open


class ContestOptions(BaseModel):
    argue: bool = False  # every option gets a side, and all the rounds are held


class Contest:
    def __init__(self, floor: Floor, debaters: Sequence[SpeakerRef], challenger: SpeakerRef) -> None:
        self._floor = floor
        self._debaters = debaters
        self._argues_all = ContestOptions.model_validate(floor.options.model_extra).argue
        self._alive: list[str] = []
        self._ranked: list[str] = []  # the options that are not withdrawn, the likeliest first
        self.challenger = challenge.challenger(challenger)
        self.sides: list[Seat] = []  # empty if there was never a split

    @property
    def runner_up(self) -> str:
        return "".join(self._ranked[1:2])

    async def hold(self) -> None:
        """Holds everything before the ruling: the first answers, the brief and the rounds."""
        floor = self._floor
        floor.rereaders = who_answers(floor, self._debaters)
        await gather_input(floor)
        draft, _ = await both(draft_brief(floor), answer_blind(floor, floor.rereaders))
        brief = floor.transcript.brief = await amend_draft(floor, draft)
        found = None
        may_challenge = self._may_challenge()
        if may_challenge:
            await research_if_asked(floor)
            found = await challenge.challenge_first_answers(floor, self.challenger, brief.choices)
            floor.transcript.share_results()
        if found is None:
            await name_and_post(floor, brief)
            if not may_challenge:
                await research_if_asked(floor)
            self._alive = list(brief.options)
            await argue(floor, self._round)
            return
        speech = await self._post_brief(brief, found)
        if speech:
            floor.transcript.show_first_answers()
            await enter(floor, challenge.FIRST, [speech])
            await close(floor, challenge.FIRST, [speech])
        await argue(floor, self._round, held=1 if speech else 0, is_open=len(self._alive) > 1)

    def _may_challenge(self) -> bool:
        """A person expects a side to argue, and a weak model cannot tell what is alive."""
        floor = self._floor
        if self._argues_all or any(each.kind == "person" or each.weak for each in self._debaters):
            return False
        named_already = "positions" in floor.debate.steps  # by the moderator, so every option has its side
        return bool(floor.transcript.first_answers) and not named_already

    async def _post_brief(self, brief: Brief, found: challenge.Challenge) -> Speech | None:
        """Settles which options are alive, and posts the brief. Returns the challenge, if one was made."""
        floor = self._floor
        if not floor.debate.last(ev.Briefed):
            set_options(brief, settle_options(floor, brief.choices, found))
        picks = [answer.choice for answer in floor.transcript.first_answers]
        reasons = {same_as(each.option, brief.options): each.reason for each in found.others}
        self._ranked = [option for option in dict.fromkeys([*picks, *reasons, *brief.options]) if option]

        speech = None
        agreed = len(set(picks)) == 1 and all(picks)
        if agreed and found.tried and not found.close:
            speech = challenge.as_a_round(floor, self.challenger, found, picks[0])
        self._keep_alive(*picks, speech.backs if speech else "", in_doubt=not (speech and speech.stance))
        if speech and speech.stance == "held" and len(self._alive) > 1:
            speech = None  # a person wants another option, so the round is better spent on the sides
        not_argued = {option: reasons.get(option, "") for option in self._ranked if option not in self._alive}
        await post_brief(floor, brief, not_argued)
        return speech

    async def _round(self, number: int) -> bool:
        """Holds a round between the sides, or a challenge if one option is alive. Returns whether it is still open."""
        floor = self._floor
        await listen(floor, f"r{number}")
        standing = floor.transcript.options
        self._alive = [option for option in self._alive if option in standing] or standing[:2]
        self._ranked = [option for option in dict.fromkeys([*self._ranked, *standing]) if option in standing]
        self._keep_alive()
        if len(self._alive) == 1:
            round_ = challenge.news_round(number, self._alive[0])
            turn = challenge.challenge_again(floor, round_, self.challenger, self._alive[0], standing)
            speech = await beside_the_support_check(floor, f"{round_.step}:earlier", turn)
            await enter(floor, round_, [speech])
            await close(floor, round_, [speech])
            self._keep_alive(speech.backs, in_doubt=not speech.stance)
            return len(self._alive) > 1
        round_ = ROUNDS[number] if self.sides else replace(OPENING, number=number)
        self.sides = self._seated()
        speeches = await speak_together(floor, round_, self.sides)
        await close(floor, round_, speeches)
        return self._argues_all or still_open(floor, number, speeches)

    def _seated(self) -> list[Seat]:
        """Returns a side for each option that is alive, in the brief's order. A side keeps its speaker."""
        options = [option for option in self._floor.transcript.options if option in self._alive]
        speakers = {seat.option: seat.speaker for seat in self.sides}
        seats = sides(self._floor, self._debaters, options)
        return [replace(seat, speaker=speakers.get(seat.option, seat.speaker)) for seat in seats]

    def _keep_alive(self, *options: str, in_doubt: bool = False) -> None:
        """Adds these options and those that people want, which come first after the leader if there are too many.

        While the leader is `in_doubt`, the runner-up is alive too.
        """
        brief = self._floor.transcript.brief
        wanted = [listed_as(name, brief.choices) for name in wanted_options(brief)]
        known = [option for option in [*self._alive, *options] if option]
        self._alive = [option for option in dict.fromkeys([*known[:1], *wanted, *known]) if option][:MOST_SIDES]
        if in_doubt and len(self._alive) < 2:
            self._alive = list(dict.fromkeys([*self._alive, *self._ranked]))[:2]
