"""What only Feishu's cards and replies say, in English and in Chinese."""

from ..._channels.chat import words as shared

_WORDS = {
    # The card
    "running": ("running for {time}", "已运行 {time}"),
    "recommends": ("Recommended: {label}", "推荐：{label}"),
    "starred": ("{label} ★ Recommended", "{label} ★ 推荐"),
    "choose": ("Choose an option", "请选择一项"),
    "choose_any": ("Choose any options", "请选择若干项"),
    "send": ("Send", "发送"),
    "by_name": ("Reply with the name of your choice.", "请回复所选选项的名称。"),
    "by_then": ("by {time} ({wait} after asking)", "到 {time}（提问后 {wait}）仍"),
    "plan_private": (
        "With no answer {when}, the run goes on with its default, provisionally.",
        "若{when}无人回答，将暂用默认值继续运行。",
    ),
    "armed": (
        "Critical risk. Nothing has run yet: tap once more to go ahead.",
        "风险极高，目前尚未执行。如要继续，请再点一次。",
    ),
    "armed_typed": (
        "Critical risk. Nothing has run yet. To go ahead, reply: {phrase}",
        "风险极高，目前尚未执行。如要继续，请回复：{phrase}",
    ),
    "second_tap": ("Yes, I am sure", "是的，我确定"),
    "settled_at": ("Settled at {time}", "结束于 {time}"),
    "status_overturned": ("Overturned", "已改判"),
    "status_abandoned": ("Ended", "已结束"),
    "not_a_person": ("No person chose this", "非人工决定"),
    # Context
    "show_more": ("Show more", "展开更多"),
    "cut": ("[… {count} bytes cut …]", "[…… 已截去 {count} 字节 ……]"),
    "figure": ("Figure", "图"),
    "no_figure": ("A figure could not be sent.", "有一张图未能发送。"),
    "no_context": (
        "Some context is left out, since Feishu would not take it.",
        "部分上下文因飞书不接受而省略。",
    ),
    "no_text": (
        "Feishu refused this text. To read it, run: hitl pending",
        "飞书拒绝了这段文字。如需查看，请运行：hitl pending",
    ),
    # How to answer
    "or_type": (
        "Or type your answer in this chat. If several cards are open, quote this one.",
        "也可以直接在此回复。若有多张卡片待答，请引用本卡片。",
    ),
    "or_quote": (
        "Or quote this card and type your answer, or start it with {id}.",
        "也可以引用本卡片回复，或以 {id} 开头回复。",
    ),
    "type_it": (
        "Buttons cannot reach this run. Quote this card and type your answer.",
        "按钮暂时无法连到此次运行。请引用本卡片并输入回答。",
    ),
    "type_wait": ("A reply can take a few minutes to be read.", "回复可能需要几分钟才会被读取。"),
    "unreachable": (
        "Neither buttons nor replies in this chat can reach this run.",
        "按钮和此处的回复暂时都无法连到此次运行。",
    ),
    "no_allowlist": (
        "This group takes no answers, since nobody is on the allowlist. Set FEISHU_ALLOWED_USERS.",
        "允许名单为空，因此本群不接受回答。请设置 FEISHU_ALLOWED_USERS。",
    ),
    "one_way": ("This bot cannot hear replies.", "此机器人无法接收回复。"),
    "from_terminal": ("Where the run is, answer with: {command}", "请在运行所在处回答：{command}"),
    "from_inbox": (
        "Or write “DECISION: …” under {id} in the log folder's {run}/feedback_inbox.md.",
        "或在日志目录的 {run}/feedback_inbox.md 中 {id} 的标题下写入“DECISION: …”。",
    ),
    "review_here": (
        "Keep it or change it. A change does not undo what already ran.",
        "请保留或更改。更改不会撤销已经运行的部分。",
    ),
    "review_typed": (
        "To review it, quote this card and type the right answer, or run: hitl review {id}",
        "如需复核，请引用本卡片并输入正确的回答，或运行：hitl review {id}",
    ),
    "review_later": (
        "The run has stopped listening. To review this, run: hitl review {id}\n"
        "Or quote this card with the right answer: the next run on that machine to send "
        "a question here will read it.",
        "此次运行已不再监听。如需复核，请运行：hitl review {id}\n"
        "也可以引用本卡片回复正确的回答，该机器上下一个向这里提问的运行会读取它。",
    ),
    # Toasts and replies
    "relayed": (
        "Passed on to the machine that asked. The card changes once it is read.",
        "已转交给提问的机器，读取后卡片会更新。",
    ),
    "receipt": ("Passing on a tap for {id}.", "正在转交对 {id} 的点击。"),
    "not_relayed": (
        "That reached another machine and could not be passed on. Please tap again.",
        "这次点击到达了另一台机器，且未能转交。请再点一次。",
    ),
    "slow": (
        "The run has not responded yet. If the card does not change, tap again.",
        "运行尚未响应。若卡片没有变化，请再点一次。",
    ),
    "not_ours": ("That button is not one of hitl's.", "这不是 hitl 的按钮。"),
    "which": (
        "Which question is that for? Quote its card, or start with its id.",
        "这是在回答哪个问题？请引用对应的卡片，或以其编号开头。",
    ),
    "unchecked": (
        "That arrived late, and may have been recalled since. If it stands, send it again.",
        "这条消息到得较晚，可能已被撤回。若仍然有效，请再发一次。",
    ),
    "open_now": ("Open: {ids}.", "待答：{ids}。"),
}


say = shared.say.extended(_WORDS)
