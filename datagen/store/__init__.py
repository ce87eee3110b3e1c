"""The only code that knows the run folder and SQL."""
