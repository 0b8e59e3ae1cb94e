"""Enough of libcamera for the real picamera2 to run: a sensor with modes, padded rows, lagging controls and faults."""

import ctypes
import enum
import errno
import json
import mmap
import os
import queue
import sys
import threading
import time
import weakref
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType, SimpleNamespace
from unittest.mock import MagicMock

import cv2
import numpy as np

# Size, bits, frames a second, and the part of the sensor that the mode sees.
MODULE_3 = [
    ((1536, 864), 10, 120.13, (768, 432, 3072, 1728)),
    ((2304, 1296), 10, 56.03, (0, 0, 4608, 2592)),
    ((4608, 2592), 10, 14.35, (0, 0, 4608, 2592)),
]
HQ = [((2028, 1080), 12, 50.03, (0, 440, 4056, 2160)), ((4056, 3040), 12, 10.0, (0, 0, 4056, 3040))]
SMALL = [((400, 300), 10, 60.0, (0, 0, 400, 300)), ((800, 600), 10, 2.0, (0, 0, 400, 300))]
LAG = 3  # frames
LEVEL = 195  # of 255, which automatic exposure aims at
TUNING = {"version": 2.0, "algorithms": [{"rpi.alsc": {"omega": 1.3}}, {"rpi.contrast": {"ce_enable": 1}}]}


@dataclass
class Size:
    width: int
    height: int


@dataclass
class Rectangle:
    x: int
    y: int
    width: int
    height: int


class Transform:
    def __init__(self, other=None, hflip=0, vflip=0, transpose=0):
        self.hflip, self.vflip, self.transpose = hflip, vflip, transpose
        if other:
            vars(self).update(vars(other))

    def __str__(self):
        return "Transform"


class ColorSpace:
    YcbcrEncoding = SimpleNamespace(Null=None)
    Range = SimpleNamespace(Full="full")

    def __init__(self, name):
        self.primaries = self.transferFunction = self.ycbcrEncoding = self.range = getattr(name, "primaries", name)

    def __str__(self):
        return self.primaries


for _name in ("Sycc", "Smpte170m", "Rec709", "Raw"):
    setattr(ColorSpace, _name, staticmethod(lambda name=_name: ColorSpace(name)))


@dataclass(frozen=True)
class ControlId:
    name: str
    type: str = "number"


class Controls:
    draft = SimpleNamespace(NoiseReductionModeEnum=SimpleNamespace(Fast=1, HighQuality=2, Minimal=3))

    def __getattr__(self, name):
        return ControlId(name)


class Stream:
    def __init__(self, modes):
        self.stream = self.configuration = self
        self.formats = SimpleNamespace(
            pixel_formats=[f"SRGGB{modes[0][1]}_CSI2P"], sizes=lambda _: [Size(*mode[0]) for mode in modes]
        )


