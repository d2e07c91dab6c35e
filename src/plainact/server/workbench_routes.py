"""The explorer page, and the routes through which its owner edits the model."""

import secrets
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Header, HTTPException
from fastapi.responses import HTMLResponse

from plainact.api.model import Model
from plainact.data.corpus import Corpus
from plainact.server.workbench import Workbench
from plainact.server.workbench_edits import Edit

OWNER_TOKEN_VARIABLE = "PLAINACT_OWNER_TOKEN"


def build_workbench_router(
    model: Model, corpus: Corpus | None, owner_token: str | None
) -> APIRouter:
    """Return the routes of an explorer of `model` on `corpus`.

    An edit needs `owner_token`. If that is None, nobody can edit.
    """
    router = APIRouter(include_in_schema=False)
    workbench = None if corpus is None else Workbench(model, corpus)

    def get_workbench() -> Workbench:
        if workbench is None:
            raise HTTPException(404, "The explorer needs logs: start the server with --data.")
        return workbench

    def check_owner(x_plainact_owner: Annotated[str, Header()] = "") -> None:
        credential = x_plainact_owner.encode("latin-1")
        if not owner_token or not secrets.compare_digest(credential, owner_token.encode()):
            raise HTTPException(
                403,
                "Only the model's owner can edit it. "
                "Open the owner's link, which the server printed when it started.",
            )

    @router.get("/explorer")
    def get_explorer_page() -> HTMLResponse:
        return HTMLResponse(get_workbench().render_page(), headers={"Cache-Control": "no-store"})

    @router.post("/api/edits", status_code=204, dependencies=[Depends(check_owner)])
    def apply_edit(edit: Edit) -> None:
        get_workbench().apply_edit(edit.describe_edit(), edit.edit_model)

    @router.post("/api/edits/undo", status_code=204, dependencies=[Depends(check_owner)])
    def undo_edit(description: Annotated[str, Body(embed=True)]) -> None:
        get_workbench().undo_edit(description)

    return router
