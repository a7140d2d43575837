"""What modes are written in."""
