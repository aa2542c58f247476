#!/bin/sh
# WebRTC ignores loopback unless told otherwise, and a listener there would prove nothing.
exec chromium --allow-loopback-in-peer-connection "$@"
