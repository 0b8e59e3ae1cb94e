"""Works a hub through its API."""

import socket

NINE = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "<i>O'Neill</i>"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Organiser:
    def __init__(self, hub, client):
        self.hub, self.client = hub, client

    def get(self, path, **query):
        answer = self.client.get(f"/api/hub{path}", params=query)
        assert answer.status_code == 200, answer.text
        return answer.json()

    @property
    def event(self):
        return self.get("/event")["event"]

    @property
    def games(self):
        return [game for each in self.event["rounds"] for game in each["games"]]

    @property
    def points(self):
        return {row["name"]: row["points"] for row in self.event["leagues"][0]["rows"] if row["games"]}

    def game(self, game):
        return next(each for each in self.games if each["id"] == game["id"])

    def names(self, side):
        players = self.event["players"]
        return [players[str(player)]["name"] for player in side]

    def tries(self, do, **fields):
        event = {} if do == "open-event" else {"event": self.event["id"]}
        return self.client.post("/api/hub/orders", json={"do": do, **event, **fields})

    def orders(self, do, **fields):
        answer = self.tries(do, **fields)
        assert answer.status_code == 200, answer.text

    def opens(self, entrants, **plan):
        self.orders("open-event", title="", entrants="\n".join(entrants), plan=plan)

    def rules(self, game, score=None, **more):
        self.orders("rule-game", fixture=game["id"], left=game["left"], score=score, **more)

    def claims(self, player, game, score):
        """As that player's phone, which has no key."""
        card = self.get("/cards", player=player)["cards"][0]["card"].lower()
        fields = {"card": card, "event": self.event["id"], "fixture": game["id"], "left": game["left"], "score": score}
        return self.client.post("/api/hub/claims", json=fields, headers={"Authorization": "Bearer none"})

    def history(self, game):
        return [line["text"] for line in self.get(f"/games/{game['id']}")["history"]]
