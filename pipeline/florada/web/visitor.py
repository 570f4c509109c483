"""Who is asking, and the workspace that they ask about."""

from copy import copy
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from florada.steps.workspace import Workspace


@dataclass(frozen=True)
class Visitor:
    name: str
    can_write: bool


async def _visitor(request: Request) -> Visitor:
    return request.state.visitor


def _workspace(request: Request) -> Workspace:
    """It shares the server's connections, but reads the settings afresh."""
    if not hasattr(request.app.state, "connected"):
        workspace = Workspace()
        _ = workspace.database, workspace.store
        request.app.state.connected = workspace
    return copy(request.app.state.connected)


CurrentVisitor = Annotated[Visitor, Depends(_visitor)]
CurrentWorkspace = Annotated[Workspace, Depends(_workspace)]
