"""Measures Doorplate beside the official SDKs' servers. `make bench ARGS=--help` lists the parts."""
