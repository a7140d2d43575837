"""Settings, and the speakers that they name."""
