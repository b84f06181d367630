"""The tests of wrp-warp. `make test` runs them with the project's Warp."""

import os
import sys
from pathlib import Path

HERE = Path(__file__).parent
sys.path[:0] = [str(HERE.parents[1] / "oracle" / "warp"), str(HERE / "programs")]

# This moves the heap of a Python that is not position-independent, as Debian's is not, up among the mappings. Where it
# lies otherwise, ordinary numbers can equal addresses, and the warnings of a test would depend on chance.
os.environ["GLIBC_TUNABLES"] = "glibc.malloc.hugetlb=2"
