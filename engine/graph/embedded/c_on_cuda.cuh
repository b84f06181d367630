/* What NVRTC compiles: a module's C, as CUDA C++ that means the same or does not compile. */

/* NVRTC has the C library's functions built in, and none of its headers. */
#ifdef __CUDACC_RTC__
/* 177 and 550 are about what is unused, 2361 and 2362 about narrowing, and 20208 says that a constant would lose
 * its precision. */
#pragma nv_diag_suppress 177, 550, 2361, 2362
#pragma nv_diag_error 20208

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t, intptr_t, intmax_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long uint64_t, uintptr_t, uintmax_t;

#undef NULL
#define NULL 0L
#define offsetof(type, member) ((size_t)__INTADDR__(&((type *)0)->member))

#define INT8_MAX 127
#define INT16_MAX 32767
#define INT32_MAX 2147483647
#define INT64_MAX 9223372036854775807L
#define INT8_MIN (-INT8_MAX - 1)
#define INT16_MIN (-INT16_MAX - 1)
#define INT32_MIN (-INT32_MAX - 1)
#define INT64_MIN (-INT64_MAX - 1)
#define UINT8_MAX 255
#define UINT16_MAX 65535
#define UINT32_MAX 4294967295U
#define UINT64_MAX 18446744073709551615UL
#define SIZE_MAX UINT64_MAX
#define INT32_C(number) number
#define INT64_C(number) number##L
#define UINT32_C(number) number##U
#define UINT64_C(number) number##UL

#define CHAR_BIT 8
#define SHRT_MIN INT16_MIN
#define SHRT_MAX INT16_MAX
#define INT_MIN INT32_MIN
#define INT_MAX INT32_MAX
#define LONG_MIN INT64_MIN
#define LONG_MAX INT64_MAX
#define LLONG_MIN (-LLONG_MAX - 1)
#define LLONG_MAX 9223372036854775807LL
#define UCHAR_MAX UINT8_MAX
#define USHRT_MAX UINT16_MAX
#define UINT_MAX UINT32_MAX
#define ULONG_MAX UINT64_MAX
#define ULLONG_MAX 18446744073709551615ULL

#define FLT_MIN 0x1p-126F
#define FLT_MAX 0x1.fffffep127F
#define FLT_EPSILON 0x1p-23F
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_EPSILON 0x1p-52

#define INFINITY __builtin_bit_cast(float, 0x7f800000U)
#define NAN __builtin_bit_cast(float, 0x7fc00000U)
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#endif

#undef _Bool
#define _Bool bool
#define _Alignas alignas
#define _Alignof alignof
#define _Static_assert static_assert
#define restrict __restrict__

/* The namespace lets a module have its own min or float3. */
namespace wrp_c {

/* C++ overloads these, so that sqrt of a float would compute in float. Each is hidden behind its one C signature. */
// clang-format off
#define WRP_C_(result, name, parameters, arguments) static __device__ inline result name parameters { return ::name arguments; }
#define WRP_C1_(name) WRP_C_(double, name, (double a), (a))
#define WRP_C2_(name) WRP_C_(double, name, (double a, double b), (a, b))
WRP_C1_(acos) WRP_C1_(acosh) WRP_C1_(asin) WRP_C1_(asinh) WRP_C1_(atan) WRP_C1_(atanh) WRP_C1_(cbrt) WRP_C1_(ceil)
WRP_C1_(cos) WRP_C1_(cosh) WRP_C1_(erf) WRP_C1_(erfc) WRP_C1_(exp) WRP_C1_(exp2) WRP_C1_(expm1) WRP_C1_(fabs)
WRP_C1_(floor) WRP_C1_(lgamma) WRP_C1_(log) WRP_C1_(log10) WRP_C1_(log1p) WRP_C1_(log2) WRP_C1_(logb)
WRP_C1_(nearbyint) WRP_C1_(rint) WRP_C1_(round) WRP_C1_(sin) WRP_C1_(sinh) WRP_C1_(sqrt) WRP_C1_(tan) WRP_C1_(tanh)
WRP_C1_(tgamma) WRP_C1_(trunc)
WRP_C2_(atan2) WRP_C2_(copysign) WRP_C2_(fdim) WRP_C2_(fmax) WRP_C2_(fmin) WRP_C2_(fmod) WRP_C2_(hypot)
WRP_C2_(nextafter) WRP_C2_(pow) WRP_C2_(remainder)
WRP_C_(double, fma, (double a, double b, double c), (a, b, c))
WRP_C_(double, remquo, (double a, double b, int *c), (a, b, c))
WRP_C_(double, modf, (double a, double *b), (a, b))
WRP_C_(double, frexp, (double a, int *b), (a, b))
WRP_C_(double, ldexp, (double a, int b), (a, b))
WRP_C_(double, scalbn, (double a, int b), (a, b))
WRP_C_(double, scalbln, (double a, long b), (a, b))
WRP_C_(int, abs, (int a), (a))
WRP_C_(int, ilogb, (double a), (a))
WRP_C_(long, lrint, (double a), (a))
WRP_C_(long, lround, (double a), (a))
WRP_C_(long long, llrint, (double a), (a))
WRP_C_(long long, llround, (double a), (a))
    // clang-format on

    /* NVRTC would take a long double for a double, and say nothing. A typedef cannot be made long. */
    typedef double wrp_never_long_double;
#define double wrp_never_long_double

#include "source.c"

} // namespace wrp_c

using namespace wrp_c;
