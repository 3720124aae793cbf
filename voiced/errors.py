class VoicedError(Exception):
    """A fault that the user can act on. Its message is one line that names the cause and the remedy."""
