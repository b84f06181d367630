/* IF and WHILE nodes. Word 0 is the condition, and word 1 counts what ran. Every graph is launched more than once. */
#include "conformance/cuda-model/probe/probe.h"

static void say_count(CUgraphExec exec, int condition) {
    rig_write(0, condition);
    rig_write(1, 0);
    MUST(cuGraphLaunch(exec, rig.stream));
    say("%d gives %d", condition, rig_read(1));
}

static void count_down(chain *body, int word, CUgraphConditionalHandle handle) {
    chain_kernel(body, rig.add, ARGS(WORD(word), INT(-1)));
    chain_kernel(body, rig.set_condition, ARGS(&handle, WORD(word)));
}

/* Each branch turns the condition round, which must not make the other run. */
static void if_else(int variant) {
    (void)variant;
    chain top = chain_new();
    CUgraphConditionalHandle yes = chain_handle(&top), no = chain_handle(&top);
    chain_kernel(&top, rig.choose, ARGS(&yes, &no, WORD(0)));
    for (int branch = 0; branch < 2; branch++) {
        chain body = chain_conditional(&top, branch ? no : yes, CU_GRAPH_COND_TYPE_IF);
        chain_kernel(&body, rig.append, ARGS(WORD(1), INT(branch + 1)));
        chain_kernel(&body, rig.store, ARGS(WORD(0), &branch));
    }
    CUgraphExec exec = rig_instantiate(top.graph);
    for (int launch = 0; launch < 4; launch++) say_count(exec, launch % 2);
}

static void while_loop(int variant) {
    (void)variant;
    CUgraphConditionalHandle handle = 0;
    chain top = chain_new(), body = chain_while(&top, 0, &handle);
    chain_kernel(&body, rig.add, ARGS(WORD(1), INT(1)));
    count_down(&body, 0, handle);
    CUgraphExec exec = rig_instantiate(top.graph);
    for (int launch = 0; launch < 6; launch++) say_count(exec, launch % 3 == 2 ? 1000 : launch % 3);
}

static void default_value(int variant) {
    (void)variant;
    CUgraphConditionalHandle handle = 0;
    chain top = chain_new();
    MUST(cuGraphConditionalHandleCreate(&handle, top.graph, rig.context, 1, CU_GRAPH_COND_ASSIGN_DEFAULT));
    chain body = chain_conditional(&top, handle, CU_GRAPH_COND_TYPE_WHILE);
    chain_kernel(&body, rig.add, ARGS(WORD(1), INT(1)));
    count_down(&body, 0, handle);
    CUgraphExec exec = rig_instantiate(top.graph);
    say_count(exec, 3);
    say_count(exec, 1);
}

static void nested_loops(int variant) {
    (void)variant;
    CUgraphConditionalHandle outer_handle = 0, inner_handle = 0;
    chain top = chain_new(), outer = chain_while(&top, 0, &outer_handle);
    chain_kernel(&outer, rig.store, ARGS(WORD(2), INT(4)));
    chain inner = chain_while(&outer, 2, &inner_handle);
    chain_kernel(&inner, rig.add, ARGS(WORD(1), INT(1)));
    count_down(&inner, 2, inner_handle);
    count_down(&outer, 0, outer_handle);
    CUgraphExec exec = rig_instantiate(top.graph);
    for (int launch = 0; launch < 4; launch++) say_count(exec, launch % 2 * 3);
}

/* Two endless loops, one in the other, draw on the 100 turns in word 2. Entering the outer one takes the first. */
static void budget(int variant) {
    (void)variant;
    chain top = chain_new();
    chain_kernel(&top, rig.store, ARGS(WORD(2), INT(100)));
    chain levels[3] = {top};
    CUgraphConditionalHandle handles[2];
    for (int depth = 0; depth < 2; depth++) {
        handles[depth] = chain_handle(&levels[depth]);
        chain_kernel(&levels[depth], rig.set_within_budget, ARGS(&handles[depth], WORD(0), WORD(2)));
        levels[depth + 1] = chain_conditional(&levels[depth], handles[depth], CU_GRAPH_COND_TYPE_WHILE);
    }
    chain_kernel(&levels[2], rig.add, ARGS(WORD(1), INT(1)));
    for (int depth = 0; depth < 2; depth++)
        chain_kernel(&levels[depth + 1], rig.set_within_budget, ARGS(&handles[depth], WORD(0), WORD(2)));
    CUgraphExec exec = rig_instantiate(top.graph);
    for (int launch = 0; launch < 2; launch++) {
        say_count(exec, 1);
        say("budget %d", rig_read(2));
    }
}

