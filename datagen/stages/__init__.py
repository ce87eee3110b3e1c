"""One module a stage: records in, outcomes out."""
