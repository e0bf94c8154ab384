"""Chats. An item is one message, and its sender and time are columns."""
