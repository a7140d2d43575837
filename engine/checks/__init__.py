"""Checks what speakers write against its sources: quotations and figures."""
