"""Compares the threads, the journals and the model's log after a chaos run."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from bot.views.thread import thread
from engine.record import events as ev

AFTER_A_THAW = 3  # seconds in which a worker may still finish what it had begun before it was frozen


def label_of(message):
    raw = message.raw
    return raw["metadata"]["event_payload"]["key"] if "metadata" in raw else raw["embeds"][0]["footer"]["text"]


@dataclass
class Audit:
    thaws: list
    faults: list = field(default_factory=list)
    figures: Counter = field(default_factory=Counter)

    def _repeat(self, what, at, debate):
        if any(0 <= at - thaw <= AFTER_A_THAW for thaw in self.thaws):
            self.figures[f"{what} repeated by a thawed worker"] += 1
        else:
            self.faults.append(f"{debate.id}: one of its {what} was repeated")

    def posts(self, debate, team):
        self.figures[f"debates {debate.phase}"] += 1
        cards = [card for card in team.cards(debate.opened.channel) if debate.id in card.text]
        seen = {}
        for message in [*cards, *team.thread(cards[0])]:
            if seen.setdefault(label_of(message), message) is not message:
                self._repeat("posts", message.at, debate)
        shown = [message.text.splitlines()[0] for message in seen.values()][1:]
        expected = [entry.post().parts[0].text for entry in thread(debate) if not entry.user]
        self.figures["replies"] += len(shown)
        if shown != expected:
            self.faults.append(f"{debate.id}: the thread has {shown}, the journal {expected}")

    def votes(self, debates, confirmed):
        stored = {(debate.id, voter) for debate in debates for voter in debate.votes["decision"]}
        self.figures["confirmed votes"] = len(confirmed)
        self.faults += [f"{debate}: the vote of {voter} was lost" for debate, voter in confirmed - stored]

    def calls(self, debates, calls):
        """Each reply carries serial numbers, which tie a journalled step to the call that gave it."""
        by_serial, by_prompt = {}, defaultdict(list)
        for call in calls:
            by_serial |= dict.fromkeys(re.findall(r" n\d+\.", call.reply), call)
            by_prompt[call.model, call.prompt].append(call)
        for debate in debates:
            for step in (each for each in debate.all(ev.StepTaken) if each.calls and each.value):
                call = by_serial[re.search(r" n\d+\.", step.model_dump_json())[0]]
                self.figures["journalled calls"] += 1
                for again in (each for each in by_prompt[call.model, call.prompt] if each.at > step.at):
                    self._repeat("calls", again.at, debate)
