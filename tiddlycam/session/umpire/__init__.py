"""The pocket umpire's part in a game: which winks a photograph shows, and the ruling that follows from it."""

from tiddlycam.session.umpire.ruling import ProposedRuling, propose

__all__ = ["ProposedRuling", "propose"]
