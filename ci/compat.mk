# The Makefile's rules for the version gate, which design/compatibility.md describes.

COMPAT_GATE = env PYTHONPATH=conformance/compat python3 -m gate --build $(OUT)

.PHONY: compat compat-add compat-programs run-compat

compat: ## set up, build, and hold the format to its fingerprints and the corpus to its answers
	@ci/setup build faults
	@$(SUBMAKE) run-compat

compat-add: ## enter new corpus files in the manifest, and fingerprint new versions; it changes no entry
	@ci/setup build faults
	@$(SUBMAKE) compat-programs
	@$(COMPAT_GATE) --add

compat-programs: $(OUT)/bin/wrp $(OUT)/bin/layouts

run-compat: compat-programs
	@WRP_CACHE_DIR=$(CACHE) $(COMPAT_GATE) --json $(OUT)/reports/compat.json \
	    $(if $(COMPAT_BASE),--base '$(COMPAT_BASE)')

$(OUT)/bin/layouts: $(call objects,$(wildcard conformance/compat/*.c engine/base/*.c engine/ops/*.c engine/format/*.c))
	@mkdir -p $(@D)
	@echo "  ld $@"
	@$(LINK_PROGRAM) -lm -o $@

# The tests link the release build whatever their own configuration, as linking under a sanitizer is slow.
run-unit: $(if $(filter release,$(CONFIG)),compat-programs)
