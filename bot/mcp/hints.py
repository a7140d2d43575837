"""What each tool does to the world. A client goes by it when it decides whether to ask the user first."""

from mcp.types import ToolAnnotations


def _reads(title: str, *, open_world: bool = False) -> ToolAnnotations:
    return ToolAnnotations(
        title=title, read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=open_world
    )


def _writes(title: str, *, open_world: bool, destructive: bool = False, idempotent: bool = False) -> ToolAnnotations:
    return ToolAnnotations(
        title=title,
        read_only_hint=False,
        destructive_hint=destructive,
        idempotent_hint=idempotent,
        open_world_hint=open_world,
    )


# A tool's world is open if it has models speak, or looks into the user's browser.
HINTS = {
    "debate": _writes("Debate a question", open_world=True),
    "decision_search": _reads("Search past decisions"),
    "deliberation_start": _writes("Open a roundtable", open_world=True),
    "deliberation_speaker_candidates": _reads("List the speakers", open_world=True),
    "deliberation_list_active": _reads("List the active tables"),
    "deliberation_status": _reads("Show where a table stands"),
    "deliberation_context": _writes("Load the project's context", open_world=True),
    "deliberation_browser_llm_tabs": _reads("List the chat tabs", open_world=True),
    "deliberation_route_turn": _writes("Take the next turn", open_world=True),
    "deliberation_respond": _writes("Answer a table", open_world=True),
    "deliberation_history": _reads("Show a table's record"),
    "deliberation_synthesize": _writes("End with a synthesis", open_world=True, destructive=True, idempotent=True),
    "deliberation_list": _reads("List the archive"),
    "deliberation_reset": _writes("Stop tables", open_world=False, destructive=True, idempotent=True),
    "deliberation_cli_config": _writes("Choose the assistants", open_world=False, destructive=True, idempotent=True),
}
