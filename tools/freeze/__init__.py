"""Fills an installation with a released binary, and freezes it as a test fixture. See `make fixture ARGS=--help`."""
