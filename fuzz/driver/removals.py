"""The bounds checks that the trial removes. Each is text that must occur exactly once in its file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Removal:
    """A check, and what is left of it."""

    file: str
    check: str
    without: str


REMOVALS = {
    "copy-source-span": Removal(
        "engine/ops/memcpy.c",
        'wrp_footprint_add(footprint, "src", op->src, op->size,',
        'wrp_footprint_add(footprint, "src", op->src, 0,',
    ),
    "wrapped-span-end": Removal(
        "engine/ops/descriptor.c",
        "wrp_fits(start.offset, size, region->size)",
        "start.offset + size <= region->size",
    ),
    "wrapped-product": Removal(
        "engine/ops/memtile.c",
        "!wrp_mul(op->repeats, op->pattern_size, &size)",
        "!wrp_mul(op->repeats, op->pattern_size, &size) && false",
    ),
    "argument-outside-pool": Removal(
        "engine/format/launch_record.c", "!wrp_fits(pool_offset, argument->size, parts->pool.size)", "false"
    ),
    "relocation-past-argument": Removal(
        "engine/ops/launch.c", "!wrp_fits(patch->at, sizeof(uint64_t), argument->size)", "false"
    ),
    "array-past-region": Removal(
        "engine/ops/array_arguments.c",
        "above < region->size - origin.offset",
        "above <= region->size - origin.offset",
    ),
    "body-past-record": Removal(
        "engine/format/stream_read.c",
        "wrp_reader body = wrp_read_slice(rest, size);",
        "wrp_reader body = {rest->data + rest->at, size, 0, wrp_reader_position(rest), false};"
        " rest->at += size;",
    ),
    "section-past-file": Removal(
        "engine/format/container.c", "!wrp_fits(part.offset, part.size, file->source.size)", "false"
    ),
    "mesh-index": Removal("engine/ops/objects.c", "vertex >= mesh->vertex_count", "false"),
    "slot-past-region": Removal(
        "engine/format/objects.c",
        "!wrp_fits(slot.first.offset, sizeof(uint64_t), program->regions.items[region].size)",
        "false",
    ),
    "slot-count-past-region": Removal("engine/format/objects.c", "slot.most > fitting", "false"),
    "flat-value-past-entry": Removal("engine/format/old_launch.c", "size > LARGEST_FLAT_VALUE", "false"),
    "old-launch-cut-short": Removal("engine/format/old_launch.c", "if (old.overrun) return old;", ""),
    "sparse-row-past-capacity": Removal("engine/cpu/bsr_transpose.c", "end > (int64_t)op->capacity", "false"),
    "view-past-region": Removal(
        "engine/format/view_bindings.c", "below}, size, err)", "below}, size - 1, err)"
    ),
    "stored-array-past-region": Removal(
        "engine/ops/pointers.c", "!wrp_array_is_inside(program, &array, target)", "false"
    ),
    "tree-split-past-items": Removal(
        "engine/ops/object_state.c", "split <= first || split >= end", "split <= first"
    ),
    "named-value-past-argument": Removal("engine/ops/launch.c", "at + value->size > (patch", "at > (patch"),
    "race-of-a-read-missed": Removal(
        "engine/ops/races.c", "use.writes || past->use.writes", "use.writes && past->use.writes"
    ),
}
