"""tiddlycam review"""

from tiddlycam.cli.options import Host, Port


def review(host: Host = "127.0.0.1", port: Port = 8451) -> None:
    """Browse, correct and share saved matches in a browser."""
    from tiddlycam.record.library.matches import Library
    from tiddlycam.session.score_recording import score_recording
    from tiddlycam.vision.piles import read_close_up
    from tiddlycam.web.access import is_loopback
    from tiddlycam.web.app import create_app
    from tiddlycam.web.serve import serve

    app = create_app(Library(), score_upload=score_recording, keyless=is_loopback(host), read_close_up=read_close_up)
    serve(app, host, port)
