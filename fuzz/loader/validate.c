#include "fuzz/loader/validate.h"

#include "engine/format/file.h"
#include "fuzz/loader/races.h"

#include <stdlib.h>

enum {
    /* The default would let a file of 200 bytes take seconds, as it may. */
    MOST_HANDLES = 1024,
    READ_SIZE = 20
};

typedef struct walk {
    size_t depth;
    uint8_t sum;
} walk;

static void visit(void *user, const wrp_item *item) {
    walk *so_far = user;
    if (item->kind == WRP_ITEM_RECORD || item->kind == WRP_ITEM_LIST) so_far->depth++;
    FUZZ_REQUIRE(so_far->depth, "an item is outside the description's record");
    if (item->kind == WRP_ITEM_END) so_far->depth--;
    const uint8_t *bytes = item->bytes.data;
    if (item->bytes.size) so_far->sum ^= bytes[0] ^ bytes[item->bytes.size - 1];
}

static void describe(const wrp_file *file) {
    walk so_far = {0};
    wrp_file_describe(file, visit, &so_far);
    FUZZ_REQUIRE(!so_far.depth, "the description leaves %zu items open", so_far.depth);
}

static void read_span(run *current, const wrp_file *file, uint64_t id, uint64_t offset, size_t size) {
    uint8_t buffer[READ_SIZE], *at_end = buffer + sizeof buffer - size;
    wrp_status status = RUN_STEP(current, STEP_READ, wrp_file_read(file, id, offset, at_end, size, &current->err));
    FUZZ_REQUIRE(status == WRP_OK || current->met_fault, "a region cannot be read: %s", current->err.message);
}

/* Both ends of each, which may cut a stored handle in two. */
static void read_regions(run *current, const wrp_file *file) {
    WRP_EACH (region, file->program.regions) {
        size_t size = WRP_MIN(region->size, READ_SIZE);
        read_span(current, file, region->id, 0, size);
        if (size < region->size) read_span(current, file, region->id, region->size - size, size);
    }
}

/* The engine must refuse each of these, whatever the file. */
static wrp_status open_wrongly(run *current, wrp_file **file) {
    wrp_file_desc desc = current->desc;
    wrp_limits limits = current->limits;
    wrp_allocator allocator = *desc.allocator;
    desc.limits = &limits;
    desc.allocator = &allocator;
    switch (current->chosen.misuse % 8) {
    case 0: file = NULL; break;
    case 1: desc.struct_size--; break;
    case 2: allocator.free = NULL; break;
    case 3: limits.nesting = UINT64_MAX; break;
    case 4: desc.bytes.data = NULL; break;
    case 5: desc.path = "both"; break;
    case 6: desc = WRP_SIZED(wrp_file_desc, .path = "with modules", .module_count = 1); break;
    default: desc.modules = NULL, desc.module_count = 1;
    }
    return wrp_file_open(&desc, file, &current->err);
}

static void misuse(run *current, wrp_file *file) {
    wrp_error *err = &current->err;
    wrp_file *other = NULL;
    uint8_t byte;
    FUZZ_REQUIRE(open_wrongly(current, &other) == WRP_INVALID_ARGUMENT && !other, "a wrong description is taken");
    FUZZ_REQUIRE(wrp_file_read(NULL, 1, 0, &byte, 1, err) == WRP_INVALID_ARGUMENT, "no file is read");
    FUZZ_REQUIRE(wrp_file_check_races(NULL, err) == WRP_INVALID_ARGUMENT, "no file is searched");
    wrp_status unreported = wrp_file_open(&current->desc, &other, NULL);
    FUZZ_REQUIRE(current->met_fault || (unreported == WRP_OK) == !!file,
                 "the verdict changes with no error to fill in");
    wrp_file_release(other);
    wrp_file_release(wrp_file_retain(file));
    if (!file) return;
    FUZZ_REQUIRE(wrp_file_read(file, 0, 0, &byte, 1, err) == WRP_NOT_FOUND, "there is a region 0");
    WRP_EACH (region, file->program.regions) {
        FUZZ_REQUIRE(wrp_file_read(file, region->id, region->size, &byte, 1, err) == WRP_INVALID_ARGUMENT,
                     "a region is read past its end");
        if (region->size)
            FUZZ_REQUIRE(wrp_file_read(file, region->id, 0, NULL, 1, err) == WRP_INVALID_ARGUMENT,
                         "a region is read into nothing");
    }
}

static void inspect(run *current, const wrp_file *file) {
    size_t warning_count = wrp_file_warning_count(file), module_count = file->program.modules.count;
    for (size_t i = 0; i < warning_count; i++) require_printable(wrp_file_warning(file, i));
    FUZZ_REQUIRE(!wrp_file_warning(file, warning_count), "there is a warning past the last");
    for (size_t i = 0; i <= module_count; i++)
        FUZZ_REQUIRE(!wrp_file_module_code(file, i).size == (i == module_count), "module %zu has the wrong code", i);
    describe(file);
    read_regions(current, file);
    races_in_file(current, file);
}

void validate_input(const uint8_t *data, size_t size) {
    run current;
    run_begin(&current, data, size, (wrp_limits){.handles = MOST_HANDLES});
    wrp_file *file = run_open(&current);
    if (current.chosen.misuse) misuse(&current, file);
    if (file) inspect(&current, file);
    wrp_file_release(file);
    run_end(&current);
}
