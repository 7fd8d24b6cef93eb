"""What only the text chats say, in English and in Chinese."""

from ..feishu import words as shared

_WORDS = {
    "reply_or_id": (
        "Reply with your answer. If several questions are open, start with {id}.",
        "请直接回复你的回答。若有多个问题待答，请以 {id} 开头。",
    ),
    "reply_with_id": ("Reply with {id} and then your answer.", "请回复 {id}，后接你的回答。"),
    "no_answers": (
        "This group takes no answers, since nobody is on the allowlist.",
        "允许名单为空，因此本群不接受回答。",
    ),
    "anonymous": (
        "An anonymous message answers nothing. Use a button, or write as yourself.",
        "匿名消息不能作为回答。请点按钮，或以本人身份发送。",
    ),
    "which_id": (
        "Which question is that for? Start with its id: {ids}.",
        "这是在回答哪个问题？请以其编号开头：{ids}。",
    ),
}


def say(language: str, key: str, **values: object) -> str:
    """One of these words, else one of those that the cards use."""
    if key in _WORDS:
        return _WORDS[key][language == "zh"].format(**values)
    return shared.say(language, key, **values)
