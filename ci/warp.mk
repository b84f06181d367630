# The Makefile's rules for what needs NVIDIA Warp. WARP_PYTHON is a Python that has it; `none` leaves it out of
# `make conformance`.

ifeq ($(origin WARP_PYTHON),undefined)
WARP_PYTHON := $(or $(WRP_WARP_PYTHON),$(wildcard build/warp-venv/bin/python))
endif

.PHONY: run-warp

$(call objects,oracle/modes/warp_session.c): oracle/modes/warp_server.py

run-conformance run-warp: export WRP_WARP_PYTHON := $(WARP_PYTHON)

# The mode is named, so a Warp that is missing is an error.
run-warp: $(OUT)/bin/wrp
	@mkdir -p $(OUT)/reports
	@rm -rf $(OUT)/reports/warp.json $(OUT)/reports/warp-failures
	@WRP_CACHE_DIR=$(OUT)/cache $< check conformance/warp/warp_faults.c $(WORKLOADS) --seed 0 --count $(GENERATED) \
	    --modes warp-loaded --jobs $(JOBS) --failures $(OUT)/reports/warp-failures --json $(OUT)/reports/warp.json

# Starting Warp takes a second, so only the tests that are about it have it.
run-unit: export WRP_WARP_PYTHON := none
run-unit: export WARP_FOR_TESTS := $(filter-out none,$(WARP_PYTHON))

$(OUT)/bin/wrp-warp: oracle/warp/launcher.sh
	@mkdir -p $(@D)
	@sed 's|@TO_ROOT@|$(shell realpath -m --relative-to=$(@D) .)|' $< >$@ && chmod +x $@
