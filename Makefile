# Needs only Python 3.11 or later, and make. Everything is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin
OLD := .venv-bookworm/bin

# picamera2 is tested over a stand-in for libcamera. Its own dependencies need a Pi's C libraries.
PICAMERA2 := --no-deps picamera2==0.3.38 simplejpeg PiDNG piexif videodev2
BOOKWORM := numpy==1.24.2 opencv-python-headless==4.11.0.86 av==12.3.0

NO_PIXELS := announce events hub rules

# Two workers fill two cores, and these libraries' own threads would only spin.
ONE_THREAD := OPENBLAS_NUM_THREADS=1 OPENCV_FOR_THREADS_NUM=1

.PHONY: demo test lint test-bookworm clean

demo: .venv/installed
	mkdir -p demo
	TIDDLYCAM_HOME=demo $(BIN)/tiddlycam score sample_footage/game.mp4
	TIDDLYCAM_HOME=demo $(BIN)/tiddlycam export --output demo/game.mp4
	@echo "Watch demo/game.mp4, or run: TIDDLYCAM_HOME=demo $(BIN)/tiddlycam review"

test: lint
	$(ONE_THREAD) $(BIN)/pytest --numprocesses 2 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The quick tests of whatever uses NumPy, OpenCV or PyAV, on the versions that Raspberry Pi OS Bookworm imposes. Needs Python 3.11.
test-bookworm: .venv-bookworm/installed
	$(ONE_THREAD) $(OLD)/pytest --numprocesses 2 --dist worksteal -m "not slow" $(NO_PIXELS:%=--ignore tests/%)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --no-compile --editable ".[dev]"
	if [ "$$(uname)" = Linux ]; then $(BIN)/pip install --quiet --no-compile $(PICAMERA2); fi
	touch $@

.venv-bookworm/installed: pyproject.toml
	$(PYTHON) -m venv .venv-bookworm
	$(OLD)/pip install --quiet --no-compile $(BOOKWORM) --editable . httpx hypothesis playwright pytest pytest-xdist
	$(OLD)/pip install --quiet --no-compile $(PICAMERA2)
	touch $@

clean:
	rm -rf .venv .venv-bookworm demo dist
