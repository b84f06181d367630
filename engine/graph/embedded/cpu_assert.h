/* <assert.h> for source that is compiled for the CPU. A failure ends the launch, where the C library's would end the
 * process. */
#undef assert
#undef static_assert
#define static_assert _Static_assert

void _wp_assert(const char *message, const char *file, unsigned line);

#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : _wp_assert(#condition, __FILE__, __LINE__))
#endif
