"""The steps that modes are built from: the brief, first answers, rounds, team input, the ruling and the answer."""
