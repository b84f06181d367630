# What the targets whose input is a .wrp file have in common.

LOADER_SOURCES := $(wildcard fuzz/loader/*.c)
LOADER_LDFLAGS := $(call wrap,wrp_arena_take wrp_arena_copy wrp_source_read fopen fwrite mkdir rename fsync)

define LOADER_TARGET
$1_SOURCES := $(LOADER_SOURCES)
$1_LDFLAGS := $(LOADER_LDFLAGS)
$1_SEEDS = for case in corpus/*/*/*/graph.wrp; do cp $$$$case $$@/$$$$(basename $$$$(dirname $$$$case)); done
$1_OPTIONS := detect_leaks=0
endef
