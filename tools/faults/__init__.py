"""Breaks things under a running Doorplate, and checks what partners were promised. See `make faults ARGS=--help`."""
