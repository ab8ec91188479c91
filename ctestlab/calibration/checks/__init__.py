"""The checks of a calibrated study, each of which gives a table."""
