"""`python -m argscope` is the `argscope` command."""

import subprocess
import sys

from ._command import binary

sys.exit(subprocess.call([binary(), *sys.argv[1:]]))
