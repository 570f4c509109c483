"""The page behind Airflow's login."""

from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.core_api.security import GetUserDep
from fastapi import HTTPException

from florada.web.app import create_app
from florada.web.visitor import Visitor


def identify(user: GetUserDep) -> Visitor:
    """Whoever may read DAGs may look, and whoever may edit them may write."""
    is_authorized = get_auth_manager().is_authorized_dag
    if not is_authorized(method="GET", user=user):
        raise HTTPException(403, "Your Airflow role cannot read DAGs, and so not this page.")
    return Visitor(user.get_name(), can_write=is_authorized(method="PUT", user=user))


app = create_app(identify)
