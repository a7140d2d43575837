"""Events, and the state, ballots and result computed from them. No I/O."""
