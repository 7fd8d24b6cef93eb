"""One-scan app registration: a device-code flow that ends in a new app."""

import base64
import gzip
import json
import zlib
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from .model import FULL, TEMPLATE, Access, App, Json
from .tenant import Tenant

LIFETIME = 600
POLL_INTERVAL = 1  # the service's usual 5 s would only slow demos and tests down


@dataclass
class Scan:
    device_code: str
    user_code: str
    expires: float
    wants_open_id: bool
    denied: bool = False
    app: App | None = None
    user: str = ""
    brand: str = "feishu"
    brand_told: bool = False


@dataclass
class Request(Access):
    """What a link asks for. Only the link carries it: the client never sends it to the service."""

    scan: Scan
    name: str
    amends: App | None


class Scans:
    def __init__(self, tenant: Tenant) -> None:
        self._tenant = tenant
        self._scans: dict[str, Scan] = {}

    def begin(self, wants_open_id: bool) -> Scan:
        tenant = self._tenant
        expires = tenant.clock() + LIFETIME
        scan = Scan(tenant.new_id(""), tenant.new_id("", 8).upper(), expires, wants_open_id)
        self._scans[scan.device_code] = scan
        return scan

    def pending(self) -> list[Scan]:
        now, scans = self._tenant.clock(), list(self._scans.values())
        return [s for s in scans if not (s.app or s.denied) and now < s.expires]

    def poll(self, device_code: str) -> Json:
        scan = self._scans.get(device_code)
        if scan is None:
            return {"error": "invalid_grant"}
        if scan.denied:
            return {"error": "access_denied"}
        if self._tenant.clock() >= scan.expires:
            return {"error": "expired_token"}
        if scan.app is None:
            return {"error": "authorization_pending"}
        if scan.brand == "lark" and not scan.brand_told:
            # The Feishu host only points to Lark's, where the next poll gets the app.
            scan.brand_told = True
            return {"error": "authorization_pending", "user_info": {"tenant_brand": "lark"}}
        granted: Json = {"client_id": scan.app.app_id, "client_secret": scan.app.secret}
        if scan.wants_open_id:
            granted["user_info"] = {"open_id": scan.user, "tenant_brand": scan.brand}
        return granted

    def read(self, link: str) -> Request:
        query = dict(parse_qsl(urlsplit(link).query))
        scan = next((s for s in self.pending() if s.user_code == query.get("user_code")), None)
        if scan is None:
            raise ValueError("This link has expired, or has been used.")
        amends = self._tenant.apps.get(query.get("clientID", ""))
        name = amends.name if amends else query.get("name", "New bot")
        request = Request(scan, name, amends)
        try:
            addons = _decode(query["addons"]) if "addons" in query else {}
            # Unknown scope names are dropped without a word.
            request.scopes |= FULL.scopes & set(addons.get("scopes", {}).get("tenant", []))
            request.events |= set(addons.get("events", {}).get("items", {}).get("tenant", []))
            request.callbacks |= set(addons.get("callbacks", {}).get("items", []))
        except (ValueError, OSError, EOFError, zlib.error, AttributeError, TypeError) as error:
            raise ValueError("The link's addons are malformed.") from error
        if addons.get("preset") is not False:
            request.extend(TEMPLATE)
        return request

    def approve(self, request: Request, user: str, brand: str) -> App:
        app = request.amends or self._tenant.add_app(request.name)
        app.extend(request)
        self._tenant.direct_chat(app, user)
        request.scan.app, request.scan.user, request.scan.brand = app, user, brand
        return app


def _decode(addons: str) -> Json:
    if set(addons) & set("+/="):
        raise ValueError("not unpadded base64url")
    packed = base64.urlsafe_b64decode(addons + "=" * (-len(addons) % 4))
    return dict(json.loads(gzip.decompress(packed)))
