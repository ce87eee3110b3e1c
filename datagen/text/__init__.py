"""Rules about language and wording that need no model."""
