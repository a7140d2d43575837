"""The tools that speakers may call, and the loop that runs them."""
