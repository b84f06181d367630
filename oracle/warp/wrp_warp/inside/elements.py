"""Takes a Warp array apart into its scalars."""

import ctypes
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import warp as wp

from wrp_warp.layout import Scalars

WarpType: TypeAlias = Any


def opaque(offset: int, size: int) -> Scalars:
    """Return bytes that hold no value."""
    return Scalars("", offset, (size,), (1,), np.dtype(np.uint8), "opaque")


def members_of(struct: WarpType) -> Iterator[Scalars]:
    """Yield the scalars of each member, and the padding around them."""
    end = 0
    for name, variable in struct.vars.items():
        place = getattr(struct.ctype, name)
        if place.offset > end:
            yield opaque(end, place.offset - end)
        end = place.offset + place.size
        for part in scalars_of(variable.type, place.size):
            yield replace(part, member=f".{name}{part.member}", offset=place.offset + part.offset)
    if ctypes.sizeof(struct.ctype) > end:
        yield opaque(end, ctypes.sizeof(struct.ctype) - end)


def scalars_of(dtype: WarpType, size: int) -> Iterator[Scalars]:
    """Yield the parts of one element."""
    if wp.types.type_is_struct(dtype):
        yield from members_of(dtype)
    elif dtype is wp.handle or not wp.types.type_is_value(dtype):
        yield opaque(0, size)
    else:
        scalar: WarpType = getattr(dtype, "_wp_scalar_type_", dtype)
        is_bfloat = scalar.__name__ == "bfloat16"
        lanes = np.empty(getattr(dtype, "_shape_", ()), np.uint16 if is_bfloat else wp.dtype_to_numpy(scalar))
        yield Scalars("", 0, lanes.shape, lanes.strides, lanes.dtype, "bfloat16" if is_bfloat else "plain")


def element_size(array: wp.array) -> int:
    """Return it in bytes."""
    return int(wp.types.type_size_in_bytes(array.dtype))


def parts_of(array: wp.array, offset: int) -> tuple[Scalars, ...]:
    """Return the parts of an array that starts at this offset of its block."""
    shape, strides = (tuple(map(int, axes)) for axes in (array.shape, array.strides))
    return tuple(
        replace(part, offset=offset + part.offset, shape=shape + part.shape, strides=strides + part.strides)
        for part in scalars_of(array.dtype, element_size(array))
    )
