"""A camera that shows one picture for as long as it is plugged in."""

import time

from tiddlycam.capture.usb import ArrayFrame
from tiddlycam.model.errors import Refusal


class SteadyDevice:
    backlog = 1

    def __init__(self, picture):
        self.picture, self.plugged_in = picture, True

    def facts(self):
        return {"kind": "steady"}

    def grab(self):
        time.sleep(0.1)
        if not self.plugged_in:
            raise Refusal("The camera is unplugged.")
        return ArrayFrame(self.picture)

    def release(self, frame):
        pass

    def close(self):
        pass
