"""An app written with lark-oapi, the official SDK. It prints what it sees, one JSON line each.

Run by test_official_sdk.py, in the environment that has the SDK.
"""

import io
import json
import os
import sys

import lark_oapi as lark
from lark_oapi.api.im import v1 as im
from lark_oapi.event.callback.model.p2_card_action_trigger import P2CardActionTriggerResponse

DOMAIN, LARK_DOMAIN, CARD, IMAGE = sys.argv[1:]


def report(**seen):
    os.write(1, json.dumps(seen).encode() + b"\n")


def build(kind, **fields):
    builder = kind.builder()
    for name, value in fields.items():
        getattr(builder, name)(value)
    return builder.build()


def data(response):
    assert response.success(), (response.code, response.msg)
    return getattr(response, "data", None)


def use_the_api(api, user):
    image = io.BytesIO(bytes.fromhex(IMAGE))
    body = build(im.CreateImageRequestBody, image_type="message", image=image)
    key = data(api.image.create(build(im.CreateImageRequest, request_body=body))).image_key

    body = build(im.CreateMessageRequestBody, receive_id=user, msg_type="interactive", content=CARD)
    request = build(im.CreateMessageRequest, receive_id_type="open_id", request_body=body)
    sent = data(api.message.create(request))
    target = {"message_id": sent.message_id}

    body = build(im.PatchMessageRequestBody, content=CARD.replace("first", "second"))
    data(api.message.patch(build(im.PatchMessageRequest, **target, request_body=body)))

    body = build(im.ReplyMessageRequestBody, msg_type="text", content='{"text":"receipt"}')
    data(api.message.reply(build(im.ReplyMessageRequest, **target, request_body=body)))

    body = build(im.UrgentReceivers, user_id_list=[user])
    request = build(im.UrgentAppMessageRequest, **target, user_id_type="open_id", request_body=body)
    data(api.message.urgent_app(request))

    request = build(im.ListMessageRequest, container_id_type="chat", container_id=sent.chat_id)
    items = data(api.message.list(request)).items
    report(image=key, listed=[[each.msg_type, each.parent_id, each.sender.id] for each in items])


def on_tap(tap):
    content = f"{tap.event.action.value['choice']} by {tap.event.operator.open_id}"
    return P2CardActionTriggerResponse({"toast": {"type": "success", "content": content}})


def on_message(received):
    message, sender = received.event.message, received.event.sender.sender_id.open_id
    report(content=json.loads(message.content), parent=message.parent_id, sender=sender)


def main():
    app = lark.register_app(
        on_qr_code=lambda code: report(link=code["url"]),
        domain=DOMAIN,
        lark_domain=LARK_DOMAIN,
        addons={"scopes": {"tenant": ["im:message.urgent"]}},
    )
    app_id, secret = app["client_id"], app["client_secret"]
    client = build(lark.Client, app_id=app_id, app_secret=secret, domain=DOMAIN)
    use_the_api(client.im.v1, app["user_info"]["open_id"])

    handler = lark.EventDispatcherHandler.builder("", "")
    handler.register_p2_card_action_trigger(on_tap).register_p2_im_message_receive_v1(on_message)
    lark.ws.Client(app_id, secret, lark.LogLevel.ERROR, handler.build(), DOMAIN).start()


if __name__ == "__main__":
    main()
