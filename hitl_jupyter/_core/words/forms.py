"""What is said of forms, series, approvers and answers that are used again."""

WORDS = {
    # Bounds and forms
    "hint_bounds": ("“{text}” is not {allowed}.", "“{text}”不是{allowed}。"),
    "as_given": ("the values as given", "原有的值"),
    "fixed": ("cannot be edited", "不可修改"),
    "bounds_any": ("a value", "一个值"),
    "bounds_list": ("a list, each item {item}", "列表，每项为{item}"),
    "bounds_optional": ("{allowed}, or None", "{allowed}，或 None"),
    "hint_form": (
        "Give the changes as name=value, with quotes around a value that has spaces. "
        "To change nothing: keep",
        "请以 名称=值 的形式给出修改，含空格的值请加引号。不作修改请回复：保留",
    ),
    "form_refused": ("Nothing was changed. {why}", "未作任何修改。{why}"),
    "field_bad": ("{name}: “{text}” is not {allowed}.", "{name}：“{text}”不是{allowed}。"),
    "field_commas": (
        "{name}: “{text}” can be read in two ways. Put no comma within a number, and a space "
        "after each comma between two.",
        "{name}：“{text}”有两种读法。数字内部请勿加逗号，数字之间的逗号后请加空格。",
    ),
    "field_unfit": (
        "{name}: “{text}” does not fit a {type}.",
        "{name}：“{text}”不是有效的 {type}。",
    ),
    "field_unknown": (
        "There is no field “{name}”. The nearest: {names}.",
        "没有名为“{name}”的字段。最接近的是：{names}。",
    ),
    "field_fixed": ("{name} cannot be edited.", "{name} 不可修改。"),
    "field_twice": ("{name} is given twice.", "{name} 给出了两次。"),
    "field_none": (
        '{name}: write None for no value, or "{text}" in quotes for the word.',
        '{name}：空值请写 None；若指这个词，请加引号写作 "{text}"。',
    ),
    "more_fields": (
        "{count} more fields are not shown. To change one, reply with name=value.",
        "另有 {count} 个字段未显示，可回复 名称=值 进行修改。",
    ),
    # A series
    "progress": ("{done} of {total} done", "已完成 {done}/{total}"),
    "skip": ("Skip", "跳过"),
    "skipped": ("skipped", "已跳过"),
    "status_back": ("Went back", "已返回上一项"),
    "series_keys": (
        "Click here or press Alt+H. Then a digit labels, S skips and Backspace goes back.",
        "点击此处或按 Alt+H 后：数字键标注，S 跳过，退格键返回上一项。",
    ),
    "type_series": (
        "Reply /skip to skip this item, or /back to undo the last label.",
        "回复 /skip 跳过此项，回复 /back 撤销上一个标注。",
    ),
    "plan_series": (
        "With no label {when}, the items that are left take their defaults, provisionally.",
        "若{when}无人标注，其余各项将暂用默认值。",
    ),
    "series_labelled": ("{count} of {total} labelled", "已标注 {count}/{total}"),
    "series_skipped": ("{count} skipped", "跳过 {count} 项"),
    "series_left": ("{count} left to their defaults", "{count} 项暂用默认值"),
    "show_failed": (
        "This item cannot be shown, and can be skipped. {error}",
        "无法显示此项，可以跳过。{error}",
    ),
    "hint_series": (
        "A series has no single answer. To label the rest, call label again with the same key.",
        "系列标注没有单一的答案。如需标注其余各项，请用同一键名再次调用 label。",
    ),
    "not_offered": ("This question does not offer that.", "此问题不提供该操作。"),
    # Approvers
    "awaited": ("Only {who} can approve this, in the chat.", "只有 {who} 能在聊天中批准。"),
    "or": (" or ", " 或 "),
    # Answers that are used again
    "same": ("Same for the rest of this run", "本次运行后续均照此处理"),
    "same_as": ("Same for the rest of this run: {label}", "本次运行后续均照此处理：{label}"),
    "type_same": ("{offer}. For that, reply /same.", "{offer}。如需如此，请回复 /same。"),
    "standing": (
        "It holds for the rest of the run. To be asked again: hitl review {id} --ask-again",
        "此回答在本次运行后续均有效。如需恢复提问：hitl review {id} --ask-again",
    ),
    "again": ("Ask me again", "恢复提问"),
    "taken_back": ("The run will ask this again.", "运行将恢复此提问。"),
    "by_repeat": ("the same for the rest of this run", "本次运行后续均照此处理"),
    "by_resume": ("as a person answered earlier", "沿用此前的人工回答"),
    "report_by_repeat": ("repeated, as a person asked", "按要求沿用"),
    "report_by_resume": ("taken from a person's earlier answer", "沿用此前的人工回答"),
    "confirm_all": ("Confirm all {count}", "全部确认（{count} 个）"),
}
