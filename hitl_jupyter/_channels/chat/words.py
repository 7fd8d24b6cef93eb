"""What the chats say, in English and in Chinese."""

from ..._core import words as shared

_WORDS = {
    "reply_or_id": (
        "Reply with your answer. If several questions are open, start with {id}.",
        "请直接回复你的回答。若有多个问题待答，请以 {id} 开头。",
    ),
    "reply_with_id": ("Reply with {id} and then your answer.", "请回复 {id}，后接你的回答。"),
    "answer_elsewhere": (
        "Replies here are not read. Answer in the notebook, or run: {command}",
        "此处的回复不会被读取。请在 notebook 中回答，或运行：{command}",
    ),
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
    "keep_it": ("Keep the default", "保留默认值"),
    "more_options": (
        "{count} more options are not shown. Reply with a name to choose one.",
        "另有 {count} 个选项未显示，可直接回复其名称。",
    ),
    "private": (
        "This question is private: its details are only where it was asked.",
        "此问题为私密问题，详情仅在提问处显示。",
    ),
    "second_tap_for": ("Yes, I am sure: {label}", "是的，我确定：{label}"),
    "notice_info": ("Update", "进展"),
    "notice_success": ("Finished", "已完成"),
    "notice_warning": ("Warning", "警告"),
    "notice_error": ("Failed", "失败"),
    "type_more": (
        "Reply /more for 10 more minutes, or /stop to stop.",
        "回复 /more 再等 10 分钟，回复 /stop 停止。",
    ),
    "type_stop": ("Reply /stop to stop.", "回复 /stop 停止。"),
    "review_command": ("To review it, run: hitl review {id}", "如需复核，请运行：hitl review {id}"),
    "only_text": (
        "Only text and buttons are read here. Please type your answer.",
        "此处只读取文字和按钮，请输入你的回答。",
    ),
    "for_others": (
        "That mentions someone else, so it was not taken as an answer.",
        "这条消息提到了其他人，因此未被当作回答。",
    ),
    "command_received": ("Received.", "已收到。"),
    "not_served": (
        "Nothing takes that command now. The run may have ended.",
        "目前没有程序接收这条命令，运行可能已经结束。",
    ),
    "other_machine": (
        "That tap reached another machine. Please tap again.",
        "这次点击到达了另一台机器。请再点一次。",
    ),
}


say = shared.say.extended(_WORDS)