/* IF and WHILE take turns. The innermost body clears the condition, which ends every loop. */
static void nest(chain *outer, int depth) {
    if (depth == 0) {
        chain_kernel(outer, rig.add, ARGS(WORD(1), INT(1)));
        chain_kernel(outer, rig.store, ARGS(WORD(0), INT(0)));
        return;
    }
    CUgraphConditionalHandle handle = 0;
    chain body = depth % 2 ? chain_while(outer, 0, &handle) : chain_if(outer, 0);
    nest(&body, depth - 1);
    if (depth % 2) chain_kernel(&body, rig.set_condition, ARGS(&handle, WORD(0)));
}

static void deep_nesting(int depth) {
    chain top = chain_new();
    nest(&top, depth);
    CUgraphExec exec = rig_instantiate(top.graph);
    for (int launch = 1; launch <= 3; launch++) say_count(exec, launch % 2);
}

static void many_ifs(int count) {
    CUgraphConditionalHandle handle = 0;
    chain top = chain_new(), loop = chain_while(&top, 0, &handle);
    for (int i = 0; i < count; i++) {
        chain body = chain_if(&loop, 0);
        chain_kernel(&body, rig.add, ARGS(WORD(1), INT(1)));
    }
    count_down(&loop, 0, handle);
    CUgraphExec exec = rig_instantiate(top.graph);
    say_count(exec, 2);
    say_count(exec, 1);
}

static void handle_of_outer_graph(int variant) {
    (void)variant;
    chain top = chain_new(), outer = chain_if(&top, 0);
    CUgraphConditionalHandle handle = chain_handle(&top);
    chain_kernel(&outer, rig.set_condition, ARGS(&handle, WORD(0)));
    chain inner = chain_conditional(&outer, handle, CU_GRAPH_COND_TYPE_IF);
    chain_kernel(&inner, rig.add, ARGS(WORD(1), INT(1)));
    CUgraphExec exec = rig_instantiate(top.graph);
    say_count(exec, 1);
    say_count(exec, 0);
}

static void misuse(int variant) {
    (void)variant;
    CUgraphExec exec = NULL;
    CUgraphNode node = NULL;
    chain top = chain_new(), body = chain_if(&top, 0), other = chain_new();
    chain_kernel(&body, rig.add, ARGS(WORD(1), INT(1)));
    say_result("edge into a body", cu.cuGraphAddEmptyNode(&node, body.graph, &top.tail, 1));
    say_result("dependency twice", cu.cuGraphAddEmptyNode(&node, top.graph, (CUgraphNode[]){top.tail, top.tail}, 2));
    say_result("as a child", cu.cuGraphAddChildGraphNode(&node, other.graph, NULL, 0, top.graph));
    rig_instantiate(top.graph);
    say_result("second executable", cu.cuGraphInstantiateWithFlags(&exec, top.graph, 0));
    chain_kernel(&other, rig.add, ARGS(WORD(1), INT(1)));
    chain_handle(&other);
    say_result("unused handle", cu.cuGraphInstantiateWithFlags(&exec, other.graph, 0));
}

const probe_case conditional_cases[] = {
    {"2000 IF nodes in one body", RELIED_ON, many_ifs, .variant = 2000},
    {"N3 if and else", RELIED_ON, .run = if_else},
    {"N6 while", RELIED_ON, .run = while_loop},
    {"N5 default value", INFORMATIONAL, .run = default_value},
    {"N9 nested loops", RELIED_ON, .run = nested_loops},
    {"N14 budget", RELIED_ON, .run = budget},
    {"N9 depth 8", RELIED_ON, deep_nesting, .variant = 8},
    {"N9 depth 16", RELIED_ON, deep_nesting, .variant = 16},
    {"N9 depth 41", RELIED_ON, deep_nesting, .variant = 41},
    {"N4 handle of an outer graph", INFORMATIONAL, .run = handle_of_outer_graph},
    {"N4 N9 N10 N11 misuse", INFORMATIONAL, .run = misuse},
    {0},
};
