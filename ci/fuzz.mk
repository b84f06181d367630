# The Makefile's rules for fuzzing, which design/fuzzing.md describes.
#
# A target is a file, fuzz/targets/NAME.c, that defines LLVMFuzzerTestOneInput. It is linked with the engine, with
# fuzz/support/require.c and with any fuzz/targets/NAME/*.c. Its dictionary is fuzz/targets/NAME.dict. For the rest,
# fuzz/targets/NAME.mk may set these, and add rules of its own:
#
#   NAME_SEEDS       a command that fills the empty folder $@ with at least one seed, and no folders
#   NAME_SEED_NEEDS  what that command reads or runs. It is made in the release configuration, as build/bin/wrp is
#   NAME_SOURCES     more C files to link, such as $(filter-out oracle/cli/%,$(ORACLE_SOURCES))
#   NAME_LDFLAGS     link flags and libraries, such as $(call wrap,wrp_cpu_load_module) $(JANSSON)
#   NAME_UNTRACED    those of its C files whose branches should not guide any fuzzer
#   NAME_DICT        another dictionary
#   NAME_OPTIONS     libFuzzer's options, such as max_len=512 timeout=20. AFL++ follows these two as well
#   NAME_MUTATOR     C files that define afl_custom_fuzz, for AFL++ to load
#
# With no NAME_SEEDS, a target starts from 64 zero bytes.

# Not ?=, since other programs give these names meanings in the environment.
ENGINE = libfuzzer
TARGET = $(FUZZ_TARGETS)
TIME = 60
SEED =
CORPUS = build/fuzz/corpus
FINDS = fuzz/finds
REMOVAL =
DEST = build/fuzz/export

