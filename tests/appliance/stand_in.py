"""Stands in for nmcli, iw, timedatectl and systemctl, with a small NetworkManager kept in a JSON file."""

import json
import sys
from pathlib import Path


def fail(code, message):
    print(f"Error: {message}.", file=sys.stderr)
    return code


def row(*cells):
    print(":".join(str(cell).replace("\\", "\\\\").replace(":", "\\:") for cell in cells))


def nmcli(state, words):
    fields = words[words.index("--fields") + 1].split(",") if "--fields" in words else []
    while words[0].startswith("--"):
        words = words[1 if words[0] == "--terse" else 2 :]
    profiles, active = state["profiles"], state["active"]
    uuids = {name: profile.get("uuid", f"uuid-{name}") for name, profile in profiles.items()}
    if words[2:3] == ["uuid"]:
        words[2:4] = "id", next((name for name in uuids if uuids[name] == words[3]), "")
    match words:
        case ["device", "status"]:
            radio = state.get("radio") or ("connected" if active else "disconnected")
            wired = ("eth0", "ethernet", "connected", "Wired", "uuid-Wired")
            for device in (wired, ("wlan0", "wifi", radio, active or "", uuids.get(active, ""))):
                values = dict(zip(("DEVICE", "TYPE", "STATE", "CONNECTION", "CON-UUID"), device, strict=True))
                row(*(values[field] for field in fields))
        case ["device", "show", "wlan0"]:
            row("IP4.ADDRESS[1]", f"{state['address']}/24")
        case ["device", "wifi", "list", "--rescan", "auto"]:
            hosting = profiles.get(active, {}).get("wifi.mode") == "ap"
            for network in [] if hosting else state["air"]:
                values = network | {"IN-USE": "*" if profiles.get(active, {}).get("ssid") == network["SSID"] else " "}
                row(*(values[field] for field in fields))
        case ["connection", "show"]:
            for name in profiles:
                row(name, uuids[name], "802-11-wireless")
        case ["connection", "add", *pairs]:
            profile = dict(zip(pairs[::2], pairs[1::2], strict=True))
            assert profile["con-name"] not in profiles, "NetworkManager would keep both"
            profiles[profile["con-name"]] = profile | {"uuid": f"uuid-{len(state['calls'])}"}
        case ["connection", _, "id", name, *_] if name not in profiles:
            return fail(10, f"unknown connection '{name}'")
        case ["connection", "show", "id", name]:
            print(profiles[name]["ssid"])
        case ["connection", "delete" | "down" as verb, "id", name]:
            if verb == "delete":
                del profiles[name]
            state["active"] = None if active == name else active
        case ["connection", "modify", "id", name, "connection.id", new, "connection.autoconnect", automatic]:
            profiles[new] = profiles.pop(name) | {"autoconnect": automatic}
            state["active"] = new
        case ["connection", "up", "id", name]:
            state["active"] = None
            if reason := obstacle(profiles[name], state["air"]):
                print("Warning: password for '802-11-wireless-security.psk' not given", file=sys.stderr)
                return fail(4, f"Connection activation failed: {reason}")
            state["active"] = name
        case _:
            return fail(2, f"the stand-in does not know {words}")
    return 0


def obstacle(profile, air):
    network = next((each for each in air if each["SSID"] == profile["ssid"]), None)
    if profile.get("wifi.mode") == "ap":
        return None
    if network is None:
        return "The Wi-Fi network could not be found"
    if network["psk"] != profile.get("wifi-sec.psk"):
        return "Secrets were required, but not provided"
    return network.get("fails")


def timedatectl(state, words):
    match [word for word in words if not word.startswith("--")]:
        case ["show"]:
            print("yes" if state["synchronised"] else "no")
        case ["set-ntp", value]:
            state["ntp"] = value == "true"
        case ["set-time", _] if state["ntp"]:
            return fail(1, "Automatic time synchronization is enabled")
        case ["set-time", value]:
            state["time"] = value
    return 0


def main(file, command, *words):
    state = json.loads(Path(file).read_text())
    state["calls"].append([command, *words])
    if command == "iw" and state["guests"]:
        print("Station 02:00:00:00:00:01 (on wlan0)")
    code = {"nmcli": nmcli, "timedatectl": timedatectl}.get(command, lambda *_: 0)(state, list(words))
    Path(f"{file}.new").write_text(json.dumps(state))
    Path(f"{file}.new").replace(file)
    return code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
