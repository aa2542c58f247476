<?php
// Added to the settings that MediaWiki's installer writes.
$wgPingback = false;
$wgUsePathInfo = false;
$wgJobRunRate = 0;
$wgCacheDirectory = '/srv/mediawiki/cache';
