import io
import sys

from voiced.cli.printing import plain
from voiced.errors import NoDaemonError, VoicedError, first_cause
from voiced.tuning import tune_libraries

EXIT_NO_DAEMON = 5


def main() -> None:
    tune_libraries()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        # Worker processes import this module too, and need none of the command line. Nor does a hotkey's stop.
        if sys.argv[1:] in (["stop"], ["stop", "--json"]):
            from voiced.cli.control import send_and_print

            send_and_print("stop", as_json="--json" in sys.argv)
        else:
            from voiced.cli.app import run_command

            run_command()
    except (VoicedError, ExceptionGroup) as caught:
        if not isinstance(error := first_cause(caught), VoicedError):
            raise
        print(plain(f"voiced: {error}"), file=sys.stderr)
        sys.exit(EXIT_NO_DAEMON if isinstance(error, NoDaemonError) else 1)


if __name__ == "__main__":
    main()
