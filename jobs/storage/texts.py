"""The texts of a debate's sources, which stand beside its journal."""

from engine.record.sources import Texts
from jobs.storage import keys
from jobs.storage.connection import Command


def keep(workspace: str, debate_id: str, texts: Texts) -> list[Command]:
    key = keys.of_debate(workspace, debate_id, "texts")
    return [["HSETNX", key, digest, text] for digest, text in texts.items()]
