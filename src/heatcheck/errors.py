"""The one exception that commands print without a traceback."""


class InputError(ValueError):
    """Something the user gave is wrong, and the message says what and how to mend it."""
