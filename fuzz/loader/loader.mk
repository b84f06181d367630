# What the targets whose input is a .wrp file have in common.

LOADER_SOURCES := $(wildcard fuzz/loader/*.c)
LOADER_LDFLAGS := $(call wrap,wrp_arena_take wrp_arena_copy wrp_source_read fopen fwrite mkdir rename fsync \
    wrp_cpu_load_module wrp_cpu_unload_module wrp_cpu_find_entry wrp_compile)
MUTATOR_SOURCES := $(filter-out fuzz/mutator/for_%,$(wildcard fuzz/mutator/*.c)) oracle/support/pool.c
# Format 15 comes first, since each operation's seeds come from the first format that has it.
LOADER_CAPTURES := $(sort $(wildcard corpus/*/format-15/*/*.wrp))
LOADER_CAPTURES += $(filter-out $(LOADER_CAPTURES),$(sort $(wildcard corpus/*/*/*/*.wrp)))

# $(call LOADER_TARGET,NAME,LARGEST INPUT,raw or structured). The harness counts the engine's blocks itself.
define LOADER_TARGET
$1_SOURCES := $(LOADER_SOURCES) $(if $(filter structured,$3),$(MUTATOR_SOURCES) fuzz/mutator/for_libfuzzer.c)
$1_LDFLAGS := $(LOADER_LDFLAGS)
$1_DICT := fuzz/loader/wrp.dict
$1_OPTIONS := max_len=$2 detect_leaks=0
$1_SEED_NEEDS := $(OUT)/bin/fuzz-seeds $(LOADER_CAPTURES)
$1_SEEDS = $(OUT)/bin/fuzz-seeds $$@ $2 $(LOADER_CAPTURES)
$1_MUTATOR := $(if $(filter structured,$3),$(MUTATOR_SOURCES) fuzz/mutator/for_afl.c fuzz/loader/modules.c \
    fuzz/loader/images.c engine/format/linked.c $(wildcard engine/base/*.c engine/ops/*.c))
endef

$(OUT)/bin/fuzz-seeds: $(call objects,$(wildcard fuzz/seeds/*.c) fuzz/support/require.c $(LOADER_SOURCES) \
    $(MUTATOR_SOURCES) $(SUPPORT_SOURCES) $(ENGINE_SOURCES)) $(OUT)/toolkit
	@mkdir -p $(@D)
	@echo "  ld $@"
	@$(LINK) $(filter %.o,$^) $(LOADER_LDFLAGS) $(JANSSON) -lm -o $@
