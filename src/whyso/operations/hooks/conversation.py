from whyso.operations.conversation import Conversation, forget_old, live

__all__ = ["Conversation", "forget_old", "live"]
