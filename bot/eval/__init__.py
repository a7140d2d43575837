"""Runs `moot eval` and writes its reports. The measuring itself is in `engine.evaluation`."""
