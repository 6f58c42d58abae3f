"""Other people's A2A software, unchanged, against the real binary."""
