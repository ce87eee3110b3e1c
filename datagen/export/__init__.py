"""Training formats, the dataset card and the Hub."""
