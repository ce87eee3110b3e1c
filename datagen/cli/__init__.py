"""The command line. Commands import their work when called, so that --help is quick."""

import os
import sys

from datagen.errors import DatagenError

# The libraries' own bars and load reports would tear ours.
_QUIET = {
    "TRANSFORMERS_VERBOSITY": "error",
    "HF_DATASETS_DISABLE_PROGRESS_BARS": "1",
    "TOKENIZERS_PARALLELISM": "true",
}


def main() -> None:
    from datagen.cli.commands import app

    for name, value in _QUIET.items():
        os.environ.setdefault(name, value)
    try:
        app(prog_name="datagen")
    except DatagenError as error:
        from datagen.cli.display import printable

        sys.stderr.write(f"Error: {printable(str(error))}\n")
        sys.exit(error.exit_status)
