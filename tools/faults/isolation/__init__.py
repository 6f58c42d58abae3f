"""One partner or team does its worst within the documented limits, while another team keeps calling."""
