"""What Discord accepts in a message or a modal, and what a reader sees of it."""

import re


def units(text):
    return len((text or "").encode("utf-16-le")) // 2


def _check_select(require, select):
    require(1 <= len(select["options"]) <= 25, "bad number of options")
    for option in select["options"]:
        require(
            all(units(option.get(key)) <= 100 for key in ("label", "value", "description")) and option["label"],
            "bad option",
        )


def check_message(require, body):
    embeds, rows = body.get("embeds") or [], body.get("components") or []
    require(body.get("content") or embeds or body.get("attachments"), "empty message")
    require(units(body.get("content")) <= 2_000 and units(body.get("nonce")) <= 25, "content or nonce too long")
    require(all(units(embed.get("description")) <= 4_096 for embed in embeds), "embed too long")
    require(
        sum(units(each.get("description")) + units(each.get("footer", {}).get("text")) for each in embeds) <= 6_000,
        "embeds too long",
    )
    require(all(embed.get("description", "").count("```") % 2 == 0 for embed in embeds), "a code fence is left open")
    mentions = body.get("allowed_mentions")
    require(
        mentions and not any(mentions.get(key) for key in ("parse", "users", "roles", "replied_user")),
        "mentions are allowed",
    )
    require(len(rows) <= 5 and all(len(row["components"]) <= 5 for row in rows), "too many components")
    components = [each for row in rows for each in row["components"]]
    require(len({each["custom_id"] for each in components}) == len(components), "custom_id repeats")
    for each in components:
        require(len(each["custom_id"]) <= 100 and units(each.get("label")) <= 80, "custom_id or label too long")
        if each["type"] == 3:
            _check_select(require, each)


def check_modal(require, modal):
    require(
        units(modal["title"]) <= 45 and len(modal["custom_id"]) <= 100 and 1 <= len(modal["components"]) <= 5,
        "bad modal",
    )
    for label in modal["components"]:
        require(units(label["label"]) <= 45 and units(label.get("description")) <= 100, "label too long")
        require(label["component"].get("max_length", 0) <= 4_000, "input too long")
        if label["component"]["type"] == 3:
            _check_select(require, label["component"])


def check_commands(require, commands):
    for command in commands:
        require(len(command["name"]) <= 32 and len(command.get("description", "")) <= 100, "bad command")
        require(len(command.get("options", ())) <= 25 and len(command.get("choices", ())) <= 25, "too many options")
        check_commands(require, command.get("options", ()))


def _rendered(markdown):
    pieces = re.split(r"```\n?", markdown)
    for index in range(0, len(pieces), 2):
        text = re.sub(r"(?<!\\)\[((?:\\.|[^\]])*)\]\(<([^>]*)>\)", r"\1 \\<\2\\>", pieces[index])
        text = re.sub(r"(?<!\\)<(https?://[^>]*)>", r"\1", re.sub(r"^(### |-# )", "", text, flags=re.MULTILINE))
        pieces[index] = re.sub(
            r"\\(.)|\*\*", lambda match: match[1] or "", re.sub(r"^- ", "• ", text, flags=re.MULTILINE)
        )
    return re.sub(r"\n+", "\n", "".join(pieces)).strip()


def read(message, body):
    message.raw = body = message.raw | body
    message.text = _rendered(
        "\n".join([body.get("content") or "", *(each.get("description", "") for each in body.get("embeds") or ())])
    )
    message.buttons = {}
    for component in (each for row in body.get("components") or () for each in row["components"]):
        pressed = {"custom_id": component["custom_id"], "component_type": component["type"]}
        message.buttons |= {
            option["label"]: pressed | {"values": [option["value"]]} for option in component.get("options", ())
        }
        message.buttons |= {component["label"]: pressed} if "label" in component else {}
    return message
