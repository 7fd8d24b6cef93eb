"""What the cards and responses about runs say, in English and in Chinese."""

from .._core import words as shared

_WORDS = {
    "ended_failed": ("{name} failed: {cause}.", "{name} 运行失败：{cause}。"),
    "ended_died": ("{name} died: {cause}.", "{name} 意外终止：{cause}。"),
    "ended_stopped": ("{name} has stopped: {cause}.", "{name} 已停止：{cause}。"),
    "ended_finished": (
        "{name}: The run has ended, after {length}.",
        "{name}：运行已结束，用时 {length}。",
    ),
    "cell_failed": (
        "Cell [{cell}] failed in {name}: {cause}.",
        "{name} 的单元格 [{cell}] 运行失败：{cause}。",
    ),
    "cell_died": (
        "{name} died in cell [{cell}]: {cause}.",
        "{name} 在单元格 [{cell}] 中意外终止：{cause}。",
    ),
    "of_rank": ("{name} (rank {rank})", "{name}（rank {rank}）"),
    "stalled": ("{name} has shown no sign of life for {length}.", "{name} 已有 {length}没有动静。"),
    "is_suspended": (
        "Its process is stopped, as by SIGSTOP or Ctrl-Z.",
        "其进程已被挂起（如 SIGSTOP 或 Ctrl-Z）。",
    ),
    "is_leaving": (
        "Its code has finished, but its process has not exited.",
        "其代码已运行完毕，但进程尚未退出。",
    ),
    "put_off": (
        "{name} is still quiet. You will hear again in {length}, unless it moves.",
        "{name} 仍无动静。若一直如此，{length}后会再次提醒。",
    ),
    "was_stalled": (
        "{name} was quiet for {length}. A later card has the news.",
        "{name} 曾有 {length}没有动静，最新情况见后续卡片。",
    ),
    "moved": ("{name} is moving again, after {length}.", "{name} 在停滞 {length}后已恢复运行。"),
    "heard_again": ("{name} is alive: its host is back.", "{name} 仍在运行：主机已恢复联系。"),
    "stuck_at": ("Where it is stuck", "卡住的位置"),
    "last_seen_at": ("Where it was last seen", "最后所在的位置"),
    "crashed_at": ("Where it crashed", "崩溃的位置"),
    "last_output": ("Its last output", "最后的输出"),
    "the_cell": ("Cell [{cell}]", "单元格 [{cell}]"),
    "progress": ("Progress", "进度"),
    "last_progress": ("Last progress", "最后的进度"),
    "step": ("step", "步数"),
    "time_left": ("time left", "剩余时间"),
    "knobs": ("Knobs", "可调参数"),
    "pause_ends": ("{name} goes on by itself at {time}.", "{name} 将于 {time} 自动继续。"),
    "is_stopping": ("{name} has been asked to stop.", "已要求 {name} 停止。"),
    "do_wait": ("Wait", "继续等待"),
    "do_interrupt": ("Interrupt", "中断"),
    "do_kill": ("Kill", "强制终止"),
    "do_pause": ("Pause", "暂停"),
    "do_extend": ("Pause 30 min more", "再暂停 30 分钟"),
    "do_resume": ("Resume", "继续"),
    "do_stop": ("Stop", "停止"),
    "do_status": ("Refresh", "刷新"),
    "sure": ("Yes, I am sure: {label}", "是的，我确定：{label}"),
    "sure_interrupt": (
        "Interrupt {name}, as Ctrl-C does? Confirm it below.",
        "要像 Ctrl-C 一样中断 {name} 吗？请在下方确认。",
    ),
    "sure_kill": (
        "Kill {name}? All that it has not saved is lost. Confirm it below.",
        "要强制终止 {name} 吗？未保存的内容将全部丢失。请在下方确认。",
    ),
    "sent_interrupt": (
        "{name} was interrupted. Code that is stuck outside Python may not notice.",
        "已向 {name} 发送中断。卡在 Python 之外的代码可能不会响应。",
    ),
    "sent_kill": ("{name} was killed.", "已强制终止 {name}。"),
    "sure_expired": (
        "That confirmation no longer holds, so nothing was done.",
        "该确认已失效，未执行任何操作。",
    ),
    "needs_a_person": (
        "This chat cannot tell who is writing, so it cannot end a run.",
        "此聊天无法确认发送者，因此不能终止运行。",
    ),
    "cannot_signal": ("{name} cannot be reached from here.", "无法从此处向 {name} 发送信号。"),
    "will_wait": ("Waiting for {name}.", "继续等待 {name}。"),
    "not_stalled": ("{name} is not stalled.", "{name} 没有卡住。"),
    "no_runs": ("Nothing is running on {host}.", "{host} 上没有正在运行的任务。"),
    "no_such_run": (
        "No live run is named {name!r}. These are running: {names}.",
        "没有名为 {name!r} 的运行。正在运行的有：{names}。",
    ),
    "has_ended": ("That run has ended, so nothing was done.", "该运行已结束，未执行任何操作。"),
    "has_ended_since": ("This run has ended since.", "该运行此后已结束。"),
    "came_late": (
        "/{name} took over 10 minutes to arrive, so nothing was done. Please send it again.",
        "/{name} 超过 10 分钟才送达，未执行任何操作。如仍需要，请重新发送。",
    ),
    "too_old": (
        "That command is older than the run, so nothing was done.",
        "该命令早于此次运行，未执行任何操作。",
    ),
    "which_run": ("Which run is {command} for?", "{command} 是针对哪个运行的？"),
    "set_how": (
        "Give a knob and a value, as in: set lr 5e-5. The knobs of {run}: {names}.",
        "请给出参数名和值，例如：set lr 5e-5。{run} 的可调参数：{names}。",
    ),
    "no_knobs": (
        "{run} has no knobs. Its code declares them with hitl.knob().",
        "{run} 没有可调参数。需在代码中用 hitl.knob() 声明。",
    ),
    "no_such_knob": (
        "There is no knob {name!r}. The knobs: {names}.",
        "没有名为 {name!r} 的参数。可调参数：{names}。",
    ),
    "bad_value": (
        "{name} must be {fits}. It is unchanged.",
        "{name} 的取值范围：{fits}。未作更改。",
    ),
    "cannot_pause": (
        "It pauses only inside hitl.progress(), which it has not called.",
        "只能在 hitl.progress() 中暂停，而代码尚未调用它。",
    ),
    "cannot_stop": (
        "{run} never calls hitl.should_stop(), so it can only be interrupted.",
        "{run} 没有调用 hitl.should_stop()，因此只能中断。",
    ),
    "not_paused": ("It is not paused.", "它没有处于暂停状态。"),
    "at_step": (" at step {step}", "在第 {step} 步"),
    "was_set": ("{name} changed from {old} to {new}{at}.", "{name} 已{at}从 {old} 改为 {new}。"),
    "was_paused": (
        "Paused{at}. It goes on by itself in {length}.",
        "已{at}暂停，{length}后自动继续。",
    ),
    "was_resumed": ("Resumed{at}.", "已{at}继续运行。"),
    "was_stopped": ("Asked to stop{at}.", "已{at}要求停止。"),
    "pause_ended": ("The pause has run out, and the run goes on.", "暂停时间已到，继续运行。"),
    "will_land": (
        "Received. It takes effect at the next step of {run}.",
        "已收到，将在 {run} 的下一步生效。",
    ),
    "too_late": ("The run ended first, so nothing changed.", "运行已先行结束，未作更改。"),
    "on_change_failed": (
        "{name} stays {value}, since its on_change raised {error}.",
        "{name} 的 on_change 抛出了 {error}，因此保持为 {value}。",
    ),
    "not_logged": ("The log cannot be written, so nothing changed.", "日志无法写入，未作更改。"),
    "ranks_silent": (
        "Not every rank responded, so nothing changed.",
        "并非所有 rank 都有响应，未作更改。",
    ),
    "ranks_differ": (
        "Nothing changed: some ranks have not called hitl.progress(), and all must.",
        "未作更改：所有 rank 都必须调用 hitl.progress()，但有的尚未调用。",
    ),
    "retry": (
        "{name} raised {error}, at attempt {attempt} of {of}. What now?",
        "{name} 在第 {attempt} 次尝试（共 {of} 次）时抛出了 {error}。如何处理？",
    ),
    "retry_again": ("Try again", "重试"),
    "retry_give_up": ("Give up", "放弃"),
    "night_runs": ("Runs", "运行"),
    "night_questions": ("Questions", "问题"),
    "night_reviews": ("To review", "待复核"),
    "night_more": ("For the other {count}, run: hitl review", "其余 {count} 个请运行：hitl review"),
    "night_keep": ("Keep {number}", "保留 {number}"),
    "night_change": ("Change {number}…", "更改 {number}…"),
    "night_keep_it": ("Keep it", "保留"),
    "night_other": (
        "For any other answer, run: hitl review {id}",
        "如需其他回答，请运行：hitl review {id}",
    ),
    "night_no_such": (
        "That is not among the night's decisions that await review.",
        "它不在昨夜待复核的决定之中。",
    ),
    "night_no_option": (
        "That is not offered here. To see what is, send: /review {id}",
        "此处不提供该选项。如需查看选项，请发送：/review {id}",
    ),
    "no_questions": ("No question is open.", "没有待回答的问题。"),
    "await_review": ("Decisions that await review: {count}.", "待复核的决定：{count} 个。"),
    "and_more": ("… and {count} more.", "……另有 {count} 个。"),
    "help": (
        "/status shows each live run.\n"
        "/set lr 5e-5 changes a knob.\n"
        "/pause holds a run for 30 minutes, and /resume lets it go on.\n"
        "/stop asks it to stop. While a question is open, it stops that question.\n"
        "/interrupt and /kill end it, once you have confirmed.\n"
        "/pending lists the open questions.\n"
        "With several runs, add a run's name, or quote its card.",
        "/status 显示每个正在运行的任务。\n"
        "/set lr 5e-5 修改参数。\n"
        "/pause 暂停 30 分钟，/resume 继续运行。\n"
        "/stop 要求停止。有问题待答时，它会停止该问题。\n"
        "/interrupt 和 /kill 在你确认后终止运行。\n"
        "/pending 列出待回答的问题。\n"
        "有多个运行时，请加上运行的名称，或引用其卡片。",
    ),
}

say = shared.say.extended(_WORDS)
