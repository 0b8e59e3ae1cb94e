"""The one HTML page, which a script fills according to the address."""

from __future__ import annotations

from fastapi.responses import HTMLResponse

_SHARED_STYLES = ("/static/style/base.css", "/static/style/parts.css")
_PAGE = """<!doctype html>
<html lang="en-GB">
  <head>
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover" />
    <meta name="theme-color" content="#0d1412" />
    <title>TiddlyCam</title>
    <link rel="icon" href="/static/icon.svg" />
    {styles}
    <script type="module" src="{script}"></script>
  </head>
  <body>
    <header id="top"></header>
    <main id="page"><noscript>TiddlyCam's pages need JavaScript.</noscript></main>
    <div id="toasts" role="status"></div>
  </body>
</html>
"""


def shell(script: str, *styles: str) -> HTMLResponse:
    links = "".join(f'<link rel="stylesheet" href="{each}" />' for each in (*_SHARED_STYLES, *styles))
    return HTMLResponse(_PAGE.format(script=script, styles=links))
