# The Makefile's rules for the benchmarks. design/performance.md has the method.

.PHONY: bench bench-programs rehearse-bench

BENCH_DRIVER = env PYTHONPATH=conformance/bench $(WRP_WARP_SETTINGS) python3 -m timing --build $(OUT) \
    --warp-python build/warp-venv/bin/python

bench: ## set up, build, and time libwrp against Warp; BENCH='sort* scan' runs some
	@ci/setup build faults warp
	@$(SUBMAKE) bench-programs
	@set -f; $(BENCH_DRIVER) --json $(OUT)/reports/bench.json $(BENCH)

# One of each kind, too small to say anything of speed. It still fails if the engines' results differ.
rehearse-bench: bench-programs
	@$(BENCH_DRIVER) --json $(OUT)/bench-rehearsal.json --samples 1 --shrink 64 \
	    launches segmented_sort particle_sort load_checked save start record_20000 generated growth_regions

bench-programs: $(OUT)/bin/wrp $(OUT)/bin/bench-runner $(OUT)/bench-kernels.o

$(OUT)/bin/bench-runner: $(call objects,$(wildcard conformance/bench/runner/*.c) $(SUPPORT_SOURCES) $(ENGINE_SOURCES))
	@mkdir -p $(@D)
	@echo "  ld $@"
	@$(LINK_PROGRAM) $(JANSSON) -lm -o $@

$(OUT)/bench-kernels.o: conformance/unit/kernels/basic.c $(wildcard engine/include/*.h)
	@mkdir -p $(@D)
	@$(CC) -O2 -fPIC -Iengine/include -c $< -o $@
