# `make demo` needs only Python 3.11 or later. `make test` needs Node too. Everything is installed in this folder.
PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv

# uv finds each of these on the path, or downloads it. A path will do too.
OLDEST_PYTHON ?= 3.11
NEWEST_PYTHON ?= 3.15

# picamera2 is tested over a stand-in for libcamera. Its own dependencies need a Pi's C libraries.
PICAMERA2 := --no-deps picamera2==0.3.38 simplejpeg PiDNG piexif videodev2
TEST_TOOLS := httpx hypothesis playwright pytest pytest-xdist

# `make quick ONLY=tests/vision` runs another folder's quick tests.
ONLY ?= $(addprefix tests/,announce cases events hub record referee rules)
# Where a library's version tells: video, pictures, arrays, the command line, HTTP, certificates and MQTT.
VERSIONED := tests/test_installed.py \
	$(addprefix tests/,annotate/test_playable.py record/test_certificate.py record/test_video.py hub/test_link.py) \
	$(addprefix tests/capture/test_,camera.py damage.py phone.py pi.py picture.py recording.py) \
	$(addprefix tests/vision/,piles/test_read.py watch track) \
	$(addprefix tests/web/test_,routes.py serve.py uploads.py)

# A third worker fills the time in which one waits for a browser or a live camera.
WORKERS ?= 3
PYTEST := -m pytest --dist worksteal
# These libraries' own threads would only spin.
export OPENBLAS_NUM_THREADS := 1
export OPENCV_FOR_THREADS_NUM := 1
# With this set, each program that a test starts would compile SciPy again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test suite quick lint lint-python lint-pages test-unversioned test-oldest test-newest clean

demo: .venv/installed
	mkdir -p demo
	TIDDLYCAM_HOME=demo $(BIN)/tiddlycam score sample_footage/game.mp4
	TIDDLYCAM_HOME=demo $(BIN)/tiddlycam export --output demo/game.mp4
	@echo "Watch demo/game.mp4, or run: TIDDLYCAM_HOME=demo $(BIN)/tiddlycam review"

test: lint suite

suite: .venv/installed-dev
	$(BIN)/python $(PYTEST) --numprocesses $(WORKERS) --durations 15

quick: .venv/installed-dev
	$(BIN)/python $(PYTEST) --numprocesses 2 --quiet -m "not slow" $(ONLY)

lint: lint-python lint-pages

lint-python: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-pages: .venv/installed-dev
	PYTHON=$(BIN)/python .ci/pages/check

# The tests that the next two targets do not run.
test-unversioned: .venv/installed-dev
	$(BIN)/python $(PYTEST) --numprocesses $(WORKERS) --durations 15 $(addprefix --ignore ,$(VERSIONED))

# The wheel, under the oldest Python with the lowest version of each dependency, or the newest of everything.
test-oldest test-newest: test-%: .venv-%/installed
	$(UV) pip install --quiet --python .venv-$* --no-deps --reinstall .
	.venv-$*/bin/python -m pytest --quiet -p no:cacheprovider $(VERSIONED)

$(UV):
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: pyproject.toml | $(UV)
	$(UV) pip install --quiet --python .venv --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(UV)
	$(UV) pip install --quiet --python .venv --editable ".[dev]"
	if [ "$$(uname)" = Linux ]; then $(UV) pip install --quiet --python .venv $(PICAMERA2); fi
	touch $@

# With no compiler, as a user has none.
.venv-oldest/installed: pyproject.toml | $(UV)
	$(UV) venv --quiet --clear --python $(OLDEST_PYTHON) $(@D)
	$(UV) pip install --quiet --python $(@D) --only-binary :all: --resolution lowest-direct --requirements $<
	$(UV) pip install --quiet --python $(@D) $(TEST_TOOLS)
	if [ "$$(uname)" = Linux ]; then $(UV) pip install --quiet --python $(@D) $(PICAMERA2); fi
	touch $@

.venv-newest/installed: pyproject.toml | $(UV)
	$(UV) venv --quiet --clear --python $(NEWEST_PYTHON) $(@D)
	$(UV) pip install --quiet --python $(@D) --only-binary :all: --requirements $< $(TEST_TOOLS)
	touch $@

clean:
	rm -rf .venv .venv-* .ci/pages/node_modules .ci/pages/made demo dist
