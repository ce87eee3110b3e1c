"""Runs the stages in a line over a run folder, redoing only what has changed."""
