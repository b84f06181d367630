/* The one builder of native graphs, for live captures, loaded files and captures of the caller's. */
#include "engine/cuda/exec.h"

static wrp_emitter emitter_for(wrp_gpu *gpu, wrp_exec *exec, wrp_pass pass, wrp_rebinding *rebinding, wrp_error *err) {
    return (wrp_emitter){.pass = pass,
                         .gpu = gpu,
                         .plan = exec->plan,
                         .libraries = exec->libraries,
                         .reach = exec->reach,
                         .links = exec->links,
                         .rebinding = rebinding,
                         .err = err};
}

/* Each section's last node comes back in `tail`. */
static wrp_status make_pass(wrp_emitter *e, CUgraph graph, const wrp_section_place *sections, size_t section_count,
                            bool can_halt, CUgraphNode *tail) {
    const wrp_program *program = &e->plan->program;
    wrp_level top = {.chain.graph = graph};
    wrp_emit_begin(e, &top);
    for (const wrp_section_place *section = sections; section < sections + section_count; section++) {
        top.chain.tail = section->after;
        if (section == sections && can_halt)
            wrp_emit_store_word(e, 1, &(wrp_word_job){e->space.base + offsetof(wrp_watch, halted), 0});
        wrp_emit_section(e, section->first_op,
                         section + 1 < sections + section_count ? section[1].first_op : program->ops.count);
        if (e->pass == WRP_BUILDING && section->before && top.chain.tail != section->after)
            (void)WRP_EMIT_CU(e, cuGraphAddDependencies, graph, &top.chain.tail, &section->before, NULL, 1);
    }
    if (tail) *tail = top.chain.tail;
    if (e->status != WRP_OK && e->op < program->ops.count)
        wrp_op_locate_error(program, &program->ops.items[e->op], e->err);
    return wrp_emit_end(e);
}

static const wrp_section_place whole_program = {0};

/* A module's variables are no part of a graph's memory, so each graph starts with a copy as they were compiled. */
static wrp_status choose_libraries(wrp_gpu *gpu, wrp_exec *exec, wrp_error *err) {
    const wrp_plan *plan = exec->plan;
    exec->libraries = wrp_arena_take(&exec->arena, plan->modules.count, sizeof(wrp_library *));
    if (!exec->libraries) return WRP_FAIL_NO_MEMORY(err, "the side table");
    for (size_t i = 0; i < plan->modules.count; i++) {
        const wrp_module *module = plan->modules.items[i];
        bool needs_copy = module->cuda.has_state && !plan->loaded;
        exec->libraries[i] = needs_copy ? wrp_arena_take(&exec->arena, 1, sizeof(wrp_library)) : module->loaded;
        if (!exec->libraries[i]) return WRP_FAIL_NO_MEMORY(err, "the side table");
        if (needs_copy)
            WRP_TRY_AT(wrp_library_init(gpu, exec->libraries[i], module, err), err, "module '%s'", module->name);
    }
    return WRP_OK;
}

static wrp_status instantiate(wrp_gpu *gpu, wrp_exec *exec, wrp_error *err) {
    CUgraphExec executable;
    WRP_TRY_CU(cuGraphInstantiateWithFlags, &executable, exec->graph, 0);
    exec->executable = executable;
    exec->builds++;
    return WRP_OK;
}

static wrp_status fill_graph(wrp_gpu *gpu, wrp_exec *exec, const wrp_section_place *sections, size_t section_count,
                             wrp_error *err) {
    wrp_emitter e = emitter_for(gpu, exec, WRP_BUILDING, &exec->rebinding, err);
    e.space = exec->space;
    wrp_status status = make_pass(&e, exec->graph, sections, section_count, exec->can_halt, NULL);
    if (status == WRP_OK) return instantiate(gpu, exec, err);
    gpu->cuGraphDestroy(exec->graph);
    exec->graph = NULL;
    return status;
}

wrp_status wrp_exec_prepare(wrp_gpu *gpu, wrp_exec *exec, wrp_live *live, wrp_error *err) {
    const wrp_section_place *sections = live ? live->sections.items : &whole_program;
    size_t section_count = live ? live->sections.count : 1;
    WRP_TRY(choose_libraries(gpu, exec, err));
    WRP_TRY(wrp_mesh_reach_find(&exec->plan->program, &exec->arena, &exec->reach, err));
    WRP_TRY(wrp_links_find(&exec->plan->program, &exec->arena, WRP_MALFORMED, &exec->links, err));
    WRP_TRY(wrp_rebinding_init(&exec->rebinding, exec->plan, &exec->arena, err));
    wrp_emitter e = emitter_for(gpu, exec, WRP_MEASURING, &exec->rebinding, err);
    WRP_TRY(make_pass(&e, NULL, section_count ? sections : &whole_program, section_count, false, NULL));
    exec->space = e.space;
    exec->can_halt = e.checkpoints != 0;
    if (exec->can_halt && !WRP_LIST_PUSH(&exec->arena.allocator, gpu->watched, exec))
        return WRP_FAIL_NO_MEMORY(err, "a graph");
    WRP_TRY(wrp_space_allocate(gpu, &exec->space, err));
    if (!live) return WRP_OK;
    exec->capture_stream = wrp_stream_retain(live->stream);
    exec->graph = live->graph;
    live->graph = NULL;
    return fill_graph(gpu, exec, section_count ? sections : &whole_program, section_count, err);
}

