class VoicedError(Exception):
    """A fault that the user can act on. Its message is one line that names the cause and the remedy."""


class RefusedError(VoicedError):
    """The action was not allowed, and did not leave."""


class DeferredError(RefusedError):
    """The user put off their decision."""


class FetchError(VoicedError):
    """The request was allowed, and failed."""


def first_cause(error: BaseException) -> BaseException:
    """Task groups wrap what was raised inside them."""
    return first_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
