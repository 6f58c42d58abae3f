"""What the `features` part times. One module for each subject."""
