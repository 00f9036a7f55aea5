"""What the source shows of an array's shape."""

import ast
from typing import NamedTuple

from codemod.python.facts.literals import whole_number


class Shape(NamedTuple):
    # Of the first dimensions. None stands for a size that the source does not show.
    sizes: tuple[int | None, ...] = ()
    # Whether there are certainly no more dimensions.
    is_complete: bool = False

    @property
    def has_dimensions(self) -> bool:
        return bool(self.sizes)

    @property
    def is_scalar(self) -> bool:
        return self.is_complete and not self.sizes

    @property
    def has_elements(self) -> bool:
        return self.is_complete and all(self.sizes)

    @property
    def has_several_elements(self) -> bool:
        return self.has_elements and any(size != 1 for size in self.sizes)


ANY_SHAPE = Shape()
SCALAR = Shape((), is_complete=True)
SOME_DIMENSIONS = Shape((None,))


def common(first: Shape, second: Shape) -> Shape:
    """What is true of both: (2, 3) and (2, 4) -> (2, None)"""
    sizes = tuple(a if a == b else None for a, b in zip(first.sizes, second.sizes, strict=False))
    same_rank = len(first.sizes) == len(second.sizes)
    return Shape(sizes, first.is_complete and second.is_complete and same_rank)


def differ(first: Shape, second: Shape) -> bool:
    """Whether they certainly do."""
    for one, other in ((first, second), (second, first)):
        if one.is_complete and len(other.sizes) > len(one.sizes):
            return True
    pairs = zip(first.sizes, second.sizes, strict=False)
    return any(None not in pair and pair[0] != pair[1] for pair in pairs)


def broadcast(first: Shape, second: Shape) -> Shape:
    """The shape of `a + b`."""
    if first.is_scalar:
        return second
    if second.is_scalar or (first == second and first.is_complete):
        return first
    return SOME_DIMENSIONS if first.has_dimensions or second.has_dimensions else ANY_SHAPE


def indexed(shape: Shape, index: ast.expr) -> Shape:
    """The shape of `a[index]`."""
    parts = index.elts if isinstance(index, ast.Tuple) else [index]
    positions = [part for part in parts if whole_number(part) is not None]
    slices = [part for part in parts if isinstance(part, ast.Slice)]
    is_basic = len(positions) + len(slices) == len(parts)
    if is_basic and len(parts) <= len(shape.sizes):
        sizes = (*(None for _ in slices), *shape.sizes[len(parts) :])
        return Shape(sizes, shape.is_complete)
    if slices or any(isinstance(part, ast.List) for part in parts):
        return SOME_DIMENSIONS
    return ANY_SHAPE


def spelled(arguments: list[ast.expr]) -> Shape:
    """The shape that arguments name: `(2, n)` or `2, n` -> (2, None)"""
    match arguments:
        case [ast.Tuple(parts) | ast.List(parts)]:
            pass
        case [single] if whole_number(single) is None:
            # It may be a number or a tuple.
            return ANY_SHAPE
        case parts:
            pass
    if any(isinstance(part, ast.Starred) for part in parts):
        return ANY_SHAPE
    return Shape(tuple(map(size, parts)), is_complete=True)


def size(node: ast.expr) -> int | None:
    number = whole_number(node)
    return None if number is None or number < 0 else number
