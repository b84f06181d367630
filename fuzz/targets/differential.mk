differential_SOURCES := fuzz/support/scratch.c $(filter-out oracle/cli/%,$(ORACLE_SOURCES))
# The reference's kernels call back into the program.
differential_LDFLAGS := -rdynamic $(JANSSON)
differential_UNTRACED := $(wildcard oracle/case/*.c oracle/modes/*.c oracle/reference/*.c) oracle/compare.c \
    $(addprefix oracle/support/,heap.c pool.c text.c)
differential_SEEDS = python3 fuzz/targets/differential/differential_seeds.py $@
differential_SEED_NEEDS := fuzz/targets/differential/differential_seeds.py oracle/generate/generate.h
# It counts the engine's blocks itself, and LeakSanitizer would search the heap after each input that opens a library.
differential_OPTIONS := max_len=256 len_control=0 timeout=30 detect_leaks=0

# Every configuration embeds the same libraries: each of the generator's files, for the engine and for the reference.
GENERATED_KERNELS := $(addprefix build/fuzz-kernels/generated-,0 1 2 3 4 5 6 7 8)
KERNEL_HEADERS := $(wildcard engine/include/*.h oracle/include/*.h oracle/generate/kernels/*.h)
$(call objects,fuzz/targets/differential/kernels.c): $(GENERATED_KERNELS:=.so) $(GENERATED_KERNELS:=.whole.so)

build/fuzz-kernels/print: fuzz/targets/differential/embedded/print_kernels.c oracle/generate/kernels.c \
    oracle/generate/signatures.c oracle/case/contents.c oracle/support/pool.c $(wildcard oracle/generate/kernels/*)
	@mkdir -p $(@D)
	@cc $(LANGUAGE) -ffunction-sections -Wl,--gc-sections $(filter-out oracle/generate/kernels/%,$^) -lm -o $@

$(GENERATED_KERNELS:=.c): build/fuzz-kernels/generated-%.c: build/fuzz-kernels/print
	@$< $* >$@
$(GENERATED_KERNELS:=.so): %.so: %.c $(KERNEL_HEADERS)
	$(FUZZ_KERNELS) -Ioracle/generate/kernels -DWRP_KERNELS_ONLY
$(GENERATED_KERNELS:=.whole.so): %.whole.so: %.c $(KERNEL_HEADERS)
	$(FUZZ_KERNELS) -Ioracle/generate/kernels
