"""The one error that a user's mistake raises."""


class InputError(ValueError):
    """Bad input. The message says what was found, what was expected and what to do."""
