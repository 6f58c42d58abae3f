"""One module for each subject. A part is a function of the run that prints its tables."""
