# `make help` lists the targets. Each configuration builds in its own folder, so sanitizer objects never mix.

CONFIG ?= release
# Under a sanitizer, -O2 -g takes three times as long to compile. Reports need only line numbers.
CFLAGS ?= $(if $(filter asan tsan,$(CONFIG)),-O1 -g1,-O2 -g)
OBJCOPY ?= objcopy
JOBS ?= $(shell nproc)
GENERATED ?= 500
# How far clang-tidy's analyser explores each function. Its own default is 225000, which takes three times as long.
TIDY_NODES ?= $(if $(filter conformance/unit/% conformance/workloads/%,$*),10000,40000)

out_of = build$(if $(filter release,$1),,/$1)
OUT := $(call out_of,$(CONFIG))

FLAGS_asan := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
FLAGS_tsan := -fsanitize=thread -DUNIT_PLAIN
FLAGS_gcc := -Werror
FLAGS_clang := -Werror
# Where the release build has made warnings errors, as .ci/run has it do, the lint need not repeat it.
GCC_CONFIG := $(if $(filter -Werror,$(FLAGS_release)),release,gcc)
JANSSON := -ljansson

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wswitch-enum -Wvla -Wmissing-prototypes -Wstrict-prototypes
# The toolkit's root, or nothing. NVCC=none builds the CPU half alone.
CUDA_ROOT := $(shell NVCC='$(NVCC)' ci/find-cuda)
SERVICE := build/cuda/service
IMPORTS := $(OUT)/obj/engine/cpu/runtime/imports.o
LANGUAGE := -std=c11 -D_GNU_SOURCE -I. -Iengine/include -Ioracle/include '-DWRP_IMPORTS_OBJECT="$(IMPORTS)"'
LANGUAGE += $(if $(CUDA_ROOT),-isystem '$(CUDA_ROOT)/include' '-DWRP_SERVICE_FATBIN="$(SERVICE).fatbin"')
# Compiled kernels are cached under a name that changes with these.
TOOLCHAIN := $(sort $(wildcard oracle/case/*toolchain.c oracle/translate/* conformance/cuda-model/*twin*))
LANGUAGE += -DWRP_TOOLCHAIN_SUM=$(firstword $(shell cat $(TOOLCHAIN) | cksum))U
# Results must not depend on whether a compiler fuses a multiply with an add.
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) -fPIC -ffp-contract=off -fno-math-errno -pthread -MMD -MP $(CPPFLAGS)
COMPILE_OBJECT = $(COMPILE) -fvisibility=hidden $(CFLAGS) $(FLAGS_$(CONFIG)) -c $< -o $@
LINK = $(CC) $(CFLAGS) $(FLAGS_$(CONFIG)) $(LDFLAGS) -pthread
# It lists the objects, for the tests that link again with one of them changed.
LINK_PROGRAM = printf '%s\n' $(filter %.o,$^) >$(@D)/../$(@F).objects && \
    $(LINK) -rdynamic -Wl,-rpath,'$$ORIGIN/../lib' $(filter %.o,$^)

# Without a toolkit, this leaves out the sources that need one.
available = $(if $(CUDA_ROOT),$(filter-out engine/cuda/absent.c,$1),$(filter-out $(NEED_TOOLKIT),$1))
NEED_TOOLKIT := $(filter-out engine/cuda/absent.c,$(wildcard engine/cuda/*.c conformance/cuda-model/*.c \
    conformance/cuda-model/*/*.c conformance/unit/*cuda*.c conformance/bench/gpu*.c conformance/faults/cuda/*.c))
APIC_SOURCES := $(wildcard engine/apic/*.c)
ENGINE_SOURCES := $(call available,$(filter-out $(APIC_SOURCES),$(wildcard engine/*/*.c)))
ORACLE_SOURCES := $(wildcard oracle/*.c oracle/*/*.c)
SUPPORT_SOURCES := $(wildcard oracle/support/*.c)
UNIT_SOURCES := $(call available,$(wildcard conformance/unit/*.c conformance/cuda-model/probe/rig.c))
UNIT_SOURCES += oracle/generate/signatures.c oracle/case/contents.c
WORKLOADS := $(sort $(wildcard conformance/workloads/*.c))
MODEL_MODES := model-eager,model-capture,model-loaded
THREAD_SOURCES := $(addprefix conformance/unit/,harness.c test_threads.c plain/runner.c)
FORMATTED := $(shell find engine oracle conformance fuzz -name '*.[ch]' -o -name '*.cpp' -o -name '*.cu' -o -name '*.cuh')
C_SOURCES := $(sort engine/cuda/absent.c $(call available,$(filter %.c,$(FORMATTED))))
CPP_SOURCES := $(filter %.cpp,$(FORMATTED))
CPP_LANGUAGE := -std=c++17 -Iengine/include -Iengine/apic
objects = $(1:%.c=$(OUT)/obj/%.o)

LIBRARIES := $(addprefix $(OUT)/lib/,libwrp.a libwrp.so libwrp-apic.a libwrp-apic.so)
VENV := build/venv
# No configuration changes how kernels are compiled.
CACHE := build/cache
# .ci/run has insisted on a toolkit before it gets here.
SET_UP_CUDA := { ci/setup cuda || echo "make: going on with no CUDA toolkit, so nothing of CUDA is checked" >&2; }
PYTEST := $(VENV)/bin/python -m pytest -q -p no:cacheprovider
# A launcher runs a Python program from this checkout, wherever that is moved.
WRITE_LAUNCHER = sed 's|@TO_ROOT@|$(shell realpath -m --relative-to=$(@D) .)|' $< >$@ && chmod +x $@
SUBMAKE = $(MAKE) --no-print-directory $(if $(findstring jobserver,$(MAKEFLAGS)),,-j$(JOBS))

.PHONY: all conformance test gpu-bundle lint format help clean run-unit run-threads run-conformance everything tidy FORCE
.PHONY: sanitized-programs threads-under-tsan lint-sources lint-with-clang
.DELETE_ON_ERROR:

all: $(OUT)/bin/wrp $(OUT)/bin/wrp-warp $(LIBRARIES) ## build build/bin/{wrp,wrp-warp,wrp-report} and build/lib/libwrp{,-apic}.{a,so}

conformance: ## set up, build, and run every workload in every mode, a generated batch and the version gate, and report
	@rm -f $(addprefix $(OUT)/reports/,conformance.json compat.json $(REPORT_FILES))
	@ci/setup build faults && $(SET_UP_CUDA)
	@$(SUBMAKE) all cuda-workloads compat-programs
	@$(SUBMAKE) run-conformance; checked=$$?; $(SUBMAKE) run-compat; gated=$$?; \
	    $(SUBMAKE) report-conformance && [ $$checked = 0 ] && [ $$gated = 0 ]

test: ## set up, build, and run all tests, also under ASan, UBSan and TSan
	@ci/setup build test warp reports browser && $(SET_UP_CUDA)
	@$(SUBMAKE) all compat-programs rehearse-bundle fault-objects fuzz-seeds sanitized-programs
	@$(SUBMAKE) CONFIG=asan run-unit
	@$(SUBMAKE) CONFIG=asan run-fuzz-finds
	@$(SUBMAKE) CONFIG=asan run-conformance CHECK_FLAGS='--disorder --reuse-processes' GENERATED=40 WARP_PYTHON=none
	@$(SUBMAKE) run-warp GENERATED=150
	@$(SUBMAKE) run-wrp-warp run-report-tests run-interface-tests run-install-tests rehearse-bench threads-under-tsan

lint: ## set up, then check format, layers, warnings under gcc and clang, clang-tidy, ruff and mypy
	@ci/setup build test reports lint && $(SET_UP_CUDA)
	@$(SUBMAKE) CONFIG=$(GCC_CONFIG) CC=gcc CFLAGS=-O2 lint-sources everything
	@$(SUBMAKE) lint-with-clang
	@echo "a seed means the same under both compilers"
	@rm -rf build/seeds && mkdir build/seeds
	@$(call out_of,$(GCC_CONFIG))/bin/wrp check --count 300 --write-c build/seeds/gcc
	@build/clang/bin/wrp check --count 300 --write-c build/seeds/clang
	@diff -rq build/seeds/gcc build/seeds/clang

gpu-bundle: ## set up, and build build/gpu-bundle, which checks the CUDA backend on a machine with a GPU
	@ci/setup build cuda
	@$(SUBMAKE) pack-bundle

format: ## rewrite the sources in the project's format
	@ci/setup lint
	@clang-format -i $(FORMATTED)
	$(VENV)/bin/ruff format

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile ci/*.mk | expand -t 16

clean: ## remove build/
	rm -rf build

# They are built while nvcc, which uses one core, compiles the generator's kernels. They embed what `all` makes.
sanitized-programs: all
	+@$(SUBMAKE) CONFIG=asan build/asan/bin/unit build/asan/bin/wrp

# Each fork copies the page tables of the quarantine, which by default grows to 256 MiB. The search for leaks
# can crash on its guess at a loaded library's thread-local block.
run-conformance run-unit: export ASAN_OPTIONS ?= quarantine_size_mb=32:intercept_tls_get_addr=0
run-conformance: $(OUT)/bin/wrp
	@mkdir -p $(OUT)/reports
	@rm -rf $(OUT)/reports/conformance.json $(OUT)/reports/failures
	@WRP_CACHE_DIR=$(CACHE) $< check $(WORKLOADS) --corpus corpus --seed 0 --count $(GENERATED) \
	    --jobs $(JOBS) --failures $(OUT)/reports/failures $(CHECK_FLAGS) \
	    $(if $(CUDA_ROOT),--cuda-modules $(CUDA_WORKLOADS) --require $(MODEL_MODES)) \
	    --json $(OUT)/reports/conformance.json

run-unit run-threads: export WRP := $(OUT)/bin/wrp
run-unit run-threads: export WRP_CACHE_DIR := $(CACHE)
run-unit: $(OUT)/bin/unit $(OUT)/bin/wrp
	$< --timeout 300 $(if $(FILTER),--filter '$(FILTER)')
run-threads: $(OUT)/bin/threads
	$<

threads-under-tsan: all
	+@$(SUBMAKE) CONFIG=tsan run-threads

lint-sources:
	@echo clang-format
	@clang-format --dry-run --Werror $(FORMATTED)
	ci/check-layers
	python3 ci/check_manual.py
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy

# Once `device-code` is made, this writes only to build/clang, so it can run beside any other target.
lint-with-clang:
	+@$(SUBMAKE) CONFIG=clang CC=clang CFLAGS=-O0 everything tidy

everything: $(OUT)/bin/wrp $(LIBRARIES) $(OUT)/bin/unit $(call objects,$(C_SOURCES)) $(CPP_SOURCES:%.cpp=$(OUT)/obj/%.o)
tidy: $(C_SOURCES:%.c=$(OUT)/obj/%.tidy) $(CPP_SOURCES:%=tidy-%)

$(CPP_SOURCES:%=tidy-%): tidy-%:
	@echo "tidy $*"
	@clang-tidy --quiet $* -- $(CPP_LANGUAGE) -fno-caret-diagnostics

# C++ is only for users' programs. Both compilers take it by its name.
$(OUT)/obj/%.o: %.cpp Makefile $(wildcard engine/include/*.h)
	@mkdir -p $(@D)
	@echo "  cc $<"
	@$(CC) $(CPP_LANGUAGE) $(filter-out %-prototypes,$(WARNINGS)) $(FLAGS_$(CONFIG)) -c $< -o $@

$(OUT)/obj/%.tidy: $(OUT)/obj/%.o .clang-tidy
	@echo "tidy $*.c"
	@clang-tidy --quiet $*.c -- $(LANGUAGE) -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES) \
	    2>$@.log || { cat $@.log; exit 1; }
	@touch $@

$(OUT)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	@echo "  cc $<"
	@$(COMPILE_OBJECT)

# It is linked into users' modules, so it takes none of the flags that would need a run-time library.
$(IMPORTS): engine/cpu/runtime/imports.c Makefile
	@mkdir -p $(@D)
	@echo "  cc $<"
	@$(COMPILE) -O2 $(filter -Werror,$(FLAGS_$(CONFIG))) -c $< -o $@

# These embed files.
$(call objects,engine/cpu/link.c): $(IMPORTS)
$(call objects,$(wildcard engine/graph/compile*.c)): $(wildcard engine/include/wrp_kernel*.h engine/graph/embedded/*)
$(call objects,oracle/case/toolchain.c): $(wildcard engine/include/*.h oracle/include/*.h)
$(call objects,oracle/generate/kernels.c oracle/locate/probes.c): $(wildcard oracle/*/kernels/*)
$(call objects,oracle/generate/cache.c): $(TOOLCHAIN)

# It changes when a toolkit comes or goes, and with it the objects that make up the engine.
$(OUT)/toolkit: FORCE
	@mkdir -p $(@D)
	@echo '$(CUDA_ROOT)' | cmp -s - $@ || echo '$(CUDA_ROOT)' >$@
$(addprefix $(OUT)/,lib/libwrp.a lib/libwrp.so bin/wrp bin/unit bin/threads): $(OUT)/toolkit

$(OUT)/lib/libwrp.a $(OUT)/lib/libwrp.so: $(call objects,$(ENGINE_SOURCES))
$(OUT)/lib/libwrp-apic.a $(OUT)/lib/libwrp-apic.so: $(call objects,$(APIC_SOURCES))
$(OUT)/lib/libwrp-apic.so: $(OUT)/lib/libwrp.so

# In one object the internal names can be local, and so cannot clash with a program's.
$(filter %.a,$(LIBRARIES)): $(OUT)/lib/%.a:
	@mkdir -p $(@D)
	@echo "  ar $@"
	@$(CC) -r -nostdlib $(filter %.o,$^) -o $(OUT)/obj/$*.o && $(OBJCOPY) --localize-hidden $(OUT)/obj/$*.o
	@rm -f $@ && $(AR) qcs $@ $(OUT)/obj/$*.o

# libwrp finds libwrp-cub.so beside itself, and libwrp-apic finds libwrp.
$(filter %.so,$(LIBRARIES)):
	@mkdir -p $(@D)
	@echo "  ld $@"
	@$(LINK) -shared -Wl,-soname,$(@F).0,-rpath,'$$ORIGIN' $(filter %.o %.so,$^) -Wl,--as-needed -lm -o $@.0
	@ln -sf $(@F).0 $@

# Workloads call back into the program, so it exports the public functions.
$(OUT)/bin/wrp: $(call objects,$(ORACLE_SOURCES) $(ENGINE_SOURCES))
	@mkdir -p $(@D)
	@echo "  ld $@"
	@$(LINK_PROGRAM) $(JANSSON) -lm -o $@

$(OUT)/bin/unit: $(call objects,$(UNIT_SOURCES))
$(OUT)/bin/threads: $(call objects,$(THREAD_SOURCES))
$(OUT)/bin/unit $(OUT)/bin/threads: $(call objects,$(SUPPORT_SOURCES) $(ENGINE_SOURCES))
	@mkdir -p $(@D)
	@echo "  ld $@"
	@$(LINK_PROGRAM) $(if $(filter %/unit,$@),-lcriterion) $(JANSSON) -lm -o $@

include ci/bench.mk ci/compat.mk ci/cuda.mk ci/faults.mk ci/fuzz.mk ci/install.mk ci/reports.mk ci/warp.mk

-include $(C_SOURCES:%.c=$(OUT)/obj/%.d)
