/* Operations are boxes joined in the order that they must run, bodies are clusters, and regions hang on dashed edges.
 */
#include "oracle/cli/outline.h"
#include "oracle/support/escape.h"

#include <string.h>

static const char *quoted(pool *memory, const char *text) {
    const char *plain = printable(memory, text);
    char *result = pool_take(memory, strlen(plain) + 2, 5), *end = stpcpy(result, "\"");
    for (; *plain; plain++) {
        if (*plain == '"' || *plain == '\\') *end++ = '\\';
        /* Graphviz reads HTML entities even in a plain label. */
        end = *plain == '&' ? stpcpy(end, "&amp;") : mempcpy(end, plain, 1);
    }
    *end = '"';
    return result;
}

static void print_use(json_t *operation, json_t *place, bool reads, bool writes) {
    const char *direction = reads && writes ? "both" : writes ? "forward" : "back";
    if (json_object_get(place, "region"))
        printf("  op%lld -> r%lld [style=dashed, constraint=false, dir=%s];\n", number_at(operation, "index"),
               number_at(place, "region"), direction);
}

static void print_uses(json_t *operation) {
    static const char *const lists[] = {"arguments", "adjoints"};
    json_t *span, *argument, *relocation;
    size_t i, k;
    json_array_foreach (json_object_get(operation, "spans"), i, span)
        print_use(operation, span, json_is_true(json_object_get(span, "reads")),
                  json_is_true(json_object_get(span, "writes")));
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        json_array_foreach (json_object_get(operation, lists[list]), i, argument)
            json_array_foreach (json_object_get(argument, "relocations"), k, relocation)
                print_use(operation, relocation, true, !json_object_get(relocation, "read_only"));
}

static void print_operation(pool *memory, const outline_list *list, json_t *operation) {
    long long index = number_at(operation, "index");
    if (list->depth && !list->position)
        printf("  subgraph cluster_%lld_%s {\n  label=\"%s\";\n", list->owner, list->key, list->key);
    printf("  op%lld [label=%s];\n", index,
           quoted(memory, pool_format(memory, "%lld: %s", index, operation_text(memory, operation))));
    json_t *after = json_object_get(operation, "after"), *earlier;
    size_t i;
    json_array_foreach (after, i, earlier) printf("  op%lld -> op%lld;\n", json_integer_value(earlier), index);
    if (!after && list->position) printf("  op%lld -> op%lld;\n", list->latest, index);
    print_uses(operation);
}

static void print_binding(pool *memory, size_t position, json_t *binding) {
    printf("  binding%zu [shape=plaintext, label=%s];\n", position, quoted(memory, text_at(binding, "name")));
    if (json_object_get(binding, "region"))
        printf("  binding%zu -> r%lld [arrowhead=none];\n", position, number_at(binding, "region"));
}

static void print_entry(void *user, const outline_list *list, json_t *entry) {
    (void)user;
    pool memory = {0};
    if (is_list(list, "regions"))
        printf("  r%lld [shape=ellipse, label=\"r%lld\\n%lld bytes\"];\n", number_at(entry, "id"),
               number_at(entry, "id"), number_at(entry, "size"));
    if (is_list(list, "bindings")) print_binding(&memory, list->position, entry);
    if (json_object_get(entry, "op")) print_operation(&memory, list, entry);
    pool_free(&memory);
}

static void close_cluster(void *user, const outline_list *list) {
    (void)user;
    if (list->depth && list->position) printf("  }\n  op%lld -> op%lld [style=dotted];\n", list->owner, list->first);
}

void print_outline_dot(const wrp_file *file) {
    puts("digraph capture {\n  node [shape=box];");
    outline_walk(file, (outline_reader){.entry = print_entry, .end_list = close_cluster});
    puts("}");
}
