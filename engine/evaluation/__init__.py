"""Measures whether debating helps, on questions with known answers and on open decisions."""
