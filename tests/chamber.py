import asyncio

import engine
from engine.new_debate import open_debate, plan
from engine.record import events as ev
from engine.record.options import Limits, Options, Person
from engine.record.sources import Material, Materials, for_storage
from engine.record.speakers import Lineup
from engine.record.standing_facts import FactRef, StandingFact
from engine.record.state import Debate
from engine.replay.stage import Stage
from engine.runner import MemoryJournal, advance
from engine.speakers.endpoint import Endpoint
from engine.speakers.hosted import connect
from engine.text.subjects import named_in
from tests.standins.models import KEY

QUESTION = "REST or GraphQL for our public API?"


async def until(condition):
    """Lets a running debate get this far. The limit only keeps a broken test from hanging."""
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.005)


class Chamber:
    """Holds debates in this process, on the stand-in models through the real SDKs."""

    def __init__(self, models):
        self.models, self.stage, self.texts = models, Stage({}), {}

    def speaker(self, name):
        url = self.models.url + ("/v1" if name.startswith("openai") else "")
        if name.startswith("responses:") and name not in self.stage.speakers:
            endpoint = Endpoint(name="responses", api="responses", base_url=f"{url}/v1", api_key=KEY, kind="openai")
            self.stage.speakers[name] = connect(endpoint, name.removeprefix("responses:"))
        if name not in self.stage.speakers:
            self.stage.speakers[name] = engine.model(name, api_key=KEY, base_url=url)
        return self.stage.speakers[name]

    def open(
        self,
        mode,
        question=QUESTION,
        models=("anthropic:claude-test", "openai:gpt-test"),
        sources=(),
        limits=None,
        named=(),
        tables=(),
        **options,
    ):
        materials = Materials([Material(f"file{n}", "file", text) for n, text in enumerate(sources)])
        materials.sources += [Material(f"table{n}", "file", text, table=True) for n, text in enumerate(tables)]
        draft = open_debate(question, Options(**options), materials)
        debate = Debate(draft.opened)
        self.texts |= draft.texts
        self.stage.speakers |= {each.ref.name: each for each in named}
        lineup = Lineup(models=[self.speaker(name).ref for name in models], named=[each.ref for each in named])
        debate.apply(plan(debate.opened, lineup, mode, Limits(**limits or {})))
        return debate

    def recall(self, debate, facts=(), decisions=(), searchable=()):
        """Gives the debate standing facts and past decisions, as a worker does before its first step."""
        debate.standing = [StandingFact(text=text, by=Person(id="ana")) for text in facts]
        sources, texts = for_storage(Material(f"Decision {n}", "decision", text) for n, text in enumerate(decisions))
        self.texts |= texts
        sources = [source.model_copy(update={"id": f"D{n}"}) for n, source in enumerate(sources, 1)]
        facts = [FactRef(id=fact.id) for fact in debate.standing]
        debate.apply(ev.Recalled(facts=facts, decisions=sources, can_search=bool(searchable)))

        async def past_decisions(words):
            return [each for each in searchable if named_in(words.split(), each.text)]

        self.stage.past_decisions = past_decisions

    async def run(self, debate):
        await advance(MemoryJournal(debate, self.texts), self.stage)
        return debate

    async def hold(self, *arguments, **settings):
        return await self.run(self.open(*arguments, **settings))
