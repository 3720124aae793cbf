#!/bin/sh
# Installs the system packages that are missing, or prints the command that does.
# --tests adds a sound server, a browser and systemd. --versus adds a sound server and what Pipecat needs.
set -eu
python=${PYTHON:-python3}
purpose=${1:-}
# The wheels for macOS bring PortAudio, and the system has its own voices.
[ "$(uname)" = Linux ] || exit 0

has_library() { PATH="$PATH:/sbin:/usr/sbin" ldconfig -p | grep -q "$1"; }
has_plugin() { find /usr/lib /usr/lib64 -maxdepth 3 -name "libasound_module_pcm_$1.so" 2>/dev/null | grep -q .; }
missing=
need() { # the package's names for apt, dnf and pacman
    if command -v apt-get >/dev/null; then name=$1; elif command -v dnf >/dev/null; then name=$2; else name=$3; fi
    missing="$missing $name"
}

has_library libportaudio.so.2 || need libportaudio2 portaudio portaudio
has_library libespeak-ng.so.1 || need espeak-ng espeak-ng espeak-ng
"$python" -c 'import ensurepip' 2>/dev/null || need python3-venv python3 python
if [ "$purpose" = --tests ] || [ "$purpose" = --versus ]; then
    command -v pulseaudio >/dev/null || need pulseaudio pulseaudio pulseaudio
    command -v pacat >/dev/null || need pulseaudio-utils pulseaudio-utils libpulse
fi
# PortAudio reaches a sound server, and Bluetooth behind it, only through an ALSA plugin.
# PulseAudio comes first, since Debian would remove it to install PipeWire's plugin.
if [ -n "$purpose" ] || command -v pulseaudio >/dev/null; then
    has_plugin pulse || need libasound2-plugins alsa-plugins-pulseaudio pulseaudio-alsa
elif command -v pipewire-pulse >/dev/null; then
    has_plugin pipewire || need pipewire-alsa pipewire-alsa pipewire-alsa
fi
if [ "$purpose" = --tests ]; then
    command -v chromium >/dev/null || command -v chromium-browser >/dev/null || need chromium chromium chromium
    command -v systemd-analyze >/dev/null || need systemd systemd systemd
fi
if [ "$purpose" = --versus ]; then
    command -v espeak-ng >/dev/null || need espeak-ng espeak-ng espeak-ng
    # Pipecat's local audio uses PyAudio, which has no wheel for Linux and is compiled.
    command -v gcc >/dev/null || need gcc gcc gcc
    [ -e /usr/include/portaudio.h ] || need portaudio19-dev portaudio-devel portaudio
    headers=$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')
    [ -e "$headers/Python.h" ] || need python3-dev python3-devel python
fi
[ -n "$missing" ] || exit 0

if command -v apt-get >/dev/null; then
    install="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends$missing"
elif command -v dnf >/dev/null; then
    install="dnf install -y$missing"
elif command -v pacman >/dev/null; then
    install="pacman -S --needed --noconfirm$missing"
else
    echo "Install these with your package manager, then try again:$missing" >&2
    exit 1
fi

echo "Installing system packages:$missing"
if [ "$(id -u)" = 0 ]; then
    sh -c "$install"
elif sudo -n true 2>/dev/null; then
    sudo sh -c "$install"
else
    printf 'That needs root. Run this, then try again:\n\n    sudo sh -c "%s"\n\n' "$install" >&2
    exit 1
fi
