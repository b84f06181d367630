api_SOURCES := fuzz/support/counted_heap.c fuzz/support/scratch.c oracle/support/disk.c oracle/support/pool.c
api_UNTRACED := $(addprefix fuzz/targets/api/,elements.c promises.c)
api_SEEDS = python3 fuzz/targets/api/api_seeds.py $@
api_SEED_NEEDS := fuzz/targets/api/api_seeds.py fuzz/targets/api/world.h
# It counts the engine's blocks itself, and LeakSanitizer would search the heap after each input that opens a library.
api_OPTIONS := max_len=768 len_control=0 detect_leaks=0

# Every configuration embeds the same library.
build/fuzz-kernels/api.so: fuzz/targets/api/embedded/kernels.c $(wildcard engine/include/*.h)
	$(FUZZ_KERNELS)
$(call objects,fuzz/targets/api/launch_calls.c): build/fuzz-kernels/api.so
