"""The journals in Redis, with their indexes and migrations."""
