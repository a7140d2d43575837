"""The reports of `moot eval`."""
