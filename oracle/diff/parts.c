/* Every key of the description is kept unless it is named here, so one that a later engine adds is compared too. */
#include "oracle/diff/parts.h"

#include "oracle/diff/contents.h"
#include "oracle/diff/fields.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    part_kind owner, kind;
    const char *key;
} part_lists[] = {{PART_HEADER, PART_REGION, "regions"},       {PART_HEADER, PART_BINDING, "bindings"},
                  {PART_HEADER, PART_OBJECT, "objects"},       {PART_HEADER, PART_SLOT, "handle_slots"},
                  {PART_HEADER, PART_MODULE, "modules"},       {PART_HEADER, PART_KERNEL, "kernels"},
                  {PART_HEADER, PART_OPERATION, "operations"}, {PART_OPERATION, PART_OPERATION, "body"},
                  {PART_OPERATION, PART_OPERATION, "then"},    {PART_OPERATION, PART_OPERATION, "else"}};

/* These are labels, follow from other keys, or are compared in another way. */
static const char *const left_out[PART_KINDS][10] = {[PART_HEADER] = {"magic", "version", "written_by", "loaded_by",
                                                                      "unrecorded", "beyond_warp", "size", "checksums",
                                                                      "unknown_sections"},
                                                     [PART_MODULE] = {"id", "name", "size", "digest", "linked"},
                                                     [PART_BINDING] = {"size"},
                                                     [PART_REGION] = {"id"},
                                                     [PART_OPERATION] = {"index", "byte", "spans", "after"}};

/* A part whose items are still coming. */
typedef struct open_part {
    part_kind kind;
    size_t index, fields_start, links_start;
    size_t depth;     /* of records and lists open inside it */
    bool skipping;    /* one of them that is left out */
    part_kind listed; /* what the list that it has open holds, or PART_KINDS */
} open_part;

typedef struct cutter {
    pool *memory;
    parted_file *out;
    open_part *open; /* the innermost is last */
    size_t open_count;
    part **links; /* of the open parts */
    size_t link_count, most_links, most_open;
    size_t value_start; /* where the latest argument's bytes were packed */
    uint64_t flat_size; /* of the regions so far */
    const char *names[256];
    field_packer packer;
} cutter;

static bool is(const wrp_item *item, const char *key) {
    return item->key && *item->key == *key && strcmp(item->key, key) == 0;
}

/* For a stack that also shrinks. */
static void *with_room(pool *memory, void *items, size_t count, size_t *most, size_t size) {
    return count < *most ? items : pool_extend(memory, items, (*most)++, size);
}

static int by_region_id(const void *a, const void *b) {
    uint64_t left = ((const part *)a)->region.id, right = ((const part *)b)->region.id;
    return (left > right) - (left < right);
}

static int by_module_id(const void *a, const void *b) {
    return strcmp(((const part *)a)->module.id, ((const part *)b)->module.id);
}

static const char *keep_text(cutter *cut, wrp_bytes text) {
    const char **recent = &cut->names[hash_bytes(text.data, text.size, 0) % COUNT_OF(cut->names)];
    if (!*recent || strlen(*recent) != text.size || memcmp(*recent, text.data, text.size) != 0)
        *recent = pool_copy(cut->memory, text.data, text.size);
    return *recent;
}

/* NULL unless the item names another part. The description lists each part before it is named. */
static part *part_named_by(cutter *cut, const wrp_item *item) {
    const part_list *regions = &cut->out->parts[PART_REGION], *modules = &cut->out->parts[PART_MODULE];
    if (item->kind == WRP_ITEM_NUMBER &&
        (is(item, "object") || is(item, "mesh") || is(item, "bvh") || is(item, "grid")))
        return &cut->out->parts[PART_OBJECT].items[item->number];
    if (item->kind == WRP_ITEM_NUMBER && is(item, "region"))
        return bsearch(&(part){.region.id = (uint64_t)item->number}, regions->items, regions->count, sizeof(part),
                       by_region_id);
    if (item->kind == WRP_ITEM_TEXT && is(item, "module"))
        return bsearch(&(part){.module.id = keep_text(cut, item->bytes)}, modules->items, modules->count, sizeof(part),
                       by_module_id);
    return NULL;
}

