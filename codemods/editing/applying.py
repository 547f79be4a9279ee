"""Makes the fixes of one file, and checks the result. A fix that fails costs only itself."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.editing.edits import Edit, FailedEditError, Fix, compose
from rl_migrate.codemods.editing.untouched import untouched_blocks
from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.document import Document, Splice, spliced
from rl_migrate.codemods.project.hydra import read_hydra
from rl_migrate.codemods.project.reading import is_yaml
from rl_migrate.codemods.project.syntax import check_compiles, compiler_fault


@dataclass(frozen=True)
class Editor:
    file: Path
    document: Document
    imports: Callable[[Fix], list[Edit]]
    module: Module | None = None
    """None for YAML."""

    def apply(self, fixes: Sequence[Fix]) -> tuple[bytes, dict[int, Exception]]:
        """The new bytes, and by their position the fixes that had to be left out. Earlier ones win a conflict."""
        after = self.document.data
        made: list[Fix] = []
        refused: dict[int, Exception] = {}
        batches = [range(len(fixes))] if fixes else []
        while batches:
            batch = batches.pop()
            tried = [*made, *fixes[batch.start : batch.stop]]
            try:
                after, made = self._rewritten(Fix.joined(tried)), tried
            except (UnreadableError, MemoryError):
                raise
            except Exception as error:
                if len(batch) == 1:
                    refused[batch.start] = error
                else:
                    batches += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
        return after, refused

    def _rewritten(self, fix: Fix) -> bytes:
        splices = compose(self.document.code, [*fix.edits, *self.imports(fix)])
        after = self.document.render(splices)
        try:
            result = self.document.reopened(after)
            if [each.text for each in result.hidden] != [each.text for each in self.document.hidden]:
                raise FailedEditError("it does not fit the magic around it, or its cell would not parse")
            if is_yaml(self.file):
                read_hydra(result)
            elif not self._touched_parts_compile(splices):
                check_compiles(result, self.document)
        except UnreadableError as error:
            raise FailedEditError(f"the result would not parse ({error.cause})") from None
        return after

    def _touched_parts_compile(self, splices: Sequence[Splice]) -> bool:
        """Compiling takes longer than parsing, and a block that no edit touches is as sound as it was."""
        blanks = list(untouched_blocks(self.module, splices)) if self.module else []
        in_order = sorted([*splices, *blanks], key=lambda each: each.start)
        return bool(blanks) and compiler_fault(spliced(self.document.code, in_order)) is None
