"""The sentences of the training integrations."""

from .._core.words import Wording

say = Wording(
    {
        "question": (
            "Training went wrong at step {step}. What now?",
            "训练在第 {step} 步出现异常。如何处理？",
        ),
        "question_stuck": (
            "Training went wrong again at step {step}, after {count} rollbacks with no headway. "
            "What now?",
            "已回滚 {count} 次仍无进展，训练在第 {step} 步再次异常。如何处理？",
        ),
        "acted": (
            "Training went wrong at step {step}. Taken without waiting: {label}. {does}",
            "训练在第 {step} 步出现异常。未等待答复，已执行：{label}。{does}",
        ),
        "nan_weights": (
            "The model's weights or buffers hold a NaN or an infinity.",
            "模型的权重或缓冲区含有 NaN 或无穷大。",
        ),
        "roll_back": ("Roll back", "回滚"),
        "roll_back_does": (
            "Restores the state of step {step}, and goes on with the next batches.",
            "恢复到第 {step} 步的状态，并用后续批次继续训练。",
        ),
        "halve": ("Roll back and halve the learning rate", "回滚并将学习率减半"),
        "halve_does": (
            "The same, with lr_scale at {scale:g}.",
            "同上，并将 lr_scale 设为 {scale:g}。",
        ),
        "continue": ("Continue", "继续"),
        "continue_does": ("Keeps the weights as they are.", "保持当前权重不变。"),
        "stop": ("Save and stop", "保存并停止"),
        "stop_does": (
            "Saves the state of step {step}, and ends the training.",
            "保存第 {step} 步的状态，并结束训练。",
        ),
        "stop_unsaved": ("Stop", "停止"),
        "stop_unsaved_does": (
            "Ends the training. These weights are not saved.",
            "结束训练，不保存当前权重。",
        ),
        "why_roll_back": (
            "The snapshot is from before the trouble.",
            "该快照早于异常。",
        ),
        "no_rollback": ("A rollback is not possible: {why}.", "无法回滚：{why}。"),
        "no_snapshot": ("No snapshot was taken: {why}.", "未能创建快照：{why}。"),
        "unsupported": ("{what} cannot be restored safely", "{what} 无法安全恢复"),
        "none_old_enough": ("no snapshot is older than the trouble", "没有早于异常的快照"),
        "no_room": (
            "a snapshot of {size} MB is beyond the memory budget, and {folder} has too little room",
            "快照大小为 {size} MB，超出内存预算，且 {folder} 空间不足",
        ),
        "copy_failed": ("copying the state failed with {error}", "复制状态时出错：{error}"),
        "not_asked": (
            "The question could not be asked, so its default is taken: {error}",
            "无法提问，已采用默认选项：{error}",
        ),
        "rolled_back": (
            "Step {now}: {reason} Rolled back to the state of step {step}.",
            "第 {now} 步：{reason}已回滚到第 {step} 步的状态。",
        ),
        "restore_failed": (
            "The snapshot of step {step} could not be restored: {error}.",
            "无法恢复第 {step} 步的快照：{error}。",
        ),
        "stopped": (
            "Training stopped at step {step}. {saved}",
            "训练已在第 {step} 步停止。{saved}",
        ),
        "saved": (
            "The state of step {step} is saved in {path}.",
            "第 {step} 步的状态已保存到 {path}。",
        ),
        "saved_by_code": (
            "The state of step {step} was saved by your function.",
            "第 {step} 步的状态已由你的函数保存。",
        ),
        "not_saved": ("Saving failed with {error}.", "保存失败：{error}。"),
        "bad_not_saved": (
            "Nothing was saved, since the weights are bad.",
            "权重已损坏，因此未保存。",
        ),
        "checkpoint_held": (
            "No checkpoint is written while the weights hold a NaN.",
            "权重含有 NaN 期间不会写入检查点。",
        ),
        "bad_trials": (
            "The last {count} trials failed or diverged, up to trial {number}. Go on?",
            "最近 {count} 次试验均失败或发散（截至第 {number} 次）。是否继续？",
        ),
        "went_on": (
            "The last {count} trials failed or diverged, up to trial {number}. The study goes on.",
            "最近 {count} 次试验均失败或发散（截至第 {number} 次）。研究将继续。",
        ),
        "why_go_on": (
            "The sampler may yet find settings that work.",
            "采样器仍可能找到可用的参数。",
        ),
    }
)
