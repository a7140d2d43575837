"""Text: as people type it, as posts are made of it, and the engine's own words."""
