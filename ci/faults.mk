# The Makefile's rules for the seeded faults, which design/faults.md describes.

FAULT_SOURCES := $(call available,$(wildcard conformance/faults/*.c conformance/faults/cuda/*.c))
FAULT_RUNNER = env PYTHONPATH=conformance/faults python3 -m runner --build $1 \
    $(if $(CUDA_ROOT),--cuda-modules $(CUDA_WORKLOADS))

.PHONY: faults fault-objects run-faults

faults: ## set up, build, and seed each fault in turn for the oracle to catch; FAULTS='id id' seeds some
	@rm -f $(OUT)/reports/faults.json
	@ci/setup build faults && $(SET_UP_CUDA)
	@$(SUBMAKE) all cuda-workloads fault-objects
	@$(SUBMAKE) run-faults

fault-objects: $(OUT)/bin/wrp $(call objects,$(FAULT_SOURCES))

run-faults: fault-objects
	@LDFLAGS='$(LDFLAGS) $(FLAGS_$(CONFIG))' $(call FAULT_RUNNER,$(OUT)) --jobs $(JOBS) $(FAULT_FLAGS) $(FAULTS)

# The tests link the release build whatever their own configuration, as linking under a sanitizer is slow.
run-unit: export WRP_FAULTS := $(call FAULT_RUNNER,build)
run-unit: $(if $(filter release,$(CONFIG)),fault-objects)
