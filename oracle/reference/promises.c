#include "oracle/reference/promises.h"

#include "oracle/support/isolate.h"

#include <inttypes.h>

static void note_promise(void *found, const wrp_arg *arg) {
    *(bool *)found |= arg->flags & WRP_ARG_READ_ONLY;
}

read_only_memory note_read_only(pool *memory, const model *m, const statement *launch) {
    read_only_memory promised = {0};
    bool has_promise = false;
    each_argument(launch, note_promise, &has_promise);
    if (has_promise) add_footprint(memory, m->t, launch, &promised.touches);
    if (promised.touches.count) promised.before = pool_take(memory, promised.touches.count, sizeof *promised.before);
    for (size_t i = 0; i < promised.touches.count; i++) {
        const touch *each = &promised.touches.items[i];
        if (!each->writes && !each->is_object)
            promised.before[i] = pool_copy(memory, m->blocks[each->index] + each->start, each->end - each->start);
    }
    return promised;
}

static bool may_write(const footprint *touches, size_t block, uint64_t at) {
    EACH (each, *touches)
        if (each->writes && !each->is_object && each->index == block && each->start <= at && at < each->end)
            return true;
    return false;
}

void check_read_only(const model *m, const statement *launch, const read_only_memory *promised) {
    for (size_t i = 0; i < promised->touches.count; i++) {
        const touch *each = &promised->touches.items[i];
        for (uint64_t at = each->start; promised->before[i] && at < each->end; at++)
            if (promised->before[i][at - each->start] != m->blocks[each->index][at] &&
                !may_write(&promised->touches, each->index, at))
                bad_workload("kernel '%s' writes byte %" PRIu64 " of '%s', which it is given read-only",
                             launch->launch.kernel, at, m->t->blocks.items[each->index].name);
    }
}
