"""What an operator allows: speakers, rates and caps."""
