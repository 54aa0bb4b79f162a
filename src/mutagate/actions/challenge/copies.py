"""The throwaway copies in which a challenge builds and runs a port."""

import contextlib
import os
from collections.abc import Iterator

from mutagate.project.copies.private_copy import PrivateCopy
from mutagate.project.copies.workplaces import copy_of
from mutagate.project.gate_file import BaseGate, expand_env
from mutagate.project.port import Port
from mutagate.system.process.log import CommandLog
from mutagate.system.process.runner import Runner
from mutagate.system.tempdir import scratch_folder


@contextlib.contextmanager
def throwaway_copy(port: Port, gate: BaseGate) -> Iterator[tuple[PrivateCopy, Runner]]:
    """Commands run there with the variables of `gate`."""
    with copy_of(port) as copy, scratch_folder() as logs:
        # A change within one second, to a file of the same size, would leave Python with the old bytecode.
        env = copy.env(os.environ) | expand_env(gate.env, copy.root) | {"PYTHONDONTWRITEBYTECODE": "1"}
        with Runner(CommandLog(logs), env, port.gate.timeout) as runner, runner.removed_if_killed(copy.folder):
            yield copy, runner
