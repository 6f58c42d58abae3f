"""Measures Doorplate beside other gateways and the official SDKs' servers. `make bench ARGS=--help` lists the parts."""
