# The Makefile's rules for what needs the CUDA toolkit. Device code is the same in every configuration, so it is built
# once, in build/cuda.

MODEL := $(OUT)/cuda-model
CUDA_WORKLOADS := build/cuda/workloads
BUNDLE := build/gpu-bundle

.PHONY: cuda-workloads device-code pack-bundle rehearse-bundle tidy-device-code

ifeq ($(CUDA_ROOT),)
cuda-workloads device-code rehearse-bundle:
pack-bundle:
	@echo "the GPU bundle needs a CUDA toolkit, and NVCC=none rules it out" >&2; exit 2
else

CUDA_COMPILE = '$(CUDA_ROOT)/bin/nvcc' -I. -Iengine/include -fmad=false -DCCCL_DISABLE_NVTX -Werror all-warnings
# Machine code for sm_90, and PTX for every other GPU.
ARCHITECTURES := -gencode arch=compute_90,code=sm_90 -gencode arch=compute_75,code=compute_75
DEVICE_SOURCES := $(wildcard engine/cuda/device/* engine/include/*.h) \
    $(addprefix engine/graph/,tree_steps.h winding_steps.h mesh_layout.h)

all: $(OUT)/lib/libwrp-cub.so $(MODEL)/libcuda-model.so
run-conformance: $(MODEL)/libcuda-model.so
everything: $(MODEL)/libcuda-model.so $(MODEL)/probe
tidy: tidy-device-code
device-code: $(SERVICE).fatbin $(SERVICE).twin.so build/cuda/probe/kernels.twin.so

# ---- The engine's kernels, and CUB ----

$(call objects,engine/cuda/gpu.c): $(SERVICE).fatbin

$(SERVICE).fatbin: $(DEVICE_SOURCES) ci/cuda.mk
	@mkdir -p $(@D)
	@echo "nvcc $@"
	@$(CUDA_COMPILE) $(ARCHITECTURES) -fatbin engine/cuda/device/service.cu -o $@

build/cuda/cub/%.o: engine/cuda/cub/%.cu engine/cuda/cub/algorithms.cuh engine/cuda/cub.h ci/cuda.mk
	@mkdir -p $(@D)
	@echo "nvcc $<"
	@$(CUDA_COMPILE) $(ARCHITECTURES) -O2 -Xcompiler -fPIC,-fvisibility=hidden -c $< -o $@

# With its own copies of the CUDA runtime and the C++ library, so that it needs only the driver.
$(OUT)/lib/libwrp-cub.so: $(patsubst engine/%.cu,build/%.o,$(wildcard engine/cuda/cub/*.cu))
	@mkdir -p $(@D)
	@echo "  ld $@"
	@$(CUDA_COMPILE) $(ARCHITECTURES) -shared -Xcompiler -static-libstdc++,-static-libgcc \
	    -Xlinker --exclude-libs,ALL,--gc-sections,--no-undefined $^ -o $@

# ---- The driver model. It runs a module through its twin, which is the same source compiled for the host ----

TWIN_TOOLS := $(addprefix conformance/cuda-model/,make-twin twin.h)

# twinned NAME SOURCE ARCHITECTURE PREREQUISITES
define twinned
build/cuda/$1.twin.so: $2 $4 $(TWIN_TOOLS) ci/cuda.mk
	@mkdir -p $$(@D)
	@echo "nvcc $2"
	@$$(CUDA_COMPILE) -arch=compute_$3 -ptx $2 -o build/cuda/$1.ptx
	@$$(CUDA_COMPILE) -arch=sm_90 -cubin build/cuda/$1.ptx -o build/cuda/$1.cubin
	@conformance/cuda-model/make-twin $2 build/cuda/$1.ptx -I. -Iengine/include
endef
$(eval $(call twinned,service,engine/cuda/device/service.cu,75,$(DEVICE_SOURCES)))
$(eval $(call twinned,probe/kernels,conformance/cuda-model/probe/kernels.cu,75))
$(eval $(call twinned,workloads/shapes,conformance/unit/kernels/shapes.cu,90,$(wildcard engine/include/*.h)))

$(MODEL)/libcuda-model.so: $(call objects,$(wildcard conformance/cuda-model/*.c)) $(SERVICE).fatbin $(SERVICE).twin.so \
    $(OUT)/toolkit
	@mkdir -p $(@D)
	@echo "  ld $@"
	@cp $(TWIN_TOOLS) $(addprefix $(SERVICE).,fatbin ptx twin.so) $(@D) && ln -sfn '$(CUDA_ROOT)' $(@D)/toolkit
	@$(LINK) -shared -Wl,-Bsymbolic,-z,nodelete $(filter %.o,$^) -o $@

$(MODEL)/probe: $(call objects,$(wildcard conformance/cuda-model/probe/*.c)) build/cuda/probe/kernels.twin.so
	@mkdir -p $(@D)
	@echo "  ld $@"
	@cp $(addprefix build/cuda/probe/kernels.,ptx cubin twin.so) $(@D)
	@$(LINK) $(filter %.o,$^) $(JANSSON) -o $@

# ---- The kernels of the workloads and tests, for sm_90 ----

KERNEL_FILES := $(WORKLOADS) $(wildcard conformance/workloads/*/*.c) $(addprefix conformance/unit/kernels/,basic.c out_of_bounds.c)
TRANSLATOR := $(wildcard oracle/translate/* oracle/case/cuda_toolchain.c engine/include/*.h oracle/include/*.h)

define prebuilt
cuda-workloads: $(CUDA_WORKLOADS)/$(basename $(notdir $1)).cubin
$(CUDA_WORKLOADS)/$(basename $(notdir $1)).cubin: $1 $(wildcard conformance/workloads/*.h) $(TRANSLATOR) $(TWIN_TOOLS) \
    | $(OUT)/bin/wrp $(MODEL)/libcuda-model.so
	@echo "nvcc $1"
	@$(OUT)/bin/wrp check --compile-cuda $(CUDA_WORKLOADS) $1
endef
$(foreach file,$(KERNEL_FILES),$(eval $(call prebuilt,$(file))))
cuda-workloads: $(CUDA_WORKLOADS)/shapes.twin.so $(CUDA_WORKLOADS)/wrp_probe.cubin

# It is the last of the generator's.
$(CUDA_WORKLOADS)/wrp_probe.cubin: $(wildcard oracle/*/kernels/* oracle/generate/signatures.*) $(TRANSLATOR) $(TWIN_TOOLS) \
    | $(OUT)/bin/wrp $(MODEL)/libcuda-model.so
	@echo "nvcc the generator's kernels"
	@$(OUT)/bin/wrp check --compile-cuda $(CUDA_WORKLOADS) --count 1

run-unit: export WRP_MODEL := $(MODEL)
run-unit: export WRP_NVCC := $(CUDA_ROOT)/bin/nvcc
run-unit: export WRP_CUDA_MODULES := $(CUDA_WORKLOADS)
run-unit: $(MODEL)/libcuda-model.so $(MODEL)/probe

# Kernels as their twins see them. clang-tidy 14 cannot read CUB itself, so two files have only nvcc's warnings.
tidy-device-code:
	@echo "tidy device code"
	@$(TIDY_AS_CPP) engine/cuda/device/service.cu conformance/cuda-model/probe/kernels.cu \
	    conformance/unit/kernels/shapes.cu -- $(AS_CPP) -isystem conformance/cuda-model -include twin.h
	@$(TIDY_AS_CPP) engine/cuda/cub/entry.cu -- $(AS_CPP) -isystem '$(CUDA_ROOT)/include'
# Jobs hold addresses as numbers, one module includes its parts, and the structs are plain data.
TIDY_AS_CPP := clang-tidy --quiet --extra-arg-before=-xc++ \
    --checks=-performance-no-int-to-ptr,-bugprone-suspicious-include,-misc-non-private-member-variables-in-classes
AS_CPP := -std=c++17 -I. -Iengine/include -fno-caret-diagnostics

# ---- The bundle. Its programs need only the C library, so they link Jansson statically and do without Criterion ----

BUNDLED := $(addprefix build/bundle/bin/,wrp gpu-tests gpu-timing probe)
# The tests that hold on any driver.
BUNDLED_TESTS := $(patsubst %.c,build/bundle/obj/%.o,$(addprefix conformance/unit/,harness.c cuda_harness.c plain/runner.c) \
    $(wildcard conformance/unit/test_cuda_*backend*.c))

$(BUNDLED_TESTS): build/bundle/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	@echo "  cc $<"
	@$(COMPILE_OBJECT) -DUNIT_PLAIN
-include $(BUNDLED_TESTS:.o=.d)

build/bundle/bin/wrp: $(call objects,$(ORACLE_SOURCES) $(ENGINE_SOURCES))
build/bundle/bin/gpu-tests: $(BUNDLED_TESTS)
build/bundle/bin/gpu-timing: $(call objects,conformance/bench/gpu_timing.c)
build/bundle/bin/gpu-tests build/bundle/bin/gpu-timing: $(call objects,$(SUPPORT_SOURCES) $(ENGINE_SOURCES))
build/bundle/bin/probe: $(call objects,$(wildcard conformance/cuda-model/probe/*.c))
$(BUNDLED):
	@mkdir -p $(@D)
	@echo "  ld $@"
	@$(LINK_PROGRAM) -l:libjansson.a -Wl,--as-needed -lm -o $@

pack-bundle: all cuda-workloads $(BUNDLED) build/cuda/probe/kernels.twin.so
	@echo "pack $(BUNDLE)"
	@rm -rf $(BUNDLE) && mkdir -p $(addprefix $(BUNDLE)/,bin lib modules probe cuda-model)
	@cp $(BUNDLED) $(BUNDLE)/bin && cp $(OUT)/lib/libwrp-cub.so $(BUNDLE)/lib
	@cp $(MODEL)/libcuda-model.so $(MODEL)/service.* $(TWIN_TOOLS) $(BUNDLE)/cuda-model
	@cp build/cuda/probe/kernels.* conformance/cuda-model/probe/answers.json $(BUNDLE)/probe
	@cp $(addprefix $(CUDA_WORKLOADS)/*.,ptx cubin twin.so) $(BUNDLE)/modules
	@cp -r --parents conformance/workloads conformance/unit/kernels/portable.c $(BUNDLE) && cp ci/gpu-run $(BUNDLE)/run
	@cp conformance/unit/kernels/out_of_bounds.c $(BUNDLE)
	@strip $(BUNDLE)/bin/* $(BUNDLE)/cuda-model/libcuda-model.so
	@size=$$(du -sm --apparent-size $(BUNDLE) | cut -f1); echo "$(BUNDLE): $$size MiB"; [ $$size -lt 48 ]

rehearse-bundle: pack-bundle
	@rm -rf build/bundle/rehearsal
	CUDA_HOME='$(CUDA_ROOT)' WRP_CACHE_DIR=$(abspath $(CACHE)) $(BUNDLE)/run --model build/bundle/rehearsal
endif
