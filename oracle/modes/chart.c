#include "oracle/modes/chart.h"

#include "oracle/case/anchors.h"
#include "oracle/support/isolate.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

chart chart_create(pool *memory, const wrp_case *t) {
    chart empty = {
        pool_take(memory, t->buffers.count, sizeof(place)), pool_take(memory, t->blocks.count, sizeof(uint8_t *)),
        pool_take(memory, anchor_count(t), sizeof(uint64_t)), pool_take(memory, t->objects.count, sizeof(size_t))};
    for (size_t i = 0; i < t->blocks.count; i++) empty.contents[i] = pool_take(memory, t->blocks.items[i].size, 1);
    return empty;
}

piece_list chart_pieces(pool *memory, const wrp_case *t, const chart *places, size_t block) {
    piece_list found = {0};
    EACH (item, t->buffers) {
        uint64_t region = places->places[(*item)->index].region_id;
        if ((*item)->block == block && region)
            *APPEND(memory, found) = (traced_piece){(*item)->offset, (*item)->size, region};
    }
    return found;
}

static void move_chart(pool *memory, const char *folder, const wrp_case *t, const chart *places, bool writing) {
    FILE *file = fopen(pool_format(memory, "%s/chart", folder), writing ? "wbe" : "rbe");
    bool whole = file != NULL;
    LIST(wrp_bytes) parts = {0};
    *APPEND(memory, parts) = (wrp_bytes){places->places, t->buffers.count * sizeof *places->places};
    *APPEND(memory, parts) = (wrp_bytes){places->anchors, anchor_count(t) * sizeof *places->anchors};
    *APPEND(memory, parts) = (wrp_bytes){places->object_numbers, t->objects.count * sizeof *places->object_numbers};
    for (size_t i = 0; i < t->blocks.count; i++)
        *APPEND(memory, parts) = (wrp_bytes){places->contents[i], t->blocks.items[i].size};
    EACH (part, parts)
        whole = whole && (writing ? fwrite(part->data, 1, part->size, file)
                                  : fread((void *)part->data, 1, part->size, file)) == part->size;
    if (!whole || fclose(file) != 0)
        job_fail("cannot hand the chart of memory to the fresh process: %s", strerror(errno));
}

void chart_write(pool *memory, const char *folder, const wrp_case *t, const chart *places) {
    move_chart(memory, folder, t, places, true);
}

chart chart_read(pool *memory, const char *folder, const wrp_case *t) {
    chart places = chart_create(memory, t);
    move_chart(memory, folder, t, &places, false);
    return places;
}

wrp_region_info region_with_id(const wrp_graph *graph, uint64_t id) {
    for (size_t i = 0; i < wrp_graph_region_count(graph); i++) {
        wrp_region_info region = WRP_SIZED(wrp_region_info, .id = 0);
        wrp_error err;
        job_require(wrp_graph_region(graph, i, &region, &err), "listing regions", &err);
        if (region.id == id) return region;
    }
    wrong_answer("the graph has lost its region %" PRIu64, id);
}

void chart_learn_anchors(pool *memory, const wrp_case *t, const chart *places, const uint64_t *handles,
                         size_t handle_count, const wrp_graph *graph) {
    const uint64_t *old = pool_copy(memory, places->anchors, anchor_count(t) * sizeof *old);
    /* What the graph does not hold gets a name, which no address in this process can equal by chance. */
    memcpy(places->anchors, traced_anchors(memory, t), anchor_count(t) * sizeof *old);
    for (size_t i = 0; i < t->objects.count; i++) {
        size_t number = places->object_numbers[i];
        if (number > handle_count) wrong_answer("the file has fewer objects than its graph had");
        if (number) places->anchors[i] = handles[number - 1];
    }
    EACH (buffer, t->buffers) {
        place at = places->places[(*buffer)->index];
        if (graph && at.region_id && t->blocks.items[(*buffer)->block].is_target)
            places->anchors[anchor_of_block(t, (*buffer)->block)] =
                (uintptr_t)region_with_id(graph, at.region_id).pointer + at.offset - (*buffer)->offset;
    }
    for (size_t i = 0; i < t->blocks.count; i++) exchange_anchors(t, i, places->contents[i], old, places->anchors);
}