/* An update touches later launches only. */
static wrp_status update(wrp_gpu *gpu, wrp_exec *exec, wrp_error *err) {
    CUgraphExecUpdateResultInfo info;
    CUresult result = gpu->cuGraphExecUpdate(exec->executable, exec->graph, &info);
    if (result != CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE) return wrp_gpu_check(gpu, result, "cuGraphExecUpdate", err);
    /* A driver may add restrictions. A graph with conditional nodes has one executable at a time. */
    wrp_gpu_skip_log(gpu);
    WRP_TRY(wrp_exec_wait(gpu, exec, err));
    gpu->cuGraphExecDestroy(exec->executable);
    exec->executable = NULL;
    return instantiate(gpu, exec, err);
}

wrp_status wrp_exec_ready(wrp_gpu *gpu, wrp_exec *exec, CUstream stream, wrp_error *err) {
    if (!exec->graph) {
        CUgraph graph;
        WRP_TRY_CU(cuGraphCreate, &graph, 0);
        exec->graph = graph;
        WRP_TRY(fill_graph(gpu, exec, &whole_program, 1, err));
    }
    bool edited;
    WRP_TRY(wrp_rebinding_follow(gpu, &exec->rebinding, stream, &edited, err));
    if (!exec->executable)
        WRP_TRY(instantiate(gpu, exec, err));
    else if (edited)
        WRP_TRY(update(gpu, exec, err));
    wrp_rebinding_settle(&exec->rebinding);
    return WRP_OK;
}

static wrp_status keep_present_memory(wrp_exec *exec, wrp_error *err) {
    WRP_EACH (placement, exec->plan->placements) {
        if (!placement->rebound) continue;
        if (!WRP_LIST_PUSH(&exec->arena.allocator, exec->issued_buffers, placement->rebound))
            return WRP_FAIL_NO_MEMORY(err, "a graph");
        wrp_buffer_retain(placement->rebound);
    }
    return WRP_OK;
}

/* Built again, since a graph with conditional nodes cannot be a child. It has no slots, and scratch of its own. */
wrp_status wrp_exec_issue(wrp_gpu *gpu, wrp_exec *exec, wrp_gpu_stream *stream, wrp_error *err) {
    CUstream capturing = wrp_gpu_stream_current(stream);
    wrp_frontier frontier;
    WRP_TRY(wrp_frontier_of(gpu, capturing, &frontier, err));
    wrp_emitter measuring = emitter_for(gpu, exec, WRP_MEASURING, NULL, err);
    WRP_TRY(make_pass(&measuring, NULL, &whole_program, 1, false, NULL));
    WRP_TRY(keep_present_memory(exec, err));
    if (!WRP_LIST_PUSH(&exec->arena.allocator, exec->issued_spaces, measuring.space))
        return WRP_FAIL_NO_MEMORY(err, "a graph");
    wrp_space *space = &exec->issued_spaces.items[exec->issued_spaces.count - 1];
    WRP_TRY(wrp_space_allocate(gpu, space, err));
    WRP_TRY(wrp_exec_add_witness(exec, stream, true, err));
    exec->launched_by_caller = true;

    wrp_section_place section = {0};
    CUgraphNode tail;
    wrp_emitter building = emitter_for(gpu, exec, WRP_BUILDING, NULL, err);
    building.space = *space;
    WRP_TRY(wrp_frontier_join(gpu, &frontier, &section.after, err));
    WRP_TRY(make_pass(&building, frontier.graph, &section, 1, measuring.checkpoints != 0, &tail));
    if (!tail) return WRP_OK;
    return WRP_CU(gpu, err, cuStreamUpdateCaptureDependencies, capturing, &tail, NULL, 1,
                  CU_STREAM_SET_CAPTURE_DEPENDENCIES);
}

void wrp_exec_dismantle(wrp_gpu *gpu, wrp_exec *exec) {
    if (exec->executable) gpu->cuGraphExecDestroy(exec->executable);
    if (exec->graph) gpu->cuGraphDestroy(exec->graph);
    wrp_space_free(gpu, &exec->space);
    WRP_EACH (space, exec->issued_spaces) wrp_space_free(gpu, space);
    for (size_t i = 0; exec->libraries && i < exec->plan->modules.count; i++)
        if (exec->libraries[i] && exec->libraries[i] != exec->plan->modules.items[i]->loaded)
            wrp_library_deinit(gpu, exec->libraries[i]);
    WRP_EACH (listed, gpu->watched)
        if (*listed == exec) *listed = gpu->watched.items[--gpu->watched.count];
    wrp_rebinding_forget_graph(&exec->rebinding);
}
