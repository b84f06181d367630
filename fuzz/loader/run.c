#include "fuzz/loader/run.h"

#include "fuzz/loader/faults.h"
#include "fuzz/loader/modules.h"

#include <stdlib.h>

enum {
    LIMIT_UNIT = 16
};

static void lower(uint64_t *limit, uint64_t chosen) {
    if (chosen && (!*limit || chosen < *limit)) *limit = chosen;
}

static void on_warning(void *user, const char *warning) {
    (void)user;
    require_printable(warning);
}

void run_begin(run *current, const uint8_t *data, size_t size, wrp_limits ceilings) {
    /* An engine's buffer may be longer than the input. */
    uint8_t *copy = malloc(size ? size : 1);
    FUZZ_REQUIRE(copy, "no memory for the input");
    if (size) memcpy(copy, data, size);
    cursor input = {copy, size, false};

    choices *chosen = &current->chosen;
    *chosen = choices_of(input);
    chosen->failing_step %= STEPS;
    wrp_limits *limits = &current->limits;
    *limits = ceilings;
    limits->struct_size = sizeof *limits;
    lower(&limits->loop_turns, chosen->loop_turns);
    lower(&limits->nesting, chosen->nesting);
    lower(&limits->operations, chosen->operations);
    lower(&limits->name_bytes, chosen->name_bytes);
    lower(&limits->handles, chosen->handles);
    lower(&limits->region_bytes, (uint64_t)chosen->region_units * LIMIT_UNIT);
    lower(&limits->module_bytes, (uint64_t)chosen->module_units * LIMIT_UNIT);

    stand_ins modules = stand_ins_for(input);
    current->desc =
        WRP_SIZED(wrp_file_desc, .bytes = {copy, size}, .modules = modules.files, .module_count = modules.count,
                  .allocator = &faulty_allocator, .limits = limits, .on_warning = size % 2 ? on_warning : NULL);
}

void run_end(run *current) {
    free((void *)current->desc.bytes.data);
    require_no_leak();
}

void require_printable(const char *message) {
    FUZZ_REQUIRE(*message, "a message is empty");
    for (const unsigned char *at = (const unsigned char *)message; *at; at++) {
        bool is_c1 = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
        FUZZ_REQUIRE(*at >= ' ' && *at != 0x7f && !is_c1, "a message has the control character 0x%02x", at[is_c1]);
    }
}

void step_begin(run *current, step which) {
    current->err.status = WRP_OK;
    current->err.message[0] = 0;
    faults_begin(&current->chosen, which);
}

wrp_status step_end(run *current, wrp_status status) {
    faults_met met = faults_end();
    const char *message = current->err.message;
    current->met_fault = met.allocation || met.io;
    if (status == WRP_NO_MEMORY) FUZZ_REQUIRE(met.allocation, "no allocation failed, yet: %s", message);
    if (status == WRP_IO_FAILED) FUZZ_REQUIRE(met.io, "no I/O failed, yet: %s", message);
    if (status != WRP_NO_MEMORY && status != WRP_IO_FAILED)
        FUZZ_REQUIRE(!current->met_fault, "a fault was answered with '%s': %s", wrp_status_name(status), message);
    if (status == WRP_OK) return status;
    FUZZ_REQUIRE(current->err.status == status, "the error's status is not the one returned: %s", message);
    require_printable(message);
    return status;
}

static bool names_a_byte(const char *message) {
    static const char word[] = "byte ";
    for (const char *at = message; (at = strstr(at, word));) {
        at += sizeof word - 1;
        if (*at >= '0' && *at <= '9') return true;
    }
    return false;
}

wrp_file *run_open(run *current) {
    wrp_file *file;
    wrp_status status = RUN_STEP(current, STEP_OPEN, wrp_file_open(&current->desc, &file, &current->err));
    FUZZ_REQUIRE(!file == (status != WRP_OK), "'%s' came with the file %p", wrp_status_name(status), (void *)file);
    if (file || current->met_fault) return file;
    const char *message = current->err.message;
    FUZZ_REQUIRE(status == WRP_MALFORMED || status == WRP_UNSUPPORTED || status == WRP_OVER_LIMIT ||
                     status == WRP_MISMATCH,
                 "a file is refused as '%s': %s", wrp_status_name(status), message);
    FUZZ_REQUIRE(names_a_byte(message), "a refusal names no byte: %s", message);
    if (status == WRP_OVER_LIMIT) FUZZ_REQUIRE(strstr(message, "the limit "), "no limit is named: %s", message);
    return NULL;
}
