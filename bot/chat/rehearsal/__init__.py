"""`moot doctor --rehearse`."""
