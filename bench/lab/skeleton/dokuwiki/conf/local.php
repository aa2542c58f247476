<?php
$conf['title'] = 'ويكي النظام';
$conf['lang'] = 'ar';
$conf['license'] = 'cc-by-sa';
$conf['useacl'] = 1;
$conf['superuser'] = '@admin';
$conf['updatecheck'] = 0;
$conf['dnslookups'] = 0;
// DokuWiki marks a page noindex until it is five days old, and the lab's pages are new.
$conf['indexdelay'] = 0;
