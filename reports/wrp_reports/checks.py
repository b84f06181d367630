"""What all kinds of result have in common: checks that pass, fail or are skipped, in parts."""

from collections import Counter
from dataclasses import dataclass, field

from wrp_reports.shapes import Location, Status


@dataclass(frozen=True)
class Check:
    """One test case. Its group is a mode, where it has one."""

    group: str
    name: str
    status: Status
    detail: str = ""
    command: str = ""
    kind: str | None = None
    location: Location | None = None
    is_shrunk: bool = False

    @property
    def is_on_model(self) -> bool:
        """Whether it ran on the driver model, and so says nothing of a GPU."""
        return self.group.startswith("model-")

    @property
    def is_on_gpu(self) -> bool:
        """Whether it ran on a real one."""
        return self.group.startswith("cuda-")

    @property
    def is_generated(self) -> bool:
        """Whether the generator made its workload."""
        return self.name.startswith("generated/")

    @property
    def look(self) -> str:
        """Its status, with a pass on the model apart from other passes."""
        return "model" if self.status == "pass" and self.is_on_model else self.status


@dataclass
class Part:
    """The results of one command. A gap is a reason why they are not whole."""

    key: str
    title: str
    command: str
    was_run: bool
    checks: list[Check] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    measured: str = ""

    @property
    def looks(self) -> Counter[str]:
        """How many checks have each look."""
        return Counter(check.look for check in self.checks)

    @property
    def state(self) -> str:
        """One of fail, incomplete, not run, measured and pass."""
        if self.looks["fail"]:
            return "fail"
        if self.gaps:
            return "incomplete"
        if not self.was_run:
            return "not run"
        return "measured" if self.measured else "pass"

    @property
    def totals(self) -> str:
        """Its counts, in words."""
        words = {"fail": "failed", "pass": "passed", "model": "passed on the model", "skip": "skipped"}
        looks = self.looks
        return self.measured or ", ".join(f"{looks[look]:,} {words[look]}" for look in words if looks[look])
