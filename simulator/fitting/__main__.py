"""Worker processes cannot import from here, so the fit is in a module of its own."""

from simulator.fitting.fit import main

if __name__ == "__main__":
    main()