static void note_details(cutter *cut, part *of, const wrp_item *item) {
    uint64_t number = (uint64_t)item->number;
    if (is(item, "name") || is(item, "key") || is(item, "op") || is(item, "kernel"))
        of->name = keep_text(cut, item->bytes);
    if (of->kind == PART_HEADER && is(item, "magic")) cut->out->magic = keep_text(cut, item->bytes);
    if (of->kind == PART_HEADER && is(item, "version")) cut->out->version = item->number;
    if (of->kind == PART_HEADER && is(item, "checksums")) cut->out->has_checksums = number;
    if (of->kind == PART_MODULE && is(item, "id")) of->module.id = keep_text(cut, item->bytes);
    if (of->kind == PART_REGION && is(item, "id")) of->region.id = number;
    if (of->kind == PART_REGION && is(item, "size")) {
        of->region.size = number;
        of->region.flat_start = cut->flat_size;
        cut->flat_size += number;
    }
    if (of->kind == PART_REGION && is(item, "size_only")) of->region.size_only = number;
    if (of->kind == PART_SLOT && is(item, "offset")) of->slot.first = number;
    if (of->kind == PART_SLOT && is(item, "step")) of->slot.step = number;
    if (of->kind == PART_SLOT && is(item, "holds")) {
        of->slot.holds_pointers = true;
        of->slot.starts_arrays = strcmp(keep_text(cut, item->bytes), "arrays") == 0;
    }
    if (of->kind == PART_SLOT && is(item, "count")) of->slot.count = number;
}

/* Of a module's file name, only the ending has an effect: Warp picks its loader by it. */
static wrp_item ending_of(wrp_bytes file_name) {
    const char *text = file_name.data, *dot = memrchr(text, '.', file_name.size);
    size_t size = dot ? file_name.size - (size_t)(dot - text) : 0;
    return (wrp_item){.kind = WRP_ITEM_TEXT, .key = "file_extension", .bytes = {dot, size}};
}

static void add_field(cutter *cut, part_kind kind, wrp_item item) {
    part *link = part_named_by(cut, &item);
    if (link) {
        cut->links = with_room(cut->memory, cut->links, cut->link_count, &cut->most_links, sizeof(part *));
        cut->links[cut->link_count++] = link;
        item.kind = ITEM_LINK;
    }
    if (kind == PART_MODULE && is(&item, "file")) item = ending_of(item.bytes);
    pack_item(&cut->packer, &item);
    if (item.kind == WRP_ITEM_BYTES && is(&item, "value")) cut->value_start = cut->packer.size - item.bytes.size;
    /* A relocation overwrites these bytes, where Warp leaves an address. No other byte is taken for padding. */
    if (kind == PART_OPERATION && is(&item, "at"))
        memset(cut->packer.bytes + cut->value_start + item.number, 0, sizeof(uint64_t));
}

static void begin_part(cutter *cut, part_kind kind) {
    size_t index = cut->out->parts[kind].count;
    part *begun = APPEND(cut->memory, cut->out->parts[kind]);
    begun->kind = kind;
    if (kind == PART_MODULE) {
        begun->module.code = wrp_file_module_code(cut->out->file, index);
        begun->digest = hash_bytes(begun->module.code.data, begun->module.code.size, 0);
    }
    cut->open = with_room(cut->memory, cut->open, cut->open_count, &cut->most_open, sizeof(open_part));
    cut->open[cut->open_count++] = (open_part){kind, index, cut->packer.size, cut->link_count, .listed = PART_KINDS};
}

