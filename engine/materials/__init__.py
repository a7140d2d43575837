"""Turns bytes and links into sources: files, tables, web pages and GitHub."""
