"""The chat engine: what every two-way chat has in common.

A transport subclasses `text_chat.TextChat`, or `base.Chat` if it draws for itself, and
`channel.ChatChannel` runs it.
"""
