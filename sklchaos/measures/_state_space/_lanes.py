"""Vector operations for the distance kernels, written as generic LLVM so that any CPU runs them.

A value of type ``Lanes`` is 32 float64 held in registers: eight of AVX2's, four of AVX-512's.
"""

from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 32
EUCLIDEAN, CHEBYSHEV, MANHATTAN = range(3)

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_SINGLES = ir.VectorType(ir.FloatType(), 64)


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("sklchaos.Lanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    indices = ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order)
    return builder.shuffle_vector(first, second, indices)


def _broadcast(builder: Any, value: Any, kind: Any = _VECTOR) -> Any:
    vector = builder.insert_element(ir.Constant(kind, None), value, ir.IntType(32)(0))
    return _shuffle(builder, vector, vector, [0] * kind.count)


def _magnitude(builder: Any, vector: Any) -> Any:
    signature = ir.FunctionType(_VECTOR, [_VECTOR])
    fabs = cgutils.get_or_insert_function(builder.module, signature, f"llvm.fabs.v{LANES}f64")
    return builder.call(fabs, [vector])


def _pointer(context: Any, builder: Any, kind: Any, array: Any, index: list[Any], to: Any) -> Any:
    """Address of a vector at ``array[index]``. Its last lane is checked if bounds checks are on."""
    view = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        last = [*index[:-1], builder.add(index[-1], index[-1].type(to.count - 1))]
        cgutils.get_item_pointer(context, builder, kind, view, last, boundscheck=True)
    element = cgutils.get_item_pointer(context, builder, kind, view, index)
    return builder.bitcast(element, to.as_pointer())


def _keep_rolled(branch: Any) -> None:
    """Forbid unrolling a loop. Over a few coordinates, its set-up would cost more than the work."""
    module = branch.module
    loop = module.add_metadata([ir.MetaDataString(module, module.get_unique_name("loop"))])
    loop.operands = (loop, module.add_metadata(["llvm.loop.unroll.disable"]))
    branch.set_metadata("llvm.loop", loop)


def _fold(
    context: Any, builder: Any, kinds: Any, args: Any, vector: Any, term: Any, combine: Any
) -> Any:
    """Fold ``term`` of each coordinate's differences. ``args`` are ``rows, i, columns, j``."""
    scalar, size = ir.VectorType(vector.element, 1), context.get_abi_sizeof(vector.element)

    def term_of(k: Any) -> Any:
        here = _pointer(context, builder, kinds[0], args[0], [k, args[1]], scalar)
        there = _pointer(context, builder, kinds[2], args[2], [k, args[3]], vector)
        here, there = builder.load(here, align=size), builder.load(there, align=size)
        return term(builder, builder.fsub(_shuffle(builder, here, here, [0] * vector.count), there))

    count = builder.extract_value(context.make_array(kinds[0])(context, builder, args[0]).shape, 0)
    total = cgutils.alloca_once_value(builder, term_of(count.type(0)))
    with cgutils.for_range(builder, count, start=count.type(1)) as loop:
        builder.store(combine(builder, builder.load(total), term_of(loop.index)), total)
        body = builder.block
    _keep_rolled(body.terminator)
    return builder.load(total)


def _distances(term: Any, combine: Any) -> Any:
    @intrinsic
    def distances(typing: Any, rows: Any, i: Any, columns: Any, j: Any) -> Any:
        """From point ``i`` of ``rows`` to the points ``j`` to ``j + LANES - 1`` of ``columns``."""

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return _fold(context, builder, signature.args, args, _VECTOR, term, combine)

        return Lanes()(rows, types.intp, columns, types.intp), generate

    return distances


def _larger(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


squared_euclidean = _distances(lambda builder, d: builder.fmul(d, d), ir.IRBuilder.fadd)
chebyshev = _distances(_magnitude, _larger)
manhattan = _distances(_magnitude, ir.IRBuilder.fadd)


@intrinsic
def below(typing: Any, lanes: Any, limit: Any) -> Any:
    """A word whose bit ``k`` says that lane ``k`` is less than ``limit``."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        less = builder.fcmp_ordered("<", args[0], _broadcast(builder, args[1]))
        return builder.zext(builder.bitcast(less, ir.IntType(LANES)), ir.IntType(64))

    return types.uint64(lanes, types.float64), generate


@intrinsic
def roughly_below(typing: Any, rows: Any, i: Any, columns: Any, j: Any, low: Any, high: Any) -> Any:
    """``below`` two limits, for the ``squared_euclidean`` distances to 64 points in float32."""
    square = lambda builder, d: builder.fmul(d, d, flags=["contract"])  # noqa: E731
    add = partial(ir.IRBuilder.fadd, flags=["contract"])

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        squares = _fold(context, builder, signature.args, args, _SINGLES, square, add)
        limits = (_broadcast(builder, limit, _SINGLES) for limit in args[4:])
        less = (builder.fcmp_ordered("<", squares, limit) for limit in limits)
        words = [builder.bitcast(bits, ir.IntType(64)) for bits in less]
        return context.make_tuple(builder, signature.return_type, words)

    given = rows, types.intp, columns, types.intp, types.float32, types.float32
    return types.UniTuple(types.uint64, 2)(*given), generate


@intrinsic
def store(typing: Any, lanes: Any, out: Any, start: Any) -> Any:
    """Write the lanes to the array ``out``, from ``start`` on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = _pointer(context, builder, out, args[1], [args[2]], _VECTOR)
        builder.store(args[0], pointer, align=8)
        return context.get_dummy_value()

    return types.void(lanes, out, types.intp), generate


@intrinsic
def load(typing: Any, values: Any, start: Any) -> Any:
    """The lanes that the array ``values`` holds from ``start`` on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = _pointer(context, builder, values, args[0], [args[1]], _VECTOR)
        return builder.load(pointer, align=8)

    return Lanes()(values, types.intp), generate


@intrinsic
def transpose(typing: Any, tile: Any) -> Any:
    """Transpose 64 words, seen as a 64 x 64 matrix of bits, in place.

    Each of six rounds swaps the off-diagonal quarters of all blocks of one size.
    """
    whole, half = (ir.VectorType(ir.IntType(64), count) for count in (64, 32))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = _pointer(context, builder, tile, args[0], [ir.IntType(64)(0)], whole)
        words = builder.load(pointer, align=8)
        for size in (32, 16, 8, 4, 2, 1):
            top_rows = [row for row in range(64) if not row & size]
            bottom_rows = [row + size for row in top_rows]
            top = _shuffle(builder, words, words, top_rows)
            bottom = _shuffle(builder, words, words, bottom_rows)
            shift, left_columns = half([size] * 32), half([sum(1 << c for c in top_rows)] * 32)
            swap = builder.and_(builder.xor(builder.lshr(top, shift), bottom), left_columns)
            top, bottom = builder.xor(top, builder.shl(swap, shift)), builder.xor(bottom, swap)
            order = [(top_rows + bottom_rows).index(row) for row in range(64)]
            words = _shuffle(builder, top, bottom, order)
        builder.store(words, pointer, align=8)
        return context.get_dummy_value()

    return types.void(tile), generate
