"""The tests of wrp-warp. `make test` runs them with the project's Warp."""

import sys
from pathlib import Path

HERE = Path(__file__).parent
sys.path[:0] = [str(HERE.parents[1] / "oracle" / "warp"), str(HERE / "programs")]
