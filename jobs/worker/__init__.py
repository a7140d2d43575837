"""The RQ worker and its duties."""
