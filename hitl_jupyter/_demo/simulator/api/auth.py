"""Getting a token, asking who the bot is, and getting an app."""

from ..errors import ApiError
from ..model import Json
from ..scans import LIFETIME, POLL_INTERVAL
from .base import Endpoint, endpoint


class Token(Endpoint):
    @endpoint("token")
    def post(self) -> Json:
        body = self.json_body(10003)
        app = self.tenant.apps.get(str(body.get("app_id")))
        if app is None or not body.get("app_secret"):
            raise ApiError(10003)
        if body["app_secret"] != app.secret:
            raise ApiError(10014)
        token, seconds = self.tenant.tokens.issue(app)
        return {"code": 0, "msg": "ok", "tenant_access_token": token, "expire": seconds}


class BotInfo(Endpoint):
    @endpoint("bot")
    def get(self) -> Json:
        app = self.caller()
        bot = {"activate_status": 2, "app_name": app.name, "open_id": app.open_id}
        return {"code": 0, "msg": "ok", "bot": bot}


class Registration(Endpoint):
    @endpoint("registration")
    def post(self) -> Json:
        action = self._field("action")
        body: Json = {"error": "invalid_request"}
        if action == "init":
            body = {"supported_auth_methods": ["client_secret"]}
        elif action == "poll":
            body = self.service.scans.poll(self._field("device_code"))
        elif action == "begin":
            kind = (self._field("archetype"), self._field("auth_method"))
            if kind == ("PersonalAgent", "client_secret"):
                body = self._begin()
        if "error" in body:
            self.set_status(400)
        return body

    def _begin(self) -> Json:
        scan = self.service.scans.begin("open_id" in self._field("request_user_info").split())
        page = f"http://{self.request.host}/scan"
        return {
            "device_code": scan.device_code,
            "user_code": scan.user_code,
            "verification_uri": page,
            "verification_uri_complete": f"{page}?user_code={scan.user_code}",
            "interval": POLL_INTERVAL,
            "expires_in": LIFETIME,
        }

    def _field(self, name: str) -> str:
        return self.get_body_argument(name, "")
