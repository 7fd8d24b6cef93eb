"""What the guard says, in English and in Chinese. The rules carry their own words."""

from .._core import words as shared

_WORDS = {
    "question": ("This cell {what}. Run it?", "此单元格会{what}。要运行吗？"),
    "question_now": (
        "The running cell now {what}. Go on?",
        "正在运行的单元格即将{what}。要继续吗？",
    ),
    "loop_title": (
        "This is in a loop. Approving also covers, for that loop:",
        "此操作位于循环中。批准后，该循环还可处理：",
    ),
    "once": ("Approve only this one", "仅批准这一项"),
    "whole_loop": ("Approve for the whole loop", "批准整个循环"),
    "whole_loop_means": (
        "Does not ask again when this loop {what}, whatever the command.",
        "此循环再次{what}时，无论命令是什么，都不再询问。",
    ),
    "went_on": (
        "The code caught this, and went on without that step: {error}",
        "代码捕获了以下异常，跳过该步骤后继续运行：{error}",
    ),
    "and": (" and ", "并"),
    "comma": (", ", "、"),
    "more_kinds": ("does more", "执行其他操作"),
    "production": (
        "PRODUCTION: this runs against a live environment.",
        "生产环境：此操作将作用于线上环境。",
    ),
    "changed": (
        "The code's targets changed while the last question waited, so it is asked again.",
        "等待期间目标已发生变化，因此需要重新确认。",
    ),
    "outdated": (
        "Its targets had changed, so it did not run on this approval.",
        "目标已发生变化，因此没有依据此次批准运行。",
    ),
    "line": ("Line {line}: {what}", "第 {line} 行：{what}"),
    "line_via": ("Line {line}, in {via}: {what}", "第 {line} 行（{via} 中）：{what}"),
    "note": ("{title} (a note only)", "{title}（仅提示）"),
    "more_findings": ("Also", "此外"),
    "code": ("The code", "代码"),
    "all_targets": ("More targets", "更多目标"),
    "shell": ("The shell gets: {command}", "Shell 实际收到：{command}"),
    "more": ("… and {count} more", "…… 另有 {count} 项"),
    "more_at_least": ("… and at least {count} more", "…… 至少另有 {count} 项"),
    "one_file": ("1 file, {size}", "1 个文件，{size}"),
    "files": ("{count} files, {size}", "{count} 个文件，{size}"),
    "at_least": ("At least {count} files, at least {size}", "至少 {count} 个文件，至少 {size}"),
    "too_many": (
        "There are too many files to search in time; some may match.",
        "文件过多，来不及查完；可能有匹配的文件。",
    ),
    "age": ("; changed {newest}", "；修改于 {newest}"),
    "ages": ("; oldest {oldest}, newest {newest}", "；最早 {oldest}，最新 {newest}"),
    "some": (
        "The code may pick only some of these, which cannot be told without running it.",
        "代码可能只处理其中一部分，不运行无法确定。",
    ),
    "link": ("{path} (a link to {to})", "{path}（链接到 {to}）"),
    "missing": ("Not there now: {paths}", "目前不存在：{paths}"),
    "unresolved": (
        "Could not be resolved without running the code: {paths}",
        "不运行代码无法确定：{paths}",
    ),
    "unknown_target": (
        "Its target could not be resolved without running the code.",
        "不运行代码无法确定其目标。",
    ),
    "unexpanded": (
        "IPython cannot evaluate “{name}”, so it expands nothing on this line.",
        "IPython 无法求值“{name}”，因此这一行不会做任何展开。",
    ),
    "unset": (
        "${name} is not set in the shell, so it is empty.",
        "Shell 中未设置 ${name}，其值为空。",
    ),
    "cd": (
        "There is no folder {name}, so cd fails and this runs in the folder before it.",
        "目录 {name} 不存在，cd 会失败，命令将在原目录中执行。",
    ),
    "no_rule": (
        "The comment allows “{name}”, but there is no such rule.",
        "注释中允许了“{name}”，但没有这条规则。",
    ),
    "diff": ("Changes to {path}", "{path} 的改动"),
    "no_change": ("The content is the same.", "内容没有变化。"),
    "no_diff": ("It is too large, or not text, to compare.", "文件过大或不是文本，无法比较。"),
    "problem": ("Line {line} could not be checked: {reason}", "第 {line} 行无法检查：{reason}"),
    "failed": ("The scanner failed: {name}.", "扫描器出错：{name}。"),
    "too_long": (
        "It is too long or too deeply nested to follow.",
        "代码过长或嵌套过深，无法分析。",
    ),
    "bad_shell": ("The shell command could not be parsed.", "无法解析这条 Shell 命令。"),
    "no_preview": ("Its targets could not be listed: {error}", "无法列出其目标：{error}"),
    "impact": ("Impact", "影响"),
    "rollback": ("How to undo it", "回滚方法"),
    "dry_run": ("Dry run", "试运行"),
    "dry_run_silent": ("It gave no output.", "没有输出。"),
    "dry_run_failed": ("The dry run failed: {error}", "试运行失败：{error}"),
    "backup": ("Back up, then run", "先备份，再运行"),
    "backup_title": ("A backup would copy", "备份将复制"),
    "uncovered": ("The backup does not cover all of: {paths}", "备份未完全包含：{paths}"),
    "unsure": (
        "There are too many files to list in time. The backup may not cover all of: {paths}",
        "文件过多，来不及列完。备份可能未完全包含：{paths}",
    ),
    "backup_copies": ("Copies {paths} first.", "先复制 {paths}。"),
    "backup_targets": ("Copies the files shown here first.", "先复制此处列出的文件。"),
    "backup_later": (
        "There is no file to back up yet. A backup is offered when the cell reaches one.",
        "目前没有可备份的文件。单元格处理到具体文件时会再提供备份。",
    ),
    "backup_calls": ("Calls {name} first.", "先调用 {name}。"),
    "backup_failed": ("The backup failed, so nothing ran.", "备份失败，因此没有运行。"),
    "backup_failed_why": (
        "The backup failed, so nothing ran: {cause}.",
        "备份失败，因此没有运行：{cause}。",
    ),
    "backed_up": ("Backed up to {path}", "已备份到 {path}"),
    "to_restore": ("To restore it: {command}", "恢复命令：{command}"),
    "always": ("Always allow {rules} here", "在此始终允许 {rules}"),
    "always_means": (
        "Runs it, and stops asking in {folder}. To undo: %hitl allowed --revoke {rule}",
        "运行，且在 {folder} 中不再询问。撤销：%hitl allowed --revoke {rule}",
    ),
    "notice": ("line {line} {what} [{rule}, {risk}]", "第 {line} 行{what} [{rule}, {risk}]"),
    "granted": ("always allowed here", "已在此始终允许"),
    "skipped": ("Skipped: {reason}", "已跳过：{reason}"),
    "rest_skipped": ("The rest of this cell was skipped.", "已跳过此单元格的其余部分。"),
}


say = shared.say.extended(_WORDS)
