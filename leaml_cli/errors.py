"""The one error that a user's mistake raises."""


class InputError(ValueError):
    """Bad input. The message says what was found, what was expected and what to do."""


def describe_os_error(error: OSError) -> str:
    if error.strerror is None:
        return str(error)
    return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
