"""Measures Doorplate beside the official SDKs' servers. `python3 -m bench --help` lists the parts."""
