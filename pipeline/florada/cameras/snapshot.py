"""A live picture from a camera's HTTP address."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import httpx

from florada.cameras.logins import read_login, unlogged
from florada.errors import FloradaError
from florada.settings_values import CAMERA_LOGIN
from florada.vision.header import BadImage, read_header


class Snapshot:
    """A source with no past: it shows only what the camera sees now."""

    def __init__(
        self,
        address: str,
        login: str | None = None,
        deadline_seconds: float = 30,
        max_bytes: int = 50_000_000,
    ) -> None:
        """`login` names the variable that fills {user} and {password}, or answers a challenge."""
        self.address = address
        self.login = login
        self.variable = login or CAMERA_LOGIN
        self.deadline_seconds = deadline_seconds
        self.max_bytes = max_bytes

    def fetch(self) -> bytes:
        """One whole picture within the deadline, or a FloradaError that holds no password."""
        # Only cancelling ends an answer that trickles in, and the caller may run a loop already.
        with ThreadPoolExecutor(1) as thread:
            outcome = thread.submit(asyncio.run, self._attempt()).result()
        # Raised out here, the error has no chain of causes that quote the filled-in address.
        if isinstance(outcome, str):
            raise FloradaError(f"no picture from {self.address.partition('?')[0]}: {outcome}")
        return outcome

    async def _attempt(self) -> bytes | str:
        """The picture, or why there is none."""
        try:
            async with asyncio.timeout(self.deadline_seconds):
                with unlogged():
                    picture = await self._download()
            read_header(picture)
        except TimeoutError:
            return f"it took over {self.deadline_seconds:g} seconds; check the camera's connection"
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, KeyError) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                return "its certificate is not trusted; name it in SSL_CERT_FILE"
            return f"{type(error).__name__}; check the address, and that the camera is on"
        except BadImage:
            return f"its answer is not a whole image; check the address and {self.variable}"
        except FloradaError as error:
            return str(error)
        return picture

    async def _download(self) -> bytes:
        address = self.address
        in_address = "{user}" in address or "{password}" in address
        login = read_login(self.variable, required=in_address or bool(self.login))
        for placeholder, value in zip(("{user}", "{password}"), login or (), strict=False):
            address = address.replace(placeholder, quote(value, safe=""))
        async with httpx.AsyncClient(
            timeout=None, follow_redirects=True, headers={"Accept-Encoding": "identity"}
        ) as client:
            # The camera is asked first, so that one that speaks digest never gets a plain password.
            async with client.stream("GET", address) as response:
                if response.status_code != 401 or not login:
                    return await self._body(response)
            challenge = response.headers.get("WWW-Authenticate", "").lower()
            scheme = httpx.DigestAuth if "digest " in challenge else httpx.BasicAuth
            same_host = response.url.host == httpx.URL(address).host
            target = response.url if same_host else address
            async with client.stream("GET", target, auth=scheme(*login)) as response:
                return await self._body(response)

    async def _body(self, response: httpx.Response) -> bytes:
        if response.status_code in (401, 403):
            raise FloradaError(f"it wants another login; set {self.variable} to user:password")
        if not response.is_success:
            raise FloradaError(f"it answered HTTP {response.status_code}; check the address")
        if response.headers.get("Content-Type", "").lower().startswith(("multipart/", "video/")):
            raise FloradaError("it sends video; set source to its address for a still picture")
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > self.max_bytes:
                raise FloradaError(
                    f"it sent over {self.max_bytes / 1e6:g} MB; set the camera to send JPEG stills"
                )
        return bytes(body)
