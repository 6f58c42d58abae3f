"""Breaks things under a running Doorplate, and checks what partners were promised. See `python3 -m faults --help`."""
