<?php
// Installs WordPress in Arabic, with pretty links and the usual widgets.
define('WP_INSTALLING', true);
$_SERVER['HTTP_HOST'] = 'wordpress.test';
function wp_new_blog_notification(): void {}
require '/usr/share/wordpress/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

wp_install('مدونة النظام', 'editor', 'editor@wordpress.test', true, '', wp_generate_password(), 'ar');
wp_delete_post(1, true);
wp_delete_post(2, true);
update_option('WPLANG', 'ar');
update_option('permalink_structure', '/%year%/%monthnum%/%day%/%postname%/');
update_option('rewrite_rules', '');
$widgets = ['recent-posts', 'archives', 'categories', 'tag_cloud', 'calendar', 'meta'];
foreach ($widgets as $widget) {
    update_option("widget_$widget", [1 => ['title' => ''], '_multiwidget' => 1]);
}
$sidebar = array_map(fn(string $widget): string => "$widget-1", $widgets);
update_option('sidebars_widgets', ['sidebar-1' => $sidebar, 'array_version' => 3]);
