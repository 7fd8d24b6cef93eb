"""What the dialog, the review, the log and the report say."""

WORDS = {
    # The dialog
    "submit": ("Submit", "提交"),
    "confirm": ("Confirm", "确认"),
    "back": ("Back", "返回"),
    "other": ("Something else", "其他"),
    "your_answer": ("Your answer", "你的回答"),
    "filter": ("Filter options", "筛选选项"),
    "minimise": ("Minimise", "收起"),
    "expand": ("Expand", "展开"),
    "shortcut": ("Press Alt+H to answer.", "按 Alt+H 作答。"),
    "from_terminal": ("From a terminal:", "也可在终端中回答："),
    "no_response": (
        "The kernel has not responded. It may be busy in native code, or gone.",
        "内核没有响应。它可能正忙于原生代码，或已退出。",
    ),
    # The review
    "confirm_block": ("Confirm the stop", "确认停止"),
    "review_title": ("Review", "复核"),
    "awaiting": ("{count} decisions await your review.", "有 {count} 个决定等待你复核。"),
    "awaiting_one": ("1 decision awaits your review.", "有 1 个决定等待你复核。"),
    "awaiting_none": ("Nothing awaits your review.", "没有需要复核的决定。"),
    "review_more": ("{count} more are not shown here.", "另有 {count} 个未在此显示。"),
    "review_how": (
        "To judge one: hitl review {id} --confirm, or --overturn VALUE",
        "复核命令：hitl review {id} --confirm，或 --overturn 新的值",
    ),
    "overturn": ("Overturn", "推翻"),
    "should_be": ("It should have been:", "应当是："),
    "note": ("Note (optional)", "备注（可选）"),
    "close": ("Close", "关闭"),
    "context": ("Context", "上下文"),
    "opinions": ("The panel's opinions", "评审团意见"),
    "not_sent": ("Not sent to a phone.", "未发送到手机。"),
    "arena_said": ("Arena: {summary}", "模型评审团：{summary}"),
    "rerun": ("Run these cells again:", "请重新运行这些单元格："),
    "rerun_asks": ("asks it", "在此提问"),
    "rerun_uses": ("uses {names}", "用到 {names}"),
    "rerun_others": (
        "Later cells that seem not to depend on it: {count}.",
        "之后运行的单元格中，有 {count} 个似乎不依赖它。",
    ),
    "estimate": (
        "This is an estimate from the source, which cannot see files or hidden state.",
        "这是根据源代码做的估计，无法察觉文件或隐藏状态。",
    ),
    "rerun_unknown": (
        "No cells were recorded for it. Anything that ran after it may rest on it.",
        "没有相关的单元格记录。之后运行的任何内容都可能依赖它。",
    ),
}