static void end_part(cutter *cut, const open_part *open, part *ended) {
    ended->fields = take_packed(&cut->packer, open->fields_start);
    ended->links.count = cut->link_count - open->links_start;
    if (ended->links.count)
        ended->links.items =
            pool_copy(cut->memory, cut->links + open->links_start, ended->links.count * sizeof(part *));
    cut->link_count = open->links_start;
    cut->open_count--;
    if (ended->kind != PART_OPERATION) return;
    ended->op.end = cut->out->parts[PART_OPERATION].count;
    if (!ended->op.split) ended->op.split = ended->op.end;
}

static bool begin_list(cutter *cut, open_part *open, part *owner, const wrp_item *item) {
    for (size_t i = 0; i < COUNT_OF(part_lists); i++)
        if (part_lists[i].owner == open->kind && is(item, part_lists[i].key)) open->listed = part_lists[i].kind;
    if (open->listed == PART_OPERATION && is(item, "else")) owner->op.split = cut->out->parts[PART_OPERATION].count;
    return open->listed != PART_KINDS;
}

static void end_list(cutter *cut, open_part *open) {
    part_list *list = &cut->out->parts[open->listed];
    if (list->count && open->listed == PART_REGION) qsort(list->items, list->count, sizeof(part), by_region_id);
    if (list->count && open->listed == PART_MODULE) qsort(list->items, list->count, sizeof(part), by_module_id);
    open->listed = PART_KINDS;
}

static bool is_left_out(part_kind kind, const wrp_item *item) {
    for (const char *const *key = left_out[kind]; *key; key++)
        if (is(item, *key)) return true;
    return false;
}

/* A binding's type, lanes and shape come last. */
static void set_untyped_fields_apart(cutter *cut, const open_part *open, part *binding, const wrp_item *item) {
    if (binding->binding.untyped_fields || !(is(item, "type") || is(item, "lanes") || is(item, "shape"))) return;
    size_t size = cut->packer.size;
    binding->binding.untyped_fields = take_packed(&cut->packer, open->fields_start);
    cut->packer.size = size;
}

static void add_member(cutter *cut, open_part *open, part *of, const wrp_item *item) {
    if (!open->depth && item->kind == WRP_ITEM_LIST && begin_list(cut, open, of, item)) return;
    if (!open->depth || open->kind == PART_SLOT) note_details(cut, of, item);
    if (!open->depth && open->kind == PART_BINDING) set_untyped_fields_apart(cut, open, of, item);
    if (!open->depth) open->skipping = is_left_out(open->kind, item);
    if (!open->skipping) add_field(cut, open->kind, *item);
    open->depth += item->kind == WRP_ITEM_RECORD || item->kind == WRP_ITEM_LIST;
    open->depth -= item->kind == WRP_ITEM_END;
}

static void visit(void *user, const wrp_item *item) {
    cutter *cut = user;
    if (!cut->open_count) {
        begin_part(cut, PART_HEADER);
        return;
    }
    open_part *open = &cut->open[cut->open_count - 1];
    part *current = &cut->out->parts[open->kind].items[open->index];
    if (open->listed != PART_KINDS && item->kind == WRP_ITEM_END)
        end_list(cut, open);
    else if (open->listed != PART_KINDS)
        begin_part(cut, open->listed);
    else if (!open->depth && item->kind == WRP_ITEM_END)
        end_part(cut, open, current);
    else
        add_member(cut, open, current, item);
}

wrp_status cut_into_parts(pool *memory, const wrp_file *file, key_table *keys, parted_file *out, wrp_error *err) {
    *out = (parted_file){.file = file, .keys = keys};
    wrp_file_describe(file, visit, &(cutter){.memory = memory, .out = out, .packer = {.memory = memory, .keys = keys}});
    EACH (binding, out->parts[PART_BINDING])
        if (binding->links.count && !binding->links.items[0]->region.binding)
            binding->links.items[0]->region.binding = binding->name;
    return survey_contents(memory, out, err);
}
