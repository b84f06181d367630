"""The JSON that wrp's programs write, as far as a report uses it. design/json-results.md has the rest."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Status = Literal["pass", "fail", "skip"]
Count = Annotated[int, Meta(ge=0, le=2**63 - 1)]
Figure = Annotated[float, Meta(ge=0, le=1e300)]


class Location(Struct, frozen=True):
    """Where a mode first parted from the reference."""

    round: int | None = None
    path: str | None = None
    turns: tuple[int, ...] = ()
    file: str | None = None
    line: int | None = None
    operation: str | None = None
    kernel: str | None = None
    region: int | None = None
    block: str | None = None
    binding: str | None = None
    type: str | None = None
    element: Count | None = None
    want: str | None = None
    got: str | None = None
    differing: Count | None = None
    scalars: Count | None = None
    per_cell: Count | None = None
    map: Annotated[str, Meta(pattern=r"\A[.#1-9]*\Z", max_length=4096)] = ""
    found_by: str | None = None


class Shrunk(Struct):
    """The smallest workload that fails alike."""

    operations: int


class Row(Struct):
    """One workload in one mode."""

    workload: str
    mode: str
    status: Status
    detail: str = ""
    command: str = ""
    kind: str | None = None
    could_not_run: bool = False
    location: Location | None = None
    shrunk: Shrunk | None = None


class Coverage(Struct):
    """For each operation or feature, and each mode, how many workloads compared it."""

    workloads: Count = 0
    operations: dict[str, dict[str, Count]] = {}
    features: dict[str, dict[str, Count]] = {}


class Run(Struct):
    """From `wrp check` or `wrp verify`."""

    results: list[Row]
    complete: bool = True
    exit_status: int = 0
    version: str = ""
    seed: str | int = ""
    count: int = 0
    listed: int = 0
    listing: str = ""
    only: str = ""
    modes: tuple[str, ...] = ()
    shard: tuple[Count, Annotated[int, Meta(ge=1)]] = (0, 1)
    devices: dict[str, str | None] = {}
    coverage: Coverage | None = None


class FormatCell(Struct, rename={"passed": "pass", "failed": "fail", "skipped": "skip"}):
    """The cases of one producer in one format."""

    producer: str
    format: str
    cases: Count
    passed: Count
    failed: Count
    skipped: Count


class CompatCase(Struct):
    """One case of the corpus."""

    case: str
    status: Status
    detail: str = ""


class CompatProblem(Struct):
    """One finding of the gate."""

    kind: str
    detail: str


class Refusals(Struct):
    """The files that must be refused."""

    files: Count
    as_expected: Count


class Compat(Struct):
    """From `make compat`."""

    verdict: Literal["pass", "fail"]
    matrix: list[FormatCell]
    results: list[CompatCase] = []
    problems: list[CompatProblem] = []
    refused: Refusals | None = None


class Fault(Struct):
    """One seeded fault."""

    id: str
    caught: bool
    by: str | None = ""
    shrunk_operations: int | None = None
    problems: list[str] = []


class Faults(Struct):
    """From `make faults`."""

    faults: list[Fault]
    control: str = "pass"


class Find(Struct):
    """An input that a fuzzer failed on."""

    cause: str
    path: str


class Fuzzer(Struct):
    """One target on one engine."""

    target: str
    engine: str
    status: Literal["pass", "found", "error"]
    detail: str = ""
    seconds: Figure = 0
    executions: Count = 0
    finds: list[Find] = []


class Fuzz(Struct):
    """From `make fuzz`."""

    results: list[Fuzzer]


class FileBranches(Struct):
    """The branches of one source file."""

    file: str
    branches: Count
    covered: Count


class FuzzCoverage(Struct):
    """From `make fuzz-coverage`."""

    branches: Count
    covered: Count
    files: list[FileBranches] = []


class Removal(Struct):
    """One removed check on one engine."""

    removal: str
    engine: str
    found: bool
    detail: str = ""


class FuzzTrial(Struct):
    """From `make fuzz-trial`."""

    results: list[Removal]


class Goal(Struct):
    """A bound on one figure of a benchmark."""

    met: bool


class Benchmark(Struct):
    """One piece of work, timed in both engines."""

    work: str
    unit: str = "seconds"
    warp: Figure | None = None
    wrp: Figure | None = None
    speedup: Figure | None = None
    goals: list[Goal] = []


class Bench(Struct):
    """From `make bench`."""

    rows: list[Benchmark]
    processor: str = ""
    warp: str = ""
    shrink: int = 1


class Step(Struct):
    """One step of the GPU bundle."""

    step: str
    status: Status
    detail: str = ""


class Bundle(Struct):
    """The GPU bundle's summary.json."""

    ran_on: Literal["cuda", "model"]
    steps: list[Step]


class ValidatedFile(Struct):
    """One capture, as data."""

    file: str
    status: Status
    detail: str = ""


class Validation(Struct):
    """From `wrp validate`."""

    results: list[ValidatedFile]


class WarpMode(Struct):
    """One way of running a Warp program."""

    mode: str
    detail: str = ""


class WarpProgram(Struct):
    """From `wrp-warp`."""

    verdict: Literal["pass", "fail"]
    program: str = ""
    could_not_run: bool = False
    detail: str = ""
    cause: str | None = None
    explanation: str | None = None
    evidence: list[str] = []
    remedy: str | None = None
    warnings: list[str] = []
    notes: list[str] = []
    modes: list[WarpMode] = []
    device: str = "cpu"
    seed: int = 0
    rounds: int = 0
    rtol: float = 0
    atol: float = 0


Results = Run | Compat | Faults | Fuzz | FuzzCoverage | FuzzTrial | Bench | Bundle | Validation | WarpProgram
