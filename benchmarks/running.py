"""How the loopback benchmarks are run and reported."""

import os
import sys
import tempfile

import anyio
import numpy as np

from tests.world import World


def spread(seconds):
    shares = {"median": 50, "p95": 95, "max": 100}
    return ", ".join(
        f"{name} {1000 * np.percentile(seconds, share, method='inverted_cdf'):.1f} ms" for name, share in shares.items()
    )


def run_each(*benchmarks):
    """Those named on the command line, or all, each with a home and a loopback world of its own."""
    for benchmark in benchmarks:
        if benchmark.__name__ in (sys.argv[1:] or [benchmark.__name__]):
            with tempfile.TemporaryDirectory() as home, World().running() as world:
                os.environ.update(
                    XDG_STATE_HOME=home, XDG_CONFIG_HOME=f"{home}/config", PULSE_SERVER=f"unix:{home}/pulse"
                )
                os.mkdir(f"{home}/config")
                anyio.run(benchmark, world)
