"""All parts, and the verdict on them."""

from dataclasses import dataclass
from functools import cached_property

from wrp_reports.checks import Check, Part
from wrp_reports.parts import all_parts
from wrp_reports.reading import Source

# Most teams never run these, so they show only when they have results.
OCCASIONAL = {"fuzz-trial", "validate", "wrp-warp"}


@dataclass
class Report:
    """What the three outputs show."""

    sources: list[Source]
    required: list[str]
    known_gaps: list[str]

    @cached_property
    def parts(self) -> dict[str, Part]:
        """By key."""
        parts = all_parts(self.sources)
        for part in parts:
            if part.key in self.required and not part.was_run:
                part.gaps.append(f"there are no results of '{part.command}', which are required")
            elif (
                part.key == "gpu"
                and "gpu" in self.required
                and not any(check.is_on_gpu for check in part.checks)
            ):
                part.gaps.append("a GPU is required, and the bundle ran only on the driver model")
        return {part.key: part for part in parts if part.state != "not run" or part.key not in OCCASIONAL}

    @cached_property
    def checks(self) -> list[Check]:
        """Of all parts."""
        return [check for part in self.parts.values() for check in part.checks]

    @cached_property
    def failures(self) -> list[Check]:
        """One fault fails thousands of generated workloads alike, so those that tell most come first."""
        failed = (check for check in self.checks if check.status == "fail")
        return sorted(failed, key=lambda check: (not check.is_shrunk, check.is_generated))

    @cached_property
    def input_gaps(self) -> list[str]:
        """The gaps that belong to no part."""
        unusable = [f"{each.path}: {each.why_unusable}" for each in self.sources if not each.results]
        return self.known_gaps + unusable or ([] if self.checks else ["nothing was checked"])

    @property
    def gaps(self) -> list[str]:
        """Every reason why the results are not whole."""
        return self.input_gaps + [gap for part in self.parts.values() for gap in part.gaps]

    @property
    def verdict(self) -> str:
        """PASS needs whole results, with no failure."""
        return "FAIL" if self.failures else "INCOMPLETE" if self.gaps else "PASS"

    @property
    def headline(self) -> str:
        """The verdict's reason, and how far it reaches."""
        ran = [check for check in self.checks if check.status != "skip"]
        if self.failures:
            reason = f"{len(self.failures):,} of {len(ran):,} checks failed."
        elif self.gaps:
            reason = "No check failed, but results are missing."
        else:
            reason = f"All {len(ran):,} checks that ran passed."
        skipped, on_gpu = len(self.checks) - len(ran), sum(check.is_on_gpu for check in ran)
        on_model = sum(check.is_on_model for check in ran)
        sentences = [
            reason,
            f"{skipped:,} were skipped." if skipped else "",
            f"{on_gpu:,} ran on a GPU." if on_gpu else "Nothing ran on a GPU.",
            f"{on_model:,} ran on a model of the CUDA driver." if on_model else "",
        ]
        return " ".join(filter(None, sentences))
