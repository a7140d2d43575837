"""Forms as modals, and back."""

from typing import Any

from bot.slack.blocks import Block, label, option
from bot.slack.gathering import attachment_of
from bot.views.posts import Field, Form, Values
from engine.materials.files.limits import MOST_FILES
from engine.text.words import Words

CALLBACK = "moot_form"


def _input(field: Field) -> Block:
    element: Block = {"action_id": "value"}
    if field.kind in ("line", "text"):
        element |= {"type": "plain_text_input", "multiline": field.kind == "text", "max_length": field.longest}
        if field.initial:
            element["initial_value"] = field.initial[: field.longest]
    elif field.kind == "files":
        element |= {"type": "file_input", "max_files": MOST_FILES}
    elif field.kind == "person":
        element["type"] = "users_select"
        if field.initial:
            element["initial_user"] = field.initial
    else:
        options = {value: option(text, value) for value, text in field.options.items()}
        element |= {
            "type": "static_select" if field.kind == "choice" else "multi_static_select",
            "options": list(options.values()),
        }
        if field.initial:
            element["initial_option"] = options[field.initial]
        if field.chosen:
            element["initial_options"] = [options[value] for value in field.chosen]
    block = {
        "type": "input",
        "block_id": field.name,
        "label": label(field.label, 200),
        "element": element,
        "optional": field.optional,
    }
    if field.hint:
        block["hint"] = label(field.hint, 2_000)
    return block


def _note(text: str) -> Block:
    return {"type": "context", "elements": [label(text, 2_000)]}


def modal(form: Form, say: Words, metadata: str, *, takes_files: bool = True) -> Block:
    """Slack refuses a file input from an app without `files:read`, so a note then stands in its place."""
    blocks = [_note(form.readers)] if form.readers else []
    for field in form.fields:
        blocks.append(_input(field) if takes_files or field.kind != "files" else _note(say("form.files_scope")))
    return {
        "type": "modal",
        "callback_id": CALLBACK,
        "private_metadata": metadata,
        "title": label(form.title, 24),
        "submit": label(say("button.submit"), 24),
        "blocks": blocks,
    }


def submitted(view: dict[str, Any]) -> Values:
    values: Values = {}
    for name, inputs in view["state"]["values"].items():
        state = inputs["value"]
        if state["type"] == "file_input":
            values[name] = [attachment_of(file).model_dump_json() for file in state.get("files") or ()]
            continue
        chosen = state.get("selected_options") or [state.get("selected_option") or state]
        values[name] = [each["value"] for each in chosen if each.get("value")]
    return values


def picked_users(view: dict[str, Any]) -> dict[str, str]:
    """By field. Slack sends their ids alone."""
    states = {name: inputs["value"] for name, inputs in view["state"]["values"].items()}
    return {name: state["selected_user"] for name, state in states.items() if state.get("selected_user")}
