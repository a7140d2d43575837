"""A reader for each kind of file, and the child process that they run in."""
