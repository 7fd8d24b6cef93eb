"""Feishu and Lark: an app that sends cards and hears answers, and a one-way custom bot."""
