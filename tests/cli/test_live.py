from tests.session.tapping import DeadCamera
from tests.waiting import until
from tiddlycam.cli.live import live
from tiddlycam.model.commands import Declare
from tiddlycam.model.errors import Refusal


def test_a_voice_that_fails_is_reported_once(monkeypatch, capsys):
    tried = []

    class Unplugged:
        def speak(self, text, cut):
            tried.append(text)
            raise Refusal("No loudspeaker is plugged in.")

    class Camera(DeadCamera):
        def close(self):
            pass

    def play(app, host, port, ready):
        table = app.state.site.table.live
        for line in ("start blue", "blue: B1 flat", "green: G1 flat", "red: R1 flat"):
            before = len(tried)
            table.submit(Declare(line))
            until(lambda before=before: len(tried) > before)

    monkeypatch.setattr("tiddlycam.cli.table_app.open_camera", lambda source: Camera())
    monkeypatch.setattr("tiddlycam.cli.table_app.find_speaker", Unplugged)
    monkeypatch.setattr("tiddlycam.appliance.Appliance.find", lambda: None)
    monkeypatch.setattr("tiddlycam.web.serve.serve", play)
    live()
    assert capsys.readouterr().err == "No loudspeaker is plugged in.\n"
