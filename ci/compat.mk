# The Makefile's rules for the version gate, which design/compatibility.md describes.

COMPAT_GATE = env PYTHONPATH=conformance/compat python3 -m gate --build $(OUT) --interface .

.PHONY: compat compat-add compat-programs run-compat run-interface-tests

compat: ## set up, build, and hold the format, the corpus and the interface to what was released
	@rm -f $(OUT)/reports/compat.json
	@ci/setup build faults
	@$(SUBMAKE) run-compat

compat-add: ## enter new versions, corpus files and parts of the interface in the gate's records; it changes no entry
	@ci/setup build faults
	@$(SUBMAKE) compat-programs
	@$(COMPAT_GATE) --add

compat-programs: $(OUT)/bin/wrp $(OUT)/bin/layouts $(filter %.so,$(LIBRARIES))

run-compat: compat-programs
	@WRP_CACHE_DIR=$(CACHE) $(COMPAT_GATE) --json $(OUT)/reports/compat.json \
	    $(if $(COMPAT_BASE),--base '$(COMPAT_BASE)')

$(OUT)/bin/layouts: $(call objects,$(wildcard conformance/compat/*.c engine/base/*.c engine/ops/*.c engine/format/*.c))
	@mkdir -p $(@D)
	@echo "  ld $@"
	@$(LINK_PROGRAM) -lm -o $@

# The tests link the release build whatever their own configuration, as linking under a sanitizer is slow.
run-unit: $(if $(filter release,$(CONFIG)),compat-programs)

run-interface-tests: compat-programs
	@PYTHONPATH=conformance/compat WRP_CACHE_DIR=$(CACHE) $(PYTEST) conformance/compat
