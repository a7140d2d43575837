"""Writes logs as lines of JSON. They hold ids and kinds of fault, never secrets or what anyone wrote."""

import json
import logging
import traceback
from datetime import UTC, datetime
from pathlib import Path

from engine.text.secrets import redact

OURS = ("bot", "jobs", "engine")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
        }
        # Libraries put payloads in their messages, and exceptions quote their input, so both are left out.
        if record.name.split(".")[0] in OURS:
            line["message"] = redact(record.getMessage())[0]
        else:
            line["message"] = f"reported in {record.module}.{record.funcName}"
        if debate := getattr(record, "debate", None):
            line["debate"] = debate
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)[-6:]
            line["error"] = type(error).__name__
            line["trace"] = [f"{Path(frame.filename).name}:{frame.lineno} {frame.name}" for frame in frames]
        return json.dumps(line, ensure_ascii=False)


def start_logging(level: int = logging.INFO) -> None:
    handler = logging.StreamHandler()
    quiet = max(level, logging.WARNING)
    handler.setFormatter(JsonFormatter())
    # RQ sets its own loggers to INFO, so the handler decides.
    handler.addFilter(lambda record: record.levelno >= (level if record.name.split(".")[0] in OURS else quiet))
    logging.basicConfig(level=quiet, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in OURS:
        logging.getLogger(name).setLevel(level)
    for name in ("discord.client", "discord.state"):  # they warn of voice and of intents that Moot has no use for
        logging.getLogger(name).setLevel(logging.ERROR)
