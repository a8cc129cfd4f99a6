"""GET requests that are bounded in time and size, and that keep a login to its own server."""

import base64
import http.client
import urllib.error
import urllib.request
from urllib.parse import SplitResult, unquote, urlsplit

from brain_git.errors import BrainError
from brain_git.formats.sources import without_credentials
from brain_git.git import transport
from brain_git.git.repository import Repository
from brain_git.git.transport import Network, UnreachableError


def get(url: str, limit: int, repo: Repository) -> bytes:
    """One document of at most `limit` bytes."""
    data = Client(url, Network.of(repo), repo).get(without_credentials(url), limit)
    if len(data) > limit:
        problem = f"{without_credentials(url)} is over the limit of {limit:,} bytes"
        raise BrainError(problem, "check the address")
    return data


class Client:
    """Makes GET requests for one registry.

    The login and query of `address` go with each request to its server, and to no other.
    """

    def __init__(self, address: str, network: Network, repo: Repository) -> None:
        parts = _split(address)
        self._url = without_credentials(address)
        self._network = network
        self._repo = repo
        self._query = parts.query
        self._login = None
        if parts.username:
            self._login = unquote(parts.username), unquote(parts.password or "")

    def get(self, url: str, limit: int) -> bytes:
        """The body, cut one byte past `limit`."""
        is_ours = _split(url)[:2] == _split(self._url)[:2]
        hint = transport.NETWORK_HINT
        try:
            return self._read(url, limit, is_ours=is_ours)
        except urllib.error.HTTPError as error:
            error.close()
            if error.code == 401 and is_ours and not self._login:
                self._login = transport.login(self._url, self._repo)
                if self._login:
                    return self.get(url, limit)
            cause = f"HTTP {error.code}"
            if error.code in (401, 403):
                hint = transport.LOGIN_HINT
        except (ValueError, http.client.InvalidURL):
            cause = "that is no usable URL"
        except (OSError, http.client.HTTPException) as error:
            reason = getattr(error, "reason", error)
            if isinstance(reason, TimeoutError):
                raise transport.silence(url, self._network) from None
            cause = str(reason)
        raise UnreachableError(f"cannot fetch {without_credentials(url)}: {cause}", hint)

    def _read(self, url: str, limit: int, *, is_ours: bool) -> bytes:
        """Send one request. The login and the query go only to our own server."""
        signed = self._query and is_ours and "?" not in url
        request = urllib.request.Request(f"{url}?{self._query}" if signed else url)
        request.add_header("User-Agent", "git-brain")
        if self._login and is_ours:
            token = base64.b64encode(":".join(self._login).encode()).decode()
            request.add_unredirected_header("Authorization", f"Basic {token}")
        with urllib.request.urlopen(request, timeout=self._network.timeout) as response:
            data: bytes = response.read(limit + 1)
            if len(data) <= limit and getattr(response, "length", None):
                raise http.client.HTTPException("the answer was cut short")
        return data


def _split(url: str) -> SplitResult:
    """The parts of an http(s) URL. Raises for any other text."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and url.isprintable():
            return parts
    except ValueError:
        pass
    raise BrainError(f"{without_credentials(url)!r} is not an http(s) URL", "check the address")
