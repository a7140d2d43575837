"""The floor, its calls, and the transcript that models read."""
