/* A workload file's kernels as CUDA, through wrp check --compile-cuda. */
#include "conformance/unit/harness.h"

#include <stdlib.h>

static void need_nvcc(void) {
    const char *nvcc = getenv("WRP_NVCC");
    if (nvcc && *nvcc) return;
    tear_down();
    cr_skip_test("WRP_NVCC is not set");
}

static void put_text(const char *name, const char *text) {
    put_file(in_scratch(name), (wrp_bytes){text, strlen(text)});
}

static const char awkward_header[] =
    "#ifdef __cplusplus\nextern \"C\" {\n#endif\n"
    "float min(float a, float b);\n"
    "#ifdef __cplusplus\n}\n#endif\n"
    "#pragma pack(push, 1)\n"
    "typedef struct { char a; int32_t b; } tight;\n"
    "#pragma pack(pop)\n"
    "typedef struct float3 { char a; _Alignas(double) int32_t b; _Alignas(16) char part; } float3;\n"
    "typedef enum { RED, GREEN = 5, BLUE } colour;\n"
    "enum { NAMELESS = 9 };\n";

/* `gain`, `part` and `i` are host functions that C++ refuses, and also a parameter, a member and a local. */
static const char awkward_source[] =
    "\xef\xbb\xbf#include \"types.h\"\r\n#include <assert.h>\r\n#include <stdlib.h>\r\n"
    "double sqrt(double);\r\n"
    "static int *gain(void) { return malloc(_Generic(0, int: 4)); }\r\n"
    "static int *part(void) { return gain(); }\r\n"
    "static int *i(void) { return part(); }\r\n"
    "static const char *host_text = \"} __global__ {\\\"\", host_mark = '{';\r\n"
    "static const int16_t table[] = {3, 1, 4}, last = 7;\r\n"
    "static int calls;\r\n"
    "float min(float a, float b) { return a + b; }\r\n"
    "static int class(int new, int and) { register int this = new * and; calls++; return this; }\r\n"
    "static int (*const chosen)(int, int) = class;\r\n"
    "#define PROBE(name) WRP_KERNEL(name, 1, (float, gain), (wrp_array, template))\r\n"
    "PROBE(probe) {\r\n"
    "    double *restrict out = template.data, *again;\r\n"
    "    again = template.data;\r\n"
    "    int whole = 3, i = 300;\r\n"
    "    _Static_assert(_Alignof(float3) == 16, \"aligned\");\r\n"
    "    assert(i > 0);\r\n"
    "    float3 v = {.part = 2};\r\n"
    "    colour c = whole + 3;\r\n"
    "    const uint8_t narrow[] = {i};\r\n"
    "    _Bool flag = gain;\r\n"
    "    typeof(gain) d\xc3\xbcppel = min(gain, gain);\r\n"
    "    const double values[] = {sqrt(gain), sizeof(fabs(gain)), abs(-2.5), sizeof('a'), sizeof(tight),\r\n"
    "        offsetof(float3, b), v.part, c == BLUE, narrow[0], flag, d\xc3\xbcppel, table[whole - 1] + last, "
    "NAMELESS,\r\n"
    "        chosen(6, 7), \"};\\\"\"[2] + '\\''};\r\n"
    "#pragma GCC unroll 2\r\n"
    "    for (int k = 0; k < 15; k++) out[k] = values[k];\r\n"
    "    WRP_ATOMIC_ADD(again[15], calls);\r\n"
    "}\r\n"
    "WRP_WORKLOAD(host_only) { WRP_RUN(t, probe, (1), *i() + 0.5F, wrp_case_output(t, host_text, WRP_F64, 16)); }";

static const char host_runner[] =
    "#define __CUDACC__\n#define __device__\n#define __global__\n#define __constant__\n#define __forceinline__ inline\n"
    "static const struct { unsigned x; } threadIdx = {0}, blockIdx = {0}, blockDim = {1}, gridDim = {1};\n"
    "template <class T> void atomicAdd(T *sum, T amount) { *sum += amount; }\n"
    "template <class T> T atomicCAS(T *at, T old, T value) { *at = value; return old; }\n"
    "#include \"one/-awkward.cu\"\n"
    "int main() {\n"
    "    double out[16] = {};\n"
    "    probe_cuda_kernel_forward({{1}, 1, 1}, 2.0F, {out});\n"
    "    for (double value : out) printf(\"%.15g \", value);\n"
    "}\n";

