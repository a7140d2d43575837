"""Wiring, serving, the doctor and logs."""
