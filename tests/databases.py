"""Profiles and queries tables, each time in a real child process."""

from contextlib import closing
from dataclasses import replace

from engine.materials import sql
from engine.materials.database import Database


async def profile(table, sample=False):
    with closing(Database()) as database:
        return await sql.profile(database, replace(table, id=table.id or "S1"), sample=sample)


async def run_queries(tables, queries):
    with closing(Database()) as database:
        return [await sql.run_query(database, tables, query, 1_000) for query in queries]
