"""The tests of wrp-warp. `make test` runs them with the project's Warp."""

import os
import sys
from pathlib import Path

HERE = Path(__file__).parent
sys.path[:0] = [str(HERE.parents[1] / "oracle" / "warp"), str(HERE / "programs")]

# This moves the heap of a Python that is not position-independent, such as Debian's, up among the mappings.
# Lower down, ordinary numbers can equal addresses, and a test's warnings would depend on chance.
os.environ["GLIBC_TUNABLES"] = "glibc.malloc.hugetlb=2"
