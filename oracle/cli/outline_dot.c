/* Operations are boxes joined in the order that they run, bodies are clusters, and regions hang on dashed edges. */
#include "oracle/cli/outline.h"
#include "oracle/support/text.h"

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
                print_use(operation, relocation, true, true);
}

static void print_operations(json_t *operations) {
    static const char *const bodies[] = {"then", "else", "body"};
    json_t *operation;
    size_t i;
    json_array_foreach (operations, i, operation) {
        pool memory = {0};
        long long index = number_at(operation, "index");
        printf("  op%lld [label=%s];\n", index,
               quoted(&memory, pool_format(&memory, "%lld: %s", index, operation_text(&memory, operation))));
        pool_free(&memory);
        if (i) printf("  op%lld -> op%lld;\n", number_at(json_array_get(operations, i - 1), "index"), index);
        print_uses(operation);
        for (size_t which = 0; which < COUNT_OF(bodies); which++) {
            json_t *body = json_object_get(operation, bodies[which]);
            if (!json_array_size(body)) continue;
            printf("  subgraph cluster_%lld_%s {\n  label=\"%s\";\n", index, bodies[which], bodies[which]);
            print_operations(body);
            printf("  }\n  op%lld -> op%lld [style=dotted];\n", index, number_at(json_array_get(body, 0), "index"));
        }
    }
}

void print_outline_dot(pool *memory, json_t *outline) {
    json_t *region, *binding;
    size_t i;
    puts("digraph capture {\n  node [shape=box];");
    json_array_foreach (json_object_get(outline, "regions"), i, region)
        printf("  r%lld [shape=ellipse, label=\"r%lld\\n%lld bytes\"];\n", number_at(region, "id"),
               number_at(region, "id"), number_at(region, "size"));
    json_array_foreach (json_object_get(outline, "bindings"), i, binding) {
        printf("  binding%zu [shape=plaintext, label=%s];\n", i, quoted(memory, text_at(binding, "name")));
        if (json_object_get(binding, "region"))
            printf("  binding%zu -> r%lld [arrowhead=none];\n", i, number_at(binding, "region"));
    }
    print_operations(json_object_get(outline, "operations"));
    puts("}");
}
