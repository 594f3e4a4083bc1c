"""A numba pipeline that makes kernels quicker to run, and to compile.

Numba turns every function into machine code, together with all that it calls. Here only an entry point is
optimised and assembled, once, with the kernels that it reaches.

Indices are made unsigned, which spares the test of each for being negative, unless one is written as a
negative number. So `hand[seat, -1]` counts from the end, but `hand[seat, place]` with a negative `place` is
out of bounds, and NUMBA_BOUNDSCHECK=1 reports it.
"""

from graphlib import TopologicalSorter
from types import SimpleNamespace
from typing import Any

from numba import types
from numba.core import compiler, ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions, get_definition, guard, mk_unique_var
from numba.core.untyped_passes import ReconstructSSA
from numba.extending import intrinsic


def _unsigned_type(kind: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        return types.BaseTuple.from_types([_unsigned_type(part) for part in kind])
    return types.uintp if isinstance(kind, types.Integer) else kind


@intrinsic
def _unsigned(context: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.cast(builder, args[0], index, signature.return_type)

    return _unsigned_type(index)(index), generate


def _counts_from_the_end(function: Any, index: Any) -> bool:
    made = guard(get_definition, function, index)
    if isinstance(made, ir.Expr) and made.op == "build_tuple":
        return any(_counts_from_the_end(function, part) for part in made.items)
    return isinstance(made, ir.Const) and isinstance(made.value, int) and made.value < 0


@register_pass(mutates_CFG=False, analysis_only=False)
class UnsignedIndices(FunctionPass):
    _name = "uno_env_unsigned_indices"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            statements, block.body = block.body, []
            for statement in statements:
                access = statement.value if isinstance(statement, ir.Assign) else statement
                indexes = isinstance(access, ir.SetItem) or getattr(access, "op", None) == "getitem"
                if indexes and not _counts_from_the_end(state.func_ir, access.index):
                    at = statement.loc
                    cast, index = (ir.Var(block.scope, mk_unique_var("$index"), at) for _ in range(2))
                    block.body.append(ir.Assign(ir.Global("_unsigned", _unsigned, at), cast, at))
                    block.body.append(ir.Assign(ir.Expr.call(cast, [access.index], (), at), index, at))
                    access.index = index
                block.body.append(statement)
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
        return True


class KernelLibrary(JITCodeLibrary):
    """A kernel's LLVM code, without its callees'. It has no address, and no variables for Python to set."""

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda name, environment: None)


class EntryPointLibrary(JITCodeLibrary):
    _linking_libraries: list[Any]

    def finalize(self) -> None:
        """The linker drops a function that nothing has called yet, so callers go before their callees."""
        order, waiting = TopologicalSorter[Any](), [self]
        for library in waiting:
            for callee in dict.fromkeys(library._linking_libraries):
                order.add(callee, library)
                if isinstance(callee, KernelLibrary) and callee not in waiting:
                    waiting.append(callee)
        self._linking_libraries = list(order.static_order())[1:]
        super().finalize()


class Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        library = KernelLibrary if self.state.flags.no_cpython_wrapper else EntryPointLibrary
        self.state.library = library(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        self.state.library.enable_object_caching()
        # No two arguments of a kernel reach the same bytes, so a write to one leaves the others in registers.
        self.state.flags.noalias = True
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(UnsignedIndices, ReconstructSSA)
        passes.finalize()
        return [passes]
