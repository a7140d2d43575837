"""Posts a debate: the channel message, the thread and direct messages, each in a lane of its own."""
