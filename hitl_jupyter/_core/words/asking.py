"""What every surface says of a question, of its outcome and of a reply."""

WORDS = {
    # The question
    "needs_decision": ("Decision needed", "需要你做决定"),
    "needs_approval": ("Approval needed", "需要你批准"),
    "approve": ("Approve", "批准"),
    "deny": ("Deny", "拒绝"),
    "yes": ("Yes", "是"),
    "no": ("No", "否"),
    "recommended": ("Recommended", "推荐"),
    "why": ("Why “{label}”: {why}", "推荐“{label}”的理由：{why}"),
    "irreversible": ("Cannot be undone", "无法撤销"),
    "reversible": ("Reversible", "可撤销"),
    "severity_low": ("Minor", "次要"),
    "severity_critical": ("Critical", "紧急"),
    "risk_low": ("Low risk", "低风险"),
    "risk_medium": ("Medium risk", "中风险"),
    "risk_high": ("High risk", "高风险"),
    "risk_critical": ("Critical risk", "极高风险"),
    "extend": ("10 more minutes", "再等 10 分钟"),
    "stop": ("Stop", "停止"),
    "keep": ("Keep {label}", "保留 {label}"),
    "use": ("Use {label}", "使用 {label}"),
    "nothing": ("none", "无"),
    "withheld": ("a private option", "（私密选项）"),
    "run_cell": ("Run this cell?", "运行这个单元格吗？"),
    "once_corrected": (
        "On {time} you corrected “{text}”, which has this key, to “{label}”.",
        "你曾于 {time} 将同一键名的“{text}”改为“{label}”。",
    ),
    "used_default": (
        "While it was open, the run used the default, “{label}”.",
        "等待期间，运行使用了默认值“{label}”。",
    ),
    "why_corrected": (
        "you corrected this decision to it on {time}.",
        "你在 {time} 将此决定改为了它。",
    ),
    "previous": ("Last time: “{label}”, on {time}.", "上一次：“{label}”，{time}。"),
    "previous_provisional": (
        "Last time: “{label}”, provisionally, on {time}.",
        "上一次：“{label}”（暂定），{time}。",
    ),
    "secret_needed": ("{name} is needed, and is not set.", "需要 {name}，但尚未设置。"),
    "secret_local": (
        "Enter it in the notebook or terminal that asks. Never send it in a chat.",
        "请在提问的笔记本或终端中输入，切勿在聊天中发送。",
    ),
    "no_sender": (
        "That needs a known sender, and this chat does not tell who replies. "
        "Where the run is, answer with: {command}",
        "该回答需要确认身份，而此处无法确认回复者。请在运行所在处回答：{command}",
    ),
    "secret_given": ("It has been entered.", "已输入。"),
    "secret_pasted": (
        "That reply held a secret. The log masks it, but where you typed it does not: replace it.",
        "该回复含有密钥。日志中已隐去，但输入处仍可见：请更换该密钥。",
    ),
    # Notices and the inbox
    "digest": (
        "The run is asking too often for a card each. {count} questions had none. Their "
        "deadlines still hold: see hitl pending and hitl review. The latest:",
        "运行提问过于频繁，有 {count} 个问题未单独发送卡片。它们的期限仍然有效："
        "请查看 hitl pending 和 hitl review。最近的问题：",
    ),
    "long_streak": (
        "{count} questions in a row under “{prefix}” went unanswered. The run goes on with "
        "provisional choices: see hitl review.",
        "“{prefix}”下已连续 {count} 个问题无人回答。运行将继续使用暂定选择：请查看 hitl review。",
    ),
    "job_limit": (
        "The SLURM job ends too soon for ten more minutes.",
        "SLURM 作业即将结束，无法再延长十分钟。",
    ),
    "job_away": (
        "The job is not running. If it starts again, it takes this question up: answer it then.",
        "作业当前未在运行。若它重新启动，会继续等待此问题，请届时回答。",
    ),
    "notices_merged": (
        "Messages are coming too fast for a card each, so this one shows the latest.",
        "消息过于频繁，无法逐条发送，此卡片仅显示最新一条。",
    ),
    "job_ends": (
        "The wait was cut to {length}, since the SLURM job ends soon after.",
        "SLURM 作业即将结束，等待时间已缩短为 {length}。",
    ),
    "inbox_title": (
        "Type your answer after DECISION under its question, and save",
        "请在问题下方的 DECISION 后填写回答并保存",
    ),
    "inbox_loose": (
        "That line could be meant for another question. Fill in the line below, or write "
        "DECISION: {id} and your answer.",
        "那一行也可能是在回答别的问题。请填写下面这一行，或写 DECISION: {id} 加上你的回答。",
    ),
    "inbox_which": (
        "Several questions are open. Put the answer under the heading of the one it is for.",
        "有多个待答问题。请把回答写在对应问题的标题下。",
    ),
    # What silence will do
    "plan_default": (
        "With no answer {when}, the run goes on with “{label}”, provisionally.",
        "若{when}无人回答，将暂用“{label}”继续运行。",
    ),
    "plan_arena": (
        "With no answer {when}, the run goes on provisionally, with the safe option that a panel "
        "of models picks, or else “{label}”.",
        "若{when}无人回答，将暂用模型评审团选出的安全选项继续运行，否则暂用“{label}”。",
    ),
    "plan_block": ("With no answer {when}, the run stops.", "若{when}无人回答，运行将停止。"),
    "plan_skip": (
        "With no answer {when}, the cell is skipped and the run goes on.",
        "若{when}无人回答，将跳过此单元格并继续运行。",
    ),
    "plan_wait": ("The run waits until someone answers.", "运行将一直等待，直到有人回答。"),
    "by_time": ("by {time}", "到 {time} 仍"),
    "in_time": ("in {time}", " {time} 内"),
    "because_no_default": ("the question has no default", "该问题没有默认值"),
    "because_irreversible": ("the work cannot be undone", "该操作无法撤销"),
    "because_streak": ("too many choices in a row were provisional", "连续的暂定选择过多"),
    "because_block": ("its fallback is to block", "其后备策略为停止"),
    "streak": (
        "Too many choices in a row were provisional, so this one needs a person.",
        "连续的暂定选择过多，这一次必须由人来决定。",
    ),
    # Where it has gone
    "will_send": ("Follows you to {channel} if you are away.", "你离开后会发送到{channel}。"),
    "add_a_phone": (
        "To get questions on your phone when you are away, run: hitl setup",
        "想在离开时用手机接收提问，请运行：hitl setup",
    ),
    "sending": ("Sending to {channel}…", "正在发送到{channel}…"),
    "sent": ("Sent to {channel} at {time}.", "已于 {time} 发送到{channel}。"),
    "channel_failed": ("{channel}: {error}", "{channel}：{error}"),
    "channel_dialog": ("the notebook", "笔记本"),
    "channel_terminal": ("the terminal", "终端"),
    "channel_cli": ("the command line", "命令行"),
    "channel_inbox": ("the inbox file", "收件箱文件"),
    # How it ended
    "status_answered": ("Answered", "已回答"),
    "status_approved": ("Approved", "已批准"),
    "status_denied": ("Denied", "已拒绝"),
    "status_provisional": ("Provisional", "暂定"),
    "status_blocked": ("Blocked", "已阻止"),
    "status_cancelled": ("Cancelled", "已取消"),
    "status_replayed": ("Replayed", "已重放"),
    "status_scripted": ("Scripted", "脚本作答"),
    "status_pending": ("Pending", "待回答"),
    "status_abandoned": ("Abandoned", "已中断"),
    "by_person": ("by {who} in {channel}", "由 {who} 在{channel}中决定"),
    "by_someone": ("in {channel}", "在{channel}中决定"),
    "by_default": ("nobody answered, so the default was used", "无人回答，已使用默认值"),
    "by_correction": (
        "nobody answered, so your correction of {id} was used",
        "无人回答，已使用你对 {id} 的更正",
    ),
    "by_arena": ("nobody answered, so a panel of models chose", "无人回答，由模型评审团选择"),
    "by_script": ("from hitl.testing.answers", "来自 hitl.testing.answers"),
    "by_replay": ("from an earlier run's log", "来自之前运行的日志"),
    "by_nobody": ("nobody answered, and {because}", "无人回答，且{because}"),
    "by_interrupt": ("the run was interrupted or ended", "运行被中断或已结束"),
    "outcome": ("{status}: {label} ({how})", "{status}：{label}（{how}）"),
    "outcome_bare": ("{status} ({how})", "{status}（{how}）"),
    "confirmed": ("Confirmed afterwards: {label}.", "事后已确认：{label}。"),
    "confirmed_block": ("Confirmed afterwards: it was right to stop.", "事后已确认：应当停止。"),
    "overturned": (
        "Overturned afterwards to {label}. What already ran is not undone.",
        "事后已改为 {label}。已经运行的部分不会撤销。",
    ),
    "taken_later": (
        "Later runs will take it if they ask the same question and nobody answers.",
        "之后的运行再问同一问题且无人回答时，将采用它。",
    ),
    "taken_in_this_run": (
        "This run will take it if it asks the same question again and nobody answers.",
        "本次运行再问同一问题且无人回答时，将采用它。",
    ),
    "taken_by": ("A later question took the correction: {ids}.", "之后的提问已采用此更正：{ids}。"),
    "overturned_block": (
        "Overturned afterwards to {label}. Nothing has run: run it again, and answer it then.",
        "事后已改为 {label}。尚未执行任何操作：请重新运行并回答。",
    ),
    # Responses to a reply
    "late": ("Too late, so nothing ran. {outcome}", "为时已晚，未执行任何操作。{outcome}"),
    "abandoned": (
        "The run that asked this has ended, so nothing ran.",
        "提问的运行已经结束，未执行任何操作。",
    ),
    "unknown": ("No open question has that id.", "没有该编号的待答问题。"),
    "command_unknown": ("This run takes no /{name}.", "此次运行不接受 /{name}。"),
    "command_failed": ("/{name} failed: {error}", "/{name} 执行失败：{error}"),
    "duplicate": ("That reply was already counted.", "该回复已处理过。"),
    "refused": ("You are not on this run's allowlist.", "你不在此次运行的允许名单中。"),
    "forwarded": ("Passed on to the run that asked.", "已转交给提问的运行。"),
    "unsaved": (
        "The answer could not be logged, so it was not used: {error}",
        "回答无法写入日志，因此未被采用：{error}",
    ),
    "armed": (
        "This is a critical risk. Confirm once more, or reply: {phrase}",
        "此操作风险极高。请再确认一次，或回复：{phrase}",
    ),
    "hint_phrase": (
        "This is a critical risk. To go on, type: {phrase}",
        "此操作风险极高。如要继续，请输入：{phrase}",
    ),
    "hint_name_it": (
        "This question needs an answer that names it: use a button, quote it, or start with {id}.",
        "此问题的回答必须指明问题：请点按钮、引用它，或以 {id} 开头。",
    ),
    "hint_plain": (
        "Nothing was done: an approval, or a choice that cannot be undone, must stand alone, with "
        "no condition.",
        "未执行任何操作：批准或无法撤销的选择必须单独给出，不能附带条件。",
    ),
    "hint_long": (
        "That reply is over the limit of {most} characters.",
        "该回复超过了 {most} 个字符的上限。",
    ),
    "hint_private": (
        "The options are private. Answer with an option's name, or where the run is.",
        "选项是私密的。请回复选项的名称，或在运行所在处回答。",
    ),
    "inbox_two": (
        "There are two different answers, so neither counts. Give one below.",
        "出现了两个不同的回答，因此均未采用。请在下方给出一个回答。",
    ),
    "hint_confirm": ("Answer yes or no.", "请回答“是”或“否”。"),
    "hint_input": ("Answer with a value ({type}).", "请回答一个值（{type}）。"),
    "hint_one": ("Answer with one of: {options}.", "请从中选择一项：{options}。"),
    "hint_several": (
        "Answer with any of these, or “none”: {options}.",
        "请从中选择若干项，或回复“无”：{options}。",
    ),
    "hint_parse": ("“{text}” is not a valid {type}: {why}", "“{text}”不是有效的 {type}：{why}"),
}
