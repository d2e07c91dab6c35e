"""Error responses, in the JSON shape that OpenAI's clients read."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import Scope

from plainact.errors import PlainactError

MAX_VALIDATION_ERRORS = 3
OPENAI_PREFIX = "/v1"


def make_error_response(
    status_code: int, message: str, *, parameter: str | None = None, code: str | None = None
) -> JSONResponse:
    """Return a response with `status_code` whose `error` has `message`, `parameter` and `code`."""
    error_type = "server_error" if status_code >= 500 else "invalid_request_error"
    headers = {"WWW-Authenticate": 'Basic realm="plainact"'} if status_code == 401 else None
    error = {"message": message, "type": error_type, "param": parameter, "code": code}
    return JSONResponse({"error": error}, status_code, headers)


def add_error_handlers(app: FastAPI) -> None:
    """Make `app` answer every expected exception with an error response."""

    @app.exception_handler(PlainactError)
    async def handle_plainact_error(_request: Request, error: PlainactError) -> JSONResponse:
        return make_error_response(400, str(error))

    @app.exception_handler(HTTPException)
    async def handle_http_error(_request: Request, error: HTTPException) -> JSONResponse:
        response = make_error_response(error.status_code, error.detail)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(RequestValidationError)
    async def handle_validation_error(
        request: Request, error: RequestValidationError
    ) -> JSONResponse:
        field_errors = error.errors()[:MAX_VALIDATION_ERRORS]
        message = "; ".join(
            f"{'.'.join(map(str, field_error['loc']))}: {field_error['msg']}"
            for field_error in field_errors
        )
        _source, *field_path = field_errors[0]["loc"]
        parameter = next((key for key in field_path if isinstance(key, str)), None)
        is_openai_route = get_route_path(request.scope).startswith(f"{OPENAI_PREFIX}/")
        return make_error_response(400 if is_openai_route else 422, message, parameter=parameter)


def get_route_path(scope: Scope) -> str:
    """Return the path of `scope` without the prefix at which the application is mounted."""
    return scope["path"].removeprefix(scope.get("root_path", ""))
