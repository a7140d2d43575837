"""An MCP server over the invented company's wiki. Like most wikis, it searches by words and not by meaning."""

import re
import sqlite3
from pathlib import Path

from mcp.server import MCPServer
from mcp.types import ToolAnnotations

PAGES = Path(__file__).parents[2] / "decisions/company/wiki"
READS = ToolAnnotations(read_only_hint=True)

server = MCPServer("wiki")
index = sqlite3.connect(":memory:", check_same_thread=False)
index.execute("CREATE VIRTUAL TABLE pages USING fts5(id UNINDEXED, text, tokenize = porter)")
index.executemany("INSERT INTO pages VALUES (?, ?)", [(path.stem, path.read_text()) for path in PAGES.iterdir()])


@server.tool(annotations=READS)
async def search_pages(query: str) -> str:
    """Finds the five pages that best match these words. Gives each page's id and an excerpt."""
    words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
    sql = "SELECT id, snippet(pages, 1, '', '', '…', 16) FROM pages WHERE pages MATCH ? ORDER BY rank LIMIT 5"
    return "\n".join(f"{id_}: {' '.join(excerpt.split())}" for id_, excerpt in index.execute(sql, [words]))


@server.tool(annotations=READS)
async def get_page(id: str) -> str:
    """Gives a whole page."""
    return index.execute("SELECT text FROM pages WHERE id = ?", [id]).fetchone()[0]


if __name__ == "__main__":
    server.run()
