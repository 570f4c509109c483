"""One plain line for a fault of a server's or of the machine's."""

from minio.error import MinioException
from sqlalchemy.exc import DBAPIError, OperationalError
from urllib3.exceptions import HTTPError, MaxRetryError

from florada.steps.isolation import Crashed
from florada.steps.workspace import Workspace


def explain(error: Exception) -> str | None:
    """None for a fault of Florada's own."""
    if isinstance(error, Crashed):
        return f"the model crashed ({error}), and no frame is to blame: is there enough memory?"
    cause = _cause(error)
    # A server on a full disk fails in many ways, few of which say so.
    return cause and (Workspace().stack.full_disk() or cause)


def _cause(error: Exception) -> str | None:
    if isinstance(error, OSError):
        return ": ".join(map(str, filter(None, [error.strerror, error.filename]))) or str(error)
    if isinstance(error, DBAPIError):
        if isinstance(error, OperationalError) or error.connection_invalidated:
            return f"Postgres failed: {str(error.orig).splitlines()[0]}"
    elif isinstance(error, MaxRetryError):
        reason = error.reason and (error.reason.__cause__ or error.reason)
        return f"the object store at {error.pool.host}:{error.pool.port} failed: {reason}"
    elif isinstance(error, MinioException | HTTPError):
        return f"the object store failed: {getattr(error, 'message', None) or error}"
    return None
