"""`python -m argscope` is the `argscope` command."""

import subprocess
import sys

from . import _binary

sys.exit(subprocess.call([_binary(), *sys.argv[1:]]))
