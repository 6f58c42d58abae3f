"""Real agents, called by stock clients directly and through the door."""
