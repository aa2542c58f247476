<?php
// Creates or updates the posts on standard input, and prints each one's URL.
$_SERVER['HTTP_HOST'] = 'wordpress.test';
require '/usr/share/wordpress/wp-load.php';
require ABSPATH . 'wp-admin/includes/taxonomy.php';

const CATEGORIES = ['شبكات', 'حزم', 'أمن', 'خدمات'];
const TAGS = ['دبيان', 'لينكس', 'خوادم', 'نواة', 'تثبيت', 'إعداد', 'مراقبة', 'صيانة', 'بريد', 'أقراص'];

foreach (json_decode(file_get_contents('php://stdin')) as $page) {
    $number = $page->number;
    $content = '<p>' . implode("</p>\n<p>", $page->paragraphs) . '</p>';
    $id = 100 + $number;
    if (get_post($id)) {
        wp_update_post(['ID' => $id, 'post_content' => $content]);
    } else {
        wp_insert_post([
            'import_id' => $id,
            'post_title' => $page->title,
            'post_content' => $content,
            'post_status' => 'publish',
            'post_author' => 1,
            'post_date' => date('Y-m-d 09:00:00', strtotime('2023-01-05 +' . 11 * $number . ' days')),
            'post_category' => [wp_create_category(CATEGORIES[$number % 4])],
            'tags_input' => [TAGS[$number % 10], TAGS[(3 * $number + 1) % 10]],
        ]);
        if ($number % 3 === 0) {
            wp_insert_comment(['comment_post_ID' => $id, 'comment_author' => 'قارئ', 'comment_content' => 'شكراً على الشرح.']);
        }
    }
    echo get_permalink($id), "\n";
}
