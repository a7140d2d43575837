"""Runs the steps of a debate so that they can be replayed from its journal."""
