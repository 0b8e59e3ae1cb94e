"""Events: entrants and results in; draws, standings and ratings out. Nothing here reads a file or a clock."""
