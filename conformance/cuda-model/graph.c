/* Graphs as the caller builds them. */
#include "conformance/cuda-model/model.h"

/* They outlive their graphs, as an executable may. */
static LIST(condition *) conditions;

graph *new_graph(graph *parent) {
    graph *made = NEW(graph, 1);
    made->handle = open_handle(HANDLE_graph, made);
    made->parent = parent;
    return made;
}

void destroy_graph(graph *doomed) {
    if (doomed->capture) violate("[C9] a graph is destroyed while it is being captured into");
    EACH (each, doomed->nodes) {
        if ((*each)->body) destroy_graph((*each)->body);
        close_handle((*each)->handle);
        release_work((*each)->work);
        free((*each)->dependencies.at);
        free(*each);
    }
    close_handle(doomed->handle);
    free(doomed->nodes.at);
    free(doomed->conditions.at);
    free(doomed);
}

void reset_conditions(void) {
    EACH (each, conditions) free(*each);
    CLEAR(conditions);
}

node *add_node(graph *to, node_list dependencies, work *action) {
    node *added = NEW(node, 1);
    *added = (node){.graph = to, .index = to->nodes.count, .work = action, .dependencies = dependencies};
    added->handle = open_handle(HANDLE_node, added);
    EACH (before, dependencies) (*before)->needs_join = false;
    PUSH(to->nodes, added);
    return added;
}

static CUresult find_node_in(const graph *in, CUgraphNode handle, node **out) {
    FIND(node, found, handle);
    REQUIRE(found->graph == in, INVALID_VALUE, "[N9] an edge would leave its graph");
    *out = found;
    return CUDA_SUCCESS;
}

CUresult find_nodes(const graph *in, const CUgraphNode *handles, size_t count, node_list *out) {
    REQUIRE(handles || !count, INVALID_VALUE, "a null list of dependencies");
    uint64_t stamp = next_stamp();
    for (size_t i = 0; i < count; i++) {
        node *found = NULL;
        TRY(find_node_in(in, handles[i], &found));
        REQUIRE(found->stamp != stamp, INVALID_VALUE, "[N11] a dependency is listed twice");
        found->stamp = stamp;
    }
    for (size_t i = 0; i < count; i++) PUSH(*out, peek_handle(HANDLE_node, handles[i]));
    return CUDA_SUCCESS;
}

static bool is_zero(const void *start, const void *end) {
    for (const char *at = start; at < (const char *)end; at++)
        if (*at) return false;
    return true;
}

void forbid_edge_data(const CUgraphEdgeData *edge_data, size_t count) {
    if (edge_data && !is_zero(edge_data, edge_data + count)) violate("edge data is not modelled");
}

static CUresult find_editable(CUgraph handle, graph **out) {
    FIND(graph, found, handle);
    REQUIRE(!found->capture || !found->capture->is_invalid, STREAM_CAPTURE_INVALIDATED,
            "[C8] the graph's capture has already failed");
    *out = found;
    return CUDA_SUCCESS;
}

/* Takes the work, also if it fails. */
static CUresult insert(CUgraphNode *out, CUgraph handle, const CUgraphNode *dependencies, size_t count, work *action) {
    graph *to = NULL;
    node_list found = {0};
    CUresult result = find_editable(handle, &to);
    if (!result) result = find_nodes(to, dependencies, count, &found);
    if (result)
        release_work(action);
    else
        *out = add_node(to, found, action)->handle;
    return result;
}

CUresult cuGraphCreate(CUgraph *phGraph, unsigned flags) {
    ENTER(ALLOCATES);
    REQUIRE(!flags, INVALID_VALUE, "the flags must be 0");
    *phGraph = new_graph(NULL)->handle;
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph hGraph) {
    ENTER(FINISHES);
    FIND(graph, doomed, hGraph);
    if (doomed->parent) violate("[N11] a body belongs to its conditional node");
    destroy_graph(doomed);
    return injected_failure();
}

CUresult cuGraphGetNodes(CUgraph hGraph, CUgraphNode *nodes, size_t *numNodes) {
    ENTER(0);
    FIND(graph, asked, hGraph);
    REQUIRE(!nodes || *numNodes, INVALID_VALUE, "an array with no room");
    for (size_t i = 0; nodes && i < *numNodes; i++)
        nodes[i] = i < asked->nodes.count ? asked->nodes.at[i]->handle : NULL;
    if (!nodes || *numNodes > asked->nodes.count) *numNodes = asked->nodes.count;
    return CUDA_SUCCESS;
}