FUZZ_TARGETS := $(sort $(basename $(notdir $(wildcard fuzz/targets/*.c))))
FUZZ_SEEDS := build/fuzz/seeds
FUZZERS := $(OUT)/fuzzers
comma := ,
wrap = $(addprefix -Wl$(comma)--wrap=,$1)
# A recipe for a library of kernels that a target embeds. It is plain, whatever CC and CFLAGS are, and quick to compile.
FUZZ_KERNELS = @mkdir -p $(@D) && echo "  cc $@" && cc $(LANGUAGE) -fPIC -ffp-contract=off -fno-strict-aliasing \
    -Wno-psabi -shared -s -Wl,-Bsymbolic $< -lm -o $@
include fuzz/loader/loader.mk $(wildcard fuzz/targets/*.mk)

# Every configuration embeds the same kernels, so two that build side by side need them made first.
device-code: $(GENERATED_KERNELS:=.so) $(GENERATED_KERNELS:=.whole.so) build/fuzz-kernels/api.so

# ---- Configurations ----

FUZZ_CC_libfuzzer := clang
FUZZ_CC_afl := afl-clang-fast
FUZZ_CC_coverage := clang
FLAGS_fuzz-libfuzzer := $(FLAGS_asan) -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth,indirect-calls,trace-cmp
FLAGS_fuzz-afl := $(FLAGS_asan)
FLAGS_fuzz-coverage := -O0 -fprofile-instr-generate -fcoverage-mapping
# ClusterFuzz's own flags choose the sanitizer and the engine, whose library is C++.
FLAGS_fuzz-external :=
FUZZ_LINK = $(if $(filter fuzz-external,$(CONFIG)),$(CXX) $(or $(CXXFLAGS),$(CFLAGS)) $(LDFLAGS) -pthread,$(LINK))
export AFL_QUIET := 1

# Branches of the harness, of the digest and of wording a message say nothing about an input, and tracing them is slow.
UNTRACED := $(call objects,$(wildcard fuzz/support/*.c fuzz/loader/*.c fuzz/mutator/*.c) \
    $(addprefix engine/base/,digest.c error.c text.c) $(foreach name,$(FUZZ_TARGETS),$($(name)_UNTRACED)))
$(UNTRACED): FLAGS_fuzz-libfuzzer := $(FLAGS_asan)
$(UNTRACED): export AFL_NOOPT := 1
# Tracing comparisons, most of them UBSan's, takes 40% of a run. It pays only where bytes must match wide constants.
$(call objects,$(addprefix engine/format/,container.c elf.c cuda_module.c)): FLAGS_fuzz-libfuzzer += \
    -fsanitize-coverage=trace-cmp

# $(call FUZZ_MAKE,ENGINE) builds for one engine, and FUZZ_TOOLS_MAKE what runs on this machine around the fuzzers.
FUZZ_MAKE = $(SUBMAKE) CONFIG=fuzz-$1 NVCC=none $(if $(filter default,$(origin CC)),CC=$(or $(FUZZ_CC_$1),clang))
FUZZ_TOOLS_MAKE = $(SUBMAKE) CONFIG=release CC=cc CFLAGS='-O2 -g' LDFLAGS=
FUZZ_DRIVER = env PYTHONPATH=fuzz python3 -m driver
FUZZ_RUN_FLAGS = --engines $(ENGINE) --jobs $(JOBS) $(if $(SEED),--seed $(SEED))
EXPORTED = $(if $(LIB_FUZZING_ENGINE),external,$(ENGINE))

ifneq ($(filter fuzz-%,$(CONFIG)),)
# CC and CFLAGS come from outside, and may differ from one build to the next.
FUZZ_COMMANDS = $(subst ',,$(CC) $(CFLAGS) $(FUZZ_LINK) $(LIB_FUZZING_ENGINE))
$(OUT)/commands: FORCE
	@mkdir -p $(@D)
	@echo '$(FUZZ_COMMANDS)' | cmp -s - $@ || echo '$(FUZZ_COMMANDS)' >$@
$(call objects,$(filter-out engine/cpu/runtime/%,$(C_SOURCES))): $(OUT)/commands ci/fuzz.mk
$(IMPORTS): override CC := cc
endif

# ---- Commands ----

.PHONY: fuzz fuzz-build fuzz-engines fuzz-export fuzz-coverage fuzz-trial fuzz-names fuzz-seeds fuzz-mutators \
    fuzzers fuzz-replayers run-fuzz-finds

fuzz: fuzz-build ## fuzz each TARGET (all) on each ENGINE (libfuzzer, afl) for TIME seconds, JOBS at once
	@$(FUZZ_DRIVER) run $(FUZZ_RUN_FLAGS) --seconds $(TIME) --corpus $(CORPUS) --finds $(FINDS) --targets $(TARGET)

fuzz-coverage: fuzz-names ## branch coverage of engine/format and engine/ops, from the inputs that `make fuzz` has kept
	@ci/setup build fuzz
	@$(FUZZ_TOOLS_MAKE) fuzz-seeds
	@$(call FUZZ_MAKE,coverage) fuzz-replayers
	@$(FUZZ_DRIVER) coverage --corpus $(CORPUS) --finds $(FINDS) --targets $(TARGET)

# One target for every removal, so that none is given the target that suits it.
fuzz-trial: TIME = 300
fuzz-trial: TARGET = replay
fuzz-trial: ## remove each bounds check (or REMOVAL) in a copy, and time how long each ENGINE takes to find that
	@$(SUBMAKE) fuzz-build TARGET=$(TARGET)
	@$(FUZZ_DRIVER) trial $(FUZZ_RUN_FLAGS) --seconds $(TIME) --target $(TARGET) --removals $(REMOVAL)

fuzz-build: fuzz-names
	@ci/setup build fuzz
	+@$(FUZZ_TOOLS_MAKE) fuzz-seeds $(if $(filter afl,$(ENGINE)),fuzz-mutators)
	+@$(SUBMAKE) fuzz-engines

fuzz-engines:
	+@$(foreach engine,$(ENGINE),$(call FUZZ_MAKE,$(engine)) fuzzers &&) true

fuzz-export: fuzz-names ## build the fuzzers into DEST for ClusterFuzz, with CC, CFLAGS and LIB_FUZZING_ENGINE
	@$(FUZZ_TOOLS_MAKE) fuzz-seeds
	@$(call FUZZ_MAKE,$(EXPORTED)) fuzzers
	@mkdir -p '$(DEST)'
	@for name in $(TARGET); do \
	    cp build/fuzz-$(EXPORTED)/fuzzers/$$name build/fuzz-$(EXPORTED)/fuzzers/$$name.* '$(DEST)' && \
	    python3 -m zipfile -c '$(DEST)'/$${name}_seed_corpus.zip $(FUZZ_SEEDS)/$$name/* || exit; done

fuzz-names:
	$(foreach name,$(filter-out $(FUZZ_TARGETS),$(TARGET)),$(error there is no target $(name); use $(FUZZ_TARGETS)))
	$(foreach name,$(filter-out libfuzzer afl,$(ENGINE)),$(error there is no engine $(name); use libfuzzer or afl))
	@:

fuzz-seeds: $(TARGET:%=$(FUZZ_SEEDS)/%)
fuzz-mutators: $(foreach name,$(TARGET),$(if $($(name)_MUTATOR),build/fuzz/mutators/$(name).so))
fuzzers: $(TARGET:%=$(FUZZERS)/%)
fuzz-replayers: $(TARGET:%=$(OUT)/replayers/%)
run-fuzz-finds: $(TARGET:%=rerun-%)

rerun-%: $(OUT)/replayers/%
	@$< $(FUZZ_SEEDS)/$* $(wildcard fuzz/finds/$*)

# ---- One target ----

fuzz_objects = $(call objects,$(sort fuzz/targets/$1.c $(wildcard fuzz/targets/$1/*.c) fuzz/support/require.c \
    $($1_SOURCES) $(ENGINE_SOURCES)))
fuzz_settings = ci/fuzz.mk $(wildcard fuzz/targets/$1.mk fuzz/loader/*.mk)
fuzz_dictionary = $(or $($1_DICT),$(wildcard fuzz/targets/$1.dict))
# The last value of an option counts.
fuzz_options = max_len=4096 timeout=10 $($1_OPTIONS)

define FUZZ_TARGET_RULES
$(FUZZERS)/$1: $(call fuzz_objects,$1) $(call fuzz_settings,$1) $(call fuzz_dictionary,$1)
$(OUT)/replayers/$1: $(call fuzz_objects,$1) $(call fuzz_settings,$1) $(call objects,fuzz/replayer.c) $(OUT)/toolkit
$(FUZZ_SEEDS)/$1: $($1_SEED_NEEDS) $(call fuzz_settings,$1)
build/fuzz/mutators/$1.so: $(call objects,$($1_MUTATOR))
endef
$(foreach name,$(FUZZ_TARGETS),$(eval $(call FUZZ_TARGET_RULES,$(name))))

$(FUZZ_TARGETS:%=$(FUZZERS)/%): $(FUZZERS)/%:
	@mkdir -p $(@D)
	@echo "  ld $@"
	@$(FUZZ_LINK) $(filter %.o,$^) $(or $(LIB_FUZZING_ENGINE),-fsanitize=fuzzer) $($*_LDFLAGS) -lm -o $@
	@rm -f $@.dict $(if $(call fuzz_dictionary,$*),&& cp $(call fuzz_dictionary,$*) $@.dict)
	@{ echo '[libfuzzer]'; printf '%s\n' $(call fuzz_options,$*) | tac | sort -s -u -t= -k1,1; } >$@.options

$(FUZZ_TARGETS:%=$(OUT)/replayers/%): $(OUT)/replayers/%:
	@mkdir -p $(@D)
	@echo "  ld $@"
	@$(LINK) $(filter %.o,$^) $($*_LDFLAGS) -lm -o $@

# .DELETE_ON_ERROR leaves folders alone.
$(FUZZ_TARGETS:%=$(FUZZ_SEEDS)/%): $(FUZZ_SEEDS)/%:
	@echo "  seeds $@"
	@rm -rf $@ && mkdir -p $@
	@( $(or $($*_SEEDS),head -c 64 /dev/zero >$@/zeros) ) || { rm -rf $@; exit 1; }

$(FUZZ_TARGETS:%=build/fuzz/mutators/%.so):
	@mkdir -p $(@D)
	@echo "  ld $@"
	@$(LINK) -shared -Wl,-z,defs $(filter %.o,$^) -o $@
