# The Makefile's rules for what needs NVIDIA Warp. WARP_PYTHON is a Python that has it; `none` leaves it out of
# `make conformance`.

ifeq ($(origin WARP_PYTHON),undefined)
WARP_PYTHON := $(or $(WRP_WARP_PYTHON),$(wildcard build/warp-venv/bin/python))
endif

.PHONY: run-warp run-wrp-warp warp-programs

$(call objects,oracle/modes/warp_session.c): oracle/modes/warp_server.py

run-conformance run-warp: export WRP_WARP_PYTHON := $(WARP_PYTHON)

# The mode is named, so a Warp that is missing is an error.
run-warp: $(OUT)/bin/wrp
	@mkdir -p $(OUT)/reports
	@rm -rf $(OUT)/reports/warp.json $(OUT)/reports/warp-failures
	@WRP_CACHE_DIR=$(CACHE) $< check conformance/warp/warp_faults.c $(WORKLOADS) --seed 0 --count $(GENERATED) \
	    --modes warp-loaded --jobs $(JOBS) --failures $(OUT)/reports/warp-failures --json $(OUT)/reports/warp.json

# Starting Warp takes a second, so only the tests that are about it have it.
run-unit: export WRP_WARP_PYTHON := none
run-unit: export WARP_FOR_TESTS := $(filter-out none,$(WARP_PYTHON))

$(OUT)/bin/wrp-warp: oracle/warp/launcher.sh
	@mkdir -p $(@D)
	@$(WRITE_LAUNCHER)

WRP_WARP_SETTINGS = WRP=$(abspath $(OUT)/bin/wrp) WRP_CACHE_DIR=$(abspath $(CACHE)) \
    WARP_CACHE_PATH=$(abspath build/warp-kernels)

# A process for each file, so that they run side by side.
run-wrp-warp: $(patsubst conformance/warp/%.py,run-%,$(wildcard conformance/warp/test_*.py))
# NumPy's idle threads would spin at the start of each of hundreds of processes.
run-test_%: export OPENBLAS_NUM_THREADS := 1
run-test_%: all
	@$(WRP_WARP_SETTINGS) $(WARP_PYTHON) -m pytest -q -p no:cacheprovider conformance/warp/test_$*.py

# Only this release can capture them all.
warp-programs: RELEASE = 1.20.1
warp-programs: ## set up, build, and run wrp-warp on each program of the corpus's generator, in Warp RELEASE
	@ci/setup build warp
	@$(SUBMAKE) all
	@$(WRP_WARP_SETTINGS) PYTHONPATH=corpus python3 -m generator.release $(RELEASE) --check