CUresult cuGraphGetEdges(CUgraph hGraph, CUgraphNode *from, CUgraphNode *to, CUgraphEdgeData *edgeData,
                         size_t *numEdges) {
    ENTER(0);
    FIND(graph, asked, hGraph);
    if (!from || !to || edgeData) violate("only listing the ends of edges is modelled");
    size_t count = 0;
    EACH (later, asked->nodes)
        for (size_t i = 0; i < (*later)->dependencies.count && count < *numEdges; i++, count++)
            from[count] = (*later)->dependencies.at[i]->handle, to[count] = (*later)->handle;
    *numEdges = count;
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetType(CUgraphNode hNode, CUgraphNodeType *type) {
    ENTER(0);
    FIND(node, asked, hNode);
    *type = asked->work->type;
    return CUDA_SUCCESS;
}

CUresult cuGraphAddDependencies(CUgraph hGraph, const CUgraphNode *from, const CUgraphNode *to,
                                const CUgraphEdgeData *edgeData, size_t numDependencies) {
    ENTER(ALLOCATES);
    graph *in = NULL;
    TRY(find_editable(hGraph, &in));
    forbid_edge_data(edgeData, numDependencies);
    for (size_t i = 0; i < numDependencies; i++) {
        node *first = NULL, *second = NULL;
        TRY(find_node_in(in, from[i], &first));
        TRY(find_node_in(in, to[i], &second));
        REQUIRE(first != second, INVALID_VALUE, "a node would depend on itself");
        EACH (before, second->dependencies) REQUIRE(*before != first, INVALID_VALUE, "[N11] the edge exists already");
        PUSH(second->dependencies, first);
        first->needs_join = false;
    }
    return CUDA_SUCCESS;
}

static void run_nothing(const work *running) {
    (void)running;
}

CUresult cuGraphAddEmptyNode(CUgraphNode *phGraphNode, CUgraph hGraph, const CUgraphNode *dependencies,
                             size_t numDependencies) {
    ENTER(ALLOCATES);
    work *made = new_work(CU_GRAPH_NODE_TYPE_EMPTY, "an empty node", run_nothing, NULL, 0);
    return insert(phGraphNode, hGraph, dependencies, numDependencies, made);
}

CUresult cuGraphAddKernelNode(CUgraphNode *phGraphNode, CUgraph hGraph, const CUgraphNode *dependencies,
                              size_t numDependencies, const CUDA_KERNEL_NODE_PARAMS *nodeParams) {
    ENTER(ALLOCATES);
    work *made = NULL;
    TRY(make_kernel(nodeParams, &made));
    return insert(phGraphNode, hGraph, dependencies, numDependencies, made);
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode hNode, const CUDA_KERNEL_NODE_PARAMS *nodeParams) {
    ENTER(0);
    FIND(node, edited, hNode);
    REQUIRE(edited->work->type == CU_GRAPH_NODE_TYPE_KERNEL, INVALID_VALUE, "the node is not a kernel");
    work *made = NULL;
    TRY(make_kernel(nodeParams, &made));
    release_work(edited->work);
    edited->work = made;
    return CUDA_SUCCESS;
}

CUresult cuGraphAddMemsetNode(CUgraphNode *phGraphNode, CUgraph hGraph, const CUgraphNode *dependencies,
                              size_t numDependencies, const CUDA_MEMSET_NODE_PARAMS *memsetParams, CUcontext ctx) {
    ENTER(ALLOCATES);
    REQUIRE(ctx == primary_context(), INVALID_VALUE, "the node needs a context");
    REQUIRE(memsetParams->height, INVALID_VALUE, "[C18] a fill of no rows");
    if (memsetParams->height > 1) violate("a fill of several rows is not modelled");
    work *made = NULL;
    TRY(make_fill(memsetParams->dst, memsetParams->value, memsetParams->elementSize, memsetParams->width, &made));
    return insert(phGraphNode, hGraph, dependencies, numDependencies, made);
}

CUresult cuGraphAddChildGraphNode(CUgraphNode *phGraphNode, CUgraph hGraph, const CUgraphNode *dependencies,
                                  size_t numDependencies, CUgraph childGraph) {
    ENTER(ALLOCATES);
    FIND(graph, child, childGraph);
    REQUIRE(childGraph != hGraph, INVALID_VALUE, "a graph would be its own child");
    EACH (each, child->nodes) REQUIRE(!(*each)->body, NOT_SUPPORTED, "[N10] a child graph holds a conditional node");
    work *made = NULL;
    TRY(snapshot(child, &made));
    return insert(phGraphNode, hGraph, dependencies, numDependencies, made);
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle *pHandle_out, CUgraph hGraph, CUcontext ctx,
                                        unsigned defaultLaunchValue, unsigned flags) {
    ENTER(ALLOCATES);
    graph *owner = NULL;
    TRY(find_editable(hGraph, &owner));
    REQUIRE(ctx == primary_context(), INVALID_VALUE, "[N11] the handle needs a context");
    REQUIRE(flags <= CU_GRAPH_COND_ASSIGN_DEFAULT, INVALID_VALUE, "unknown flags");
    condition *made = NEW(condition, 1);
    *made = (condition){.value_resource = new_resource(CONDITION_VALUE, 0, sizeof made->value),
                        .owner = hGraph,
                        .has_default = flags,
                        .default_value = defaultLaunchValue};
    PUSH(conditions, made);
    PUSH(owner->conditions, made);
    *pHandle_out = (uintptr_t)open_handle(HANDLE_condition, made);
    return CUDA_SUCCESS;
}

static CUresult find_free_condition(CUgraph holder, const CUgraphNodeParams *params, condition **out) {
    const CUDA_CONDITIONAL_NODE_PARAMS *asked = &params->conditional;
    REQUIRE(is_zero(params->reserved0, params->reserved0 + 3) && is_zero(asked + 1, params + 1), INVALID_VALUE,
            "[N11] the unused bytes of the parameters are not zero");
    REQUIRE(asked->ctx == primary_context(), INVALID_VALUE, "[N11] the node needs its handle's context");
    REQUIRE(asked->size == 1 || (asked->size && asked->type != CU_GRAPH_COND_TYPE_WHILE), INVALID_VALUE,
            "[N11] the node cannot have %u bodies", asked->size);
    if (asked->size > 1 || asked->type > CU_GRAPH_COND_TYPE_WHILE)
        violate("[N3] only IF and WHILE with one body are modelled");
    FIND(condition, found, as_pointer(asked->handle));
    REQUIRE(!found->has_node, INVALID_VALUE, "[N4] the handle already has a node");
    const graph *around = resolve_handle(HANDLE_graph, holder);
    while (around && around->handle != found->owner) around = around->parent;
    REQUIRE(around, INVALID_VALUE, "[N4] the handle was made on a graph that does not hold the node");
    *out = found;
    return CUDA_SUCCESS;
}

CUresult cuGraphAddNode(CUgraphNode *phGraphNode, CUgraph hGraph, const CUgraphNode *dependencies,
                        const CUgraphEdgeData *dependencyData, size_t numDependencies, CUgraphNodeParams *nodeParams) {
    ENTER(ALLOCATES);
    if (nodeParams->type != CU_GRAPH_NODE_TYPE_CONDITIONAL) violate("only conditional nodes are modelled here");
    forbid_edge_data(dependencyData, numDependencies);
    condition *tested = NULL;
    TRY(find_free_condition(hGraph, nodeParams, &tested));
    /* It only gives the node its type: what runs is made with each snapshot. */
    work *made = new_work(CU_GRAPH_NODE_TYPE_CONDITIONAL, "a conditional node", run_nothing, NULL, 0);
    made->condition = tested;
    TRY(insert(phGraphNode, hGraph, dependencies, numDependencies, made));
    tested->has_node = true;
    node *added = peek_handle(HANDLE_node, *phGraphNode);
    added->loops = nodeParams->conditional.type == CU_GRAPH_COND_TYPE_WHILE;
    added->body = new_graph(added->graph);
    nodeParams->conditional.phGraph_out = &added->body->handle;
    return CUDA_SUCCESS;
}