class Configuration(list):
    Status = enum.Enum("Status", "Valid Adjusted Invalid")
    at = list.__getitem__
    sensor_config = None

    def validate(self):
        for stream in self:
            depth = {"YUV420": 1, "RGB888": 3, "BGR888": 3}.get(stream.pixel_format, 4)
            stream.stride = -(-stream.size.width * depth // 192) * 192
            stream.frame_size = stream.stride * stream.size.height * (3 if depth == 1 else 2) // 2
        return self.Status.Valid


class Buffer:
    def __init__(self, size):
        self.memory = mmap.mmap(-1, size)
        self.metadata = SimpleNamespace(status="success")
        self.shows = None


class Request:
    Status = SimpleNamespace(Complete="complete")
    status = "complete"

    def __init__(self, cookie):
        self.cookie, self.buffers, self.controls, self.metadata = cookie, {}, {}, {}
        self.add_buffer, self.set_control, self.reuse = (
            self.buffers.__setitem__,
            self.controls.__setitem__,
            self.controls.clear,
        )


class Camera:
    """Sees red on its left and blue on its right. Its top tenth is lit by `sunbeam` times as much."""

    id = "/base/axi/i2c@88000/imx708@1a"
    create_request = Request

    def __init__(self, modes, autofocus=True):
        self.modes, self.mode, self.autofocus = modes, modes[0], autofocus
        self.properties = {ControlId("Model"): "imx708", ControlId("ColorFilterArrangement"): 0}
        self.light, self.sunbeam, self.distance = 1.0, 1.0, 0.7
        self.tuning, self.fussy = None, False  # a fussy camera takes only its stock tuning
        self.busy = self.loose = self.acquired = False
        self.starts = self.scans = 0
        self.set = {}

    @property
    def controls(self):
        names = "AnalogueGain ColourGains Sharpness NoiseReductionMode AeFlickerMode AeFlickerPeriod ExposureTime"
        ranges = dict.fromkeys((names + " AfMode AfTrigger LensPosition" * self.autofocus).split(), (0, 10**6))
        ranges["AnalogueGain"] = (1.0, 16.0)
        ranges["FrameDurationLimits"] = (1e6 / self.mode[2], 10**8)
        ranges["ScalerCrop"] = (Rectangle(0, 0, 64, 64), Rectangle(*self.mode[3]))
        return {ControlId(name): SimpleNamespace(min=a, max=b, default=a) for name, (a, b) in ranges.items()}

    def acquire(self):
        if self.busy or self.acquired:
            raise RuntimeError("Failed to acquire camera: Device or resource busy")
        self.acquired = True

    def release(self):
        self.acquired = False

    def generate_configuration(self, roles):
        return Configuration(Stream(self.modes) for _ in roles)

    def configure(self, configuration):
        size = configuration.sensor_config.output_size
        self.mode = next(mode for mode in self.modes if mode[0] == (size.width, size.height))

    def start(self, controls):
        self.starts += 1
        self.set = {control.name: value for control, value in controls.items()}
        self._queued, self._stopping = queue.SimpleQueue(), threading.Event()
        self.queue_request = self._queued.put
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def stop(self):
        self._stopping.set()
        self._thread.join()

    def _run(self):
        pending, automatic, scanning = deque([{}] * LAG), 5000.0, 0
        while not self._stopping.wait(0.003):
            if self.loose or self._queued.empty():
                continue
            request = self._queued.get()
            pending.append({control.name: value for control, value in request.controls.items()})
            self.set |= (arrived := pending.popleft())
            if "AfTrigger" in arrived:
                scanning, self.scans = 12, self.scans + 1
            scanning = max(0, scanning - 1)
            automatic += (48000 / self.light - automatic) / 3
            manual = self.set.get("ExposureTimeMode") == 1
            exposure = self.set["ExposureTime"] - 7 if manual else min(24000, round(automatic))
            gain = self.set["AnalogueGain"] if self.set.get("AnalogueGainMode") == 1 else automatic / exposure
            gain = max(gain, 1.0)
            values = {
                "SensorTimestamp": time.monotonic_ns(),
                "ExposureTime": exposure,
                "AnalogueGain": gain,
                "ColourGains": (1.9, 1.6),
                "AfState": 1 if scanning else 2 * bool(self.scans),
                "LensPosition": float(scanning) or self.distance,
            }
            request.metadata = {ControlId(name): value for name, value in values.items()}
            level = LEVEL * self.light * exposure * gain / 48000
            levels = [min(255, round(each / 15) * 15) for each in (level, level * self.sunbeam)]
            for stream, buffer in request.buffers.items():
                _paint(stream, buffer, levels)
            MANAGER.complete(request)


def _paint(stream, buffer, levels):
    if buffer.shows == levels or stream.pixel_format not in ("YUV420", "RGB888", "BGR888"):
        return
    buffer.shows = levels
    width, height = stream.size.width, stream.size.height
    memory = np.frombuffer(buffer.memory, np.uint8).reshape(-1, stream.stride)
    row, sunlit = rows = np.zeros((2, width, 3), np.uint8)
    rows[:, : width // 2, 2] = rows[:, width // 2 :, 0] = np.array(levels)[:, None]
    top = height // 20 * 2
    if stream.pixel_format == "YUV420":
        assert stream.color_space.primaries == "Smpte170m", "this sensor only paints limited-range BT.601"
        padded = np.zeros((height, stream.stride, 3), np.uint8)
        padded[top:, :width], padded[:top, :width] = row, sunlit
        memory[:] = cv2.cvtColor(padded, cv2.COLOR_BGR2YUV_I420)
    else:  # libcamera's names read backwards
        order = 1 if stream.pixel_format == "RGB888" else -1
        memory[top:, : 3 * width], memory[:top, : 3 * width] = row[:, ::order].ravel(), sunlit[:, ::order].ravel()


class Started:
    """As in libcamera, the manager lasts while anybody holds it, and reads the tuning only as it starts."""

    held = staticmethod(lambda: None)

    @classmethod
    def singleton(cls):
        started = cls.held() or cls()
        cls.held = weakref.ref(started)
        return started

    def __init__(self):
        self.event_fd, self.get_ready_requests = MANAGER.event_fd, MANAGER.get_ready_requests
        path = os.environ.get("LIBCAMERA_RPI_TUNING_FILE")
        self._tuning = json.loads(Path(path).read_text()) if path else TUNING

    @property
    def cameras(self):
        for camera in MANAGER.cameras:
            camera.tuning = self._tuning
        return [camera for camera in MANAGER.cameras if self._tuning == TUNING or not camera.fussy]


class Manager:
    def __init__(self):
        self.cameras, self._ready = [], deque()
        self.event_fd, self._bell = os.pipe()
        os.set_blocking(self.event_fd, False)

    def complete(self, request):
        self._ready.append(request)
        os.write(self._bell, b"x")

    def get_ready_requests(self):
        try:
            return [self._ready.popleft() for _ in os.read(self.event_fd, 99)]
        except BlockingIOError:
            return []


class Allocator:
    """Plain memory in place of DMA buffers, scribbled on when they would have been unmapped."""

    room = float("inf")  # bytes

    def __init__(self):
        self._buffers = {}

    def allocate(self, configuration, _use_case):
        if sum(s.frame_size * s.buffer_count for s in configuration if "SRGGB" not in s.pixel_format) > self.room:
            raise OSError(errno.ENOMEM, os.strerror(errno.ENOMEM))
        self._buffers = {s: [Buffer(s.frame_size) for _ in range(s.buffer_count)] for s in configuration}

    def buffers(self, stream):
        return self._buffers[stream]

    def sync(self, _allocator, buffer, _write):
        return Sync(buffer)

    def acquire(self, buffers):
        pass

    release = acquire

    def __del__(self):
        for buffer in (buffer for buffers in self._buffers.values() for buffer in buffers if buffer.shows):
            ctypes.memset(ctypes.addressof(ctypes.c_char.from_buffer(buffer.memory)), 77, len(buffer.memory))


@dataclass
class Sync:
    buffer: Buffer

    def __enter__(self):
        return self.buffer.memory

    def __exit__(self, *_):
        pass


MANAGER = Manager()
LIBCAMERA = ModuleType("libcamera")
vars(LIBCAMERA).update(
    __spec__=SimpleNamespace(name="libcamera"),
    _libcamera=LIBCAMERA,
    Size=Size,
    Rectangle=Rectangle,
    Transform=Transform,
    ColorSpace=ColorSpace,
    Request=Request,
    CameraConfiguration=Configuration,
    SensorConfiguration=SimpleNamespace,
    PixelFormat=str,
    controls=Controls(),
    CameraManager=Started,
    ControlType=enum.Enum("ControlType", "Rectangle Size"),
    StreamRole=enum.Enum("StreamRole", "StillCapture Raw VideoRecording Viewfinder"),
    FrameMetadata=SimpleNamespace(Status=SimpleNamespace(Success="success")),
    Orientation=enum.Enum("Orientation", [f"Rotate{a}{m}" for a in (0, 90, 180, 270) for m in ("", "Mirror")]),
)


def install(monkeypatch, home):
    for name, module in {"libcamera": LIBCAMERA, "prctl": MagicMock(), "kms": MagicMock()}.items():
        monkeypatch.setitem(sys.modules, name, module)
    import picamera2

    monkeypatch.setattr(picamera2.picamera2, "DmaAllocator", Allocator)
    monkeypatch.setattr(MANAGER, "cameras", [])
    monkeypatch.setattr(picamera2.Picamera2._cm, "_cms", None)
    monkeypatch.setenv("HOME", str(home))  # the first place where picamera2 looks for a tuning
    tuning = home / "libcamera/src/ipa/rpi/vc4/data/imx708.json"
    tuning.parent.mkdir(parents=True)
    tuning.write_text(json.dumps(TUNING))
    return MANAGER.cameras
