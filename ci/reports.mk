# The Makefile's rules for the reports, which design/reports.md describes.

REPORT = $(OUT)/bin/wrp-report
REPORT_FILES := index.html summary.md junit.xml
RESULTS = $(OUT)/reports $(wildcard $(OUT)/reports/gpu)

.PHONY: report report-conformance run-report-tests

all: $(REPORT)

report: $(REPORT) ## set up, and make build/reports/{index.html,summary.md,junit.xml} from the JSON in RESULTS
	@$(REPORT) --out $(OUT)/reports $(REPORT_FLAGS) $(RESULTS)

# Its exit status is its own: what an earlier `make fuzz` found is in the report, and does not fail this run.
report-conformance: $(REPORT)
	@ci/setup reports || { echo "make: going on with no report; the results are in $(OUT)/reports" >&2; exit; }; \
	    $(REPORT) --out $(OUT)/reports --require conformance,compat --exit-zero $(RESULTS)

$(REPORT): reports/launcher.sh
	@mkdir -p $(@D)
	@$(WRITE_LAUNCHER)

run-report-tests: all
	@WRP=$(abspath $(OUT)/bin/wrp) WRP_CACHE_DIR=$(abspath $(CACHE)) PYTHONPATH=reports $(PYTEST) reports/tests
