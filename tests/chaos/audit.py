"""Compares the threads, the journals and the model's log after a chaos run."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from engine.record import events as ev
from tests.standins.chat import id_of

AFTER_A_THAW = 3  # seconds in which a worker may still finish what it had begun before it was frozen


def expected_posts(journal):
    """For each post that the stored events call for, in order, the pieces of text by which it is known."""
    for event in map(json.loads, journal):
        if event["type"] == "inquiry_closed":
            yield ["What people told me in private"]
        elif event["type"] == "briefed":
            yield ["Brief", event["brief"]["decision"], *event["brief"]["options"]]
        elif event["type"] == "round_closed":
            yield [f"Round {event['number']}:", *_serials([speech["headline"] for speech in event["speeches"]])]
        elif event["type"] == "ruled":
            yield ["Verdict", *_serials(event["verdict"]["answer"])]
            for point in event["verdict"]["unresolved"]:
                yield [point["question"], *_serials(point["positions"])]
            yield ["What do we decide?"]
        elif event["type"] == "failed":
            yield ["The debate stopped"]


def _serials(value):
    """The stand-in model ends each sentence with a number of its own."""
    return re.findall(r" n\d+\.", json.dumps(value))


def _without_a_sentence(debate, step, calls):
    """Finds a call whose reply has no serial number, by its fields and by this debate's words in its prompt."""
    said = [*(each.text for each in debate.spoken), *(each.value for each in debate.all(ev.StepTaken))]
    own = [debate.question, *_serials(said)]
    for call in reversed(calls):
        if call.at <= step.at and all(map(call.asks_for, step.value)) and any(each in call.prompt for each in own):
            return call
    raise AssertionError(f"No call gave {step}")


def _has(message, pieces):
    return all(piece in message.text for piece in pieces)


@dataclass
class Confirmed:
    """What people were told had been taken, and what they were sent. The last two are by debate."""

    votes: set = field(default_factory=set)
    answers: dict = field(default_factory=dict)
    questions: dict = field(default_factory=dict)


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

    def posts(self, debate, journal, team):
        """`journal` is the debate's events as Redis holds them."""
        self.figures[f"debates {debate.phase}"] += 1
        card, *more_cards = [each for each in team.cards(debate.opened.channel) if id_of(each) == debate.id]
        for again in more_cards:
            self._repeat("posts", again.at, debate)
        owed, seen = list(expected_posts(journal)), []
        for message in team.thread(card):
            if owed and _has(message, owed[0]):
                seen.append(owed.pop(0))
            elif any(_has(message, pieces) for pieces in seen):
                self._repeat("posts", message.at, debate)
            else:
                self.faults.append(f"{debate.id}: a post is out of place: {message.text[:80]!r}")
        self.figures["replies"] += len(seen)
        if owed:
            self.faults.append(f"{debate.id}: the thread lacks {owed[0]}")

    def votes(self, debates, confirmed):
        stored = {(debate.id, voter) for debate in debates for voter in debate.votes["decision"]}
        self.figures["confirmed votes"] = len(confirmed)
        self.faults += [f"{debate}: the vote of {voter} was lost" for debate, voter in confirmed - stored]

    def answers(self, debates, confirmed):
        self.figures["confirmed private answers"] = len(confirmed.answers)
        for debate in debates:
            wording = confirmed.answers.get(debate.id)
            if wording and [each.text for each in debate.spoken].count(wording) != 1:
                self.faults.append(f"{debate.id}: its private answer was lost or doubled")
            sent = [each for each in confirmed.questions.get(debate.id, []) if "is making a decision" in each.text]
            for again in sent[1:]:
                self._repeat("direct messages", again.at, debate)

    def tools(self, debates):
        """Each call of a tool that a model made has exactly one result."""
        for debate in debates:
            results = Counter(each.request for each in debate.all(ev.ToolRan))
            for step in debate.all(ev.StepTaken):
                wanted = step.value.get("tool_calls", []) if isinstance(step.value, dict) else []
                if debate.phase == "voting" and results[step.key] != len(wanted):
                    self.faults.append(f"{debate.id}: {step.key} has {results[step.key]} of {len(wanted)} results")
            for each in debate.all(ev.ToolRan):
                ending = "gave a result" if each.result.result else "failed"
                self.figures[f"calls of {each.result.tool} that {ending}"] += 1

    def calls(self, debates, calls):
        """Each reply carries serial numbers, which tie a journalled step to the call that gave it."""
        by_serial, by_prompt = {}, defaultdict(list)
        for call in calls:
            by_serial |= dict.fromkeys(re.findall(r" n\d+\.", call.reply), call)
            by_prompt[call.model, call.prompt].append(call)
        for debate in debates:
            for step in (each for each in debate.all(ev.StepTaken) if each.calls and each.value):
                if "tool_calls" in step.value:
                    continue  # it has no sentence, and `tools` checks it
                serials = _serials(step.value)
                call = by_serial[serials[0]] if serials else _without_a_sentence(debate, step, calls)
                self.figures["journalled calls"] += 1
                for again in (each for each in by_prompt[call.model, call.prompt] if each.at > step.at):
                    self._repeat("calls", again.at, debate)
