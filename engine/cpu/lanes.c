/* The order of turns decides how floats round, so it is Warp's. From one barrier to the next, the lanes run in
 * ascending order, except that the last to reach a barrier goes on first. A lane that has returned is not waited for.
 */
#include "engine/cpu/lanes.h"

#include "engine/base/checked.h"
#include "engine/cpu/fibers.h"
#include "engine/graph/module.h"

enum {
    MOST_LANES = 1024
};

typedef struct block {
    wrp_lane_entry entry; /* NULL between blocks */
    void *bounds, *payload;
    size_t number;
    uint32_t lane_count, live_count;
    uint32_t running;
    bool abandoned;
} block;

struct wrp_cpu_lanes {
    wrp_fibers fibers;
    block block;
    bool has_returned[MOST_LANES];
};

static void run_lane(void *user) {
    wrp_cpu_lanes *lanes = user;
    block *now = &lanes->block;
    uint32_t lane = now->running;
    now->entry(now->bounds, now->number, (int)lane, now->payload);
    lanes->has_returned[lane] = true;
    now->live_count--;
}

static void give_turn(wrp_cpu_lanes *lanes, uint32_t lane) {
    if (lanes->has_returned[lane] || lanes->block.abandoned) return;
    lanes->block.running = lane;
    wrp_fiber_resume(&lanes->fibers, lane);
}

static void take_turns(wrp_cpu_lanes *lanes) {
    const block *now = &lanes->block;
    while (now->live_count && !now->abandoned) {
        uint32_t leader = now->running;
        give_turn(lanes, leader);
        for (uint32_t lane = 0; lane < now->lane_count; lane++)
            if (lane != leader) give_turn(lanes, lane);
    }
}

/* NULL unless the caller is a lane. */
static wrp_cpu_lanes *lanes_in_block(const wrp_exec *exec) {
    return exec && exec->lanes && exec->lanes->block.entry ? exec->lanes : NULL;
}

static wrp_status check_block(const wrp_exec *exec, int size, int lane_count) {
    if (lanes_in_block(exec)) return WRP_FAIL(exec->err, WRP_RUN_FAILED, "a lane began a block of its own");
    if (lane_count < 1 || lane_count > size || size > MOST_LANES)
        return WRP_FAIL(exec->err, WRP_RUN_FAILED, "the kernel began a block of size %d with %d lanes; at most %d fit",
                        size, lane_count, WRP_MIN(size, MOST_LANES));
    uint32_t reserved = exec->lanes ? exec->lanes->fibers.count : 0;
    if ((uint32_t)lane_count <= reserved) return WRP_OK;
    return WRP_FAIL(exec->err, WRP_RUN_FAILED,
                    "the kernel began a block of %d lanes, but its block size and thread count allow %" PRIu32,
                    lane_count, reserved);
}

static void run_block(int size, int lane_count, wrp_lane_entry entry, void *bounds, size_t number, void *payload) {
    wrp_exec *exec = wrp_cpu_replaying();
    if (check_block(exec, size, lane_count) != WRP_OK) wrp_cpu_abort_launch(exec);
    wrp_cpu_lanes *lanes = exec->lanes;
    uint32_t count = (uint32_t)lane_count;
    lanes->block = (block){.entry = entry,
                           .bounds = bounds,
                           .payload = payload,
                           .number = number,
                           .lane_count = count,
                           .live_count = count};
    memset(lanes->has_returned, 0, count * sizeof(bool));
    for (uint32_t lane = 0; lane < count; lane++) wrp_fiber_restart(&lanes->fibers, lane);
    take_turns(lanes);
    lanes->block.entry = NULL;
    if (lanes->block.abandoned) wrp_cpu_abort_launch(exec);
}

static void wait_at_barrier(void) {
    wrp_cpu_lanes *lanes = lanes_in_block(wrp_cpu_replaying());
    if (lanes && lanes->block.live_count > 1) wrp_fiber_yield(&lanes->fibers, lanes->block.running);
}

static int own_lane(void) {
    const wrp_cpu_lanes *lanes = lanes_in_block(wrp_cpu_replaying());
    return lanes ? (int)lanes->block.running : 0;
}

static int live_count(void) {
    const wrp_cpu_lanes *lanes = lanes_in_block(wrp_cpu_replaying());
    return lanes ? (int)lanes->block.live_count : 1;
}

static int lowest_live_lane(void) {
    const wrp_cpu_lanes *lanes = lanes_in_block(wrp_cpu_replaying());
    int lane = 0;
    while (lanes && lanes->has_returned[lane]) lane++;
    return lane;
}

const wrp_lane_calls wrp_cpu_lane_calls = {run_block, wait_at_barrier, own_lane, live_count, lowest_live_lane};

void wrp_cpu_abandon_block(wrp_exec *exec) {
    wrp_cpu_lanes *lanes = lanes_in_block(exec);
    if (!lanes) return;
    lanes->block.abandoned = true;
    wrp_fiber_yield(&lanes->fibers, lanes->block.running);
}

/* The size is compiled into the module. Warp repeats it in the kernel's entry; wrp_launch does not know it. */
static uint64_t lanes_needed(const wrp_plan *plan, const wrp_launch_op *launch) {
    const wrp_kernel_entry *kernel = &plan->program.kernels.items[launch->kernel];
    if (!plan->modules.items[kernel->module]->elf.uses_cpu_blocks) return 0;
    uint64_t size = kernel->block_size > 1 ? WRP_MIN(kernel->block_size, MOST_LANES) : MOST_LANES;
    return WRP_MIN(size, launch->thread_count);
}

wrp_status wrp_cpu_reserve_lanes(wrp_exec *exec, wrp_error *err) {
    uint64_t count = 0;
    WRP_EACH (op, exec->plan->program.ops) {
        uint64_t needed = op->opcode == WRP_OP_LAUNCH ? lanes_needed(exec->plan, op->fields) : 0;
        count = WRP_MAX(count, needed);
    }
    if (!count) return WRP_OK;
    exec->lanes = wrp_arena_take(&exec->arena, 1, sizeof *exec->lanes);
    if (!exec->lanes) return WRP_FAIL_NO_MEMORY(err, "the lanes of a block");
    exec->lanes->fibers = (wrp_fibers){.count = (uint32_t)count, .work = run_lane, .user = exec->lanes};
    return wrp_fibers_reserve(&exec->lanes->fibers, &exec->arena, err);
}

void wrp_cpu_release_lanes(wrp_exec *exec) {
    if (exec->lanes) wrp_fibers_release(&exec->lanes->fibers);
}
