#include "oracle/cli/watch.h"

#include "oracle/support/escape.h"

#include <inttypes.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static void number_handles(const wrp_graph *graph, uint8_t *bytes, size_t size) {
    for (uint64_t number = 1; number <= wrp_graph_object_count(graph); number++) {
        uint64_t handle = wrp_object_handle(wrp_graph_object(graph, number - 1));
        for (size_t at = 0; at + sizeof handle <= size; at += sizeof handle)
            if (memcmp(bytes + at, &handle, sizeof handle) == 0) memcpy(bytes + at, &number, sizeof number);
    }
}

/* As a file has them. */
static void number_pointers(const wrp_graph *graph, uint8_t *bytes, size_t size) {
    wrp_region_info region = {.struct_size = sizeof region};
    for (uint64_t i = 0, first = 1; wrp_graph_region(graph, i, &region, NULL) == WRP_OK; i++, first += region.size) {
        for (size_t at = 0; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
            uint64_t offset;
            memcpy(&offset, bytes + at, sizeof offset);
            offset -= (uintptr_t)region.pointer;
            if (offset < region.size) memcpy(bytes + at, &(uint64_t){first + offset}, sizeof offset);
        }
    }
}

wrp_status read_region(pool *memory, wrp_graph *graph, size_t index, region_contents *out, wrp_error *err) {
    wrp_region_info region = {.struct_size = sizeof region};
    wrp_status status = wrp_graph_region(graph, index, &region, err);
    uint8_t *bytes = pool_take(memory, region.size, 1);
    *out = (region_contents){region.id, {bytes, region.size}};
    if (status == WRP_OK) status = wrp_graph_read(graph, region.id, 0, bytes, region.size, err);
    number_handles(graph, bytes, region.size);
    if (region.stores_pointers) number_pointers(graph, bytes, region.size);
    return status;
}

static void print_step(pool *memory, const wrp_step *step) {
    printf("%*sop %" PRIu64 " %s", 2 * (int)step->depth, "", step->index, step->name);
    if (step->kernel) printf(" '%s'", printable(memory, step->kernel));
}

static wrp_status before(void *user, const wrp_step *step, wrp_error *err) {
    (void)err;
    watch *watching = user;
    if (!watching->stop_visit || step->index != watching->stop_op || ++watching->visits < watching->stop_visit)
        return WRP_OK;
    pool memory = {0};
    printf("stopped in launch %" PRIu64 ", before ", watching->launches);
    print_step(&memory, &(wrp_step){.index = step->index, .name = step->name, .kernel = step->kernel});
    putchar('\n');
    pool_free(&memory);
    watching->has_stopped = true;
    return WRP_ABORTED;
}

static wrp_status after(void *user, const wrp_step *step, wrp_error *err) {
    const watch *watching = user;
    wrp_status status = WRP_OK;
    pool memory = {0};
    print_step(&memory, step);
    if (strcmp(step->name, "if") == 0 || strcmp(step->name, "while") == 0)
        printf(": %s", step->holds ? "true" : "false");
    for (size_t i = 0; status == WRP_OK && i < step->written_count; i++) {
        region_contents region;
        status = read_region(&memory, watching->graph, step->written[i], &region, err);
        if (status == WRP_OK)
            printf("%s r%" PRIu64 "=%016" PRIx64, i ? "" : ":", region.id,
                   XXH3_64bits(region.bytes.data, region.bytes.size));
        pool_free(&memory);
    }
    putchar('\n');
    fflush(stdout); /* the next one may crash */
    pool_free(&memory);
    return status;
}

wrp_status watch_launch(watch *watching, wrp_error *err) {
    watching->launches++;
    if (watching->prints) printf("launch %" PRIu64 "\n", watching->launches);
    fflush(stdout);
    wrp_trace_desc desc =
        WRP_SIZED(wrp_trace_desc, .before = before, .after = watching->prints ? after : NULL, .user = watching);
    wrp_status status = wrp_graph_trace(watching->graph, &desc, err);
    return watching->has_stopped ? WRP_OK : status;
}
