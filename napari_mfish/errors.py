"""The errors that users are shown."""


class InputError(ValueError):
    """Input that cannot be used. The message names the file or setting and the cause, in the user's words."""


class UnclearChannels(InputError):
    """Input that can be used once a person has said which channel is which."""
