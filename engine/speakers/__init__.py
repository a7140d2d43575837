"""Whoever can take a turn: API models, the built-in model, command-line assistants, browser tabs and people."""
