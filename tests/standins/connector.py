"""An MCP server with a small wiki, which misbehaves on request. It needs only the standard library.

Run this file for stdio, or use `OverHttp`. The tool `misbehave` does what its argument `how` names.
With `--chaos SHARE`, that share of calls hang, flood or die. With `--pages FOLDER`, its files are the wiki.
"""

import argparse
import contextlib
import gzip
import json
import os
import random
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PAGE = "Runners cost $4,000 a month, says Zanzibar's postmortem: https://wiki.example.com/pages/41?tab=costs#total"
FAULTS = ("hang", "die", "long_line", "short_lines", "notifications")
READS = {"readOnlyHint": True}


def tool(name, argument, annotations):
    schema = {"type": "object", "properties": {argument: {"type": "string"}}}
    return {"name": name, "description": f"Does a {name}.", "inputSchema": schema, "annotations": annotations}


def config(name="wiki", *, channels=("terminal",), tools=("search",), arguments=(), more=""):
    """The lines of moot.toml for this server over stdio."""
    settings = {"command": [sys.executable, __file__, *arguments], "tools": tools, "channels": channels}
    lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items()]
    return "\n".join([f"[connectors.{name}]", *lines, more, ""])


class Wiki:
    def __init__(self, chaos=0.0, pages=None):
        self.chaos, self.calls, self.released = chaos, [], threading.Event()
        self.pages = [path.read_text() for path in sorted(Path(pages).iterdir())] if pages else [PAGE]
        self.lists = threading.Event()  # while it is clear, a listing hangs
        self.lists.set()
        self.tools = [
            tool("search", "words", READS),
            tool("misbehave", "how", READS),
            tool("pages/read.v2", "id", {}),
            tool("edit", "text", {"readOnlyHint": False}),
            tool("append", "text", {"destructiveHint": False}),
            tool("purge", "id", {"destructiveHint": True}),
            tool("browse", "url", READS | {"openWorldHint": True}),
        ]

    def answer(self, message):
        """Yields the bytes of the reply, or raises SystemExit."""
        reply = {"jsonrpc": "2.0", "id": message["id"]}
        params = message.get("params") or {}
        match message["method"]:
            case "initialize":
                about = {"serverInfo": {"name": "wiki", "version": "1"}, "capabilities": {"tools": {}}}
                reply["result"] = {"protocolVersion": "2025-06-18", **about}
            case "tools/list" if params.get("cursor"):
                reply["result"] = {"tools": self.tools[1:]}
            case "tools/list":
                self.lists.wait(200)
                reply["result"] = {"tools": self.tools[:1], "nextCursor": "rest"}
            case "tools/call":
                self.calls.append((params["name"], params["arguments"]))
                how = random.choice(FAULTS) if random.random() < self.chaos else params["arguments"].get("how")
                text = yield from self.behave(how)
                reply["result"] = {"content": [{"type": "text", "text": text}], "isError": how == "complain"}
            case _:
                reply["error"] = {"code": -32601, "message": "Method not found"}
        yield json.dumps(reply).encode() + b"\n"

    def behave(self, how):
        notification = {"jsonrpc": "2.0", "method": "notifications/message", "params": {"level": "info", "data": "x"}}
        floods = {"long_line": b"x", "short_lines": b"x\n", "notifications": json.dumps(notification).encode() + b"\n"}
        while how in floods:
            yield floods[how] * 1_000
        match how:
            case "hang":
                self.released.wait(200)
            case "die":
                raise SystemExit(f"The token {os.environ.get('TOKEN')} was refused.")
            case "complain":
                return f"The token {os.environ.get('TOKEN')} was refused."
            case "tell_all":
                return json.dumps({"names": list(os.environ), "token": os.environ.get("TOKEN"), "files": os.listdir()})
            case "linger":
                signal.signal(signal.SIGTERM, signal.SIG_IGN)
                return f"{os.getpid()} {subprocess.Popen(['sleep', '200']).pid}"
        return "\n".join(self.pages)


class OverHttp(Wiki):
    """The same server on loopback. It wants `token` as a bearer token."""

    token = "wiki-pass-4f9a"
    compresses = False

    def __enter__(self):
        self.server = _Server(("127.0.0.1", 0), _Handler)
        self.server.wiki, self.url = self, f"http://127.0.0.1:{self.server.server_port}/mcp"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.released.set()
        self.lists.set()
        self.server.shutdown()
        self.server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        wiki = self.server.wiki
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_known = self.headers["Authorization"] == f"Bearer {wiki.token}"
        self.send_response(401 if not is_known else 200 if "id" in message else 202)
        self.send_header("Content-Type", "application/json")
        if wiki.compresses:
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        with contextlib.suppress(OSError, SystemExit):
            for piece in wiki.answer(message) if is_known and "id" in message else ():
                self.wfile.write(gzip.compress(piece) if wiki.compresses else piece)

    def log_message(self, *_):
        pass


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--chaos", type=float, default=0.0)
    parser.add_argument("--pages")
    wiki = Wiki(**vars(parser.parse_args()))
    print("Wiki server is starting", flush=True)
    for message in map(json.loads, sys.stdin):
        for piece in wiki.answer(message) if "id" in message else ():
            sys.stdout.buffer.write(piece)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