TEST(device_source, ordinary_c_keeps_its_meaning_and_its_ptx_in_any_folder) {
    need_nvcc();
    put_text("types.h", awkward_header);
    put_text("-awkward.c", awkward_source);
    put_text("runner.cpp", host_runner);
    EXITS(0, "", "cd \"$T\" && mkdir 'a $b, \"c' && cp -- types.h -awkward.c 'a $b, \"c'");
    EXITS(0, "", "$WRP check --compile-cuda \"$T/one\" \"$T\"/'a $b, \"c/-awkward.c'");
    EXITS(0, "",
          "export WRP=$(realpath $WRP) WRP_NVCC=$(realpath \"$WRP_NVCC\") && cd \"$T\" && "
          "\"$WRP\" check --compile-cuda two -- -awkward.c && cmp one/-awkward.ptx two/-awkward.ptx");
    EXITS(0, "1.4142135623731 8 2 4 5 8 2 1 44 1 4 11 9 42 73 1 ", "cd \"$T\" && c++ -w runner.cpp && ./a.out");
    const char *ptx = contents(in_scratch("one/-awkward.ptx")).data;
    CONTAINS(ptx, ".target sm_75");
    CONTAINS(ptx, "sqrt.rn.f64");
    cr_assert_null(strstr(ptx, "malloc"));
}

static const char plain_kernels[] =
    "#include \"wrp_kernel.h\"\n"
    "#define ADD(type) WRP_ATOMIC_ADD(WRP_AT(type, sums, tid[2]), 1)\n"
    "WRP_KERNEL(sum, 3, (wrp_array, sums)) {\n"
    "    ADD(int32_t), ADD(uint32_t), ADD(int64_t), ADD(uint64_t), ADD(float), ADD(double);\n"
    "}\n"
    "WRP_KERNEL(axpy, 1, (wrp_indexed_array, x), (float, a)) {\n"
    "    WRP_INDEXED_AT(float, x, tid[0]) += a * WRP_INDEXED_AT(float, x, 0);\n"
    "}\n"
    "WRP_BACKWARD(axpy, 1, (wrp_indexed_array, x), (float, a)) {}\n";

static void check_plain_ptx(const char *name) {
    static const char *const parts[] = {"sum_wrp_rank[3]",
                                        "axpy_wrp_rank[1]",
                                        "axpy_cuda_kernel_backward_param_1[104]",
                                        "axpy_cuda_kernel_backward_param_3[56]",
                                        ".add.u32",
                                        ".add.u64",
                                        ".add.f32",
                                        ".add.f64",
                                        "mul.rn.f32"};
    const char *ptx = contents(in_scratch(name)).data;
    for (size_t i = 0; i < COUNT_OF(parts); i++) CONTAINS(ptx, parts[i]);
    cr_assert_null(strstr(ptx, "fma."));
}

TEST(device_source, entries_follow_warp_with_or_without_the_oracle) {
    need_nvcc();
    put_text("plain.c", plain_kernels);
    EXITS(0, "",
          "\"$WRP_NVCC\" -Werror all-warnings -Iengine/include -x cu -fmad=false -ptx \"$T/plain.c\" -o "
          "\"$T/direct.ptx\"");
    check_plain_ptx("direct.ptx");
    EXITS(0, "", "$WRP check --compile-cuda \"$T/out\" \"$T/plain.c\" && test -s \"$T/out/plain.cubin\"");
    check_plain_ptx("out/plain.ptx");
}

TEST(device_source, what_cuda_cannot_do_is_refused_at_its_line) {
    need_nvcc();
    put_text("host.c", "extern int elsewhere;\n"
                       "WRP_KERNEL(k, 1, (wrp_array, x)) {\n"
                       "    WRP_AT(int, x, 0) = elsewhere;\n"
                       "}\n");
    put_text("wide.c", "WRP_KERNEL(k, 1, (wrp_array, x)) {\n"
                       "    long double sum = WRP_AT(double, x, 0);\n"
                       "    WRP_AT(double, x, 0) = sum + 1;\n"
                       "}\n");
    put_text("open.c", "WRP_KERNEL(k, 1) { ) struct { \"\n");
    EXITS(2, "host.c(3): error: identifier \"elsewhere\"", "$WRP check --compile-cuda \"$T/out\" \"$T/host.c\"");
    EXITS(2, "long double", "$WRP check --compile-cuda \"$T/out\" \"$T/wide.c\"");
    EXITS(2, "open.c' do not compile for CUDA", "$WRP check --compile-cuda \"$T/out\" \"$T/open.c\"");
    cr_assert_not(file_exists(in_scratch("out/host.ptx")));
}

TEST(device_source, a_missing_or_failing_nvcc_is_named) {
    put_text("k.c", "WRP_KERNEL(k, 1) {}\n");
    put_text("nvcc", "#!/bin/sh\necho run >>\"$T/runs\"\necho 'out of order' >&2\nexit 1\n");
    EXITS(2, "nvcc', which is not a program", "WRP_NVCC=\"$T/nvcc\" $WRP check --compile-cuda \"$T/out\" \"$T/k.c\"");
    EXITS(2, "out of order",
          "chmod +x \"$T/nvcc\" && WRP_NVCC=\"$T/nvcc\" $WRP check --compile-cuda \"$T/out\" \"$T/k.c\"");
    cr_assert_str_eq(contents(in_scratch("runs")).data, "run\n");
    EXITS(2, "there is no nvcc",
          "mkdir \"$T/bin\" && cp $WRP \"$T/bin\" && WRP_NVCC= PATH=\"$T/bin\" wrp check --compile-cuda \"$T/out\" "
          "\"$T/k.c\"");
}
