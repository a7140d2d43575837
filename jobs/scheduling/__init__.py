"""Leases and queues: who does a duty, and when."""
