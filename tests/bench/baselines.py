"""What Moot is measured against. Each runs in a process of its own."""

import asyncio
import json
import operator
import os
import sys
import time
from pathlib import Path
from typing import Annotated, TypedDict


async def one_debate():
    """A job for RQ's stock worker: the same debate, without a journal in Redis or delivery."""
    import engine

    models = [
        engine.model(name, api_key=os.environ[f"{provider}_API_KEY"], base_url=os.environ[f"{provider}_BASE_URL"])
        for name in os.environ["MOOT_MODELS"].split(",")
        if (provider := name.partition(":")[0].upper())
    ]
    await engine.debate("REST or GraphQL for our public API?", models)


class State(TypedDict):
    turns: Annotated[list, operator.add]


async def langgraph(debates):
    """CPU seconds a call for the very requests that Moot made, as a graph with a SQLite checkpointer."""
    import anthropic
    import httpx2
    import openai
    from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
    from langgraph.graph import START, StateGraph

    bodies, limits = json.loads(Path("bodies.json").read_text()), httpx2.Limits(max_connections=8_000)
    claude = anthropic.AsyncAnthropic(http_client=anthropic.DefaultAioHttpClient(limits=limits))
    gpt = openai.AsyncOpenAI(http_client=openai.DefaultAioHttpClient(limits=limits))

    def node(body):
        async def ask(state):
            if "system" in body:
                events = await claude.messages.create(**body)
                deltas = [event.delta async for event in events if event.type == "content_block_delta"]
                text = "".join(delta.text for delta in deltas if delta.type == "text_delta")
            else:
                chunks = [chunk async for chunk in await gpt.chat.completions.create(**body) if chunk.choices]
                text = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
            return {"turns": [json.loads(text) if text.startswith("{") else text]}  # first answers are prose

        return ask

    graph, previous = StateGraph(State), START
    for step in ([0, 1, 2], [3], [4, 5], [6, 7, 8], [9, 10, 11], [12, 13, 14], [15]):
        for index in step:
            graph.add_node(f"call{index}", node(bodies[index]))
            graph.add_edge(previous, f"call{index}")
        previous = [f"call{index}" for index in step]
    async with claude, gpt, AsyncSqliteSaver.from_conn_string("checkpoints.db") as saver:
        compiled, began = graph.compile(checkpointer=saver), time.process_time()
        results = await asyncio.gather(
            *(compiled.ainvoke({"turns": []}, {"configurable": {"thread_id": str(n)}}) for n in range(debates))
        )
        return (time.process_time() - began) / sum(len(result["turns"]) for result in results)


if __name__ == "__main__":
    print(asyncio.run(langgraph(int(sys.argv[2]))))
