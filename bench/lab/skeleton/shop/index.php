<?php
// Debian packages no shop, so this one has what shops commonly have: five filters that combine in any order, sorting,
// pages, a cart, a blog, an endless calendar, tracking parameters, and status 200 for what does not exist.

const FILTERS = [
    'color' => ['أحمر', 'أزرق', 'أخضر', 'أسود'],
    'size' => ['صغير', 'وسط', 'كبير'],
    'brand' => ['نجم', 'قمر', 'شمس', 'بحر', 'نهر'],
    'material' => ['قطن', 'صوف'],
    'price' => ['0-50', '50-100', '100-200'],
];
const SORTS = ['new' => 'الأحدث', 'cheap' => 'الأرخص', 'dear' => 'الأغلى'];

function a(string $href, string $text): string {
    return '<a href="' . htmlspecialchars($href) . '">' . htmlspecialchars($text) . '</a> ';
}

/** The current URL with some parameters changed, on its first page unless another is given. */
function with(array $changes): string {
    return '?' . http_build_query(array_merge($_GET, ['page' => null], $changes));
}

function path(object $page): string {
    return substr($page->urls[0], strlen('http://shop.test'));
}

function value(object $product, string $filter): int {
    return crc32("$filter$product->number") % count(FILTERS[$filter]);
}

function card(object $page): string {
    $cart = str_starts_with(path($page), '/product/') ? a("?add-to-cart=$page->number", 'أضف إلى السلة') : '';
    return '<div class="card"><h3>' . a(path($page), $page->title) . '</h3><p>' . mb_substr($page->paragraphs[0], 0, 70) . "…</p>$cart</div>";
}

function listing(array $pages, int $size): string {
    $current = max(1, (int) ($_GET['page'] ?? 1));
    $html = implode(array_map('card', array_slice($pages, ($current - 1) * $size, $size))) ?: '<p>لا توجد نتائج تطابق اختيارك.</p>';
    $html .= '<div class="pages">';
    if ($current > 1) $html .= a(with(['page' => $current - 1]), 'السابق');
    if ($current * $size < count($pages)) $html .= a(with(['page' => $current + 1]), 'التالي');
    return "$html</div>";
}

function catalogue(array $products): string {
    $html = '<div class="filters">';
    foreach (FILTERS as $filter => $values) {
        if (isset($_GET[$filter])) {
            $products = array_filter($products, fn(object $it): bool => value($it, $filter) === (int) $_GET[$filter]);
            $html .= a(with([$filter => null]), 'الكل');
        }
        foreach ($values as $index => $label) $html .= a(with([$filter => $index]), $label);
    }
    foreach (SORTS as $sort => $label) $html .= a(with(['orderby' => $sort]), $label);
    $order = $_GET['orderby'] ?? '';
    if ($order) usort($products, fn(object $a, object $b): int => crc32("$order$a->number") <=> crc32("$order$b->number"));
    return "$html</div><p>عدد المنتجات: " . count($products) . '</p>' . listing($products, 8);
}

function calendar(): string {
    if (isset($_GET['day'])) {
        $day = strtotime($_GET['day']);
        return '<p>لا توجد فعاليات يوم ' . date('Y-m-d', $day) . '.</p>' . a('?day=' . date('Y-m-d', $day + 86400), 'اليوم التالي');
    }
    $month = ($_GET['month'] ?? '2024-03') . '-01';
    $html = '<h2>' . date('F Y', strtotime($month)) . '</h2>';
    foreach (['-1' => 'الشهر السابق', '+1' => 'الشهر التالي'] as $step => $label) {
        $html .= a('?month=' . date('Y-m', strtotime("$month $step month")), $label);
    }
    $html .= '<table><tr>';
    foreach (range(1, (int) date('t', strtotime($month))) as $day) {
        $html .= '<td>' . a('?day=' . date('Y-m-', strtotime($month)) . sprintf('%02d', $day), "$day") . '</td>';
    }
    return "$html</tr></table>";
}

function item(object $page, array $siblings): string {
    $html = '<article><p>' . implode('</p><p>', $page->paragraphs) . '</p></article>';
    $html .= a('?print=1', 'طباعة') . a('?share=email', 'مشاركة');
    return $html . '<h2>انظر أيضاً</h2>' . card($siblings[(7 * $page->number + 3) % count($siblings)]);
}

$pages = array_map('json_decode', file('/srv/reference/shop.jsonl'));
$under = fn(string $folder): array => array_values(array_filter($pages, fn(object $it): bool => str_starts_with(path($it), $folder)));
[$products, $articles] = [$under('/product/'), $under('/blog/')];
$path = rawurldecode(parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH));
$page = current(array_filter($pages, fn(object $it): bool => path($it) === $path));
[$title, $main] = match (true) {
    $page !== false => [$page->title, item($page, in_array($page, $products) ? $products : $articles)],
    $path === '/' => ['المتجر', implode(array_map('card', array_slice($products, 0, 3))) . a('/shop/?utm_source=home&utm_medium=banner', 'تسوق الآن')],
    $path === '/shop/' => ['المنتجات', catalogue($products)],
    $path === '/blog/' => ['المدونة', listing($articles, 5)],
    $path === '/events/' => ['الفعاليات', calendar()],
    $path === '/cart/' => ['السلة', '<p>سلتك فارغة.</p>'],
    default => ['الصفحة غير موجودة', '<p>لم نجد ' . htmlspecialchars($path) . '.</p>' . a('help/', 'مساعدة') . a('offers/', 'عروض')],
};
?>
<!doctype html>
<html lang="ar" dir="rtl">
<head><meta charset="utf-8"><title><?= $title ?> | متجر النظام</title></head>
<body>
<div id="top"><?= a('/', 'الرئيسية'), a('/shop/', 'المنتجات'), a('/events/', 'الفعاليات'), a('/blog/', 'المدونة'), a('/cart/', 'السلة'), a('/my-account/', 'حسابي') ?></div>
<div id="page"><h1><?= $title ?></h1><?= $main ?></div>
<div id="bottom"><?= a('/old-offers/', 'عروض سابقة') ?>جميع الأسعار تشمل الضريبة. رقم الطلب <?= bin2hex(random_bytes(6)) ?></div>
</body>
</html>
