#!/usr/bin/env bash
# Runs a Windows program under Wine, which keeps its drive C: in build/wine.
#
# usage: wine.sh PROGRAM [ARGUMENT...] | --wait
# With --wait, it waits until Wine's own processes have ended, and with them its hold on a display.
WINEPREFIX=$(realpath -m "$(dirname "$0")/../../build/wine")
export WINEPREFIX WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe,winemenubuilder.exe=' LC_ALL=C.UTF-8
[[ $1 != --wait ]] || exec wineserver --wait
exec wine "$@"
