"""The package's exceptions."""


class Error(Exception):
    """bakeoff could not do the work."""

    __module__ = "bakeoff"


class InputError(Error, ValueError):
    """The table or a keyword is at fault. The message names the place and the cure."""

    __module__ = "bakeoff"
