"""Errors meant for the user: the message names the cause and the next step."""


class DatagenError(Exception):
    """The work stopped early, or nothing survived. What was done is kept."""

    exit_status = 1


class UsageError(DatagenError):
    """The call or the recipe is wrong."""

    exit_status = 2
