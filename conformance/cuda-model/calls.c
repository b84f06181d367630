/* What every call goes through: the lock, failures on purpose, and the two ways to report a breach. */
#include "conformance/cuda-model/model.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    LINE_SIZE = 256,
    LOG_LINES = 100
};

wrp_model_counters counters;
void (*kernel_watcher)(const wrp_model_launch *launch);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local const char *current_call;
static void (*violation_handler)(const char *);

static uint64_t calls_until_failure;
static bool keeps_failing, has_failed;
static CUresult failure_of_call;

static char log_lines[LOG_LINES][LINE_SIZE];
static CUlogIterator logged_count;

static void take_lock(const char *call) {
    if (current_call) violate("a host function called %s", call);
    pthread_mutex_lock(&lock);
    current_call = call;
}

static void drop_lock(void) {
    current_call = NULL;
    pthread_mutex_unlock(&lock);
}

static CUresult choose_failure(unsigned traits) {
    if (traits & NEVER_FAILED) return CUDA_SUCCESS;
    bool is_due = calls_until_failure && --calls_until_failure == 0;
    if (!is_due && !(has_failed && keeps_failing)) return CUDA_SUCCESS;
    has_failed = true;
    CUresult code = traits & ALLOCATES ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_UNKNOWN;
    log_refusal(code, "failed on purpose");
    return code;
}

CUresult enter(const char *call, unsigned traits) {
    take_lock(call);
    acting_stream = NULL;
    failure_of_call = choose_failure(traits);
    if (failure_of_call && !(traits & FINISHES)) return failure_of_call;
    /* The call that failed may have been the push, and cleaning up must stay possible. */
    TRY(check_device_state(has_failed && traits & FINISHES ? traits | NO_CONTEXT : traits));
    return traits & UNSAFE ? check_unsafe_call() : CUDA_SUCCESS;
}

void leave(const CUresult *entered) {
    (void)entered;
    drop_lock();
}

CUresult injected_failure(void) {
    return failure_of_call;
}

void log_refusal(CUresult code, const char *format, ...) {
    char *line = log_lines[logged_count++ % LOG_LINES];
    size_t length = (size_t)snprintf(line, LINE_SIZE, "%s returned %d: ", current_call, code);
    va_list values;
    va_start(values, format);
    vsnprintf(line + length, LINE_SIZE - length, format, values);
    va_end(values);
    if (acting_stream && acting_stream->capture) acting_stream->capture->is_invalid = true;
}

void violate(const char *format, ...) {
    char message[2 * LINE_SIZE];
    size_t length = (size_t)snprintf(message, sizeof message, "%s: ", current_call);
    va_list values;
    va_start(values, format);
    vsnprintf(message + length, sizeof message - length, format, values);
    va_end(values);
    void (*handler)(const char *) = violation_handler;
    drop_lock();
    if (handler) handler(message);
    fprintf(stderr, "driver model violation in %s\n", message);
    abort();
}

CUresult cuLogsCurrent(CUlogIterator *iterator_out, unsigned flags) {
    ENTER(NO_INIT | NEVER_FAILED);
    REQUIRE(iterator_out && !flags, INVALID_VALUE, "no iterator, or unknown flags");
    *iterator_out = logged_count;
    return CUDA_SUCCESS;
}

CUresult cuLogsDumpToMemory(CUlogIterator *iterator, char *buffer, size_t *size, unsigned flags) {
    ENTER(NO_INIT | NEVER_FAILED);
    REQUIRE(buffer && size && *size && !flags, INVALID_VALUE, "no buffer, or unknown flags");
    CUlogIterator wanted = logged_count - (iterator ? *iterator : 0), kept = 0;
    /* The newest lines have the first claim on the room. */
    for (size_t needed = 1; kept < wanted && kept < LOG_LINES; kept++) {
        needed += strlen(log_lines[(logged_count - kept - 1) % LOG_LINES]) + 1;
        if (needed > *size) break;
    }
    *size = 0;
    *buffer = '\0';
    if (wanted && !kept) return CUDA_ERROR_INVALID_VALUE;
    for (; kept > 0; kept--)
        *size += (size_t)sprintf(buffer + *size, "%s\n", log_lines[(logged_count - kept) % LOG_LINES]);
    if (iterator) *iterator = logged_count;
    return CUDA_SUCCESS;
}

void wrp_model_on_violation(void (*handler)(const char *message)) {
    take_lock(__func__);
    violation_handler = handler;
    drop_lock();
}

void wrp_model_on_kernel_without_twin(void (*watcher)(const wrp_model_launch *launch)) {
    take_lock(__func__);
    kernel_watcher = watcher;
    drop_lock();
}

void wrp_model_fail_call(uint64_t k, bool persistent) {
    take_lock(__func__);
    calls_until_failure = k;
    keeps_failing = persistent;
    has_failed = false;
    drop_lock();
}

bool wrp_model_has_failed(void) {
    take_lock(__func__);
    bool answer = has_failed;
    drop_lock();
    return answer;
}

wrp_model_counters wrp_model_read_counters(void) {
    take_lock(__func__);
    wrp_model_counters answer = counters;
    drop_lock();
    return answer;
}
